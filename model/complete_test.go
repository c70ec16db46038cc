package model_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// next returns a number for each item in proportion to its probability after the given ones.
func (l listed) next(given int) []float64 {
	scores := make([]float64, l.Catalogue.Len())
	for i := range scores {
		if (given|l.excluded)>>i&1 == 0 {
			scores[i] = l.ofASize[given|1<<i]
		}
	}
	return scores
}

func TestCompletionsMatchEnumeration(t *testing.T) {
	for _, l := range smallModels(t) {
		whole := l.Completer()
		for question := range 2 * len(l.minors) {
			given := question / 2
			l.excluded = question % 2 * 37 * question % len(l.minors)
			completer := ok(whole.Where(l.offer()...))(t)
			want := l.next(given)
			next, err := completer.Next(t.Context(), l.labels(given), 0)
			if floats.Sum(want) == 0 {
				if !errors.Is(err, model.ErrImpossible) {
					t.Errorf("%s, given %b: got %v and the error %v", l.name, given, next, err)
				}
				continue
			}
			floats.Scale(1/floats.Sum(want), want)
			got := make([]float64, len(want))
			for _, item := range ok(next, err)(t) {
				i, _ := l.Catalogue.Index(item.Label)
				got[i] = item.Probability
			}
			if !floats.EqualFunc(got, want, func(g, w float64) bool { return math.Abs(g-w) <= 1e-10*w }) {
				t.Errorf("%s, given %b: got %v, want %v", l.name, given, got, want)
			}
		}
	}
}

func TestFillTakesTheLikeliestEachTime(t *testing.T) {
	for _, l := range smallModels(t) {
		filled, mask := ok(l.Completer().Fill(t.Context(), l.labels(0b100), l.Rank()))(t), 0b100
		for _, label := range filled[1:] {
			i, _ := l.Catalogue.Index(label)
			if scores := l.next(mask); scores[i] < slices.Max(scores)*(1-1e-10) {
				t.Errorf("%s: %v takes %s, but the scores are %v", l.name, filled, label, scores)
			}
			mask |= 1 << i
		}
		if sizeOf(mask) != l.Rank() {
			t.Errorf("%s: %v is not of the size %d", l.name, filled, l.Rank())
		}
	}
}

func TestFillKeepsToTheOffer(t *testing.T) {
	for _, l := range smallModels(t) {
		l.excluded = 0b10101 & (len(l.minors) - 1)
		completer, mask := ok(l.Completer().Where(l.offer()...))(t), 0b100
		for size := 2; ; size++ {
			scores := l.next(mask)
			filled, err := completer.Fill(t.Context(), l.labels(0b100), size)
			if slices.Max(scores) == 0 {
				if !errors.Is(err, model.ErrImpossible) {
					t.Errorf("%s: got %v and the error %v", l.name, filled, err)
				}
				break
			}
			i, _ := l.Catalogue.Index(ok(filled, err)(t)[size-1])
			if scores[i] < slices.Max(scores)*(1-1e-10) {
				t.Errorf("%s: got %v, but the last scores are %v", l.name, filled, scores)
			}
			mask |= 1 << i
		}
	}
}

func TestFillGoesOnWhileTheDeterminantFalls(t *testing.T) {
	if got := ok(ofDiagonal(t, 0.5, 0.5, 0.5).Completer().Fill(t.Context(), nil, 2))(t); !slices.Equal(got, []string{"0", "1"}) {
		t.Errorf("got %v", got)
	}
}

func TestAnItemOfQualityZeroNeverFollows(t *testing.T) {
	if got := ok(ofDiagonal(t, 1, 0, 1).Completer().Next(t.Context(), []string{"0"}, 10))(t); !slices.Equal(got, []model.Item{{"2", 1}}) {
		t.Errorf("got %v", got)
	}
}

// measuresOf ranks an item among the candidates by their scores. The others' are NaN.
func measuresOf(scores []float64, item int32) []float64 {
	var above, tied, candidates float64
	for _, s := range scores {
		switch {
		case math.IsNaN(s):
			continue
		case math.Abs(s-scores[item]) <= 1e-9*scores[item]:
			tied++
		case s > scores[item]:
			above++
		}
		candidates++
	}
	measures := make([]float64, 3)
	for rank := above + 1; rank <= above+tied; rank++ { // each way to break the tie
		measures[0] += 100 * (candidates - rank + 1) / candidates / tied
		for at, first := range []float64{5, 10} {
			if rank <= first {
				measures[1+at] += 1 / tied
			}
		}
	}
	return measures
}

func checkRanking(t *testing.T, name string, got model.Measures, table *subset.Table, scores func(rest []int32) []float64) {
	t.Helper()
	want, total := make([]float64, 3), 0.0
	for r, w := range table.Weights() {
		if items := table.At(r); len(items) >= 2 {
			total += w
			for j, item := range items {
				rest := slices.Concat(items[:j], items[j+1:])
				candidates := slices.Clone(scores(rest))
				for _, i := range rest {
					candidates[i] = math.NaN()
				}
				floats.AddScaled(want, w/float64(len(items)), measuresOf(candidates, item))
			}
		}
	}
	if floats.Scale(1/total, want); !floats.EqualApprox([]float64{got.MPR, got.PrecisionAt5, got.PrecisionAt10}, want, 1e-10) {
		t.Errorf("%s: got %+v, want %v", name, got, want)
	}
}

