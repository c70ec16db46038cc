package slate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
)

// Sample appends an exact draw to dst: the included candidates, and then the others by falling quality.
func (l *Law) Sample(dst []int, rng *rand.Rand) []int {
	start := len(dst)
	l.chooseEigenvectors(rng)
	n, k := len(l.Qualities), l.Size
	rows, weights := dense.Carve(&l.buffers[1], n, k), l.in
	for i := range n {
		for b, a := range l.chosen {
			rows.Set(i, b, l.vectors.At(i, a))
		}
		weights[i] = dense.Dot(rows.Row(i), rows.Row(i))
	}
	// The next candidate has a chance in proportion to the squared length of its
	// row, once the rows of the earlier ones are projected out.
	direction := l.work[:k]
	for place := range k {
		var next int
		if place < len(l.Include) {
			next = l.Include[place]
		} else {
			next = weightedIndex(weights, rng)
		}
		dst = append(dst, next)
		copy(direction, rows.Row(next))
		dense.Scale(1/math.Sqrt(weights[next]), direction)
		clear(rows.Row(next))
		for i := range n {
			row := rows.Row(i)
			dense.Axpy(-dense.Dot(direction, row), direction, row)
			weights[i] = dense.Dot(row, row)
		}
	}
	slices.SortFunc(dst[start+len(l.Include):], func(i, j int) int {
		return cmp.Or(cmp.Compare(l.Qualities[j], l.Qualities[i]), cmp.Compare(i, j))
	})
	return dst
}

// chooseEigenvectors chooses each independently, until that gives the slate's size. It takes about √Size tries.
func (l *Law) chooseEigenvectors(rng *rand.Rand) {
	l.chosen = slices.Grow(l.chosen[:0], len(l.chances))
	for len(l.chosen) != l.Size {
		l.chosen = l.chosen[:0]
		for a, chance := range l.chances {
			if rng.Float64() < chance {
				l.chosen = append(l.chosen, a)
			}
		}
	}
}

// weightedIndex draws an index in proportion to its weight.
func weightedIndex(weights []float64, rng *rand.Rand) (index int) {
	left := rng.Float64() * floats.Sum(weights)
	for i, w := range weights {
		if w > 0 && left >= 0 {
			index = i
		}
		left -= w
	}
	return index
}
