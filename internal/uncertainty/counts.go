package uncertainty

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/score"
)

// The counts of an item and of a pair show a quality and a correlation directly, with no
// prior and whatever the signs. The other items in a subset offset that reading. The fit
// says by how much, but its account of them is biased, so an interval allows for the
// offset being wrong by a multiple of itself. The multiples are the round ones that
// gave the level, with a margin, in simulations from fits to real baskets.
const (
	qualityAllowance = 2
	// A prior hides repulsion that all the items share, so a pair's offset is more often too small.
	allowanceBelow, allowanceAbove = 0.25, 1
	// With so many subsets expected of an item alone, those bound its quality, and have no offset.
	enoughAlone = 5
)

// fromCounts widens each interval to the one that the counts give.
func (k estimator) fromCounts(s Sample, u *Result, d independent) {
	u.Method = cmp.Or(u.Method, Counts)
	k.countedQualities(s, u.Qualities, d)
	if len(u.Pairs) > 0 {
		k.countedPairs(s, u.Pairs)
	}
}

func (k estimator) countedQualities(s Sample, qualities []Quality, d independent) {
	alone, frequencies := make([]float64, k.Len()), s.Subsets.Frequencies()
	for r, w := range s.Subsets.Weights() {
		if items := s.Subsets.At(r); len(items) == 1 {
			alone[items[0]] += w
		}
	}
	singles, trace, total := floats.Sum(alone), k.trace(), floats.Sum(d.odds)
	offset := func(i int) float64 { return math.Log(k.At(i, i) / trace / (d.odds[d.place[i]] / total)) }
	var offsets []float64
	for _, i := range k.mostFrequent(frequencies, defaultTop) {
		if frequencies[i] > 0 {
			offsets = append(offsets, offset(i))
		}
	}
	typical, z := rootMeanSquare(offsets), Quantile*s.inflation()
	for q := range qualities {
		e := &qualities[q]
		f, standardError := frequencies[e.Item], 0.0
		switch absent := 1 - f/s.Subsets.Total(); {
		case k.Len() == 1: // its share is 1 whatever the data
		case singles*e.Value >= enoughAlone:
			standardError = math.Sqrt(e.Value * (1 - e.Value) / singles)
			e.include(wilson(alone[e.Item], singles, z))
		case f > 0 && absent > 0:
			spread := 1 / math.Sqrt(f*absent) // of the log-odds
			standardError = e.Value * spread
			e.include(shareInterval(e.Value, z*spread+qualityAllowance*max(math.Abs(offset(e.Item)), typical)))
		default: // an item in no subset, or in all
			e.include(0, 1)
		}
		e.StandardError = cmp.Or(e.StandardError, standardError*s.inflation())
	}
}

// wilson returns the score interval of a binomial chance.
func wilson(count, trials, z float64) (lower, upper float64) {
	centre, half := count+z*z/2, z*math.Sqrt(max(0, count*(trials-count))/trials+z*z/4)
	return (centre - half) / (trials + z*z), (centre + half) / (trials + z*z)
}

// countedPairs reads c² as the share of a pair's expected count that is missing. An
// item that is in a share p of the subsets shows only 1 − p of its correlation there.
func (k estimator) countedPairs(s Sample, pairs []Pair) {
	frequencies, n := s.Subsets.Frequencies(), s.Subsets.Total()
	reading := func(p Pair, together float64) float64 {
		return (1 - together/p.Expected) / ((1 - frequencies[p.Items[0]]/n) * (1 - frequencies[p.Items[1]]/n))
	}
	fitted, offsets := k.fittedCounts(s, pairs), make([]float64, len(pairs))
	for q, p := range pairs {
		offsets[q] = p.Value - reading(p, fitted[q])
	}
	typical := rootMeanSquare(offsets[:min(defaultTop, len(pairs))])
	z := s.inflation() * picking(min(s.shown(), defaultTop), score.Triangle(s.Interacting-1))
	for q := range pairs {
		p := &pairs[q]
		// The root of a Poisson count has the standard deviation 1/2. Adding 1 keeps the level for small counts.
		half := z / 2
		fewest, most := math.Pow(max(0, math.Sqrt(p.Together)-half), 2), math.Pow(math.Sqrt(p.Together+1)+half, 2)
		size := max(math.Abs(offsets[q]), typical)
		lower, upper := reading(*p, most)+offsets[q]-allowanceBelow*size, reading(*p, fewest)+offsets[q]+allowanceAbove*size
		if math.IsNaN(upper-lower) || math.IsInf(upper-lower, 0) { // the pair could not meet, or had to
			p.include(0, 1)
			continue
		}
		p.include(lower, upper)
		if p.Expected < z*z { // by the expectation, since to withhold by the count would be one more picking
			p.withhold(tooRare)
		}
		if p.StandardError == 0 {
			p.StandardError = s.inflation() * (reading(*p, 0) - reading(*p, math.Sqrt(p.Together+1)))
			p.Z = 2 * (math.Sqrt(p.Expected) - math.Sqrt(p.Together)) / s.inflation()
		}
	}
}

// fittedCounts returns how often the kernel expects each pair, scaled to the frequencies that its items have.
func (k estimator) fittedCounts(s Sample, pairs []Pair) (counts []float64) {
	var lambda []float64 // the block's first
	for _, i := range k.Block() {
		lambda = append(lambda, k.Lambda()[i])
	}
	for i, l := range k.Lambda() {
		if k.Slot(i) < 0 {
			lambda = append(lambda, l)
		}
	}
	choice := score.NewChoice(s.Law, lambda, s.Subsets.Sizes())
	mean, both, frequencies := choice.Mean(), choice.Together(len(k.Block())), s.Subsets.Frequencies()
	for _, p := range pairs {
		x, y := k.Vectors().Row(k.Slot(p.Items[0])), k.Vectors().Row(k.Slot(p.Items[1]))
		var first, second, together float64
		for a := range x {
			first, second = first+mean[a]*x[a]*x[a], second+mean[a]*y[a]*y[a]
			for b, chosen := range both.Row(a)[:a] {
				minor := x[a]*y[b] - x[b]*y[a]
				together += chosen * minor * minor
			}
		}
		counts = append(counts, together*frequencies[p.Items[0]]/first*frequencies[p.Items[1]]/second)
	}
	return counts
}

func rootMeanSquare(x []float64) float64 { return floats.Norm(x, 2) / math.Sqrt(float64(len(x))) }
