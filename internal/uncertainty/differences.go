package uncertainty

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/guard"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
)

// differences is the Hessian of any loss, from central differences of its analytic gradient.
// It has the coordinates of a hessian. Where the loss fails, the products are NaN.
type differences struct {
	*hessian
	loss kernel.Loss
	n    float64 // the number of subsets, of which the loss is the mean
	work *core.Workspace
}

// differenceStep is the largest relative change in the kernel. It balances rounding against the third derivative.
const differenceStep = 1e-5

func (d *differences) apply(dst, src dense.Matrix) {
	v, back := make([]float64, src.Cols), make([]float64, src.Cols)
	for r := range src.Rows {
		out := dst.Row(r)
		clear(out)
		dense.MulTo(v, src.Row(r), d.unit)
		longest := floats.Norm(v, math.Inf(1))
		if longest == 0 {
			continue
		}
		step := differenceStep / longest
		d.gradient(out, v, step)
		d.gradient(back, v, -step)
		floats.Sub(out, back)
		dense.Scale(d.n/(2*step), out)
		if kernel.GaugesOf(d.loss).Has(kernel.Scale) { // any curvature along the scale fixes that gauge
			var along float64
			for a, l := range d.lambda {
				along += v[d.onDiagonal(a)] * l / d.trace
			}
			for a, l := range d.lambda {
				out[d.onDiagonal(a)] += d.n * along * l / d.trace
			}
		}
		dense.MulTo(out, out, d.unit)
	}
}

// gradient sets dst to the gradient of the loss, a step along v from the fit.
func (d *differences) gradient(dst, v []float64, step float64) {
	w := worker{engine: d.work.Engine, z: dense.New(d.b, d.b), product: dense.New(d.b, d.b)}
	roots, entries, diagonal := score.Roots(d.k.Spectral), d.k.Entries().Clone(), core.Diagonal(d.k.Spectral)
	h := slices.Clone(v[:d.size])
	w.congruence(h, d.f, dense.N)
	for a, i := range d.k.Block() {
		for c := range d.b {
			entries.Row(a)[c] += step * roots[a] * roots[c] * h[score.Triangle(max(a, c))+min(a, c)]
		}
		diagonal[i] = entries.At(a, a)
	}
	for place, i := range d.outside {
		diagonal[i] *= math.Exp(step * v[d.size+place])
	}
	k, err := spectral.FromBlock(d.work, diagonal, d.k.Block(), entries)
	if err != nil {
		floats.AddConst(math.NaN(), dst)
		return
	}
	tape := spectral.NewTape(k, d.work)
	value, err := guard.Loss(d.loss).Evaluate(tape.Move(), kernel.NewGradient(tape))
	if err != nil || math.IsInf(value, 1) {
		floats.AddConst(math.NaN(), dst)
		return
	}
	// The derivative in L is G + U diag(DTheta/λ) Uᵀ.
	scaled := tape.U.Clone()
	for a := range d.b {
		for c, i := range k.Block() {
			scaled.Row(a)[c] *= tape.DTheta[i] / tape.Lambda[i]
		}
	}
	w.engine.MulLower(tape.G, 1, scaled, dense.N, tape.U, dense.T, 1)
	for a := range d.b {
		for c, g := range tape.G.Row(a)[:a+1] {
			dst[score.Triangle(a)+c] = 2 * g * roots[a] * roots[c] // an entry off the diagonal is in Z twice
		}
	}
	w.congruence(dst[:d.size], d.f, dense.T)
	for a := range d.b {
		dst[d.onDiagonal(a)] /= 2
	}
	for place, i := range d.outside {
		dst[d.size+place] = tape.DTheta[i]
	}
}
