package param

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
)

// metricChart is the chart of a kernel with a learned metric. The vector holds
// the steps in the log of the diagonal, and then M's coordinates in the Cayley chart.
type metricChart struct {
	work   *core.Workspace
	cayley Chart
	loss   kernel.Loss

	centre *structured.Metric
	spectrumAxes
	diagonal0, diagonal []float64
	tape                *structured.MetricTape // of the last evaluation
	weight              float64
}

// Metric returns the chart for kernels with the same features as like.
func Metric(like *structured.Metric, work *core.Workspace) Chart {
	return &metricChart{work: work, cayley: Cayley(like.Matrix(), work), tape: structured.NewMetricTape(like, work)}
}

func (c *metricChart) Centre(centre kernel.Kernel, loss kernel.Loss) (Point, error) {
	c.centre, c.loss = centre.(*structured.Metric), loss
	c.diagonal0, c.diagonal = core.Diagonal(centre), core.Diagonal(centre)
	point, err := c.cayley.Centre(c.centre.Matrix(), ofMatrix{c})
	if err != nil || !finite(point.Loss) {
		return point, err
	}
	c.build(chances(c.tape.Mu, c.diagonal0, 1), make([]float64, centre.Len()), c.diagonal0, kernel.GaugesOf(loss).Has(kernel.Scale))
	gradient := make([]float64, c.dim)
	c.collect(gradient, c.tape.DTheta)
	point.Gradient = append(gradient, point.Gradient...)
	return point, nil
}

func (c *metricChart) Evaluate(grad, x []float64) (float64, error) {
	inRange := c.moveDiagonal(c.diagonal, c.diagonal0, x[:c.dim])
	if !inRange {
		return math.Inf(1), nil
	}
	value, err := c.cayley.Evaluate(grad[c.dim:], x[c.dim:])
	if err == nil && finite(value) {
		c.collect(grad[:c.dim], c.tape.DTheta)
	}
	return value, err
}

func (c *metricChart) Kernel(x []float64) kernel.Kernel {
	c.moveDiagonal(c.diagonal, c.diagonal0, x[:c.dim])
	return c.centre.With(c.work, slices.Clone(c.diagonal), c.cayley.Kernel(x[c.dim:]).(*kernel.Spectral))
}

// ofMatrix is the loss as the Cayley chart sees it: a function of M alone.
type ofMatrix struct{ *metricChart }

func (c ofMatrix) Evaluate(m kernel.Kernel, g kernel.Gradient) (float64, error) {
	tape := c.tape
	k := tape.Move(c.diagonal, m.(*kernel.Spectral))
	value, err := c.loss.Evaluate(k, kernel.NewGradient(tape))
	tape.Settle()
	for a, slope := range tape.DAxes {
		g.AddTheta(a, slope)
		for b, entry := range tape.G.Row(a) {
			g.AddEntry(a, b, entry)
		}
	}
	c.weight = k.Weight()
	return value, err
}

// Curvature implements Curved. It is a guess: each pair in a subset tells about as much as its squared similarity varies.
func (c ofMatrix) Curvature() float64 {
	size := max(2, floats.Norm(c.tape.Mu, 1))
	slope := c.weight * c.weight * (1 - c.weight) / float64(len(c.tape.DAxes))
	return max(size*size*slope, leastMetricCurvature)
}

// leastMetricCurvature keeps the units of M finite where it has all but vanished.
const leastMetricCurvature = 1e-4

// FixMetricScale is FixStructuredScale for a kernel with a learned metric.
func FixMetricScale(k *structured.Metric, meanSize float64, work *core.Workspace) kernel.Kernel {
	tape := structured.NewMetricTape(k, work)
	return fixScaleBy(k, floats.Sum(core.Diagonal(k))/float64(k.Len()), meanSize, func(c float64) float64 {
		diagonal := core.Diagonal(k)
		floats.Scale(c, diagonal)
		tape.Move(diagonal, k.Matrix())
		tape.AddLogDetPlusI(1)
		return floats.Sum(tape.Mu)
	})
}
