// Package param turns an optimiser's vector into a kernel, and a loss's
// derivative back into the optimiser's gradient.
package param

import (
	"github.com/dppfit/dppfit/kernel"
)

// A Chart gives coordinates to the kernels around a centre, which is at x = 0.
// They leave out the loss's gauges, and are scaled so that a likelihood has a
// curvature near one along each.
type Chart interface {
	// Centre fixes the gauges of the loss at k, and builds the coordinates
	// around the result, which it returns. They depend on k and the loss alone.
	Centre(k kernel.Kernel, loss kernel.Loss) (Point, error)
	// Evaluate returns the loss at x and sets its gradient. It allocates
	// nothing. Where the loss is not finite the gradient is undefined.
	Evaluate(grad, x []float64) (float64, error)
	// Kernel returns a lasting copy of the kernel at x.
	Kernel(x []float64) kernel.Kernel
}

// A Point is the loss and its gradient at the centre of a chart.
// The gradient is valid until the next call of Centre.
type Point struct {
	Loss     float64
	Gradient []float64 // its length is the number of coordinates
}
