package infer

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/highest"
)

// maxCompared is the most items whose pairs are searched in a kernel without a dense block.
const maxCompared = 4096

// Repulsions returns at most count pairs with the largest |corr(L)|, largest
// first. Without a dense block, it looks among the items of the highest quality.
func Repulsions(ctx context.Context, k core.Kernel, count int) ([]highest.Scored[[2]int32], error) {
	if count < 1 {
		return nil, nil
	}
	v, err := newView(k)
	if err != nil {
		return nil, err
	}
	var items []int32
	if v.spectral != nil {
		items = v.spectral.Block()
	} else {
		for _, s := range highest.Of(v.diagonal, maxCompared) {
			items = append(items, s.Value)
		}
		slices.Sort(items)
	}
	b, row, scale := highest.List[[2]int32]{Count: count}, make([]float64, len(items)), make([]float64, len(items))
	for a, i := range items {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if v.diagonal[i] > 0 {
			scale[a] = 1 / math.Sqrt(v.diagonal[i])
		}
		v.row(row[:a], i, items[:a])
		for c, entry := range row[:a] {
			if similarity := min(1, math.Abs(entry)*scale[a]*scale[c]); similarity > b.Floor {
				b.Offer([2]int32{items[c], i}, similarity)
			}
		}
	}
	return b.Sorted(), nil
}
