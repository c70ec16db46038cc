// Package checkpoints keeps a learner's state on disk, so that a fit can be
// stopped or killed and then go on to the very result it would have had.
package checkpoints

import "github.com/dppfit/dppfit/model"

// A State is all that a learner needs to go on. It is taken between steps, and
// each step depends on the State alone.
type State struct {
	// Model holds the centre of the fit under way. Its Training names the data
	// and settings, and holds the trials and counts so far.
	Model *model.Model
	// Best is the best candidate of the search so far, from which later fits start.
	Best []model.Component
	Position
}

// A Position is a learner's place in its method.
type Position struct {
	Phase Phase `json:"phase"`
	Stage Stage `json:"stage"`
	// Components is the number of kernels that the fit under way began with.
	Components int `json:"components"`
	// Step counts the steps of this stage, and Idle those since the last gain.
	Step int `json:"step"`
	Idle int `json:"idle"`
	// Limit is a limit of iterations that cut short an earlier fit, or 0.
	Limit int `json:"limit"`
}

// A Phase is the purpose of the fit under way.
type Phase string

// The phases, in order.
const (
	Baseline Phase = "independent items"
	Search   Phase = "search"
	Final    Phase = "fit"
)

// A Stage is a part of one fit.
type Stage string

// The stages, in order. A fit need not have them all.
const (
	Seeds    Stage = "seeds"    // a mixture's random starts
	Segments Stage = "segments" // its diagonal components
	Descent  Stage = "descent"
	Signs    Stage = "signs" // the search among local optima
	Done     Stage = "done"
)
