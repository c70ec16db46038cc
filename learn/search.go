package learn

import (
	"context"
	"math"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/model"
)

// choose returns the candidate that predicts the held-back data best. The family
// decides what to try. After a resumption it asks for the same scores in the same
// order, and those that the checkpoint holds are not fitted again.
func (l *learner) choose(ctx context.Context) (family.Candidate, error) {
	if l.run.Phase == family.Final {
		return l.run.Candidate, nil
	}
	if l.valid == nil {
		return l.unchosen, nil
	}
	winner, err := l.search(ctx, l.pilotData != nil)
	if err == nil && l.pilotData != nil && pilotMayMislead(l.training.Trials, winner) {
		winner, err = l.search(ctx, false)
	}
	if err != nil {
		return family.Candidate{}, err
	}
	// The held-back gain needs the score of independent items, even if they are no rival.
	_, _, err = l.try(ctx, l.independent())
	l.training.Chosen = winner.Candidate
	winner.Pilot = false
	return winner.Candidate, err
}

// search returns the best trial among those that the family asks for.
func (l *learner) search(ctx context.Context, pilots bool) (best model.Trial, err error) {
	s := family.Search{Prior: l.unchosen.Prior, FreePrior: l.Prior == nil, All: l.all, Interacting: l.interacting, HeldBack: l.valid.Total()}
	best.HeldBack = math.Inf(-1)
	s.Score = func(c family.Candidate) (float64, error) {
		c.Pilot = pilots && c.Like(l.unchosen)
		trial, params, err := l.try(ctx, c)
		if err != nil {
			return 0, err
		}
		if trial.HeldBack > best.HeldBack+s.Handicap(c, best.Candidate) {
			best = trial
			if params != nil {
				l.best, l.training.Chosen = params, c
			}
		}
		return trial.HeldBack, nil
	}
	err = l.family.Search(s)
	return best, err
}

// try returns a candidate's trial, and its parameters unless it had been fitted before.
func (l *learner) try(ctx context.Context, c family.Candidate) (model.Trial, family.Params, error) {
	for _, trial := range l.training.Trials {
		if trial.Candidate == c {
			return trial, nil, nil
		}
	}
	train := l.train
	if c.Pilot {
		train = l.pilotData
	}
	result, err := l.solve(ctx, l.problem(family.Trying, c, train))
	if err != nil {
		return model.Trial{}, nil, err
	}
	if result.limited { // it is scored as it stands
		result.Enter(family.Done)
		l.run, l.limit = &family.Run{Problem: l.run.Problem, State: result.State}, l.MaxIterations
	}
	trial := model.Trial{Candidate: c, HeldBack: l.logLikelihood(result.Params, l.valid)}
	if len(result.HeldBack) > 0 {
		trial.PayingEpochs = payingEpochs(result.HeldBack)
	}
	l.training.Trials = append(l.training.Trials, trial)
	return trial, result.Params, nil
}
