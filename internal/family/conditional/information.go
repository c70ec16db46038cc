package conditional

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/likelihood"
)

// closeEigenvalues is the relative gap below which the closed form for two eigenvalues keeps under ten digits.
const closeEigenvalues = 1e-6

// covarianceRows is how many rows of C are held at once, since a request may offer a whole catalogue.
const covarianceRows = 64

// covariance sets row f of y to C z_f, where C is the covariance of the chosen candidates'
// indicators. So zCzᵀ is the Hessian of log Z along directions z in η: the information.
//
// A DPP first chooses eigenvalues, a with the chance μ_a and both a and b with π_ab.
// With Z = Uᵀ diag(z) U, the variance of the sum of z over the chosen is
//
//	Σ_ab (π_ab − μ_a μ_b) Z_aa Z_bb + Σ_{a≠b} (μ_a − π_ab) Z_ab².
func (o *offer) covariance(y, z dense.Matrix, size int) {
	o.setQualities(size)
	o.mu = dense.Resized(o.mu, o.n)
	if o.diagonal {
		o.inclusions(o.mu, o.lambda, size)
		for first := 0; first < o.n; first += covarianceRows {
			shape(&o.l, min(covarianceRows, o.n-first), o.n)
			for a := range o.l.Rows {
				o.together(o.l.Row(a), o.lambda, first+a, size)
				dense.Axpy(-o.mu[first+a], o.mu, o.l.Row(a))
			}
			o.engine.Mul(y.View(0, first, y.Rows, o.l.Rows), 1, z, dense.N, o.l, dense.T, 0)
		}
		return
	}
	o.compose()
	lambda, u, ok := o.spectrum()
	if !ok {
		y.Zero()
		return
	}
	o.inclusions(o.mu, lambda, size)
	row := make([]float64, o.n)
	between, within := dense.New(o.n, o.n), dense.New(o.n, o.n)
	for a, mu := range o.mu {
		o.together(row, lambda, a, size)
		for b, pi := range row {
			between.Set(a, b, pi-mu*o.mu[b])
			within.Set(a, b, (mu+o.mu[b])/2-pi)
		}
	}
	turned, product := o.l, o.b
	for f := range z.Rows {
		for i, x := range z.Row(f) {
			dense.Axpy(x, u.Row(i), zeros(product.Row(i), o.n))
		}
		o.engine.Mul(turned, 1, u, dense.T, product, dense.N, 0)
		for a := range row {
			row[a] = turned.At(a, a)
		}
		for a := range row {
			dense.MulTo(turned.Row(a), turned.Row(a), within.Row(a))
			turned.Set(a, a, dense.Dot(between.Row(a), row))
		}
		o.engine.Mul(product, 1, u, dense.N, turned, dense.N, 0)
		for i := range o.n {
			y.Set(f, i, dense.Dot(product.Row(i), u.Row(i)))
		}
	}
}

// together sets dst[b] = π_ab, given the chances o.mu of the eigenvalues. Under kdpp,
//
//	π_ab = (λ_a μ_b − λ_b μ_a)/(λ_a − λ_b),
//
// and where that cancels it is μ_a times the chance of b among the others, at one size less.
func (o *offer) together(dst, lambda []float64, a, size int) {
	la, mu := lambda[a], o.mu[a]
	switch {
	case o.law != likelihood.KDPP:
		floats.ScaleTo(dst, mu, o.mu)
	case size == 1:
		clear(dst)
	default:
		chances, near := o.mu[:len(lambda)], closeEigenvalues*la
		for b, lb := range lambda {
			if math.Abs(la-lb) < near && b != a {
				lambda[a] = 0
				o.inclusions(dst, lambda, size-1)
				dense.Scale(mu, dst)
				lambda[a] = la
				break
			}
			dst[b] = (la*chances[b] - lb*mu) / (la - lb)
		}
	}
	dst[a] = mu
}
