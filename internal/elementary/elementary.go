// Package elementary computes the elementary symmetric polynomials e_k(λ) and
// their derivatives.
//
// The usual recurrence underflows on real data, and its logarithmic form is
// slow. This one carries the ratios r_k = e_{k+1}/e_k, which stay between the
// smallest and the largest eigenvalue up to a factor N. It only adds,
// multiplies and divides positive numbers, so it loses nothing to cancellation.
// Where there are very many small eigenvalues, it starts from their ratios, found at once.
package elementary

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// chunk is the number of eigenvalues whose steps are kept for the way back.
// Earlier chunks are run again, so memory does not grow as N·k.
const chunk = 512

// A Recurrence holds scratch space. The zero value is ready for use.
type Recurrence struct {
	r, next []float64
	marks   []float64 // r at the start of each chunk
	take    []float64 // for each eigenvalue of a chunk and each k, P(it is chosen | k+1 are left to choose)
	flow    []float64

	light   lightPart
	parted  bool      // whether the light part is in use
	heavy   []float64 // the other eigenvalues, if it is
	heavyMu []float64

	complement complement
}

// Log sets dst[k] = log e_k(λ), which is −Inf past the number of positive λ.
func (p *Recurrence) Log(dst, lambda []float64) {
	if len(dst) == 0 {
		return
	}
	p.forward(lambda, len(dst)-1)
	dst[0] = 0
	for k, r := range p.r {
		dst[k+1] = dst[k] + math.Log(r)
	}
}

// Gradient returns Σ_k weights[k] log e_k(λ), and sets mu to its derivative in
// θ = log λ. For a single size, mu[i] is the probability that eigenvalue i is chosen.
func (p *Recurrence) Gradient(mu, lambda, weights []float64) float64 {
	weights = trimmed(weights)
	if len(weights) > leastComplemented {
		small, saves := p.complement.split(lambda, weights)
		if saves {
			return p.withComplement(mu, lambda, small)
		}
	}
	return p.direct(mu, lambda, weights)
}

// direct is Gradient by one recurrence up to the last weight.
func (p *Recurrence) direct(mu, lambda, weights []float64) float64 {
	clear(mu)
	size := len(weights) - 1
	if size < 1 || len(lambda) == 0 {
		return 0
	}
	p.forward(lambda, size)
	var value, logE float64
	for k, r := range p.r {
		logE += math.Log(r)
		if w := weights[k+1]; w != 0 {
			value += w * logE
		}
	}
	p.flow = append(p.flow[:0], weights...)
	if !p.parted {
		p.backward(mu, lambda)
		return value
	}
	p.heavyMu = dense.Resized(p.heavyMu, len(lambda))
	p.backward(p.heavyMu, p.heavy)
	p.light.gradient(mu, p.flow)
	for a, i := range p.light.heavy {
		mu[i] = p.heavyMu[a]
	}
	return value
}

// backward undoes the steps of forward. It sets mu for each positive eigenvalue,
// and leaves in p.flow the weight of each size among the eigenvalues before them.
func (p *Recurrence) backward(mu, lambda []float64) {
	size, last := len(p.r), (len(lambda)+chunk-1)/chunk-1
	for c := last; c >= 0; c-- {
		part := lambda[c*chunk : min((c+1)*chunk, len(lambda))]
		if c != last {
			copy(p.r, p.marks[c*size:])
			p.advance(part)
		}
		for i, l := range slices.Backward(part) {
			if l > 0 {
				mu[c*chunk+i] = dense.FlowStep(p.flow, p.take[i*size:(i+1)*size])
			}
		}
	}
}

// forward leaves the first size ratios of all the eigenvalues in p.r.
func (p *Recurrence) forward(lambda []float64, size int) {
	p.r, p.next = dense.Resized(p.r, size), dense.Resized(p.next, size)
	p.take = dense.Resized(p.take, min(chunk, len(lambda))*size)
	p.marks = slices.Grow(p.marks[:0], (len(lambda)/chunk+1)*size)
	clear(p.r)
	if size == 0 {
		return
	}
	p.parted = p.light.find(lambda, size)
	if p.parted {
		dense.Axpy(1/p.light.scale, p.light.ratios, p.r)
		p.heavy = slices.Grow(p.heavy[:0], len(lambda))
		for _, i := range p.light.heavy {
			p.heavy = append(p.heavy, lambda[i])
		}
		lambda = p.heavy
	}
	for start := 0; start < len(lambda); start += chunk {
		p.marks = append(p.marks, p.r...)
		p.advance(lambda[start:min(start+chunk, len(lambda))])
	}
}

func (p *Recurrence) advance(lambda []float64) {
	size := len(p.r)
	for i, l := range lambda {
		if l > 0 {
			dense.RatioStep(p.next, p.take[i*size:(i+1)*size], p.r, l)
			p.r, p.next = p.next, p.r
		}
	}
}
