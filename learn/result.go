package learn

import (
	"math"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/model"
)

// account returns the training so far, with a state of the fit under way.
func (l *learner) account(s family.State) *model.Training {
	t, c := l.training, l.run.Candidate
	t.Prior, t.Independent, t.Interacting = c.Prior, c.Independent && l.family.Traits().Nests, l.interacting
	if c.Independent {
		t.Interacting = 0
	}
	if l.run.Phase == family.Final && !t.Chosen.Pilot {
		t.Chosen = c
	}
	t.Iterations, t.Evaluations, t.Objective, t.Stalled = s.Iterations, s.Evaluations, s.Course, s.Stalled
	t.StoppedEarly = s.Early
	return &t
}

// model returns the model of a state of the fit under way.
func (l *learner) model(s family.State) *model.Model {
	m := &model.Model{Catalogue: l.all.Catalogue(), Law: l.Law, Sizes: l.sizes, Training: l.account(s)}
	m.SetParams(s.Params)
	return m
}

// stopped saves the checkpoint, and returns the last good model with the error.
func (l *learner) stopped(err error) (*model.Model, error) {
	if l.run.Params == nil {
		return nil, err
	}
	return l.model(l.run.Reached()), l.saveAfter(err)
}

// finish turns the final fit into the model. One that met its limit leaves a checkpoint.
func (l *learner) finish(r result) (*model.Model, error) {
	if r.limited {
		if err := l.save(); err != nil {
			return l.model(r.State), err
		}
	}
	last := r.Params
	r.Params = l.family.Method(l.run.Candidate).Finish(l.run.Problem, last, r.converged)
	logLikelihood := l.logLikelihood(r.Params, l.all)
	if logLikelihood == -math.MaxFloat64 && !l.training.CustomLoss {
		// An exact fit can end so near the boundary that rounding a new scale crosses it.
		r.Params, logLikelihood = last, l.logLikelihood(last, l.all)
	}
	l.training.LogLikelihood, l.training.Converged = logLikelihood, r.converged
	if l.run.Like(l.independent()) {
		l.training.IndependentLogLikelihood = logLikelihood
	}
	m := l.model(r.State)
	scalePriors(m.Training, l.unit)
	return m, nil
}

// scalePriors states the priors in the units of the caller's weights, as Settings.Prior is.
func scalePriors(t *model.Training, unit float64) {
	t.Prior *= unit
	t.Chosen.Prior *= unit
	for i := range t.Trials {
		t.Trials[i].Prior *= unit
	}
}
