package learn_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

func fit(t testing.TB, table *subset.Table, s learn.Settings) *model.Model {
	t.Helper()
	m, err := learn.Fit(t.Context(), table, s)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func samples(m *model.Model, seed uint64, count int) *subset.Table {
	b := subset.NewBuilder(m.Catalogue)
	for items, err := range enumerate.Must(m.Distribution(context.Background())).Draws(context.Background(), seed, count) {
		b.Add(enumerate.Must(items, err), 1)
	}
	return b.Table()
}

func kdpp(k kernel.Kernel, sizes ...int) *model.Model {
	return enumerate.Must(model.New(subset.Numbered(k.Len()), likelihood.KDPP, k, sizes...))
}

func uniform(n int, sizes ...int) *model.Model {
	return kdpp(kernel.NewDiagonal(slices.Repeat([]float64{1}, n)), sizes...)
}

// repelling is a model whose items fall in groups of three near substitutes.
func repelling(n int) *model.Model {
	l := mat.NewDense(n, n, nil)
	l.Apply(func(i, j int, _ float64) float64 {
		switch {
		case i == j:
			return 1
		case i/3 == j/3:
			return 0.85
		}
		return 0
	}, l)
	return kdpp(enumerate.Must(kernel.FromMatrix(l)), 2, 3, 4)
}

func distance(a, b kernel.Kernel) (most float64) {
	for i := range a.Len() {
		for j := range a.Len() {
			most = max(most, math.Abs(a.At(i, j)-b.At(i, j)))
		}
	}
	return most
}

func heldOut(m *model.Model, table *subset.Table) float64 {
	return enumerate.Must(m.Score(table)).LogLikelihood
}

func TestExactLawGivesBackItsKernel(t *testing.T) {
	for law, table := range map[likelihood.Law]*subset.Table{
		likelihood.DPP: enumerate.Subsets(8, 0, 8), likelihood.NonEmpty: enumerate.Subsets(8, 1, 8), likelihood.KDPP: enumerate.Subsets(8, 2, 5),
	} {
		recovered := 0
		for seed := range uint64(20) {
			truth := kernel.Random(8, seed)
			m := fit(t, enumerate.Law(truth, table, law == likelihood.KDPP, 1), learn.Settings{Law: law, Prior: new(0.0)})
			var want kernel.Kernel = param.FixSigns(truth)
			if law == likelihood.KDPP {
				want = param.FixScale(want.(*kernel.Spectral), 3.5)
			}
			if m.Training.Converged && distance(m.Kernel(), want) < 2e-3 {
				recovered++
			}
		}
		if t.Logf("%s: %d of 20", law, recovered); recovered < 18 {
			t.Errorf("%s: recovered only %d of 20 kernels", law, recovered)
		}
	}
}

func TestFromTiedEigenvaluesTheGradientInLVanishes(t *testing.T) {
	const n = 6
	loss := likelihood.Loss{Law: likelihood.DPP, Subsets: enumerate.Law(kernel.Random(n, 1), enumerate.Subsets(n, 0, n), false, 1)}
	l := mat.NewDense(n, n, slices.Repeat([]float64{0.3}, n*n)) // five eigenvalues are 0.7
	for i := range n {
		l.Set(i, i, 1)
	}
	result := enumerate.Must(learn.Minimize(t.Context(), enumerate.Must(kernel.FromMatrix(l)), loss, learn.Control{}))
	for i := range n {
		for j := range i + 1 {
			moved := func(h float64) float64 {
				l.Apply(func(a, b int, _ float64) float64 {
					if max(a, b) == i && min(a, b) == j {
						return result.Kernel.At(a, b) + h
					}
					return result.Kernel.At(a, b)
				}, l)
				return enumerate.Must(kernel.Value(loss, enumerate.Must(kernel.FromMatrix(l))))
			}
			if slope := (moved(1e-5) - moved(-1e-5)) / 2e-5; math.Abs(slope) > 1e-6 {
				t.Errorf("the slope in L[%d,%d] is %g", i, j, slope)
			}
		}
	}
}

func TestDiagonalFullDPPHasTheOdds(t *testing.T) {
	table := enumerate.Must(subset.FromLabels([][]string{{"a"}, {"a", "b"}, {}, {"a"}}, nil, []string{"a", "b", "never"}))
	k := fit(t, table, learn.Settings{Law: likelihood.DPP, Family: learn.Diagonal{}, Prior: new(0.0)}).Kernel()
	if distance(k, kernel.NewDiagonal([]float64{3, 1.0 / 3, 0})) > 1e-7 {
		t.Errorf("the diagonal is %v, %v, %v", k.At(0, 0), k.At(1, 1), k.At(2, 2))
	}
}

func TestDefaultFindsRepulsionOnlyWhereItIs(t *testing.T) {
	for seed := range uint64(4) {
		truth := uniform(30, 5)
		train, fresh := samples(truth, seed, 3000), samples(truth, 99, 20000)
		m, diagonal := fit(t, train, learn.Settings{}), fit(t, train, learn.Settings{Family: learn.Diagonal{}})
		if !m.Training.Independent || heldOut(m, fresh) < heldOut(diagonal, fresh)-0.01 {
			t.Errorf("uniform subsets: chose prior %v, and scored %v against %v", m.Training.Prior, heldOut(m, fresh), heldOut(diagonal, fresh))
		}
	}
	truth := repelling(21)
	m, fresh := fit(t, samples(truth, 1, 20000), learn.Settings{}), samples(truth, 2, 20000)
	if m.Training.Independent || !m.Training.Converged || heldOut(m, fresh) < heldOut(truth, fresh)-0.01 {
		t.Errorf("scored %v, and the truth %v", heldOut(m, fresh), heldOut(truth, fresh))
	}
}

func TestOnlyTheMostFrequentItemsInteract(t *testing.T) {
	table := samples(repelling(18), 1, 5000)
	k := fit(t, table, learn.Settings{Family: learn.Full{Interacting: 14}, Prior: new(0.5)}).Kernel().(*kernel.Spectral)
	cutoff := slices.Sorted(slices.Values(table.Frequencies()))[18-14]
	for _, i := range k.Block() {
		if table.Frequencies()[i] < cutoff {
			t.Errorf("the rare item %d interacts", i)
		}
	}
	if n := len(k.Block()); n < 10 || n > 14 {
		t.Errorf("%d items interact", n)
	}
}

func TestLimitsOfTheOptimumAreExact(t *testing.T) {
	table := samples(repelling(15), 1, 300)
	if rank := fit(t, table, learn.Settings{Prior: new(0.0)}).Kernel().Rank(); rank >= 15 {
		t.Errorf("the exact fit to few subsets has rank %d", rank)
	}
	if block := fit(t, table, learn.Settings{Prior: new(1e4)}).Kernel().(*kernel.Spectral).Block(); len(block) != 0 {
		t.Errorf("an overwhelming prior leaves %d items linked", len(block))
	}
}

func TestWeightsThatAreALawGetNoPrior(t *testing.T) {
	truth := kernel.Random(5, 1)
	m := fit(t, enumerate.Law(truth, enumerate.Subsets(5, 0, 5), false, 1), learn.Settings{Law: likelihood.DPP})
	if off := distance(m.Kernel(), param.FixSigns(truth)); off > 1e-3 {
		t.Errorf("the fit with prior %g is %g from the truth", m.Training.Prior, off)
	}
}

// A few subsets of many sizes make the eigenvalues part for ever.
func TestExactFitStaysAboveRounding(t *testing.T) {
	const n = 14
	for seed := range uint64(20) {
		table := samples(uniform(n, 2, 3, 4, 5, 6, 7, 8, 9, 10), seed, 12+int(seed))
		m := fit(t, table, learn.Settings{Prior: new(0.0)})
		for size := 1; size <= table.MaxSize(); size++ {
			logP, _, err := m.LogProbabilities(enumerate.Subsets(n, size, size))
			if total := math.Exp(floats.LogSumExp(logP)); err != nil || math.Abs(total-1) > 2e-5 { // the conditioning costs about ten digits
				t.Errorf("seed %d: the probabilities of size %d add up to %v: %v", seed, size, total, err)
			}
		}
	}
}

// Each subset has one of the first three items and never two, which no finite kernel can say.
func TestHardRulesLeaveEverySubsetPossible(t *testing.T) {
	all := enumerate.Subsets(14, 1, 3)
	weights := make([]float64, all.Len())
	for r := range weights {
		if items := all.At(r); items[0] < 3 && (len(items) == 1 || items[1] >= 3) {
			weights[r] = 1e7 * float64(1+r%7)
		}
	}
	for seed := range uint64(3) {
		m := fit(t, all.Reweighted(weights).Compact(), learn.Settings{Seed: seed + 1})
		if score := enumerate.Must(m.Score(all)); score.Impossible > 0 || !m.Training.Converged {
			t.Errorf("seed %d: %v subsets are impossible; converged %v", seed, score.Impossible, m.Training.Converged)
		}
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	table := samples(repelling(60), 1, 4000)
	for _, components := range []int{1, 2} {
		one := fit(t, table, learn.Settings{Components: components, Control: learn.Control{Threads: 1}})
		if many := fit(t, table, learn.Settings{Components: components}); !reflect.DeepEqual(stored(one), stored(many)) {
			t.Errorf("%d components: the result depends on the threads", components)
		}
	}
}

// stored returns all that a model's file would hold.
func stored(m *model.Model) []any {
	parts := []any{*m.Training}
	for _, c := range m.Components {
		parts = append(parts, c.Kernel.Arrays(), c.Weight, c.BySize)
	}
	return parts
}

func TestAnyFewSubsetsGetASoundFit(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for trial := range 150 {
		n := 1 + rng.IntN(7)
		b, scale := subset.NewBuilder(subset.Numbered(n)), math.Pow(10, float64(3*rng.IntN(5)-3))
		for range 1 + rng.IntN(6) {
			b.Add(enumerate.Members(1+rng.UintN(1<<n-1)), scale*float64(1+rng.IntN(20)))
		}
		s := learn.Settings{Law: []likelihood.Law{likelihood.KDPP, likelihood.DPP, likelihood.NonEmpty}[trial%3], Prior: []*float64{nil, new(0.0)}[trial%2]}
		if s.Law == likelihood.KDPP {
			s.Components = []int{1, 3, learn.Auto}[rng.IntN(3)]
		}
		m, err := learn.Fit(t.Context(), b.Table(), s)
		if err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
		// With no prior to speak of, the maximum may lie at infinity, where rounding stalls the fit.
		if got := m.Training; m.Check() != nil || !(got.Converged || got.Stalled && got.Prior < 1e-8*scale) || !(got.LogLikelihood > -20 && got.LogLikelihood < 1e-6) {
			t.Errorf("trial %d: %v; converged %v, stalled %v after %d iterations, at %v", trial, m.Check(), got.Converged, got.Stalled, got.Iterations, got.LogLikelihood)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	table := enumerate.Subsets(3, 0, 2)
	for words, s := range map[string]learn.Settings{
		"no model":           {Law: "gauss"},
		"empty subsets":      {Law: likelihood.NonEmpty},
		"Prior is -1":        {Prior: new(-1.0)},
		"Prior is NaN":       {Prior: new(math.NaN())},
		"needs Settings.Law": {Law: likelihood.DPP, Components: 2},
		"Tolerance":          {Control: learn.Control{Tolerance: -1}},
		"validation":         {Valid: enumerate.Must(subset.FromLabels([][]string{{"stranger"}}, nil, nil))},
	} {
		if _, err := learn.Fit(t.Context(), table, s); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
	b := subset.NewBuilder(subset.Numbered(50000))
	for i := range int32(50000) {
		b.Add([]int32{i}, 1)
	}
	if _, err := learn.Fit(t.Context(), b.Table(), learn.Settings{Family: learn.Full{Interacting: 50000}}); err == nil || !strings.Contains(err.Error(), "Full.Interacting") {
		t.Errorf("a huge block: got %v", err)
	}
}
