package learn

import (
	"context"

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
	var best *model.Trial
	search := family.Search{Prior: l.unchosen.Prior, FreePrior: l.Prior == nil, All: l.all, Interacting: l.interacting, HeldBack: l.valid.Total()}
	search.Score = func(c family.Candidate) (float64, error) {
		trial, params, err := l.try(ctx, c)
		if err != nil {
			return 0, err
		}
		if best == nil || trial.HeldBack > best.HeldBack+search.Handicap(c, best.Candidate) {
			best = &trial
			if params != nil {
				l.best, l.training.Chosen = params, c
			}
		}
		return trial.HeldBack, nil
	}
	if err := l.family.Search(search); err != nil {
		return family.Candidate{}, err
	}
	// The held-back gain needs the score of independent items, even if they are no rival.
	_, _, err := l.try(ctx, l.independent())
	return best.Candidate, err
}

// try returns a candidate's trial, and its parameters unless it had been fitted before.
func (l *learner) try(ctx context.Context, c family.Candidate) (model.Trial, family.Params, error) {
	for _, trial := range l.training.Trials {
		if trial.Candidate == c {
			return trial, nil, nil
		}
	}
	result, err := l.solve(ctx, l.problem(family.Trying, c, l.train))
	if err != nil {
		return model.Trial{}, nil, err
	}
	if !result.converged && !result.Stalled { // it met the limit, and is scored as it stands
		result.Enter(family.Done)
		l.run, l.limit = &family.Run{Problem: l.run.Problem, State: result.State}, l.MaxIterations
	}
	trial := model.Trial{Candidate: c, HeldBack: l.logLikelihood(result.Params, l.valid)}
	l.training.Trials = append(l.training.Trials, trial)
	return trial, result.Params, nil
}
