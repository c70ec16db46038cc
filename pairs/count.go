package pairs

import "github.com/dppfit/dppfit/subset"

// leastFrequency is how often an item must occur to take part. A rarer one can
// show next to nothing, and much of a large catalogue is rarer.
const leastFrequency = 5

// withoutRareItems returns the subsets over a catalogue of the other items. Items
// that are independent within a segment stay so when others are left out.
func withoutRareItems(t *subset.Table) *subset.Table {
	var labels []string
	for i, f := range t.Frequencies() {
		if f >= leastFrequency {
			labels = append(labels, t.Catalogue().Label(i))
		}
	}
	catalogue := subset.NewCatalogue(labels)
	number := make([]int32, t.Catalogue().Len()) // from 1
	for kept, label := range catalogue.Names() {
		i, _ := t.Catalogue().Index(label)
		number[i] = int32(kept) + 1
	}
	b := subset.NewBuilder(catalogue)
	var items []int32
	for r, w := range t.Weights() {
		items = items[:0]
		for _, i := range t.At(r) {
			if number[i] > 0 {
				items = append(items, number[i]-1)
			}
		}
		b.Add(items, w)
	}
	return b.Table()
}

// rowsByItem lists the rows that hold each item.
func rowsByItem(t *subset.Table) [][]int32 {
	rows := make([][]int32, t.Catalogue().Len())
	for r := range t.Len() {
		for _, i := range t.At(r) {
			rows[i] = append(rows[i], int32(r))
		}
	}
	return rows
}

// A tally is one row of the matrix of pair counts, which is never held whole.
type tally struct {
	together []float64 // by item
	met      []int32   // the items whose count is not zero
}

// count sets the tally to the weight of each item in some rows.
func (c *tally) count(t *subset.Table, rows []int32) {
	if c.together == nil {
		c.together = make([]float64, t.Catalogue().Len())
	}
	for _, j := range c.met {
		c.together[j] = 0
	}
	c.met = c.met[:0]
	for _, r := range rows {
		w := t.Weights()[r]
		for _, j := range t.At(int(r)) {
			if c.together[j] == 0 {
				c.met = append(c.met, j)
			}
			c.together[j] += w
		}
	}
}
