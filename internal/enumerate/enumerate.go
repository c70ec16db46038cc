// Package enumerate gives tests independent answers, by listing every subset
// of a few items and taking each determinant with gonum.
package enumerate

import (
	"math/bits"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/subset"
)

// Must returns the value of a call that a test does not expect to fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Subsets returns the subsets of n items whose sizes are from least to most, each of weight 1.
func Subsets(n, least, most int) *subset.Table {
	b := subset.NewBuilder(subset.Numbered(n))
	for mask := range uint(1) << n {
		if size := bits.OnesCount(mask); least <= size && size <= most {
			b.Add(Members(mask), 1)
		}
	}
	return b.Table()
}

// Members returns the items whose bits are set.
func Members(mask uint) (items []int32) {
	for ; mask != 0; mask &= mask - 1 {
		items = append(items, int32(bits.TrailingZeros(mask)))
	}
	return items
}

// Entries is a kernel or a matrix.
type Entries interface{ At(i, j int) float64 }

// Minor returns det L_A.
func Minor[I int | int32](l Entries, items []I) float64 {
	if len(items) == 0 {
		return 1
	}
	sub := mat.NewDense(len(items), len(items), nil)
	sub.Apply(func(a, b int, _ float64) float64 { return l.At(int(items[a]), int(items[b])) }, sub)
	return mat.Det(sub)
}

// Law returns the subsets with weights in proportion to their minors. The
// weights add up to total, over each size if bySize is set, or else over all.
func Law(l Entries, t *subset.Table, bySize bool, total float64) *subset.Table {
	weights, sums := make([]float64, t.Len()), make([]float64, t.MaxSize()+1)
	group := func(r int) int {
		if bySize {
			return len(t.At(r))
		}
		return 0
	}
	for r := range weights {
		weights[r] = Minor(l, t.At(r))
		sums[group(r)] += weights[r]
	}
	for r := range weights {
		weights[r] *= total / sums[group(r)]
	}
	return t.Reweighted(weights)
}
