package learn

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

// A descender runs epochs. It keeps memory between them, but no state: an epoch
// depends on its centre and its loss alone, so a resumed run repeats it exactly.
type descender struct {
	work   *kernel.Workspace
	method *lbfgs.Method
	chart  param.Chart
	report func(iteration, evaluations int, loss float64)
}

func newDescender(threads int) *descender {
	work := kernel.NewWorkspace(threads)
	return &descender{work: work, method: lbfgs.New(work.Engine), report: func(int, int, float64) {}}
}

// An epoch is the outcome of one call to the optimiser.
type epoch struct {
	kernel        kernel.Kernel // after a failure, the last good one
	before, after float64       // the loss
	slope         float64       // the length of the gradient at the centre
	coordinates   int
	iterations    int
	evaluations   int
}

var errInfiniteStart = errors.New("the loss is infinite at the starting kernel")

// epoch fixes the gauges at the centre, builds a chart there, and minimises over it.
func (d *descender) epoch(ctx context.Context, centre kernel.Kernel, loss kernel.Loss, iterations int) (epoch, error) {
	if err := context.Cause(ctx); err != nil {
		return epoch{kernel: centre}, err
	}
	start, err := d.centre(centre, loss)
	if err == nil && math.IsInf(start.Loss, 1) {
		err = errInfiniteStart
	}
	e := epoch{kernel: centre, before: start.Loss, after: start.Loss, coordinates: len(start.Gradient), evaluations: 1}
	e.slope = math.Sqrt(dense.Dot(start.Gradient, start.Gradient))
	if err != nil || e.coordinates == 0 || iterations == 0 {
		return e, err
	}

	// The optimiser asks for the value and then the gradient, which come from one evaluation.
	grad := make([]float64, len(start.Gradient))
	problem := optimize.Problem{
		Func: func(x []float64) (value float64) {
			e.evaluations++
			if value, err = d.chart.Evaluate(grad, x); err == nil {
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
		InitValues:        &optimize.Location{F: start.Loss, Gradient: start.Gradient},
		MajorIterations:   iterations,
		GradientThreshold: math.NaN(), // convergence is judged between epochs
		Converger: watcher(func(loc *optimize.Location) {
			e.iterations++
			d.report(e.iterations, e.evaluations, loc.F)
		}),
	}, d.method)
	if e.iterations > 0 {
		e.kernel, e.after = d.chart.Kernel(result.X), result.F
	}
	return e, failure
}

// centre centres the chart at k, making a new one if k has another shape.
func (d *descender) centre(k kernel.Kernel, loss kernel.Loss) (start param.Point, err error) {
	if d.chart == nil || !d.chart.Fits(k) {
		if d.chart, err = param.New(k, d.work); err != nil {
			return start, err
		}
	}
	if start, err = d.chart.Centre(k, guard.Loss(loss)); err != nil {
		return start, err
	}
	return start, checkGradient(start.Loss, start.Gradient)
}

func checkGradient(value float64, grad []float64) error {
	if !math.IsInf(value, 1) && math.IsNaN(dense.Dot(grad, grad)) {
		return errors.New("the gradient of the loss is NaN")
	}
	return nil
}

// A watcher sees each iteration, and leaves stopping to others.
type watcher func(*optimize.Location)

func (watcher) Init(int) {}

func (w watcher) Converged(loc *optimize.Location) optimize.Status {
	w(loc)
	return optimize.NotTerminated
}
