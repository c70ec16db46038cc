package elementary

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// A subset that holds nearly all n items is quicker to reckon by those that it leaves out:
//
//	e_k(λ) = Πλ · e_{n−k}(1/λ)

const (
	// Sizes below leastComplemented cost little as they are.
	leastComplemented = 256
	// The complement is used if the two recurrences are together this many times shorter than the one.
	leastSaving = 2
)

// A complement holds the scratch space for the large sizes.
type complement struct {
	inverses, weights, mu []float64
}

// split sets the weights of the sizes above n/2 by the number of items that they leave out,
// and returns the weights of the others. It reports whether that saves time.
func (c *complement) split(lambda, weights []float64) (small []float64, saves bool) {
	n, largest := 0, len(weights)-1
	for _, l := range lambda {
		if l > 0 {
			n++
		}
	}
	if largest <= n/2 || largest > n {
		return nil, false
	}
	c.weights = dense.Resized(c.weights, n-n/2)
	clear(c.weights)
	for size := n/2 + 1; size <= largest; size++ {
		c.weights[n-size] = weights[size]
	}
	small, c.weights = trimmed(weights[:n/2+1]), trimmed(c.weights)
	return small, leastSaving*(len(small)+len(c.weights)) <= largest
}

// withComplement is Gradient for the weights that split has left.
func (p *Recurrence) withComplement(mu, lambda, small []float64) float64 {
	c := &p.complement
	c.inverses, c.mu = dense.Resized(c.inverses, len(lambda)), dense.Resized(c.mu, len(lambda))
	clear(c.inverses)
	for i, l := range lambda {
		if l > 0 {
			c.inverses[i] = 1 / l
		}
	}
	value, total := p.direct(c.mu, c.inverses, c.weights)+p.direct(mu, lambda, small), dense.Sum(c.weights)
	for i, l := range lambda {
		if l > 0 {
			value += total * math.Log(l)
			mu[i] += total - c.mu[i]
		}
	}
	return value
}

// trimmed returns weights without the zeros at their end.
func trimmed(weights []float64) []float64 {
	for size, w := range slices.Backward(weights) {
		if w != 0 {
			return weights[:size+1]
		}
	}
	return weights[:0]
}
