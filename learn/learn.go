// Package learn fits kernels and mixtures to subsets, or to any loss.
//
// [Fit] is the plan: hold back some subsets, fit independent items as a yardstick,
// let the held-back subsets choose a candidate, and fit that to all the data.
// descend.go is the method of one fit.
package learn

import (
	"context"
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/descent"
	"github.com/dppfit/dppfit/internal/family"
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
	plan, err := newPlan(subsets, settings)
	if err != nil {
		return nil, err
	}
	return fit(ctx, plan)
}

func fit(ctx context.Context, p plan) (*model.Model, error) {
	l := newLearner(p)
	defer l.work.Close()
	if err := l.resume(); err != nil {
		return nil, err
	}
	if l.run.Phase == family.Baseline {
		if err := l.fitIndependent(ctx); err != nil {
			return l.stopped(err)
		}
	}
	chosen, err := l.choose(ctx)
	if err != nil {
		return l.stopped(err)
	}
	if err := l.fitSample(ctx, chosen); err != nil {
		return l.stopped(err)
	}
	result, err := l.solve(ctx, l.problem(family.Final, chosen, p.all))
	if err != nil {
		return l.stopped(err)
	}
	return l.finish(result)
}

// A learner is the working state of one call.
type learner struct {
	plan
	work      *core.Workspace
	optimiser *descent.Optimiser

	run      *family.Run // the fit under way, or the last one
	best     family.Params
	training model.Training // what is known of the result so far
	limit    int            // a limit of iterations that cut a candidate short, or 0
	probe    string         // identifies a custom loss
}

func newLearner(p plan) *learner {
	work := core.NewWorkspace(p.Threads)
	l := &learner{plan: p, work: work, optimiser: descent.New(work.Engine)}
	l.training = model.Training{Data: p.fingerprint, Settings: p.described, Draws: p.draws, CustomLoss: p.described["loss"] != ""}
	l.run = &family.Run{Problem: family.Problem{Phase: family.Baseline}}
	return l
}

func (l *learner) problem(phase family.Phase, c family.Candidate, d family.Data) family.Problem {
	return family.Problem{Candidate: c, Phase: phase, Data: d, All: l.all, Law: l.Law, Custom: l.Loss, Continues: l.Start != nil, Seed: l.Seed, Work: l.work}
}

// fitIndependent finds the likelihood that the result is compared with.
func (l *learner) fitIndependent(ctx context.Context) error {
	result, err := l.solve(ctx, l.problem(family.Baseline, l.independent(), l.all))
	if err != nil {
		return err
	}
	l.training.IndependentLogLikelihood = l.logLikelihood(result.Params, l.all)
	return nil
}

// logLikelihood is −math.MaxFloat64 if a subset is impossible, which a file can store.
func (l *learner) logLikelihood(p family.Params, d family.Data) float64 {
	return max(p.LogLikelihood(l.work, l.Law, d), -math.MaxFloat64)
}
