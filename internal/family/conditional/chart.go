package conditional

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/param"
)

const (
	// maxWeight keeps S positive definite, so that choosing two equal embeddings stays possible.
	maxWeight = 1 - 1e-6
	// leastCurvature, in nats, keeps a unit step finite along what the data hardly sees.
	leastCurvature = 1e-6
	// leastAngleCurvature does so for the angle of w, in nats a request.
	leastAngleCurvature = 1e-4
)

// chart implements family.Chart. Its vector holds, in order:
//
//   - the steps in β without the gauges, whitened by an approximate information;
//   - the steps in the effects, each scaled by its own;
//   - for the cosine a step in the angle u of w = |sin u|. The loss depends on w²
//     near 0, so both ends of the range are ordinary points;
//   - or else the coordinates of a matrix in the Cayley chart.
type chart struct {
	*evaluator
	requests    float64
	cayley      param.Chart // nil without a matrix
	matrixPrior kernel.Loss

	centre, at Params
	last       evaluation // at the point
	centring   bool

	whitening        factor
	effectUnits      []float64
	angle, angleUnit float64
	qualities        int // the number of coordinates of β and the effects
}

func newChart(t target, like *Params, work *core.Workspace) *chart {
	c := &chart{evaluator: newEvaluator(t), requests: t.log.Total(), matrixPrior: t.prior.matrix(like.Similarity)}
	if like.Matrix != nil {
		c.cayley = param.Cayley(like.Matrix, work)
	}
	return c
}

func (c *chart) Centre(p family.Params) (point param.Point, err error) {
	c.centre = *p.(*Params)
	c.centre.Findings = nil
	c.at, c.centring = c.centre, true
	c.at.Beta, c.at.Effects = slices.Clone(c.at.Beta), slices.Clone(c.at.Effects) // move overwrites them
	if c.cayley != nil {
		point, err = c.cayley.Centre(c.centre.Matrix, matrixLoss{c})
	} else {
		point.Loss, err = c.value()
	}
	c.centring = false
	if err != nil || math.IsInf(point.Loss, 1) {
		return point, err
	}
	c.buildQualities()
	c.buildAngle()
	gradient := make([]float64, c.qualities, c.qualities+1)
	if c.angleUnit > 0 {
		gradient = append(gradient, 0)
	}
	c.pullBack(gradient, c.angle)
	point.Gradient = append(gradient, point.Gradient...)
	return point, nil
}

// value returns the mean loss at the point, without the prior on a matrix.
func (c *chart) value() (loss float64, err error) {
	c.last, err = c.evaluate(&c.at, c.centring)
	return c.last.loss / c.requests, err
}

func (c *chart) buildQualities() {
	curve := c.last.betaCurve
	for column := range curve.Rows {
		dense.Axpy(1, c.prior.beta.Row(column), curve.Row(column))
		curve.Row(column)[column] += leastCurvature + 2*leastNovelty*curve.At(column, column) // so that only gauges are left out
		dense.Scale(1/c.requests, curve.Row(column))
	}
	c.whitening = factorise(curve, c.centre.gauges())
	c.effectUnits = c.effectUnits[:0]
	for _, h := range c.last.effectCurve {
		c.effectUnits = append(c.effectUnits, math.Sqrt(c.requests/(h+c.prior.alpha+leastCurvature)))
	}
	c.qualities = count(c.whitening.kept) + len(c.effectUnits)
}

// buildAngle scales u by the curvature that the offers' scores show, and by the
// slope, which is all the curvature near the ends. A centre at w = 0 stays there.
func (c *chart) buildAngle() {
	w := c.centre.Weight
	c.angle, c.angleUnit = math.Asin(w/maxWeight), 0
	if w > 0 {
		rate := math.Cos(c.angle)
		h := c.last.spread*rate*rate/(w*w) + math.Abs(c.last.similarity[0])/w
		c.angleUnit = 1 / math.Sqrt(max(h/c.requests, leastAngleCurvature))
	}
}

func (c *chart) Evaluate(grad, x []float64) (value float64, err error) {
	angle := c.move(x)
	if c.cayley != nil {
		value, err = c.cayley.Evaluate(grad[c.qualities:], x[c.qualities:])
	} else {
		value, err = c.value()
	}
	if err == nil && !math.IsInf(value, 1) {
		c.pullBack(grad, angle)
	}
	return value, err
}

func (c *chart) Params(x []float64) family.Params {
	c.move(x)
	p := c.at
	p.Beta, p.Effects = slices.Clone(p.Beta), slices.Clone(p.Effects)
	if c.cayley != nil {
		p.Matrix = c.cayley.Kernel(x[c.qualities:]).(*spectral.Kernel)
	}
	return &p
}

// move sets the point but for its matrix, and returns u.
func (c *chart) move(x []float64) (angle float64) {
	clear(c.at.Beta)
	copy(c.at.Effects, c.centre.Effects)
	for column, kept := range c.whitening.kept {
		if kept {
			c.at.Beta[column], x = x[0], x[1:]
		}
	}
	c.whitening.backward(c.at.Beta)
	dense.Axpy(1, c.centre.Beta, c.at.Beta)
	for i, unit := range c.effectUnits {
		c.at.Effects[i] += x[i] * unit
	}
	if c.angleUnit > 0 {
		angle = c.angle + x[len(c.effectUnits)]*c.angleUnit
		c.at.Weight = max(maxWeight*math.Abs(math.Sin(angle)), leastMovingWeight)
	}
	return angle
}

// leastMovingWeight stands in for a w of zero that a step happens to land on.
const leastMovingWeight = 1e-100

// pullBack sets the gradient, but for the matrix's part.
func (c *chart) pullBack(grad []float64, angle float64) {
	c.whitening.forward(c.last.beta)
	for column, kept := range c.whitening.kept {
		if kept {
			grad[0], grad = c.last.beta[column]/c.requests, grad[1:]
		}
	}
	for i, unit := range c.effectUnits {
		grad[i] = c.last.effects[i] * unit / c.requests
	}
	if c.angleUnit > 0 {
		rate := maxWeight * math.Cos(angle) * math.Copysign(1, math.Sin(angle))
		grad[len(c.effectUnits)] = c.last.similarity[0] * rate * c.angleUnit / c.requests
	}
}

// matrixLoss is the whole loss as the Cayley chart sees it: a function of the matrix alone.
type matrixLoss struct{ *chart }

func (l matrixLoss) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	m := k.(*spectral.Kernel)
	l.at.Matrix = m
	value, err := l.value()
	if err != nil || math.IsInf(value, 1) {
		return value, err
	}
	g = g.Times(1 / l.requests)
	if l.at.Similarity == Learned {
		for at, slope := range l.last.similarity {
			g.AddEntry(at/m.Len(), at%m.Len(), slope)
		}
	} else {
		restricted{m}.addEntries(g, l.last.similarity)
	}
	prior, err := l.matrixPrior.Evaluate(m, g)
	return value + prior/l.requests, err
}

// Gauges implements kernel.Invariant. Under dpp the constant takes up the scale of a full kernel.
func (l matrixLoss) Gauges() kernel.Gauges {
	if l.at.Similarity == Full {
		return kernel.Scale | kernel.Sign
	}
	return 0
}

// Curvature implements param.Curved.
func (l matrixLoss) Curvature() float64 {
	if l.at.Similarity == Full {
		return family.MeanSize(l.log)
	}
	return (l.last.spread + l.prior.alpha*float64(l.at.Dimension)/4) / l.requests
}
