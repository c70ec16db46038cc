package score

import (
	"iter"
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// Triangle returns the number of entries in one triangle of a matrix of n rows.
func Triangle(n int) int { return n * (n + 1) / 2 }

// Binomial returns C(n, k). It is exact up to 10¹², and +Inf far beyond.
func Binomial(n, k int) float64 {
	if k < 0 || k > n {
		return 0
	}
	c := 1.0
	for i := range min(k, n-k) {
		c = math.Round(c * float64(n-i) / float64(i+1))
		if math.IsInf(c, 1) {
			break
		}
	}
	return c
}

// Combinations yields the subsets of a size of n items, in one slice.
func Combinations(n, size int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		items := make([]int, size)
		if 2*size <= n {
			for g := combin.NewCombinationGenerator(n, size); g.Next(); {
				if !yield(g.Combination(items)) {
					break
				}
			}
			return
		}
		for out := range Combinations(n, n-size) { // the generator's count overflows on large sizes
			items = items[:0]
			for i := range n {
				if len(out) > 0 && out[0] == i {
					out = out[1:]
				} else {
					items = append(items, i)
				}
			}
			if !yield(items) {
				return
			}
		}
	}
}

// UpTo returns 0, 1, …, n − 1.
func UpTo(n int) []int {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	return items
}
