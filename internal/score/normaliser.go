package score

import (
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/likelihood"
)

// A Choice is the random set of eigenvalues that a law picks, summed over
// observations. Its moments are the derivatives of the log-normaliser in θ.
type Choice interface {
	// Mean returns how often each eigenvalue is chosen.
	Mean() []float64
	// Together returns the lower triangle of how often two of the first b are both chosen.
	Together(b int) dense.Matrix
	// Covariance returns a function that adds Cov·v to dst, for one goroutine.
	Covariance() func(dst, v []float64)
}

// NewChoice takes the weight of the observations of each size.
func NewChoice(law likelihood.Law, lambda, sizes []float64) Choice {
	if law == likelihood.KDPP {
		return newConditional(lambda, sizes)
	}
	c := bernoulli{p: make([]float64, len(lambda)), share: 1}
	var logZ float64
	for i, l := range lambda {
		c.p[i] = l / (1 + l)
		logZ += math.Log1p(l)
	}
	if law == likelihood.NonEmpty {
		c.share = -math.Expm1(-logZ)
	}
	for _, w := range sizes {
		c.n += w / c.share
	}
	return c
}

// bernoulli picks each eigenvalue by itself, n times, of which a share is observed.
type bernoulli struct {
	p        []float64
	n, share float64
}

func (c bernoulli) Mean() []float64 {
	mu := make([]float64, len(c.p))
	dense.Axpy(c.n, c.p, mu)
	return mu
}

func (c bernoulli) Together(b int) dense.Matrix {
	both := dense.New(b, b)
	for a := range b {
		dense.Axpy(c.n*c.p[a], c.p[:a], both.Row(a)[:a])
	}
	return both
}

func (c bernoulli) Covariance() func(dst, v []float64) {
	return func(dst, v []float64) {
		common := (1 - 1/c.share) * dense.Dot(c.p, v)
		for i, p := range c.p {
			dst[i] += c.n * p * ((1-p)*v[i] + common)
		}
	}
}

// conditional picks a given number of eigenvalues, deciding from the last to the
// first. Its moments need no difference of eigenvalues, so ties do no harm.
type conditional struct {
	sizes []float64
	take  dense.Matrix // (i, r): the chance of picking i when r + 1 are still to be picked
}

func newConditional(lambda, sizes []float64) conditional {
	k := len(sizes) - 1
	c := conditional{sizes, dense.FromSlice(len(lambda), k, make([]float64, len(lambda)*k))}
	ratios, next := make([]float64, k), make([]float64, k)
	for i, l := range lambda {
		if l > 0 && k > 0 {
			dense.RatioStep(next, c.take.Row(i), ratios, l)
			ratios, next = next, ratios
		}
	}
	return c
}

func (c conditional) start() []float64 { return append([]float64(nil), c.sizes...) }

func (c conditional) Mean() []float64 {
	mu, flow := make([]float64, c.take.Rows), c.start()
	for i := len(mu) - 1; i >= 0; i-- {
		mu[i] = dense.FlowStep(flow, c.take.Row(i))
	}
	return mu
}

func (c conditional) Together(b int) dense.Matrix {
	both, flow, picked := dense.New(b, b), c.start(), c.start()
	for a := c.take.Rows - 1; a >= 0; a-- {
		if a < b {
			clear(picked)
			dense.MulTo(picked[:c.take.Cols], flow[1:], c.take.Row(a))
			for i := a - 1; i >= 0; i-- {
				both.Set(a, i, dense.FlowStep(picked, c.take.Row(i)))
			}
		}
		dense.FlowStep(flow, c.take.Row(a))
	}
	return both
}

// Covariance differentiates mean along v.
func (c conditional) Covariance() func(dst, v []float64) {
	k := c.take.Cols
	dTake := make([]float64, c.take.Rows*k)
	sum, flow, dFlow := c.start(), c.start(), c.start()
	return func(dst, v []float64) {
		clear(sum) // sum[r] is the expected sum of v over r picks among the eigenvalues so far
		for i, x := range v {
			take, d := c.take.Row(i), dTake[i*k:(i+1)*k]
			for r := k - 1; r >= 0; r-- {
				gain := take[r] * (x + sum[r] - sum[r+1])
				sum[r+1] += gain
				d[r] = gain * (1 - take[r])
			}
		}
		copy(flow, c.sizes)
		clear(dFlow)
		for i := len(v) - 1; i >= 0; i-- {
			d, total := dTake[i*k:(i+1)*k], 0.0
			for r, t := range c.take.Row(i) {
				moved, dMoved := flow[r+1]*t, dFlow[r+1]*t+flow[r+1]*d[r]
				flow[r], flow[r+1] = flow[r]+moved, flow[r+1]-moved
				dFlow[r], dFlow[r+1] = dFlow[r]+dMoved, dFlow[r+1]-dMoved
				total += dMoved
			}
			dst[i] += total
		}
	}
}
