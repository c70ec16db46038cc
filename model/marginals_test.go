package model_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func TestMarginalsMatchEnumeration(t *testing.T) {
	eachCondition(t, func(t *testing.T, l listed, given, size int, law []float64) {
		d, err := l.Distribution(t.Context(), l.where(given, size)...)
		if law == nil {
			if !errors.Is(err, model.ErrImpossible) {
				t.Errorf("given %b, size %d: the error is %v", given, size, err)
			}
			return
		}
		d = ok(d, err)(t)
		check := func(what string, items int, got float64) {
			if want := holding(law, items); !(math.Abs(got-want) < 1e-10) {
				t.Errorf("given %b, size %d: the %s of %b is %g, want %g", given, size, what, items, got, want)
			}
		}
		pairs := ok(d.Pairs(t.Context(), l.labels(len(law)-1)))(t)
		for i, p := range ok(d.Marginals(t.Context()))(t) {
			check("marginal", 1<<i, p)
			for j := range i + 1 {
				check("pair", 1<<i|1<<j, pairs.At(i, j))
			}
		}
		for items := 0; items < len(law); items += 1 + len(law)/13 {
			got := ok(d.Probability(t.Context(), l.labels(items)...))(t)
			check("probability", items, got)
			var dropped float64
			if l.excluded != 0 {
				dropped = 1e-19 // with the sizes that exclusion makes negligible
			}
			if math.Abs(got-holding(law, items)) > 1e-6*got+dropped {
				t.Errorf("given %b, size %d: %b has %g, far from %g", given, size, items, got, holding(law, items))
			}
		}
	})
}

// Here the sizes need many circles, and each circle fewer points than there are items.
func TestRepresentationsAgreeOnManyItems(t *testing.T) {
	const n = 300
	rng := rand.New(rand.NewPCG(3, 4))
	d, f := make([]float64, n), dense.New(n, 12)
	for i := range n {
		quality := math.Exp(2 * rng.NormFloat64())
		for a := range f.Cols {
			f.Set(i, a, quality*rng.NormFloat64())
		}
		d[i] = quality * quality
	}
	spectral, lowRank := sum(t, d, f)
	for _, where := range [][]model.Condition{nil, {model.Given("007", "100")}, {model.Size(299)}} {
		var results [2][]float64
		for r, k := range []kernel.Kernel{spectral, lowRank} {
			m := ok(model.New(subset.Numbered(n), likelihood.KDPP, k, 1, 2, 3, 9, 10, 30, 31, 45, 150, 170))(t)
			d := ok(m.Distribution(t.Context(), where...))(t)
			pairs := ok(d.Pairs(t.Context(), m.Catalogue.Names()))(t)
			results[r] = append(pairs.RawSymmetric().Data, ok(d.Probability(t.Context(), "001", "002", "250"))(t))
			if both := ok(d.Probability(t.Context(), "003", "200"))(t); math.Abs(both-pairs.At(3, 200)) > 1e-10 {
				t.Errorf("a pair has %g alone and %g in bulk", both, pairs.At(3, 200))
			}
		}
		if distance := floats.Distance(results[0], results[1], math.Inf(1)); !(distance < 1e-10) {
			t.Errorf("the representations differ by %g", distance)
		}
	}
}

func ofMatrix(t testing.TB, entries ...float64) *model.Model {
	n := int(math.Sqrt(float64(len(entries))))
	return ok(model.New(subset.Numbered(n), likelihood.DPP, ok(kernel.FromMatrix(mat.NewDense(n, n, entries)))(t)))(t)
}

func ofDiagonal(t testing.TB, diagonal ...float64) *model.Model {
	return ok(model.New(subset.Numbered(len(diagonal)), likelihood.DPP, kernel.NewDiagonal(diagonal)))(t)
}

