package param

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
)

// Held names the parameters of a structured kernel that a chart leaves as they are.
type Held uint8

// What can be held.
const (
	Qualities Held = 1 << iota
	Strength
)

// Structured returns the chart for kernels with the same overlaps as like. It
// may hold some of their parameters, as a profile likelihood needs.
func Structured(like structured.Kernel, held Held, work *core.Workspace) Chart {
	n := len(like.Diagonal())
	_, most := like.Strength()
	return &structuredChart{
		tape: structured.NewTape(like, work), held: held, most: most, shared: float64(like.Len() / n),
		diagonal0: make([]float64, n),
	}
}

// structuredChart is the chart of a features or a network kernel. The vector holds the
// steps in the log of the diagonal, and then one in the angle u of the strength,
//
//	t = most · sin² u,
//
// which keeps t in its range and makes each end an ordinary point. A centre with
// t = 0 has independent items, and they stay so.
type structuredChart struct {
	tape   *structured.Tape
	loss   kernel.Loss
	held   Held
	most   float64
	shared float64 // the number of items that have each quality

	diagonal0 []float64
	strength0 float64
	spectrumAxes
	angle0, angleUnit float64 // the unit is 0 if the strength does not move

	gradient []float64
}

func (c *structuredChart) Centre(centre kernel.Kernel, loss kernel.Loss) (Point, error) {
	k := centre.(structured.Kernel)
	c.loss = loss
	copy(c.diagonal0, k.Diagonal())
	copy(c.tape.Diagonal, c.diagonal0)
	c.tape.Strength, _ = k.Strength()
	value, err := c.value()
	if err == nil && finite(value) && c.held&Strength == 0 {
		value, err = c.release(value)
	}
	if err != nil || !finite(value) {
		return Point{Loss: value}, err
	}
	c.strength0 = c.tape.Strength
	c.buildQualities(kernel.GaugesOf(loss).Has(kernel.Scale))
	c.buildAngle()
	c.gradient = resized(c.gradient, c.dim+1)
	if c.angleUnit == 0 {
		c.gradient = c.gradient[:c.dim]
	}
	c.pullBack(c.gradient, c.angle0)
	return Point{value, c.gradient}, nil
}

func (c *structuredChart) value() (float64, error) {
	return c.loss.Evaluate(c.tape.Move(), kernel.NewGradient(c.tape))
}

// A strength within atTop of the top is released by releaseStep, where the slope in u is clear of rounding.
const atTop, releaseStep = 1e-6, 1e-4

// release takes the centre off the top of the range if the loss falls that way,
// since the derivative in u is zero there whichever way the loss slopes.
func (c *structuredChart) release(value float64) (float64, error) {
	strength, inside := c.tape.Strength, c.most*(1-releaseStep)
	if strength < c.most*(1-atTop) || c.tape.DStrength <= 0 {
		return value, nil
	}
	c.tape.Strength = inside
	lower, err := c.value()
	if err != nil || lower < value {
		return lower, err
	}
	c.tape.Strength = strength
	return c.value()
}

func (c *structuredChart) buildQualities(dropScale bool) {
	n := len(c.diagonal0)
	moving := make([]float64, n)
	if c.held&Qualities == 0 {
		copy(moving, c.diagonal0)
	}
	c.build(chances(c.tape.Mu, c.diagonal0, c.shared), make([]float64, n), moving, dropScale)
	floats.Scale(1/math.Sqrt(c.shared), c.unit)
}

// chances returns each item's chance of being chosen, from the derivative that the normalisers
// left in a quality that so many items share or, if they left none, from the diagonal.
func chances(fromNormalisers, diagonal []float64, shared float64) []float64 {
	mu := make([]float64, len(diagonal))
	normalised, mean := floats.Norm(fromNormalisers, 1) > 0, floats.Sum(diagonal)/float64(len(diagonal))
	for i, l := range diagonal {
		mu[i] = math.Abs(fromNormalisers[i]) / shared
		if !normalised {
			mu[i] = l / (l + mean)
		}
	}
	return mu
}

// buildAngle scales u by the curvature that the subsets' scores show, and by the
// slope, so that a first step is never longer than a third of a radian.
func (c *structuredChart) buildAngle() {
	c.angle0, c.angleUnit = math.Asin(math.Sqrt(c.strength0/c.most)), 0
	if c.strength0 > 0 && c.held&Strength == 0 {
		first, second := c.most*math.Sin(2*c.angle0), 2*c.most*math.Cos(2*c.angle0)
		h := c.tape.Spread*first*first + math.Abs(c.tape.DStrength)*max(math.Abs(second), 3*first)
		c.angleUnit = 1 / math.Sqrt(max(h, leastAngleCurvature))
	}
}

// leastAngleCurvature keeps the unit of u finite where the loss is flat.
const leastAngleCurvature = 1e-2

func (c *structuredChart) Evaluate(grad, x []float64) (float64, error) {
	angle, ok := c.move(x)
	if !ok {
		return math.Inf(1), nil
	}
	value, err := c.value()
	if err == nil && finite(value) {
		c.pullBack(grad, angle)
	}
	return value, err
}

func (c *structuredChart) Kernel(x []float64) kernel.Kernel {
	c.move(x)
	return c.tape.Snapshot()
}

// move puts the point x on the tape, and reports its u and whether its numbers are in range.
func (c *structuredChart) move(x []float64) (angle float64, ok bool) {
	angle, c.tape.Strength = c.angle0, c.strength0
	if c.angleUnit > 0 && x[c.dim] != 0 {
		angle += x[c.dim] * c.angleUnit
		c.tape.Strength = c.most * math.Sin(angle) * math.Sin(angle)
	}
	return angle, c.moveDiagonal(c.tape.Diagonal, c.diagonal0, x[:c.dim])
}

func (c *structuredChart) pullBack(grad []float64, angle float64) {
	c.collect(grad[:c.dim], c.tape.DTheta)
	if c.angleUnit > 0 {
		grad[c.dim] = c.tape.DStrength * c.most * math.Sin(2*angle) * c.angleUnit
	}
}

// FixStructuredScale is FixScale without the eigenvalues, and without a pass over
// items that share a quality. The mean size is the derivative of log det(L + I) in the scale.
func FixStructuredScale(k structured.Kernel, meanSize float64, work *core.Workspace) structured.Kernel {
	tape := structured.NewTape(k, work)
	return fixScaleBy(k, floats.Sum(k.Diagonal())/float64(len(k.Diagonal())), meanSize, func(c float64) float64 {
		floats.ScaleTo(tape.Diagonal, c, k.Diagonal())
		tape.Move()
		tape.AddLogDetPlusI(1)
		return floats.Sum(tape.DTheta)
	}).(structured.Kernel)
}

// fixScaleBy is given the mean of a kernel's diagonal, and the mean size under each multiple of it.
func fixScaleBy(k kernel.Kernel, mean, meanSize float64, sizeAt func(c float64) float64) kernel.Kernel {
	if mean == 0 {
		return k
	}
	if meanSize <= 0 || meanSize >= float64(k.Rank())*(1-fullSlack) {
		return k.Scaled(1 / mean)
	}
	// The mean size is concave in c and starts at zero, so the secant's steps rise to the root.
	var previous, previousSize float64
	c := meanSize / (mean * float64(k.Len()))
	for range maxScaleSteps {
		size := sizeAt(c)
		if meanSize-size <= 10*sizeAccuracy*meanSize || !(size > previousSize) {
			break
		}
		c, previous, previousSize = c+(meanSize-size)*(c-previous)/(size-previousSize), c, size
	}
	return k.Scaled(c)
}
