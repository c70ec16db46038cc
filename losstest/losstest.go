// Package losstest tests a custom loss, as testing/fstest tests a file system.
package losstest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/guard"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
)

// The faults that Check tells apart. Test for them with errors.Is.
var (
	ErrValue    = errors.New("the value is wrong")
	ErrGradient = errors.New("the gradient is wrong")
	ErrGauge    = errors.New("a gauge is wrong")
)

// Check tests a loss near the kernel k, and returns all that it finds wrong:
//
//   - the value must be finite, and the same each time;
//   - the gradient must match finite differences of the value;
//   - the value must not change under any gauge that the loss declares, nor with the order of θ.
//
// The terms of a kernel.Sum are tested one by one. k should have nothing special
// about it, for a diagonal kernel hides most faults: kernel.Random gives a good one.
func Check(loss kernel.Loss, k kernel.Kernel) error {
	if sum, ok := loss.(kernel.Sum); ok {
		var faults []error
		for i, term := range sum {
			if err := Check(term.Loss, k); err != nil && term.Weight != 0 {
				faults = append(faults, fmt.Errorf("term %d (%T): %w", i+1, term.Loss, err))
			}
		}
		return errors.Join(faults...)
	}
	c := checker{loss, k, core.NewWorkspace(0), rand.New(rand.NewPCG(1, 1))}
	defer c.work.Close()
	value, err := guard.Value(c.work, c.loss, k)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrValue, err)
	}
	if math.IsInf(value, 0) {
		return fmt.Errorf("%w: it is infinite at this kernel", ErrValue)
	}
	if again, _ := guard.Value(c.work, c.loss, k); again != value {
		return fmt.Errorf("%w: one kernel gave %v and then %v", ErrValue, value, again)
	}
	return errors.Join(c.gradient(), c.gauges(value))
}

// No one step suits every loss: long ones meet curvature, and short ones rounding.
var steps = []float64{1e-3, 1e-6, 1e-4, 1e-5}

const (
	slopeSlack = 1e-6  // the relative error of a good five-point difference
	gaugeSlack = 1e-9  // the relative change that a gauge may make by rounding alone
	rounding   = 1e-14 // the relative error of one value
	leastScale = 1e-3  // stands in for the size of a loss that is near zero
)

type checker struct {
	loss kernel.Loss
	k    kernel.Kernel
	work *core.Workspace
	rng  *rand.Rand
}

// gradient compares slopes along random directions, at a point off the chart's centre.
func (c checker) gradient() error {
	f, err := families.OfKernel(c.k)
	if err != nil {
		return err
	}
	chart := f.Coordinates(c.k, c.work)
	// The gauges are hidden from the chart, so that no direction escapes the test.
	centre, err := chart.Centre(c.k, guard.Loss(kernel.LossFunc(c.loss.Evaluate)))
	if err != nil || len(centre.Gradient) == 0 {
		return err
	}
	dim := len(centre.Gradient)
	x, grad, scratch := c.direction(dim, 0.01), make([]float64, dim), make([]float64, dim)
	value, err := chart.Evaluate(grad, x)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrValue, err)
	}
	for range 4 {
		v := c.direction(dim, 1)
		along := func(h float64) float64 {
			f, _ := chart.Evaluate(scratch, floats.AddScaledTo(make([]float64, dim), x, h, v))
			return f
		}
		claimed, typical := floats.Dot(grad, v), floats.Norm(grad, 2)/math.Sqrt(float64(dim))
		if err := compareSlopes(claimed, typical, value, along); err != nil {
			return err
		}
	}
	return nil
}

// compareSlopes tests a claimed slope at zero against the values along a line, given the size of a typical slope.
func compareSlopes(claimed, typical, value float64, along func(h float64) float64) error {
	var measured float64
	for _, h := range steps {
		measured = (8*(along(h)-along(-h)) - (along(2*h) - along(-2*h))) / (12 * h)
		if math.Abs(measured-claimed) <= slopeSlack*typical+rounding*(leastScale+math.Abs(value))/h {
			return nil
		}
	}
	return fmt.Errorf("%w: along one direction it gives the slope %.7g, and the value's is %.7g (a ratio of %.4g)",
		ErrGradient, claimed, measured, claimed/measured)
}

func (c checker) direction(dim int, length float64) []float64 {
	v := make([]float64, dim)
	for i := range v {
		v[i] = c.rng.NormFloat64()
	}
	floats.Scale(length/floats.Norm(v, 2), v)
	return v
}

func (c checker) gauges(value float64) error {
	same := func(claim string, kernels ...kernel.Kernel) error {
		for _, k := range kernels {
			if moved, err := guard.Value(c.work, c.loss, k); err != nil || !(math.Abs(moved-value) <= gaugeSlack*(leastScale+math.Abs(value))) {
				return errors.Join(fmt.Errorf("%w: %s, but its value went from %.10g to %.10g", ErrGauge, claim, value, moved), err)
			}
		}
		return nil
	}
	var scale, sign, order error
	gauges := kernel.GaugesOf(c.loss)
	if gauges.Has(kernel.Scale) {
		scale = same("the loss declares the scale gauge L → cL", c.k.Scaled(1.7), c.k.Scaled(0.3))
	}
	if k, ok := c.k.(signed); ok {
		// A loss on one entry's sign passes half of all flips.
		for flips := 0; flips < 16 && sign == nil && gauges.Has(kernel.Sign); flips++ {
			sign = same("the loss declares the sign gauge L → DLD", c.flipped(k))
		}
		order = same("a loss must be symmetric in θ", c.reordered(k))
	}
	return errors.Join(scale, sign, order)
}

// A signed kernel has free entries, whose signs can be flipped.
type signed interface {
	core.Decomposed
	Flipped(signs []float64) *kernel.Spectral
}

func (c checker) flipped(k signed) kernel.Kernel {
	signs := make([]float64, len(k.Block()))
	for a := range signs {
		signs[a] = math.Copysign(1, c.rng.NormFloat64())
	}
	return k.Flipped(signs)
}

// reordered returns the same matrix with its eigenvalues in reverse order.
func (c checker) reordered(k core.Decomposed) kernel.Kernel {
	block, lambda, u := k.Block(), slices.Clone(k.Lambda()), k.Vectors().Clone()
	for a, i := range block {
		lambda[i] = k.Lambda()[block[len(block)-1-a]]
		slices.Reverse(u.Row(a))
	}
	return spectral.FromSpectrum(c.work, lambda, block, u)
}