func TestRankingMatchesEnumeration(t *testing.T) {
	for _, l := range smallModels(t) {
		builder := subset.NewBuilder(l.Catalogue)
		for mask := range l.minors {
			builder.Add(members(mask), float64(1+mask%5))
		}
		table := builder.Table()
		r := ok(l.Ranking(t.Context(), table))(t)
		checkRanking(t, l.name, r.Model, table, func(rest []int32) []float64 {
			mask := 0
			for _, i := range rest {
				mask |= 1 << i
			}
			return l.next(mask)
		})
		marginals := ok(ok(l.Distribution(t.Context()))(t).Marginals(t.Context()))(t)
		checkRanking(t, l.name+" by popularity", r.Popularity, table, func([]int32) []float64 { return marginals })
	}
}

// retail returns a mixture over a catalogue with a long tail, in which the first items interact.
func retail(t testing.TB, n, interacting, components int) *model.Model {
	m := &model.Model{Catalogue: subset.Numbered(n), Law: likelihood.KDPP, Sizes: slices.Repeat([]float64{1}, 21)}
	rng, block, work := rand.New(rand.NewPCG(5, 6)), wishart(t, interacting), core.NewWorkspace(0)
	defer work.Close()
	for range components {
		lambda := slices.Clone(block.Lambda())
		for i := interacting; i < n; i++ { // few distinct values, for ties
			lambda = append(lambda, float64(1+rng.IntN(2))/float64(interacting*(1+i/interacting/4)))
		}
		rng.Shuffle(interacting, func(i, j int) { lambda[i], lambda[j] = lambda[j], lambda[i] })
		k := spectral.FromSpectrum(work, lambda, block.Block(), block.Vectors())
		m.Components = append(m.Components, model.Component{Kernel: k, Weight: 1 / float64(components)})
	}
	return m
}

func TestRankingOfALongTailMatchesCompletions(t *testing.T) {
	for _, components := range []int{1, 3} {
		m := retail(t, 900, 70, components)
		builder, completer := subset.NewBuilder(m.Catalogue), m.Completer()
		for items, err := range ok(m.Distribution(t.Context()))(t).Draws(t.Context(), 1, 20) {
			builder.Add(ok(items, err)(t), 1)
		}
		table := builder.Table()
		checkRanking(t, fmt.Sprint(components, " components"), ok(m.Ranking(t.Context(), table))(t).Model, table, func(rest []int32) []float64 {
			scores := make([]float64, m.Catalogue.Len())
			for _, item := range ok(completer.Next(t.Context(), m.Catalogue.Labels(rest), 0))(t) {
				i, _ := m.Catalogue.Index(item.Label)
				scores[i] = item.Probability
			}
			return scores
		})
	}
}

// Here most nodes are touched by no edge of a graph.
func TestRankingOfANetworkMatchesItsMatrix(t *testing.T) {
	for _, rho := range []float64{0, 0.3, 0.5} {
		k := ok(kernel.NewNetwork(14, 0.25, rho))(t)
		m := ok(model.New(subset.Numbered(k.Len()), likelihood.DPP, k))(t)
		builder := subset.NewBuilder(m.Catalogue)
		for items, err := range ok(m.Distribution(t.Context()))(t).Draws(t.Context(), 1, 60) {
			builder.Add(ok(items, err)(t), 1)
		}
		table := builder.Table()
		d, f, _ := k.Factors()
		matrix, _ := sum(t, d, f)
		got, want := ok(m.Ranking(t.Context(), table))(t), ok(ok(model.New(m.Catalogue, m.Law, matrix))(t).Ranking(t.Context(), table))(t)
		if math.Abs(got.Model.MPR-want.Model.MPR)+math.Abs(got.Model.PrecisionAt10-want.Model.PrecisionAt10)+math.Abs(got.Popularity.MPR-want.Popularity.MPR) > 1e-10 {
			t.Errorf("ρ = %g: got %+v, want %+v", rho, got, want)
		}
	}
}

// BenchmarkPairs finds the pairs of 100 items of 16,470, in a mixture with a wide law of sizes.
func BenchmarkPairs(b *testing.B) {
	m := retail(b, 16470, 1000, 8)
	m.Sizes, m.Training = slices.Repeat([]float64{1}, 77), new(model.Training)
	d := ok(m.Distribution(b.Context()))(b)
	for b.Loop() {
		ok(d.Pairs(b.Context(), m.Catalogue.Names()[:100]))(b)
	}
}

// BenchmarkNext completes 10 items of 16,470, of which 1,000 interact.
func BenchmarkNext(b *testing.B) {
	given := []string{"00001", "00020", "00039", "00048", "00170", "00310", "00475", "00900", "02238", "10515"}
	for _, components := range []int{1, 8} {
		b.Run(fmt.Sprintf("components=%d", components), func(b *testing.B) {
			completer := retail(b, 16470, 1000, components).Completer()
			for b.Loop() {
				ok(completer.Next(b.Context(), given, 10))(b)
			}
		})
	}
}
