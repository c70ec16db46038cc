package learn

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/subset"
)

const (
	// heldBackShare is the part of the observations that scores the candidates.
	heldBackShare = 0.2
	// A count above exactCount is past the range of the sampler, and of any sampling error.
	exactCount = 1e12
)

// inDraws scales the weights so that they add up to the evidence that they hold:
// Kish's effective number of draws. It returns the weight of one such draw.
func inDraws(t *subset.Table) (scaled *subset.Table, unit float64) {
	draws := t.Draws()
	if draws == t {
		return t, 1
	}
	for r, w := range t.Weights() {
		unit += w / t.Total() * (w / draws.Weights()[r])
	}
	weights := make([]float64, t.Len())
	for r, w := range t.Weights() {
		weights[r] = w / unit
	}
	return t.Reweighted(weights), unit
}

// holdBack returns the subsets to fit and those to score by, or nil if there are too few to choose by.
func holdBack(all, draws *subset.Table, rng *rand.Rand) (train, valid *subset.Table) {
	train, valid = split(all, draws, heldBackShare, rng)
	valid = valid.Compact()
	if all.Len() < family.ManySubsets { // a larger table is not worth its memory twice
		train = train.Compact()
	}
	if train.MaxSize() == 0 || valid.MaxSize() == 0 {
		return nil, nil
	}
	return train, valid
}

// sampleOf returns about so many of the independent draws.
func sampleOf(t *subset.Table, count float64, rng *rand.Rand) *subset.Table {
	draws, sample := t.Draws(), subset.NewBuilder(t.Catalogue())
	share := min(1, count/draws.Total())
	for r, own := range draws.Weights() {
		if some := someOf(own, share, rng); some > 0 {
			sample.Add(t.At(r), t.Weights()[r]/own*some)
		}
	}
	return sample.Table()
}

// split takes a share of each subset's independent draws, so that neither the order
// of rows nor their copies play any part.
func split(all, draws *subset.Table, share float64, rng *rand.Rand) (rest, taken *subset.Table) {
	left, took := make([]float64, all.Len()), make([]float64, all.Len())
	for r, count := range draws.Weights() {
		if count > 0 {
			each, some := all.Weights()[r]/count, someOf(count, share, rng)
			left[r], took[r] = each*max(0, count-some), each*some
		}
	}
	return all.Reweighted(left), all.Reweighted(took)
}

// someOf tosses a coin for each of so many draws, and for any fraction of one.
func someOf(count, share float64, rng *rand.Rand) (held float64) {
	whole, part := math.Modf(count)
	switch {
	case whole > exactCount:
		held = share * whole
	case whole > 1:
		held = distuv.Binomial{N: whole, P: share, Src: rng}.Rand()
	default:
		part = count
	}
	if part > 0 {
		held += part * distuv.Bernoulli{P: share, Src: rng}.Rand()
	}
	return held
}
