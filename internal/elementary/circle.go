package elementary

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
)

// A Polynomial has only real roots that are not positive, like
// f(z) = det(I + zL) = Σ e_k z^k, and is known by its values alone.
//
// For a radius r, the terms e_k r^k/f(r) are the size law of the DPP with the
// kernel rL, and f(r e^{iθ})/f(r) is that law's characteristic function. A short
// Fourier sum inverts it to full precision near its mean. So each size is read
// from a circle whose mean is near that size, and no eigenvalue is needed.
type Polynomial struct {
	// Log returns log f(z). Near the positive axis, its phase must be continuous.
	Log func(z complex128) complex128
	// Low and High are the least and the greatest degree.
	Low, High int
}

// LogDet returns log Π(1 + zλ), as a Polynomial needs it.
func LogDet(lambda []float64, z complex128) complex128 {
	const (
		run     = 64   // factors to a logarithm: few enough that a small phase cannot wrap
		largest = 1e30 // product, which one more factor cannot take out of range
	)
	var sum complex128
	product := complex(1, 0)
	for i, l := range lambda {
		product *= complex(1+real(z)*l, imag(z)*l)
		if size := math.Abs(real(product)) + math.Abs(imag(product)); i%run == run-1 || size > largest || size < 1/largest {
			sum, product = sum+cmplx.Log(product), 1
		}
	}
	return sum + cmplx.Log(product)
}

// Radius returns a radius whose size law has its mean near size, and that
// law's standard deviation. The search begins at start.
func (p Polynomial) Radius(ctx context.Context, size int, start float64) (radius, deviation float64, err error) {
	const (
		angle   = 0.01 // of the step off the axis that gives the mean and the variance
		longest = 4    // step in log r, since the mean is flat between distant eigenvalues
		steps   = 400  // enough of those to cross the range of a float
		near    = 0.3  // to a size that the law all but fixes, which then has most of its weight
	)
	t, below, above := math.Log(start), math.Inf(-1), math.Inf(1)
	for range steps {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		radius = math.Exp(t)
		change := p.Log(cmplx.Rect(radius, angle)) - p.Log(complex(radius, 0))
		if cmplx.IsNaN(change) || cmplx.IsInf(change) {
			break
		}
		miss, variance := float64(size)-imag(change)/angle, max(-2*real(change)/(angle*angle), 0)
		deviation = math.Sqrt(variance)
		if math.Abs(miss) <= near+deviation/4 {
			return radius, deviation, nil
		}
		if miss > 0 {
			below = t
		} else {
			above = t
		}
		t += max(-longest, min(miss/variance, longest))
		if t <= below || t >= above {
			t = (below + above) / 2
		}
	}
	return 0, 0, fmt.Errorf("the kernel is too near to singular for subsets with %d more items", size)
}

// A Node is a point of a quadrature rule.
type Node struct{ Z, Weight complex128 }

// A circle holds the values from which the degrees first to last are read.
type circle struct {
	radius, logValue float64
	points           int
	nodes            []Node // the upper half, weighted by the characteristic function
	first, last      int
}

// phase returns e^{−ikθ} at node m. The nodes lie half a step off the real axis, where the roots are.
func (c *circle) phase(m, k int) complex128 {
	return cmplx.Rect(1, -math.Pi*float64((2*m+1)*k%(2*c.points))/float64(c.points))
}

// share returns e_k r^k/f(r).
func (c *circle) share(k int) (sum float64) {
	for m, node := range c.nodes {
		sum += real(node.Weight * c.phase(m, k))
	}
	return sum
}

const (
	negligibleShare = 1e-18 // of a circle's value: below its rounding
	leastShare      = 0.01  // of the first degree's, for a degree that is to lose at most two digits
)

// circleAt returns a circle for the given degree and as many above it as keep their precision.
func (p Polynomial) circleAt(ctx context.Context, first int, start float64) (*circle, error) {
	radius, deviation, err := p.Radius(ctx, first, start)
	if err != nil {
		return nil, err
	}
	// Degrees that differ by the number of points are confused. By Bernstein's
	// inequality, those further than tail from the mean have a negligible share.
	reach, tail := int(4*deviation)+4, 14+int(math.Sqrt(196+84*deviation*deviation))
	c := &circle{radius: radius, logValue: real(p.Log(complex(radius, 0))), first: first, last: first}
	c.points = (min(tail+reach, p.High-p.Low) + 2) &^ 1
	for m := range c.points / 2 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		z := complex(radius, 0) * c.phase(m, -1)
		value := cmplx.Exp(p.Log(z) - complex(c.logValue, 0))
		if cmplx.Abs(value) < negligibleShare { // it only falls from here to the negative axis
			break
		}
		c.nodes = append(c.nodes, Node{z, value * complex(2/float64(c.points), 0)})
	}
	for least := c.share(first) * leastShare; c.last < min(first+reach, p.High) && c.share(c.last+1) > least; {
		c.last++
	}
	return c, nil
}

// cover returns circles for all the degrees k with wanted[k] > 0.
func (p Polynomial) cover(ctx context.Context, wanted []float64) ([]*circle, error) {
	var circles []*circle
	radius := 1.0
	for k := p.Low; k < len(wanted) && k <= p.High; k++ {
		if wanted[k] > 0 {
			c, err := p.circleAt(ctx, k, radius)
			if err != nil {
				return nil, err
			}
			c.last = min(c.last, len(wanted)-1)
			circles, radius, k = append(circles, c), c.radius, c.last
		}
	}
	return circles, nil
}

// LogCoefficients returns the log of the coefficient of z^k for each k with
// wanted[k] > 0. The other entries are either right or −Inf.
func (p Polynomial) LogCoefficients(ctx context.Context, wanted []float64) ([]float64, error) {
	circles, err := p.cover(ctx, wanted)
	logs := make([]float64, len(wanted))
	for k := range logs {
		logs[k] = math.Inf(-1)
	}
	for _, c := range circles {
		for k := c.first; k <= c.last; k++ {
			logs[k] = math.Log(c.share(k)) + c.logValue - float64(k)*math.Log(c.radius)
		}
	}
	return logs, err
}

// Rule writes a mixture of k-DPPs as a complex mixture of full DPPs. If g(z) is
// an expectation under the full DPP of zL, then Re Σ Weight·g(Z) over the nodes
// is Σ_k weights[k] times that expectation under the k-DPP.
func (p Polynomial) Rule(ctx context.Context, weights []float64) ([]Node, error) {
	circles, err := p.cover(ctx, weights)
	var rule []Node
	for _, c := range circles {
		sums := make([]complex128, len(c.nodes))
		for k := c.first; k <= c.last; k++ {
			w := complex(weights[k]/c.share(k), 0)
			for m := range sums {
				sums[m] += w * c.phase(m, k)
			}
		}
		for m, node := range c.nodes {
			rule = append(rule, Node{node.Z, node.Weight * sums[m]})
		}
	}
	return rule, err
}
