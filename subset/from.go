package subset

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Clean returns a label as catalogues hold it: trimmed, and in Unicode NFC.
func Clean(label string) string { return norm.NFC.String(strings.TrimSpace(label)) }

// Numbered returns a catalogue of n items labelled by their numbers, which are
// padded with zeros so that they sort in order.
func Numbered(n int) Catalogue {
	names := make([]string, n)
	width := len(strconv.Itoa(n - 1))
	for i := range names {
		names[i] = fmt.Sprintf("%0*d", width, i)
	}
	return Catalogue{names: names}
}

// FromLabels merges sets of labels into a table. Labels are cleaned, and empty
// ones dropped. Nil weights count each set once. The catalogue is items or, if
// that is nil, the labels in the sets.
func FromLabels(sets [][]string, weights []float64, items []string) (*Table, error) {
	listed := sets
	if items != nil {
		listed = [][]string{items}
	}
	seen := map[string]bool{"": true}
	var names []string
	for _, set := range listed {
		for _, label := range set {
			if label = Clean(label); !seen[label] {
				seen[label], names = true, append(names, label)
			}
		}
	}
	c := sortedCatalogue(names)
	return fromSets(sets, weights, c, func(set []int32, label string) ([]int32, bool) {
		if label = Clean(label); label == "" {
			return set, true
		}
		i, known := c.Index(label)
		return append(set, int32(i)), known
	})
}

// FromIndices merges sets of item numbers into a table. Nil weights count each set once.
func FromIndices(sets [][]int, weights []float64, c Catalogue) (*Table, error) {
	if err := c.CheckOrder(); err != nil {
		return nil, fmt.Errorf("%w: use subset.FromLabels, or number the items by Catalogue.Index", err)
	}
	return fromSets(sets, weights, c, func(set []int32, i int) ([]int32, bool) {
		return append(set, int32(i)), 0 <= i && i < c.Len()
	})
}

func fromSets[T any](sets [][]T, weights []float64, c Catalogue, add func([]int32, T) ([]int32, bool)) (*Table, error) {
	if weights != nil && len(weights) != len(sets) {
		return nil, fmt.Errorf("there are %d weights for %d subsets", len(weights), len(sets))
	}
	b := NewBuilder(c)
	var items []int32
	for r, set := range sets {
		weight := 1.0
		if weights != nil {
			weight = weights[r]
		}
		if !(weight >= 0) || math.IsInf(weight, 0) {
			return nil, fmt.Errorf("subset %d has the weight %v, and a weight must be finite and not negative", r, weight)
		}
		items = items[:0]
		for _, item := range set {
			var known bool
			if items, known = add(items, item); !known {
				return nil, fmt.Errorf("subset %d holds %#v, which is not among the catalogue's %d items", r, item, c.Len())
			}
		}
		b.Add(items, weight)
	}
	return b.Table(), nil
}

// In returns the table renumbered into another catalogue, without the subsets
// that hold an item unknown to it, and the weight of those.
func (t *Table) In(c Catalogue) (known *Table, skipped float64) {
	known, _, skipped = t.renumbered(c, false)
	return known, skipped
}

// Within is In, but it drops the unknown items and keeps the rest of their subsets,
// unless nothing is left. It returns the weight of the subsets that lost some items, and of those that lost all.
func (t *Table) Within(c Catalogue) (known *Table, shortened, skipped float64) {
	return t.renumbered(c, true)
}

func (t *Table) renumbered(c Catalogue, drop bool) (known *Table, shortened, skipped float64) {
	if t.catalogue.Equal(c) {
		return t, 0, 0
	}
	number := t.catalogue.numbersIn(c)
	b := NewBuilder(c)
	var items []int32
	for r, w := range t.weights {
		items = items[:0]
		for _, i := range t.At(r) {
			if j := number(int(i)); j >= 0 {
				items = append(items, int32(j))
			}
		}
		if len(items) < len(t.At(r)) {
			if !drop || len(items) == 0 {
				skipped += w
				continue
			}
			shortened += w
		}
		b.Add(items, w)
	}
	return b.Table(), shortened, skipped
}

// numbersIn returns a function from an item of c to that of d, or to -1.
func (c Catalogue) numbersIn(d Catalogue) func(int) int {
	find := func(in Catalogue, label string) int {
		if i, known := in.Index(label); known {
			return i
		}
		return -1
	}
	if c.network && !d.network {
		return func(i int) int { return find(d, c.Label(i)) }
	}
	if c.network {
		d = Catalogue{names: d.names} // match the nodes
	}
	number := make([]int, len(c.names))
	for i, name := range c.names {
		number[i] = find(d, name)
	}
	if !c.network {
		return func(i int) int { return number[i] }
	}
	return func(i int) int {
		u, v := Ends(i)
		if number[u] < 0 || number[v] < 0 {
			return -1
		}
		return Edge(number[u], number[v])
	}
}
