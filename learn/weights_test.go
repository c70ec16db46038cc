package learn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// skewed is a law of independent items, some far more popular than others.
func skewed(n int, sizes ...int) *model.Model {
	qualities := make([]float64, n)
	for i := range qualities {
		qualities[i] = 1 / math.Sqrt(float64(i+1))
	}
	return kdpp(kernel.NewDiagonal(qualities), sizes...)
}

// weighted gives each draw of a table its own weight.
func weighted(t *subset.Table, weight func() float64) *subset.Table {
	weights := make([]float64, t.Len())
	for r, count := range t.Weights() {
		for range int(count) {
			weights[r] += weight()
		}
	}
	return t.Reweighted(weights)
}

func TestCopiesAndWeightsAreNoEvidence(t *testing.T) {
	var rng *rand.Rand
	for shape, noise := range map[string]*model.Model{"baskets": skewed(40, 2, 3, 4, 5, 6), "small": skewed(50, 1, 2, 3)} {
		baskets, fresh := samples(noise, 1, 2000), samples(noise, 2, 20_000)
		for name, weight := range map[string]func() float64{
			"three copies":  func() float64 { return 3 },
			"one to five":   func() float64 { return float64(1 + rng.IntN(5)) },
			"whole weights": func() float64 { return float64(50 + rng.IntN(101)) },
			"other weights": func() float64 { return 50 + 100*rng.Float64() },
			"prices":        func() float64 { return math.Exp(3 + rng.NormFloat64()) },
			"shares":        func() float64 { return 1.0 / 2000 },
		} {
			rng = rand.New(rand.NewPCG(1, 1)) // afresh, since a map has no order
			table := weighted(baskets, weight)
			m, independent := fit(t, table, learn.Settings{}), fit(t, table, learn.Settings{Family: learn.Diagonal{}, Prior: new(0.0)})
			gain, _ := m.Training.HeldBackGain()
			if loss := heldOut(independent, fresh) - heldOut(m, fresh); loss > 0.01 || gain > 0.03 || m.Training.Draws > 2001 {
				t.Errorf("%s, %s: %.0f draws claim a gain of %.4f, and lose %.4f on fresh data", shape, name, m.Training.Draws, gain, loss)
			}
		}
	}
}

func TestCopiesAndSharesGiveTheModelOfTheCounts(t *testing.T) {
	table := samples(repelling(30), 1, 3000)
	want := fit(t, table, learn.Settings{})
	for _, each := range []float64{3, 1.0 / 3000} {
		got := fit(t, weighted(table, func() float64 { return each }), learn.Settings{})
		if math.Abs(heldOut(got, table)-heldOut(want, table)) > 0.002 || math.Abs(got.Training.Prior/want.Training.Prior/each-1) > 1e-9 {
			t.Errorf("weights of %g give the likelihood %g under the prior %g, want %g under %g times as much",
				each, heldOut(got, table), got.Training.Prior, heldOut(want, table), each)
		}
	}
}

func TestSmallWeightsLeaveLittleToUnseenSizes(t *testing.T) {
	sample := weighted(samples(skewed(40, 2, 3), 1, 2000), func() float64 { return 1.0 / 2000 })
	law := enumerate.Law(repelling(6).Kernel(), enumerate.Subsets(6, 2, 3), true, 0.5)
	for _, table := range []*subset.Table{sample, law} {
		for _, s := range []learn.Settings{{}, {Prior: new(0.0), Family: learn.Diagonal{}}} {
			m := fit(t, table, s)
			unrecorded := *m.Training // as in the files of the first release
			unrecorded.Draws = 0
			for _, m.Training = range []*model.Training{m.Training, &unrecorded} {
				if sizes := m.SizeLaw(); !floats.EqualApprox(sizes[:len(table.Sizes())], table.Sizes(), 1e-3) {
					t.Errorf("the sizes %v have the law %v", table.Sizes(), sizes)
				}
			}
		}
	}
}

func TestAMixtureExpectsEachItemAsOftenAsItOccurs(t *testing.T) {
	table := samples(skewed(150, 3, 6, 9), 1, 3000)
	for _, f := range []learn.Family{learn.Diagonal{}, learn.Full{Interacting: 10}} {
		m := fit(t, table, learn.Settings{Family: f, Components: 16, Prior: new(16.0)})
		d := enumerate.Must(m.Distribution(t.Context()))
		for i, p := range enumerate.Must(d.Marginals(t.Context())) {
			if count := table.Frequencies()[i]; math.Abs(p*table.Total()-count) > math.Sqrt(count+1) {
				t.Fatalf("%T: an item that occurs %g times is expected %.1f times", f, count, p*table.Total())
			}
		}
		for c, segment := range enumerate.Must(d.Segments(t.Context(), 1)) {
			if math.Abs(segment.Weight-m.Components[c].Weight) > 1e-4 {
				t.Errorf("%T: component %d has the weights %g and %g", f, c, m.Components[c].Weight, segment.Weight)
			}
		}
	}
}

func TestItemsWithoutEvidenceOfPairsStayOutOfTheBlock(t *testing.T) {
	const common, rare = 12, 400
	var small, singles [][]int
	table := samples(repelling(common), 1, 2000)
	for r, count := range table.Weights() {
		for range int(count) {
			small = append(small, nil)
			for _, i := range table.At(r) {
				small[len(small)-1] = append(small[len(small)-1], int(i))
			}
		}
	}
	var huge []int
	for i := common; i < common+rare; i++ {
		huge, singles = append(huge, i), append(singles, slices.Repeat([][]int{{i}}, 1+i%9)...)
	}
	for want, sets := range map[int][][]int{common: append(small, huge), 0: singles} {
		table := enumerate.Must(subset.FromIndices(sets, nil, subset.Numbered(common+rare)))
		if got := fit(t, table, learn.Settings{Prior: new(2.0)}).Training.Interacting; got != want {
			t.Errorf("%d items interact, want %d", got, want)
		}
	}
}