func TestTwoByTwo(t *testing.T) {
	m := ofMatrix(t, 2, 1, 1, 2)
	pairs := ok(ok(m.Distribution(t.Context()))(t).Pairs(t.Context(), []string{"0", "1"}))(t)
	got := []float64{math.Exp(m.LogSizeLaw(0)[0]), pairs.At(0, 0), pairs.At(1, 1), pairs.At(0, 1)}
	if want := []float64{0.125, 0.625, 0.625, 0.625*0.625 - 0.125*0.125}; !floats.EqualApprox(got, want, 1e-14) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestImpossibleQuestionsSayWhy(t *testing.T) {
	pairsOnly := ok(model.New(subset.NewCatalogue([]string{"Milk", "b", "c"}), likelihood.KDPP, kernel.NewDiagonal([]float64{1, 1, 1}), 2))(t)
	for _, c := range []struct {
		m     *model.Model
		where []model.Condition
		want  string
	}{
		{ofDiagonal(t, 1, 0, 1), []model.Condition{model.Size(3)}, "above the kernel's rank, 2"},
		{ofDiagonal(t, 1, 0, 1), []model.Condition{model.Size(-1)}, "negative"},
		{ofDiagonal(t, 1, 0, 1), []model.Condition{model.Given("1")}, `no subset holds the given ["1"]`},
		{ofDiagonal(t, 1, 0, 1), []model.Condition{model.Given("0", "2"), model.Size(1)}, "below the number of given items, 2"},
		{ofMatrix(t, 1, 1, 1, 1), []model.Condition{model.Given("0", "1")}, "above the kernel's rank, 1"},
		{pairsOnly, []model.Condition{model.Given("milk")}, `does not know the item "milk": did you mean "Milk"?`},
		{pairsOnly, []model.Condition{model.Given("Milk", "b", "c")}, "no size that the model allows"},
	} {
		if _, err := c.m.Distribution(t.Context(), c.where...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want %q", err, c.want)
		}
	}
}

func TestHundredThousandIndependentItems(t *testing.T) {
	const n, size = 100_000, 40_000
	m := ofDiagonal(t, slices.Repeat([]float64{1e-3}, n)...)
	given := m.Catalogue.Names()[:10_000]
	d := ok(m.Distribution(t.Context(), model.Given(given...), model.Size(size)))(t)
	if sample := ok(d.Sample(t.Context(), 1))(t); len(slices.Compact(sample)) != size || !slices.Equal(sample[:len(given)], given) {
		t.Errorf("the sample has %d items", len(sample))
	}
	d = ok(m.Distribution(t.Context(), model.Given(given[0]), model.Size(50)))(t)
	one, two := ok(d.Marginals(t.Context()))(t)[n-1], ok(d.Probability(t.Context(), given[1:3]...))(t)
	if want := 49.0 / (n - 1); math.Abs(one/want-1) > 1e-10 || math.Abs(two/(want*48/(n-2))-1) > 1e-9 {
		t.Errorf("an item has %g and a pair %g", one, two)
	}
}

func TestSegmentsAndRepulsions(t *testing.T) {
	first := ofMatrix(t, 9, 0, -0.3, 0, 9, 2.4, -0.3, 2.4, 1).Kernel()
	m := &model.Model{
		Catalogue: subset.Numbered(3), Law: likelihood.KDPP, Sizes: []float64{0, 1},
		Components: []model.Component{{Kernel: first, Weight: 0.75}, {Kernel: kernel.NewDiagonal([]float64{5, 1, 4}), Weight: 0.25}},
	}
	segments := ok(ok(m.Distribution(t.Context()))(t).Segments(t.Context(), 5))(t)
	typical, repulsions := segments[1].Typical[0], segments[0].Repulsions
	if got := []float64{segments[1].Weight, typical.Probability, typical.Overall}; typical.Label != "2" ||
		!floats.EqualApprox(got, []float64{0.25, 0.4, 0.1 + 0.75/19}, 1e-12) {
		t.Errorf("the second segment is %+v", segments[1])
	}
	if len(repulsions) != 2 || repulsions[0].Items != [2]string{"1", "2"} || len(segments[1].Repulsions) != 0 ||
		math.Abs(repulsions[0].Similarity-0.8) > 1e-12 || math.Abs(repulsions[1].Similarity-0.1) > 1e-12 {
		t.Errorf("the repulsions are %+v", repulsions)
	}
	given := ok(ok(m.Distribution(t.Context(), model.Given("2")))(t).Segments(t.Context(), 1))(t)
	if want := 0.1 / (0.1 + 0.75/19); math.Abs(given[1].Weight-want) > 1e-12 {
		t.Errorf("given an item, the weight is %g, want %g", given[1].Weight, want)
	}
}

// These kernels are singular only up to rounding, as fitted ones are.
func TestRandomSingularKernelsKeepTheirSizes(t *testing.T) {
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 9))
		n := 4 + rng.IntN(30)
		rank := 2 + rng.IntN(n-2)
		f := dense.New(n, rank)
		for i := range n {
			quality := math.Pow(10, float64(seed%5)*rng.NormFloat64())
			for a := range rank {
				f.Set(i, a, quality*rng.NormFloat64())
			}
		}
		catalogue, held := subset.Numbered(n), rng.IntN(rank+1)
		size := []int{rank, held + rng.IntN(rank-held+1)}[seed%2]
		spectral, lowRank := sum(t, make([]float64, n), f)
		var marginals [2][]float64
		for r, k := range []kernel.Kernel{spectral, lowRank} {
			m := ok(model.New(catalogue, likelihood.DPP, k))(t)
			d, err := m.Distribution(t.Context(), model.Given(catalogue.Names()[:held]...), model.Size(size))
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			marginals[r] = ok(d.Marginals(t.Context()))(t)
			sample, filled := ok(d.Sample(t.Context(), seed))(t), ok(m.Completer().Fill(t.Context(), catalogue.Names()[:held], size))(t)
			if total := floats.Sum(marginals[r]); !(math.Abs(total-float64(size)) < 1e-9) || len(sample) != size || len(filled) != size {
				t.Errorf("seed %d: the size is %d, but marginals sum to %g, a sample has %d and a filled set %d", seed, size, total, len(sample), len(filled))
			}
		}
		if distance := floats.Distance(marginals[0], marginals[1], math.Inf(1)); !(distance < 1e-7) {
			t.Errorf("seed %d: the representations differ by %g", seed, distance)
		}
	}
}
