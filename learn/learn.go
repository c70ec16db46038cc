// Package learn fits kernels and mixtures to subsets, or to any loss.
//
// A run is a chain of fits: independent items first, then candidates that are
// scored on held-back subsets, then the best of them on all the data. A fit is
// a chain of steps, most of them epochs of the optimiser. Each step depends on
// the state alone, so the state is the checkpoint.
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// Fit returns the model that best explains the subsets.
//
// At the limit of iterations it returns the model so far, and no error:
// Training.Converged tells. If the context ends or a loss fails, it returns
// the error together with the last good model. In all three cases it saves the
// checkpoint, if there is one. The caller removes that once the model is safe.
func Fit(ctx context.Context, subsets *subset.Table, settings Settings) (*model.Model, error) {
	settings, described, err := settings.resolve(subsets)
	if err != nil {
		return nil, err
	}
	l := newLearner(settings)
	defer l.work.Close()
	l.all = subsets
	l.holdBack()
	l.begin(&model.Training{Data: subsets.Fingerprint(), Settings: maps.Clone(described)})
	if err := l.resume(); err != nil {
		return nil, err
	}
	if err = l.run(ctx); err == nil {
		l.finish()
	}
	l.training().Settings = described
	return l.state.Model, err
}

// A learner is one run.
type learner struct {
	Settings
	*descender
	all, train, valid *subset.Table // the last two are set if there is a search
	fixedLoss         kernel.Loss   // set by Minimize, which has no subsets

	state checkpoints.State
	// partial is set by a step that the limit or an error cut short. It is for the
	// result alone: the state stays on the path that an unbroken run would take.
	partial *partial
	meter   meter
}

type partial struct {
	components []model.Component
	tally
}

func newLearner(s Settings) *learner {
	s.MaxIterations = cmp.Or(s.MaxIterations, DefaultMaxIterations)
	l := &learner{Settings: s, descender: newDescender(s.Threads)}
	if s.Progress != nil {
		l.report = l.reportProgress
	}
	return l
}

func (l *learner) training() *model.Training { return l.state.Model.Training }

// lastLoss returns the loss after the last step of the fit under way.
func (l *learner) lastLoss() float64 {
	objective := l.training().Objective
	return -objective[len(objective)-1]
}

// run takes steps until the final fit is done, and saves the state on the way.
func (l *learner) run(ctx context.Context) error {
	for l.state.Phase != checkpoints.Final || l.state.Stage != checkpoints.Done {
		err := l.step(ctx)
		if err != nil || l.partial != nil && l.state.Phase == checkpoints.Final {
			err = errors.Join(err, l.Checkpoint.Save(&l.state))
			l.settle()
			return err
		}
		if l.partial != nil { // a candidate met the limit, and is scored as it stands
			l.settle()
			l.state.Stage, l.state.Limit = checkpoints.Done, l.MaxIterations
		}
		if l.Checkpoint.Due() {
			if err := l.Checkpoint.Save(&l.state); err != nil {
				return err
			}
		}
	}
	l.training().Converged = !l.training().Stalled
	return nil
}

func (l *learner) step(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	switch stage := l.state.Stage; {
	case stage == checkpoints.Done:
		return l.nextFit()
	case stage == checkpoints.Seeds:
		return l.seedSegments(ctx)
	case stage == checkpoints.Segments:
		return l.segmentRounds(ctx)
	case stage == checkpoints.Signs:
		return l.flipSign(ctx)
	case l.state.Components > 1:
		return l.mixtureRound(ctx)
	default:
		return l.descend(ctx)
	}
}

// settle takes up the result of a step that was cut short.
func (l *learner) settle() {
	if l.partial != nil {
		l.commit(l.partial.components, l.partial.tally)
		l.partial = nil
	}
}

// A tally is what a step adds to the account of a fit.
type tally struct {
	loss                    float64
	iterations, evaluations int
}

// commit ends a step. Until then a step changes nothing, so it can be abandoned.
func (l *learner) commit(components []model.Component, t tally) {
	training := l.training()
	l.state.Model.Components = components
	training.Iterations += t.iterations
	training.Evaluations += t.evaluations
	if t.iterations > 0 || len(training.Objective) == 0 || t.loss < l.lastLoss() {
		training.Objective = append(training.Objective, -t.loss)
	}
	l.state.Step++
}

// enter starts a stage.
func (l *learner) enter(stage checkpoints.Stage) {
	l.state.Stage, l.state.Step, l.state.Idle = stage, 0, 0
}

// resume replaces the state with the checkpoint's, if there is one to go on from.
func (l *learner) resume() error {
	if l.Checkpoint == nil {
		return nil
	}
	training := l.training()
	if training.Settings["loss"] != "" {
		probe, err := l.probeLoss()
		if err != nil {
			return err
		}
		training.Settings["loss"] = probe
	}
	state, err := l.Checkpoint.Resume(training.Data, training.Settings)
	// A search that a lower limit cut short may have chosen badly, so it is run again.
	if state != nil && (state.Limit == 0 || state.Limit >= l.MaxIterations) {
		l.state = *state
	}
	return err
}

// probeLoss identifies a custom loss by its value at one kernel with interactions.
func (l *learner) probeLoss() (string, error) {
	k, loss := l.state.Model.Kernel(), l.fixedLoss
	if loss == nil {
		var err error
		if k, err = l.Family.interact(k, l.origin(l.all, 0)); err != nil {
			return "", err
		}
		loss = l.Loss(l.all)
	}
	start, err := l.centre(k, loss)
	return fmt.Sprintf("custom (%.8g at the start)", start.Loss), err
}
