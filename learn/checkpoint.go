package learn

import (
	"errors"
	"fmt"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/safefile"
)

func (l *learner) saveIfDue() error { return l.Checkpoint.Offer(l.state()) }

// saveAfter saves the state that an error has left, unless saving was what failed.
func (l *learner) saveAfter(err error) error {
	if _, unsaved := errors.AsType[*safefile.Error](err); unsaved {
		return err
	}
	return errors.Join(err, l.Checkpoint.Save(l.state()))
}

// save saves a fit that has met its limit. If the file is busy, the fit can go on from the checkpoint before.
func (l *learner) save() error {
	err := l.Checkpoint.Save(l.state())
	if errors.Is(err, checkpoints.ErrBusy) {
		return nil
	}
	return err
}

// state returns the state between two steps. Later steps only append to its slices.
func (l *learner) state() *checkpoints.State {
	r := l.run
	state := &checkpoints.State{Params: r.Params, Best: l.best, Training: l.account(r.State), Position: checkpoints.Position{
		Phase: r.Phase, Candidate: r.Candidate, Stage: r.Stage, Step: r.Step, Idle: r.Idle, HeldBack: r.HeldBack, Limit: l.limit, Probe: l.probe,
	}}
	if l.all != nil {
		state.Model = l.model(r.State)
	}
	return state
}

// resume takes up the checkpoint's state, if there is one to go on from.
func (l *learner) resume() (err error) {
	if l.Checkpoint != nil && l.training.CustomLoss {
		if l.probe, err = l.probeLoss(); err != nil {
			return err
		}
	}
	s, err := l.Checkpoint.Resume(l.fingerprint, l.described, l.probe)
	if s == nil {
		return err
	}
	if s.Limit > 0 && s.Limit < l.MaxIterations {
		return nil // a search that a lower limit cut short may have chosen badly, so it is run again
	}
	t := s.Training
	l.training.Trials, l.training.Chosen, l.training.IndependentLogLikelihood = t.Trials, t.Chosen, t.IndependentLogLikelihood
	l.best, l.limit = s.Best, s.Limit
	l.run.Phase, l.run.Candidate = s.Phase, s.Candidate
	l.run.State = family.State{
		Params: s.Params, Stage: s.Stage, Step: s.Step, Idle: s.Idle,
		Iterations: t.Iterations, Evaluations: t.Evaluations, Course: t.Objective, Stalled: t.Stalled, Early: t.StoppedEarly, HeldBack: s.HeldBack,
	}
	return nil
}

// probeLoss identifies a custom loss by its value at the start of a fit to all the data.
func (l *learner) probeLoss() (string, error) {
	p, method := l.problem(family.Final, l.unchosen, l.all), l.family.Method(l.unchosen)
	params, _, err := l.startOf(p, method)
	if err != nil {
		return "", err
	}
	start, err := method.(family.Charted).Chart(p, params).Centre(params)
	return fmt.Sprintf("%.8g", start.Loss), err
}

// keepFormerLaw lets the settings that wrote a checkpoint resume it, although their default law has changed since.
func keepFormerLaw(s Settings) Settings {
	if s.Law != "" || s.Family == nil {
		return s
	}
	if former := s.Family.Traits().FormerLaw; former != "" && s.Checkpoint.Law() == former {
		s.Law = former
	}
	return s
}
