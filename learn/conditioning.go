package learn

import (
	"math"

	"github.com/dppfit/dppfit/kernel"
)

// conditioning is the loss (tr L · tr L⁻¹ / 10¹⁴)⁴ over the block, which goes with
// any prior. On data with hard rules, such as chords, eigenvalues part for ever,
// and with many subsets the prior holds them only after rounding has made minors
// singular. This holds them near 10¹², and is below 10⁻¹⁶ while they are within 10¹⁰.
type conditioning struct{}

func (conditioning) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }

func (conditioning) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	block, lambda := k.(*kernel.Spectral).Block(), k.(*kernel.Spectral).Lambda()
	var trace, inverseTrace float64
	for _, i := range block {
		trace += lambda[i]
		inverseTrace += 1 / lambda[i]
	}
	value := math.Pow(trace*inverseTrace/1e14, 4)
	for _, i := range block {
		g.AddTheta(int(i), 4*value*(lambda[i]/trace-1/(lambda[i]*inverseTrace)))
	}
	return value, nil
}
