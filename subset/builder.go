package subset

import (
	"cmp"
	"slices"
)

// A Builder merges subsets of a catalogue into a Table.
type Builder struct {
	catalogue Catalogue
	sets      [][]int32
	weights   []float64
}

// NewBuilder returns an empty Builder.
func NewBuilder(c Catalogue) *Builder { return &Builder{catalogue: c} }

// Add counts the subset weight more times. Its items may come in any order.
func (b *Builder) Add(items []int32, weight float64) {
	b.sets = append(b.sets, slices.Compact(slices.Sorted(slices.Values(items))))
	b.weights = append(b.weights, weight)
}

// Table returns the subsets that were added.
func (b *Builder) Table() *Table {
	order := make([]int, len(b.sets))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(len(b.sets[i])-len(b.sets[j]), slices.Compare(b.sets[i], b.sets[j]))
	})
	rows := &Rows{catalogue: b.catalogue, starts: []int{0}}
	var weights []float64
	for n, i := range order {
		if n == 0 || !slices.Equal(b.sets[i], b.sets[order[n-1]]) {
			rows.members = append(rows.members, b.sets[i]...)
			rows.starts = append(rows.starts, len(rows.members))
			weights = append(weights, 0)
		}
		weights[len(weights)-1] += b.weights[i]
	}
	return newTable(rows, weights)
}
