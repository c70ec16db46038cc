package infer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/kernel"
)

// A Scored is a value with the score by which it was chosen.
type Scored[T any] struct {
	Value T
	Score float64
}

// A best keeps the values with the highest positive scores, and the earlier of equals.
type best[T any] struct {
	count int
	floor float64 // a score must be above it to be offered
	kept  []Scored[T]
}

func (b *best[T]) offer(value T, score float64) {
	if b.kept = append(b.kept, Scored[T]{value, score}); len(b.kept)/2 > b.count {
		b.floor = b.result()[b.count-1].Score
	}
}

func (b *best[T]) result() []Scored[T] {
	slices.SortStableFunc(b.kept, func(x, y Scored[T]) int { return cmp.Compare(y.Score, x.Score) })
	b.kept = b.kept[:min(len(b.kept), b.count)]
	return b.kept
}

// Best returns at most count items with a positive score, highest first. Equals keep their order.
func Best(scores []float64, count int) []Scored[int32] {
	if count < 1 {
		return nil
	}
	b := best[int32]{count: count}
	for i, score := range scores {
		if score > b.floor {
			b.offer(int32(i), score)
		}
	}
	return b.result()
}

// maxCompared is the most items whose pairs are searched in a kernel without a dense block.
const maxCompared = 4096

// Repulsions returns at most count pairs with the largest |corr(L)|, largest
// first. Without a dense block, it looks among the items of the highest quality.
func Repulsions(ctx context.Context, k kernel.Kernel, count int) ([]Scored[[2]int32], error) {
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
		for _, s := range Best(v.diagonal, maxCompared) {
			items = append(items, s.Value)
		}
		slices.Sort(items)
	}
	b, row, scale := best[[2]int32]{count: count}, make([]float64, len(items)), make([]float64, len(items))
	for a, i := range items {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if v.diagonal[i] > 0 {
			scale[a] = 1 / math.Sqrt(v.diagonal[i])
		}
		v.row(row[:a], i, items[:a])
		for c, entry := range row[:a] {
			if similarity := min(1, math.Abs(entry)*scale[a]*scale[c]); similarity > b.floor {
				b.offer([2]int32{items[c], i}, similarity)
			}
		}
	}
	return b.result(), nil
}
