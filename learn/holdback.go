package learn

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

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

// holdBack shares out each subset's independent draws, so that neither the order of
// rows nor their copies play any part. It returns nil if there are too few to choose by.
func holdBack(all, draws *subset.Table, rng *rand.Rand) (train, valid *subset.Table) {
	kept, held := make([]float64, all.Len()), make([]float64, all.Len())
	for r, count := range draws.Weights() {
		if count > 0 {
			each, back := all.Weights()[r]/count, heldBackOf(count, rng)
			kept[r], held[r] = each*max(0, count-back), each*back
		}
	}
	train, valid = all.Reweighted(kept).Compact(), all.Reweighted(held).Compact()
	if train.MaxSize() == 0 || valid.MaxSize() == 0 {
		return nil, nil
	}
	return train, valid
}

// heldBackOf tosses a coin for each of so many draws, and for any fraction of one.
func heldBackOf(count float64, rng *rand.Rand) (held float64) {
	whole, part := math.Modf(count)
	switch {
	case whole > exactCount:
		held = heldBackShare * whole
	case whole > 1:
		held = distuv.Binomial{N: whole, P: heldBackShare, Src: rng}.Rand()
	default:
		part = count
	}
	if part > 0 {
		held += part * distuv.Bernoulli{P: heldBackShare, Src: rng}.Rand()
	}
	return held
}
