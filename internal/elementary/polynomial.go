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
	law, err := p.lawNear(ctx, float64(size), start)
	return law.radius, law.deviation, err
}

// A sizeLaw is the law at one radius.
type sizeLaw struct{ radius, logValue, mean, deviation float64 }

func (p Polynomial) lawNear(ctx context.Context, size, start float64) (sizeLaw, error) {
	const (
		angle   = 0.01 // of the step off the axis that gives the mean and the variance
		longest = 4    // step in log r, since the mean is flat between distant eigenvalues
		steps   = 400  // enough of those to cross the range of a float
		near    = 0.3  // to a size that the law all but fixes, which then has most of its weight
	)
	t, below, above := math.Log(start), math.Inf(-1), math.Inf(1)
	for range steps {
		if err := ctx.Err(); err != nil {
			return sizeLaw{}, err
		}
		radius := math.Exp(t)
		onAxis := p.Log(complex(radius, 0))
		change := p.Log(cmplx.Rect(radius, angle)) - onAxis
		if cmplx.IsNaN(change) || cmplx.IsInf(change) {
			break
		}
		miss, variance := size-imag(change)/angle, max(-2*real(change)/(angle*angle), 0)
		deviation := math.Sqrt(variance)
		if math.Abs(miss) <= near+deviation/4 {
			return sizeLaw{radius, real(onAxis), size - miss, deviation}, nil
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
	return sizeLaw{}, fmt.Errorf("the kernel is too near to singular for subsets with %.0f more items", size)
}

// tail returns a distance from the mean beyond which sizes have a negligible share, by Bennett's inequality.
func (l sizeLaw) tail() (distance float64) {
	const leastVariance = 0.01 // far above the error in its estimate
	variance := max(l.deviation*l.deviation, leastVariance)
	for (variance+distance)*math.Log1p(distance/variance)-distance < -math.Log(negligibleShare) {
		distance++
	}
	return distance
}

// LogCoefficients returns the log of the coefficient of z^k for each k with
// wanted[k] > 0. The other entries are either right or −Inf.
func (p Polynomial) LogCoefficients(ctx context.Context, wanted []float64) ([]float64, error) {
	var c Circles
	err := c.Cover(ctx, p, wanted)
	logs := make([]float64, len(wanted))
	c.LogCoefficients(logs)
	return logs, err
}

// Rule writes a mixture of k-DPPs as a complex mixture of full DPPs. If g(z) is
// an expectation under the full DPP of zL, then Re Σ Weight·g(Z) over the nodes
// is Σ_k weights[k] times that expectation under the k-DPP.
func (p Polynomial) Rule(ctx context.Context, weights []float64) ([]Node, error) {
	var c Circles
	err := c.Cover(ctx, p, weights)
	return c.Rule(weights), err
}
