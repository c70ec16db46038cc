package subset

import (
	"math/rand/v2"
	"slices"
	"sort"
)

// So many exchanges are tried. A share of them may fail in any table, since a sample
// of any size lacks a few unlikely subsets.
const exchanges, failingShare = 500, 0.02

// isComplete reports whether the table holds the subsets that its source can give, but
// for about the share that is said to be missing.
//
// The possible subsets of a k-DPP are the bases of a matroid: for any two, A and B,
// each item of A alone can be exchanged for some item of B alone. A sample that has
// met only some of the possible subsets lacks most such exchanges.
func (t *Table) isComplete(missing float64) bool {
	rng, failed := rand.New(rand.NewPCG(0, 0)), 0
	first := t.firstOfSize(2)
	for trial := 0; trial < exchanges && first < t.Len(); trial++ {
		a := t.At(first + rng.IntN(t.Len()-first))
		from, to := t.firstOfSize(len(a)), t.firstOfSize(len(a)+1)
		if !t.canExchange(a, t.At(from+rng.IntN(to-from)), rng) {
			failed++
		}
		if float64(failed) > exchanges*(failingShare+2*missing) {
			return false
		}
	}
	return true
}

// canExchange takes a random item out of a, and reports whether an item of b makes it a row again.
func (r *Rows) canExchange(a, b []int32, rng *rand.Rand) bool {
	own := without(a, b)
	if len(own) == 0 {
		return true
	}
	rest := without(a, own[rng.IntN(len(own)):][:1])
	for _, item := range without(b, a) {
		at, _ := slices.BinarySearch(rest, item)
		if _, found := r.Find(slices.Insert(slices.Clone(rest), at, item)); found {
			return true
		}
	}
	return false
}

// without returns the items of a that b lacks.
func without(a, b []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(a), func(item int32) bool {
		_, found := slices.BinarySearch(b, item)
		return found
	})
}

func (r *Rows) firstOfSize(size int) int {
	return sort.Search(r.Len(), func(row int) bool { return len(r.At(row)) >= size })
}
