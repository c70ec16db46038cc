package family

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/descent"
)

// A Stage is a part of one fit. A Solver may name its own.
type Stage string

// The stages that the learner knows.
const (
	Descent Stage = "descent"
	Escape  Stage = "local optima" // it follows a descent that has converged
	Done    Stage = "done"
)

// A State is all that a fit needs to go on. It changes only between steps, and
// each step depends on it alone.
type State struct {
	Params Params
	Stage  Stage
	// Step counts the steps of this stage, and Idle those since the last gain.
	Step, Idle  int
	Iterations  int
	Evaluations int       // of earlier fits too
	Course      []float64 // the loss negated, after each step
	// HeldBack has the score after each step, if the run has a Judge.
	HeldBack []float64
	// Early is set if the fit stopped because further steps would not pay on new data.
	Early   bool
	Stalled bool // no step lowered the loss, although the gradient was not small
}

// A Step is the outcome of one step of a fit.
type Step struct {
	Params                  Params
	Loss                    float64
	Iterations, Evaluations int
}

// Loss returns the loss after the last step.
func (s *State) Loss() float64 { return -s.Course[len(s.Course)-1] }

// Take ends a step.
func (s *State) Take(step Step) {
	s.Params = step.Params
	s.Iterations += step.Iterations
	s.Evaluations += step.Evaluations
	if step.Iterations > 0 || len(s.Course) == 0 || step.Loss < s.Loss() {
		s.Course = append(s.Course, -step.Loss)
	}
	s.Step++
}

// Enter starts a stage.
func (s *State) Enter(stage Stage) { s.Stage, s.Step, s.Idle = stage, 0, 0 }

// A Run is one fit under way, with what the learner lends it.
type Run struct {
	Problem
	State
	Optimiser *descent.Optimiser

	// GivenTolerance is the user's, or 0. MaxIterations is the limit for this fit.
	GivenTolerance float64
	MaxIterations  int
	// Judge, if set, scores parameters on held-back data.
	Judge func(Params) float64
	// Epochs, if set, is how many the held-back data has shown to pay.
	Epochs int
	// Save writes the checkpoint if one is due.
	Save func() error
	// Report tells the user of a step under way. Its Params are not read.
	Report func(Step)
	// Fraction is a rough share of the stage that is done.
	Fraction float64
	// Attempt counts, from 1, the independent starts of a stage that has several.
	Attempt int

	firstGain float64
	cut       *Step
}

// ErrLimit ends a fit that has met its limit of iterations.
var ErrLimit = errors.New("the fit met its limit of iterations")

// Allow cuts a number of iterations to what the limit leaves.
func (r *Run) Allow(iterations int) int { return max(0, min(iterations, r.MaxIterations-r.Iterations)) }

// Cut notes a step that the limit or an error cut short. It counts for the result
// alone: the state stays on the path that an unbroken run would take.
func (r *Run) Cut(step Step) { r.cut = &step }

// Reached returns the state, with any step that was cut short.
func (r *Run) Reached() State {
	s := r.State
	if r.cut != nil {
		s.Course = slices.Clone(s.Course)
		s.Take(*r.cut)
	}
	return s
}

// Repeat takes steps for as long as the run is in that stage, and saves it between them.
func (r *Run) Repeat(ctx context.Context, stage Stage, step func(context.Context) error) error {
	for r.Stage == stage {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := step(ctx); err != nil {
			return err
		}
		if err := r.Save(); err != nil {
			return err
		}
	}
	return nil
}

// Estimate updates Fraction, from how far the gain of a step has fallen towards the tolerance.
func (r *Run) Estimate(gain, tolerance float64) {
	if r.Step <= 1 {
		r.firstGain, r.Fraction = 0, 0
	}
	r.firstGain = max(r.firstGain, gain)
	if gain > tolerance {
		fallen := math.Log(r.firstGain/gain) / math.Log(r.firstGain/tolerance)
		r.Fraction = max(r.Fraction, shareOfIterations(r.Iterations, fallen))
	}
}

// shareOfIterations returns the share of a fit's iterations that are done, once its gain has
// fallen by that share of the way on a logarithmic scale. On real data the gain falls as a
// power of the iteration t, from about t₀ on, so the fit ends at t₀ (t/t₀)^(1/fallen).
func shareOfIterations(t int, fallen float64) float64 {
	const t0 = 12
	const leastShare = 0.2 // of fallen: early on, the power is too unsure to believe in full
	if t <= t0 || fallen <= 0 {
		return leastShare * fallen
	}
	return min(max(math.Pow(float64(t)/t0, 1-1/fallen), leastShare*fallen), fallen)
}
