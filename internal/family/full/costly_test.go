package full

import (
	"math/rand/v2"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/subset"
)

func TestLargeSubsetsMakeAFitCostly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		items, size int
		want        bool
	}{{300, 10, false}, {300, 80, true}, {500, 10, true}, {200, 100, false}} {
		sets := make([][]int, 3000)
		for r := range sets {
			sets[r] = rng.Perm(c.items)[:c.size]
		}
		table := enumerate.Must(subset.FromIndices(sets, nil, subset.Numbered(c.items)))
		if block, _ := (Family{}).block(table); isUnderdetermined(block, table) != c.want {
			t.Errorf("%+v: got the opposite", c)
		}
	}
}
