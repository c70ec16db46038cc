// Package descent drives gonum's optimiser over a chart. It is the only caller of optimize.Minimize.
package descent

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/guard"
	"github.com/dppfit/dppfit/internal/lbfgs"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/param"
)

// An Optimiser runs epochs. It keeps memory between them, but no state: an epoch
// depends on its centre and its loss alone, so a resumed run repeats it exactly.
type Optimiser struct {
	// Report, if set, is told of each iteration.
	Report func(Epoch)
	// Settled, if set, ends an epoch once two iterations in a row gain less.
	Settled float64

	method *lbfgs.Method
}

// New returns an Optimiser that works on the engine's threads.
func New(e *dense.Engine) *Optimiser { return &Optimiser{method: lbfgs.New(e)} }

// A Function gives the loss at the coordinates x, and sets its gradient.
type Function interface {
	Evaluate(grad, x []float64) (float64, error)
}

// An Epoch is the outcome of one call to the optimiser.
type Epoch struct {
	X             []float64 // the last good point, or nil if that is the centre
	Before, After float64   // the loss
	Slope         float64   // the length of the gradient at the centre
	Coordinates   int
	Iterations    int
	Evaluations   int
}

// ErrInfiniteStart is the error for a centre that is out of bounds.
var ErrInfiniteStart = errors.New("the loss is infinite at the starting kernel")

// Minimise takes at most so many iterations of L-BFGS from the centre of a chart.
func (o *Optimiser) Minimise(ctx context.Context, f Function, centre param.Point, iterations int) (Epoch, error) {
	e := Epoch{Before: centre.Loss, After: centre.Loss, Coordinates: len(centre.Gradient), Evaluations: 1}
	if math.IsInf(centre.Loss, 1) {
		return e, ErrInfiniteStart
	}
	e.Slope = math.Sqrt(dense.Dot(centre.Gradient, centre.Gradient))
	err := cmp.Or(checkGradient(centre.Loss, centre.Gradient), context.Cause(ctx))
	if err != nil || e.Coordinates == 0 || iterations == 0 {
		return e, err
	}

	// The optimiser asks for the value and then the gradient, which come from one evaluation.
	grad := make([]float64, e.Coordinates)
	problem := optimize.Problem{
		Func: func(x []float64) (value float64) {
			e.Evaluations++
			value, err = f.Evaluate(grad, x)
			if err == nil {
				err = checkGradient(value, grad)
			}
			return value
		},
		Grad: func(dst, _ []float64) { copy(dst, grad) },
		Status: func() (optimize.Status, error) {
			return optimize.NotTerminated, cmp.Or(err, context.Cause(ctx))
		},
	}
	result, failure := optimize.Minimize(problem, make([]float64, len(grad)), &optimize.Settings{
		InitValues:        &optimize.Location{F: centre.Loss, Gradient: centre.Gradient},
		MajorIterations:   iterations,
		GradientThreshold: math.NaN(), // convergence is judged between epochs
		Converger:         &watcher{Optimiser: o, epoch: &e},
	}, o.method)
	if e.Iterations > 0 {
		e.X, e.After = result.X, result.F
	}
	return e, failure
}

// Improve is one epoch for a kernel. After a failure it returns the last good one.
func (o *Optimiser) Improve(ctx context.Context, chart param.Chart, k kernel.Kernel, loss kernel.Loss, iterations int) (kernel.Kernel, Epoch, error) {
	centre, err := chart.Centre(k, guard.Loss(loss))
	if err != nil {
		return k, Epoch{}, err
	}
	e, err := o.Minimise(ctx, chart, centre, iterations)
	if e.X != nil {
		k = chart.Kernel(e.X)
	}
	return k, e, err
}

func checkGradient(value float64, grad []float64) error {
	if !math.IsInf(value, 1) && math.IsNaN(dense.Dot(grad, grad)) {
		return errors.New("the gradient of the loss is NaN")
	}
	return nil
}

// A watcher counts and reports the iterations of an epoch.
type watcher struct {
	*Optimiser
	epoch *Epoch
	idle  int
}

func (*watcher) Init(int) {}

func (w *watcher) Converged(loc *optimize.Location) optimize.Status {
	w.idle++
	if w.epoch.After-loc.F >= w.Settled {
		w.idle = 0
	}
	w.epoch.Iterations++
	w.epoch.After = loc.F
	if w.Report != nil {
		w.Report(*w.epoch)
	}
	if w.Settled > 0 && w.idle == 2 {
		return optimize.FunctionConvergence
	}
	return optimize.NotTerminated
}
