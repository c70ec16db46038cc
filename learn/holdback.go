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

// holdBack splits the counts of the merged subsets, so the order of rows plays no part.
// It returns nil if there are too few to choose by.
func holdBack(all *subset.Table, rng *rand.Rand) (train, valid *subset.Table) {
	kept, held := make([]float64, all.Len()), make([]float64, all.Len())
	for r, w := range all.Weights() {
		whole, part := math.Modf(w)
		switch {
		case whole > exactCount:
			held[r] = heldBackShare * whole
		case whole > 1:
			held[r] = distuv.Binomial{N: whole, P: heldBackShare, Src: rng}.Rand()
		default:
			part = w
		}
		if part > 0 {
			held[r] += part * distuv.Bernoulli{P: heldBackShare, Src: rng}.Rand()
		}
		kept[r] = max(0, w-held[r])
	}
	train, valid = all.Reweighted(kept).Compact(), all.Reweighted(held).Compact()
	if train.MaxSize() == 0 || valid.MaxSize() == 0 {
		return nil, nil
	}
	return train, valid
}
