package pairs

import (
	"cmp"
	"slices"

	"github.com/dppfit/dppfit/subset"
)

// widestTail is each tail of an ordinary 95% interval.
const widestTail = 0.025

// A discovery turns candidates into findings.
type discovery struct {
	catalogue subset.Catalogue
	fdr       float64
	readings  []expectation // of each start by itself, and of no segments at all
}

// pick is Benjamini and Hochberg's procedure. Of the pairs with a chance up to p, at
// most p·rivals(p) are expected by chance, and that over their number is the q-value.
func (d discovery) pick(candidates []candidate, rivals func(p float64) float64) []Pair {
	slices.SortStableFunc(candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(x.p, y.p), cmp.Compare(surprise(y.together, y.expected), surprise(x.together, x.expected)))
	})
	found := []Pair{}
	q, tail := 1.0, 0.0
	for rank, c := range slices.Backward(candidates) {
		share := float64(rank+1) / rivals(c.p)
		q = min(q, c.p/share)
		if q <= d.fdr {
			// The intervals take the bar that the weakest finding passed, so they widen as fewer are picked.
			tail = cmp.Or(tail, min(widestTail, d.fdr*share))
			found = append(found, d.pair(c, q, tail))
		}
	}
	slices.Reverse(found)
	return found
}

// pair gives a finding its interval. A spare segment can imitate a strong pair, and
// draw its lift towards 1. So the end away from 1 is that of the most extreme reading.
func (d discovery) pair(c candidate, q, tail float64) Pair {
	i, j := min(c.items[0], c.items[1]), max(c.items[0], c.items[1])
	least, most := c.expected, c.expected
	for _, reading := range d.readings {
		switch expected := reading.of(i, j); {
		case c.together < c.expected:
			most = max(most, expected)
		case expected > 0:
			least = min(least, expected)
		}
	}
	lower, upper := meanInterval(c.together, tail)
	return Pair{
		Items:    [2]string{d.catalogue.Label(int(i)), d.catalogue.Label(int(j))},
		Together: c.together, Expected: c.expected, QValue: q,
		Lift: c.together / c.expected, Lower: lower / most, Upper: upper / least,
	}
}
