// Package checkpoints keeps a learner's state on disk, so that a fit can be
// stopped or killed and then go on to the very result it would have had.
package checkpoints

import (
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/model"
)

// A State is all that a learner needs to go on. It is taken between steps, and
// each step depends on the State alone.
type State struct {
	// Model is the model that the fit has reached. It is nil for learn.Minimize, which has no data.
	Model *model.Model
	// Training names the data and settings, and holds the trials and counts so far.
	Training *model.Training
	// Params are those of the fit under way, and Best those of the best candidate so far.
	Params, Best family.Params
	Position
}

// A Position is a learner's place in its method.
type Position struct {
	Phase     Phase           `json:"phase"`
	Candidate model.Candidate `json:"candidate"` // of the fit under way
	Stage     Stage           `json:"stage"`
	// Step counts the steps of this stage, and Idle those since the last gain.
	Step int `json:"step"`
	Idle int `json:"idle"`
	// HeldBack is the held-back score after each step, where the fit under way is watched.
	HeldBack []float64 `json:"held_back,omitempty"`
	// Limit is a limit of iterations that cut short an earlier fit, or 0.
	Limit int `json:"limit"`
	// Probe is the value of a custom loss at the start, by which it is recognised.
	Probe string `json:"probe,omitempty"`
}

type (
	// A Phase is the purpose of the fit under way.
	Phase = family.Phase
	// A Stage is a part of one fit, such as "descent".
	Stage = family.Stage
)

// The phases, in order.
const (
	Baseline = family.Baseline
	Search   = family.Trying
	Sample   = family.Sampled
	Final    = family.Final
)
