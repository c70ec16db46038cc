// Package lbfgs is limited-memory BFGS as a method for gonum's optimize.Minimize.
//
// gonum's own LBFGS costs more than the likelihood at half a million variables,
// has no guard on curvature, and its line searches fail on +Inf. This one runs on
// vector instructions and threads, and backs off from points that are out of bounds.
package lbfgs

import (
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/dppfit/dppfit/internal/dense"
)

const (
	memory = 6 // pairs of vectors; on likelihoods, more save no evaluations

	// The weak Wolfe conditions.
	decrease   = 1e-4
	flattening = 0.9
	maxTrials  = 40

	// resolution is the relative change in a loss that rounding hides.
	resolution = 1e-15
)

// Method minimises from a start whose value and gradient are given in
// Settings.InitValues. It may be used again, and then reuses its memory.
type Method struct {
	history
	x, grad, direction []float64
}

// New returns a Method that works on the engine's threads.
func New(e *dense.Engine) *Method { return &Method{history: history{engine: e}} }

// Uses implements optimize.Method.
func (*Method) Uses(has optimize.Available) (optimize.Available, error) {
	if !has.Grad {
		return optimize.Available{}, optimize.ErrMissingGrad
	}
	return optimize.Available{Grad: true}, nil
}

// Init implements optimize.Method.
func (m *Method) Init(dim, _ int) int {
	m.reset(dim)
	if cap(m.x) < dim {
		m.x, m.grad, m.direction = make([]float64, dim), make([]float64, dim), make([]float64, dim)
	}
	m.x, m.grad, m.direction = m.x[:dim], m.grad[:dim], m.direction[:dim]
	return 1
}

// Status implements optimize.Statuser. The method stops by itself only when no
// step can lower the loss by more than rounding.
func (*Method) Status() (optimize.Status, error) { return optimize.MethodConverge, nil }

// Run implements optimize.Method.
func (m *Method) Run(operation chan<- optimize.Task, result <-chan optimize.Task, tasks []optimize.Task) {
	task, stopped := tasks[0], false
	ask := func(op optimize.Operation) bool {
		task.Op = op
		operation <- task
		stopped = (<-result).Op == optimize.PostIteration
		return !stopped
	}
	for m.iterate(task.Location, ask) && ask(optimize.MajorIteration) {
		continue
	}
	if !stopped {
		ask(optimize.MethodDone)
	}
	for range result {
		continue
	}
	close(operation)
}

// iterate moves loc to a lower point, and reports whether it found one.
func (m *Method) iterate(loc *optimize.Location, ask func(optimize.Operation) bool) bool {
	copy(m.x, loc.X)
	copy(m.grad, loc.Gradient)
	m.descent(m.direction, m.grad)
	value, slope := loc.F, dense.Dot(m.grad, m.direction)

	length, short, long := 1.0, 0.0, math.Inf(1)
	if len(m.order) == 0 {
		length = min(1, 1/math.Sqrt(-slope))
	}
	for trial := 1; trial <= maxTrials && -slope*length > resolution*math.Abs(value); trial++ {
		copy(loc.X, m.x)
		dense.Axpy(length, m.direction, loc.X)
		if !ask(optimize.FuncEvaluation | optimize.GradEvaluation) {
			return false
		}
		if !(loc.F <= value+decrease*length*slope) {
			long = length
			if short > 0 {
				length = (short + long) / 2
			} else { // the minimum of the parabola, within reason
				length *= max(0.1, min(0.5, slope*length/(2*(value+slope*length-loc.F))))
			}
			continue
		}
		newSlope := dense.Dot(loc.Gradient, m.direction)
		if newSlope < flattening*slope && math.IsInf(long, 1) && trial < maxTrials {
			short, length = length, 4*length
			continue
		}
		m.add(m.direction, length, length*(newSlope-slope), m.grad, loc.Gradient)
		return true
	}
	return false
}
