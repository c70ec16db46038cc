package full

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

const (
	// mostSpread is the tr L · tr L⁻¹ at which conditioning reaches one nat: near the end of a float64's digits.
	mostSpread = 1e14
	// mostGap is the ratio at which resolution does: the largest minors then keep about five digits.
	mostGap = 1e9
	// With k eigenvalues above clearShare of the trace, that ratio is under 1/clearShare, and resolution under 10⁻¹⁶.
	clearShare = 1e-5
)

// conditioning is the loss (tr L · tr L⁻¹ / 10¹⁴)⁴ over the block, which goes with
// any prior. On data with hard rules, such as chords, eigenvalues part for ever,
// and with many subsets the prior holds them only after rounding has made minors
// singular. This holds them near 10¹², and is below 10⁻¹⁶ while they are within 10¹⁰.
type conditioning struct{}

func (conditioning) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }

func (conditioning) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	block, lambda := k.(*spectral.Kernel).Block(), k.(*spectral.Kernel).Lambda()
	var trace, inverseTrace float64
	for _, i := range block {
		trace += lambda[i]
		inverseTrace += 1 / lambda[i]
	}
	value := math.Pow(trace*inverseTrace/mostSpread, 4)
	for _, i := range block {
		g.AddTheta(int(i), 4*value*(lambda[i]/trace-1/(lambda[i]*inverseTrace)))
	}
	return value, nil
}

// resolution takes the place of conditioning where there is no prior. The exact
// maximum may have zero eigenvalues, but a subset of k items needs k of them, and
// under kdpp those can part for ever, until the fit gains only from rounding.
// With r = e_k/e_{k−1}, which is about the k-th largest of its arguments, this is
//
//	(r(diag L) / r(λ) / 10⁹)⁴
//
// for the largest size k. The diagonal makes it blind to the spread of qualities.
type resolution struct {
	recurrence elementary.Recurrence
	ratio      []float64 // the weights of log e_j that give log r
	d, dD, dL  []float64 // diag L, and the derivatives of log r in log d and in log λ
}

func newResolution(t *subset.Table) *resolution {
	n, k := t.Catalogue().Len(), t.MaxSize()
	r := &resolution{ratio: make([]float64, k+1), d: make([]float64, n), dD: make([]float64, n), dL: make([]float64, n)}
	r.ratio[k], r.ratio[k-1] = 1, -1
	return r
}

func (*resolution) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }

func (r *resolution) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	if k.Rank() < len(r.ratio)-1 {
		return math.Inf(1), nil
	}
	lambda := k.(*spectral.Kernel).Lambda()
	least := clearShare * floats.Sum(lambda)
	if floats.Count(func(l float64) bool { return l > least }, lambda) >= len(r.ratio)-1 {
		return 0, nil
	}
	for i := range r.d {
		r.d[i] = k.At(i, i)
	}
	gap := r.recurrence.Gradient(r.dD, r.d, r.ratio) - r.recurrence.Gradient(r.dL, lambda, r.ratio)
	value := math.Pow(math.Exp(gap)/mostGap, 4)
	for i, d := range r.d {
		if d > 0 {
			g.AddEntry(i, i, 4*value*r.dD[i]/d)
		}
		g.AddTheta(i, -4*value*r.dL[i])
	}
	return value, nil
}
