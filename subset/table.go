// Package subset holds observed subsets in the one form that the rest of
// dppfit reads: numbered, merged, weighted and sorted. The form is canonical,
// so nothing downstream can depend on a file's format or the order of its rows.
package subset

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"sync"
)

// A Table is a list of distinct subsets with weights, ordered by size and then
// by their items. It never changes, and the slices that it returns must not be
// changed either. It is safe for concurrent use.
type Table struct {
	*Rows
	weights []float64
	totals  func() totals
	byItem  func() []float64 // apart from the totals, since a network has billions of items
	draws   func() *Table
}

// Rows is a table without its weights. Reweighted tables share their Rows, so
// work that depends on the subsets alone can be cached under this pointer.
type Rows struct {
	catalogue Catalogue
	members   []int32
	starts    []int // row r is members[starts[r]:starts[r+1]]
}

type totals struct {
	weight  float64
	members float64
	bySize  []float64
}

func newTable(rows *Rows, weights []float64) *Table {
	t := &Table{Rows: rows, weights: weights}
	t.totals, t.byItem = sync.OnceValue(t.addUp), sync.OnceValue(t.countItems)
	t.draws = sync.OnceValue(t.countDraws)
	return t
}

// Catalogue returns the items that the subsets are drawn from.
func (r *Rows) Catalogue() Catalogue { return r.catalogue }

// Len returns the number of distinct subsets.
func (r *Rows) Len() int { return len(r.starts) - 1 }

// At returns the items of a subset, in increasing order.
func (r *Rows) At(row int) []int32 {
	return r.members[r.starts[row]:r.starts[row+1]:r.starts[row+1]]
}

// Span returns the items of the subsets from one row up to another, end to end.
func (r *Rows) Span(from, to int) []int32 { return r.members[r.starts[from]:r.starts[to]:r.starts[to]] }

// Find returns the row of the subset with those items, which are in increasing order.
func (r *Rows) Find(items []int32) (row int, found bool) {
	return sort.Find(r.Len(), func(row int) int {
		return cmp.Or(cmp.Compare(len(items), len(r.At(row))), slices.Compare(items, r.At(row)))
	})
}

// MaxSize returns the size of the largest subset.
func (r *Rows) MaxSize() int {
	if r.Len() == 0 {
		return 0
	}
	return len(r.At(r.Len() - 1))
}

// Weights returns how often each subset occurs.
func (t *Table) Weights() []float64 { return t.weights }

// Total returns the sum of the weights: the number of observations.
func (t *Table) Total() float64 { return t.totals().weight }

// Members returns the sum of the subsets' sizes, each times its weight.
func (t *Table) Members() float64 { return t.totals().members }

// Sizes returns the weight of the subsets of each size, from 0 to MaxSize.
func (t *Table) Sizes() []float64 { return t.totals().bySize }

// Frequencies returns the weight of the subsets that hold each item.
func (t *Table) Frequencies() []float64 { return t.byItem() }

// Reweighted returns the same rows with other weights, which may be zero or
// negative. It keeps the slice, which must have a weight for each row.
func (t *Table) Reweighted(weights []float64) *Table {
	if len(weights) != t.Len() {
		panic(fmt.Sprintf("subset: %d weights for %d rows", len(weights), t.Len()))
	}
	return newTable(t.Rows, weights)
}

// Compact returns the table without its rows of weight zero.
func (t *Table) Compact() *Table {
	rows := &Rows{catalogue: t.catalogue, starts: []int{0}}
	var weights []float64
	for r, w := range t.weights {
		if w != 0 {
			rows.members = append(rows.members, t.At(r)...)
			rows.starts = append(rows.starts, len(rows.members))
			weights = append(weights, w)
		}
	}
	return newTable(rows, weights)
}

func (t *Table) addUp() totals {
	sum := totals{bySize: make([]float64, t.MaxSize()+1)}
	for r, w := range t.weights {
		size := len(t.At(r))
		sum.weight += w
		sum.members += w * float64(size)
		sum.bySize[size] += w
	}
	return sum
}

func (t *Table) countItems() []float64 {
	counts := make([]float64, t.catalogue.Len())
	for r, w := range t.weights {
		for _, i := range t.At(r) {
			counts[i] += w
		}
	}
	return counts
}
