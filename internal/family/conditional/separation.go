package conditional

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/likelihood"
)

// A split holds the range of a column among the chosen candidates, and among the others.
type split struct{ leastIn, mostIn, leastOut, mostOut float64 }

var emptySplit = split{math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)}

func (s *split) add(x float64, chosen bool) {
	least, most := &s.leastOut, &s.mostOut
	if chosen {
		least, most = &s.leastIn, &s.mostIn
	}
	if x < *least {
		*least = x
	}
	if x > *most {
		*most = x
	}
}

// addAll takes a value for each candidate, and the places of the chosen in increasing order.
func (s *split) addAll(values []float64, chosen []int) {
	for i, x := range values {
		isChosen := len(chosen) > 0 && chosen[0] == i
		if isChosen {
			chosen = chosen[1:]
		}
		s.add(x, isChosen)
	}
}

// An order tells whether some chosen candidate is ever above, or below, one that was passed over.
type order struct{ above, below bool }

func (o *order) add(s split) {
	o.above, o.below = o.above || s.mostIn > s.leastOut, o.below || s.leastIn < s.mostOut
}

// separating reports for each column whether its order of the chosen and the others is
// always the same. Under kdpp candidates are compared within a request, and under dpp with all.
func separating(s *sweep) []bool {
	o, p := &s.offers[0], s.log.design.columns()
	orders, pooled := make([]order, p), slices.Repeat([]split{emptySplit}, p)
	settled := o.log.design.firstNumber() // the columns before it have been seen in both orders
	if o.law != likelihood.KDPP {         // an offer without a level has its indicator at 0, and does not list it
		for column := o.log.design.firstLevel(0); column < p; column++ {
			pooled[column].add(0, false)
			pooled[column].add(0, true)
		}
	}
	for _, requests := range s.log.Offers() {
		o.load(requests)
		for _, r := range requests {
			chosen := o.chosen(r)
			for at, column := range o.columns {
				ranges := &pooled[column]
				if o.law == likelihood.KDPP {
					*ranges = emptySplit
				}
				ranges.addAll(o.x.Row(at), chosen)
				orders[column].add(*ranges)
			}
		}
		for settled < p && orders[settled].above && orders[settled].below {
			settled++
		}
		if settled == p {
			break
		}
	}
	separates := make([]bool, p)
	for column, order := range orders {
		separates[column] = order.above != order.below
	}
	return separates
}
