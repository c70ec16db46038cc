package subset_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/subset"
)

// randomBaskets returns so many baskets of 2 to 6 out of 40 items, each with its own weight.
func randomBaskets(count int, weight func(*rand.Rand) float64) *subset.Table {
	rng, b := rand.New(rand.NewPCG(1, 1)), subset.NewBuilder(subset.Numbered(40))
	weights := rand.New(rand.NewPCG(2, 2))
	for range count {
		var items []int32
		for _, i := range rng.Perm(40)[:2+rng.IntN(5)] {
			items = append(items, int32(i))
		}
		slices.Sort(items)
		b.Add(items, weight(weights))
	}
	return b.Table()
}

func TestDrawsSeeThroughCopiesAndWeights(t *testing.T) {
	counts := randomBaskets(2000, func(*rand.Rand) float64 { return 1 })
	if counts.Draws() != counts {
		t.Error("counts were not taken as draws")
	}
	for _, each := range []float64{3, 0.25, 1.0 / 2000} {
		table := randomBaskets(2000, func(*rand.Rand) float64 { return each })
		if !slices.Equal(table.Draws().Weights(), counts.Weights()) || table.IsLaw() {
			t.Errorf("weights of %g give %g draws", each, table.Draws().Total())
		}
	}
	priced := randomBaskets(2000, func(rng *rand.Rand) float64 { return float64(50 + rng.IntN(101)) })
	if draws := priced.Draws().Total(); draws < 1800 || draws > 2000 {
		t.Errorf("2,000 weighted baskets give %g draws", draws)
	}
}

func TestACompleteTableKeepsItsWeights(t *testing.T) {
	rng, all := rand.New(rand.NewPCG(1, 1)), enumerate.Subsets(9, 2, 4)
	counts, shares := make([]float64, all.Len()), make([]float64, all.Len())
	for r := range counts {
		counts[r], shares[r] = float64(100+rng.IntN(100)), rng.Float64()
	}
	floats.Scale(1/floats.Sum(shares), shares)
	if table := all.Reweighted(counts); table.Draws() != table {
		t.Errorf("%g draws of every subset count as %g", table.Total(), table.Draws().Total())
	}
	if !all.Reweighted(shares).IsLaw() {
		t.Error("a law was taken for a sample")
	}
}
