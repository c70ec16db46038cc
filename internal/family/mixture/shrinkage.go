package mixture

import (
	"math"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/objective"
)

// A shrinkage is the prior of a mixture, as pseudo-counts. It pulls each component
// towards the overall frequencies, and the weights at each size towards equal ones.
type shrinkage struct {
	items []float64 // for each item of each component
	size  float64   // for each size, over all components
	sizes []float64 // the data's weight at each size
}

const (
	// sizeCounts is enough to steady the weights at a size that few subsets have.
	sizeCounts = 20
	// leastWeight keeps the logarithm of a weight finite where there is no prior.
	leastWeight = 1e-100
)

func newShrinkage(p family.Problem) shrinkage {
	s := shrinkage{items: objective.SharedCounts(p.Prior, p.Subsets().Frequencies()), sizes: p.Data.Sizes()}
	if p.Prior > 0 {
		s.size = sizeCounts
	}
	return s
}

// setWeights is the M step for the weights, given each component's count of each size.
func (s shrinkage) setWeights(components family.Kernels, count func(c, size int) float64) {
	equal := 1 / float64(len(components))
	for c := range components {
		components[c].Weight, components[c].BySize = 0, make([]float64, len(s.sizes))
	}
	var total float64
	for size := range s.sizes {
		var atSize float64
		for c := range components {
			atSize += count(c, size)
			components[c].Weight += count(c, size)
		}
		total += atSize
		for c := range components {
			components[c].BySize[size] = equal
			if atSize > 0 {
				components[c].BySize[size] = max(leastWeight, (count(c, size)+s.size*equal)/(atSize+s.size))
			}
		}
	}
	for c := range components {
		components[c].Weight /= total
	}
}

// logWeightPrior returns the log of the prior on the weights, which is 0 where they are equal.
func (s shrinkage) logWeightPrior(components family.Kernels) (sum float64) {
	m := float64(len(components))
	for _, c := range components {
		for _, w := range c.BySize {
			sum += s.size / m * math.Log(w*m)
		}
	}
	return sum
}
