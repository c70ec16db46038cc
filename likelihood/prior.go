package likelihood

import (
	"errors"
	"math"

	"github.com/dppfit/dppfit/kernel"
)

// Prior returns the negative log of the default prior with strength α,
//
//	α · log det corr(L) + (α/4) · Σ_i log(L_ii / tr L),
//
// divided by the number of subsets n, so that it can be added to a Loss.
// On real data the exact maximum has zero eigenvalues, and gives new subsets
// probability zero. The prior keeps it inside, and respects every gauge.
func Prior(alpha, n float64) kernel.Sum {
	return kernel.Sum{
		{Weight: alpha / n, Loss: Correlations{}},
		{Weight: alpha / 4 / n, Loss: Qualities{}},
	}
}

// Correlations is the loss −log det corr(L), which is least for independent items.
type Correlations struct{}

// Evaluate implements kernel.Loss, for a kernel.Spectrum.
func (Correlations) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	s, ok := k.(kernel.Spectrum)
	if !ok {
		return 0, errors.New("the prior on correlations needs a kernel that knows its eigenvalues")
	}
	var value float64
	for i, theta := range s.Theta() {
		if math.IsInf(theta, -1) {
			return math.Inf(1), nil
		}
		d := k.At(i, i)
		value += math.Log(d) - theta
		g.AddEntry(i, i, 1/d)
		g.AddTheta(i, -1)
	}
	return value, nil
}

// Gauges implements kernel.Invariant.
func (Correlations) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }

// Qualities is the loss −Σ_i Counts[i] · log(L_ii / tr L). It acts as that many
// more observations of each item alone. Nil means one of each.
type Qualities struct {
	Counts []float64
}

// Evaluate implements kernel.Loss.
func (q Qualities) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	var trace, total, value float64
	for i := range k.Len() {
		trace += k.At(i, i)
		total += q.count(i)
	}
	for i := range k.Len() {
		d := k.At(i, i)
		value -= q.count(i) * math.Log(d/trace)
		g.AddEntry(i, i, total/trace-q.count(i)/d)
	}
	return value, nil
}

func (q Qualities) count(i int) float64 {
	if q.Counts == nil {
		return 1
	}
	return q.Counts[i]
}

// Gauges implements kernel.Invariant.
func (Qualities) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }
