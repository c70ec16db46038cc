package pairs

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func TestExpectedCountsMatchEnumeration(t *testing.T) {
	qualities := [][]float64{{3, 0.5, 0.5, 1e-3, 40, 0.5}, {1, 2, 3, 4, 5, 6}, {1, 1, 1, 1, 1, 1}}
	sizes, weights := []float64{7, 50, 30, 0, 20, 1}, []float64{0.5, 0.1, 0.2, 0.3, 0.4, 0.9}
	rest := make([]float64, len(weights))
	for k, w := range weights {
		rest[k] = 1 - w
	}
	mixtures := []*model.Model{
		{Catalogue: subset.Numbered(6), Sizes: sizes, Components: []model.Component{
			{Kernel: kernel.NewDiagonal(qualities[0]), BySize: weights}, {Kernel: kernel.NewDiagonal(qualities[1]), BySize: rest},
		}},
		{Catalogue: subset.Numbered(6), Sizes: sizes, Components: []model.Component{{Kernel: kernel.NewDiagonal(qualities[2]), Weight: 1}}},
	}
	// given returns P(a subset of that size holds all of some items).
	given := func(lambda []float64, size int, items uint) float64 {
		var holding, all float64
		for set := range uint(1 << len(lambda)) {
			minor := 1.0
			for i, l := range lambda {
				minor *= math.Pow(l, float64(set>>i&1))
			}
			if bits.OnesCount(set) == size {
				all += minor
				if set&items == items {
					holding += minor
				}
			}
		}
		return holding / all
	}
	count := func(items uint) (sum float64) {
		for k, n := range sizes {
			for c, w := range []float64{weights[k], rest[k], 1} {
				sum += n * w / 2 * given(qualities[c], k, items)
			}
		}
		return sum
	}
	excess, frequencies := []float64{1, 1.2, 1, 0.5, 1, 1}, make([]float64, 6) // of the data over the mixtures
	for i := range frequencies {
		frequencies[i] = excess[i] * count(1<<i)
	}
	e := newExpectation(frequencies, mixtures...)
	for i := range int32(6) {
		for j := range i {
			want := excess[i] * excess[j] * count(1<<i|1<<j)
			if got := e.of(i, j); math.Abs(got-want) > 1e-5*want || want > e.reach[i]*e.reach[j] {
				t.Errorf("items %d and %d: %g, and not %g; at most %g", i, j, got, want, e.reach[i]*e.reach[j])
			}
		}
	}
}

func TestNoPairThatCouldShowIsPassedOver(t *testing.T) {
	table := withoutRareItems(shop{items: 120, segments: 3, baskets: 1000}.draw(1))
	e := newExpectation(table.Frequencies(), enumerate.Must(fitSegments(t.Context(), table, Options{}))...)
	var want int
	for i := range int32(table.Catalogue().Len()) {
		for j := range i {
			if e.of(i, j) >= leastCount {
				want++
			}
		}
	}
	if got := len(enumerate.Must(testPairs(t.Context(), table, e, 0.05, 0)).leastP); got != want || want < 100 || want > 3000 {
		t.Errorf("%d pairs were tested, of %d", got, want)
	}
}

func TestTailsAndIntervalsArePoissons(t *testing.T) {
	for _, x := range []float64{1, 4, 60} {
		law := distuv.Poisson{Lambda: 0.8*x + 3}
		var below float64
		for k := range int(x) {
			below += law.Prob(float64(k))
		}
		if math.Abs(atMost(x, law.Lambda)-below-law.Prob(x)) > 1e-12 || math.Abs(atLeast(x, law.Lambda)-(1-below)) > 1e-12 {
			t.Errorf("the tails at %g", x)
		}
	}
	for _, x := range []float64{1, 4, 60, 1e6} {
		for _, tail := range []float64{0.025, 1e-9} {
			lower, upper := meanInterval(x, tail)
			if math.Abs(atLeast(x, lower)/tail-1) > 1e-4 || math.Abs(atMost(x, upper)/tail-1) > 1e-4 {
				t.Errorf("the count %g gives %g to %g for %g", x, lower, upper, tail)
			}
		}
	}
}

func TestQValuesStepUp(t *testing.T) {
	var candidates []candidate
	for _, p := range []float64{0.014, 0.001, 0.03, 0.012} {
		candidates = append(candidates, candidate{items: [2]int32{0, 1}, together: 1, expected: 9, p: p})
	}
	var got []float64
	for _, p := range (discovery{catalogue: subset.Numbered(2), fdr: 0.05}).pick(candidates, func(float64) float64 { return 10 }) {
		got = append(got, math.Round(1e4*p.QValue))
	}
	if want := []float64{100, 467, 467}; !slices.Equal(got, want) {
		t.Errorf("%v, and not %v", got, want)
	}
}
