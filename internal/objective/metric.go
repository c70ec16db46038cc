package objective

import (
	"math"

	"github.com/dppfit/dppfit/kernel"
)

// mostSizePrior is the strongest prior on the overall size of a metric, which only has to keep that finite.
const mostSizePrior = 0.1

// MetricPrior is the prior of that strength α on a learned metric M. With u = log(1 + λ)
// for its eigenvalues, it is α/2 · Σ (u − ū)². So it draws M towards a multiple of I, which gives the cosine.
type MetricPrior float64

// Evaluate implements kernel.Loss, for M as a kernel.Spectral.
func (p MetricPrior) Evaluate(m kernel.Kernel, g kernel.Gradient) (float64, error) {
	lambda, alpha := m.(*kernel.Spectral).Lambda(), float64(p)
	var mean float64
	for _, l := range lambda {
		mean += math.Log1p(l) / float64(len(lambda))
	}
	size := min(alpha, mostSizePrior)
	value := size * mean * mean / 2
	for a, l := range lambda {
		gap := math.Log1p(l) - mean
		value += alpha * gap * gap / 2
		g.AddTheta(a, (alpha*gap+size*mean/float64(len(lambda)))*l/(1+l))
	}
	return value, nil
}
