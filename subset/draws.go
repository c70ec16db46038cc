package subset

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// fewRows is the number of distinct subsets below which their weights show no pattern.
	fewRows = 30
	// The rarest subsets are the least likely fifth, among at most judgedRows.
	rarestShare, judgedRows = 0.2, 20_000
	// Among independent draws, more than this share of the rarest are single.
	mostly = 2.0 / 3
	// multipleSlack is how near a weight lies to a multiple of the least, if counts were scaled and rounded.
	multipleSlack = 0.01
	// A draw may weigh as much as this quantile of the rarest subsets do.
	heavyQuantile = 0.99
	// Counts that come in runs, as held chords do, may stand as draws if someSingles of the rarest
	// occur once, and all those that may be one run have littleWeight: they can then mislead little.
	someSingles, littleWeight = 0.1, 0.25
	// Weights that are not whole may have a long tail. The heaviest of the rarest subsets counts
	// as tailRoom draws, so one must be a third heavier still to count as two.
	tailRoom = 1.5
	// lawSlack is how near to 1 the weights of a law add up, if they were rounded.
	lawSlack = 1e-3
)

// Draws returns the table with, as each weight, the number of independent draws that
// gave the subset. That is the table itself if its weights are counts, or a law.
//
// Rows that were copied, or weighted by a price, are not independent draws, and would
// overstate the evidence. They show in the rarest subsets: among independent draws
// those occur once, unless there are so many draws that every possible subset has occurred.
func (t *Table) Draws() *Table { return t.draws() }

// IsLaw reports whether the weights are the probabilities of a law, and not shares of a sample.
func (t *Table) IsLaw() bool {
	return t.Len() > 1 && math.Abs(t.Total()-1) < lawSlack && t.Draws() == t
}

func (t *Table) countDraws() *Table {
	if t.Len() < fewRows || !(slices.Min(t.weights) > 0) {
		return t
	}
	unit, rarest := commonUnit(t.weights), t.rarestWeights()
	mostlySingle := unit > 0 && singles(rarest, unit) > mostly*float64(len(rarest))
	if unit == 1 && mostlySingle {
		return t
	}
	// Good and Turing: the share of single draws is the chance that the next one is new.
	complete := t.isComplete(singles(rarest, 1) / floats.Sum(rarest))
	switch {
	case complete && (unit <= 1 || slices.Max(t.weights) == unit):
		return t
	case complete, mostlySingle:
		return t.inUnits(unit, math.Round)
	}
	if unit == 0 {
		return t.inUnits(slices.Max(rarest)/tailRoom, math.Floor)
	}
	// Up to twice the unit is one draw, so few rare subsets pass for two.
	var sum, squares float64
	heavy := rarest[int(heavyQuantile*float64(len(rarest)-1))]
	for _, w := range rarest {
		sum, squares = sum+w/heavy, squares+w/heavy*(w/heavy)
	}
	draw := heavy * max(squares/sum, 0.5)
	if rarest[int(someSingles*float64(len(rarest)))] == unit && t.shareBelow(2*draw) < littleWeight {
		return t.inUnits(unit, math.Round)
	}
	return t.inUnits(draw, math.Floor)
}

// shareBelow returns the share of the total in the subsets that weigh less than some weight.
func (t *Table) shareBelow(weight float64) (share float64) {
	for _, w := range t.weights {
		if w < weight {
			share += w / t.Total()
		}
	}
	return share
}

func (t *Table) inUnits(unit float64, whole func(float64) float64) *Table {
	if unit == 1 && commonUnit(t.weights) == 1 {
		return t
	}
	counts := make([]float64, t.Len())
	for r, w := range t.weights {
		counts[r] = max(1, whole(w/unit))
	}
	return t.Reweighted(counts)
}

// commonUnit returns the greatest common divisor of whole weights, or the least
// weight if the others are its multiples, or else 0.
func commonUnit(weights []float64) float64 {
	least, divisor := slices.Min(weights), 0.0
	whole, multiples := true, true
	for _, w := range weights {
		whole = whole && w == math.Trunc(w)
		multiples = multiples && math.Abs(w/least-math.Round(w/least)) <= multipleSlack
		for whole && divisor != 1 && w != 0 {
			divisor, w = w, math.Mod(divisor, w)
		}
	}
	switch {
	case whole:
		return divisor
	case multiples:
		return least
	}
	return 0
}

// singles returns how many of the weights are one unit.
func singles(weights []float64, unit float64) float64 {
	return float64(floats.Count(func(w float64) bool { return math.Abs(w/unit-1) <= multipleSlack }, weights))
}

// logChance returns the logarithm of the chance that as many independent picks give some items, in any order.
func logChance(items []int32, frequencies []float64, members float64) (sum float64) {
	const least = 1e-100 // a product that one more factor cannot take out of range, unless that is extreme too
	product := 1.0
	for a, i := range items {
		product *= float64(a+1) * (frequencies[i] / members)
		if product < least || product > 1/least {
			sum, product = sum+math.Log(product), 1
		}
	}
	return sum + math.Log(product)
}

// rarestWeights returns, in increasing order, the weights of the subsets that
// independent items would give least often.
func (t *Table) rarestWeights() []float64 {
	var judged, logsExpected []float64
	sizes, frequencies, members := t.Sizes(), []float64(nil), t.Members()
	if !t.catalogue.IsNetwork() { // whose edges are too many to count, and all rare
		frequencies = t.Frequencies()
	}
	for r := 0; r < t.Len(); r += 1 + t.Len()/judgedRows {
		items := t.At(r)
		logExpected := math.Log(sizes[len(items)])
		if frequencies != nil {
			logExpected += logChance(items, frequencies, members)
		}
		judged, logsExpected = append(judged, t.weights[r]), append(logsExpected, logExpected)
	}
	count := max(fewRows, int(rarestShare*float64(len(judged))))
	bound := slices.Sorted(slices.Values(logsExpected))[count-1]
	var weights, tied []float64
	for a, logExpected := range logsExpected {
		if cmp.Less(logExpected, bound) {
			weights = append(weights, judged[a])
		} else if cmp.Compare(logExpected, bound) == 0 {
			tied = append(tied, judged[a])
		}
	}
	weights = append(weights, tied...)[:count]
	slices.Sort(weights)
	return weights
}
