package learn

import (
	"context"
	"errors"

	"github.com/dppfit/dppfit/internal/family"
)

// A result is where one fit ended.
type result struct {
	family.State
	converged bool
	limited   bool // it met the limit of iterations
}

// solve fits one candidate, or goes on with it if it is the fit under way.
// The limit of iterations is no error.
func (l *learner) solve(ctx context.Context, p family.Problem) (result, error) {
	method := l.family.Method(p.Candidate)
	if err := l.begin(p, method); err != nil {
		return result{}, err
	}
	err := advance(ctx, l.run, method)
	reached := l.run.Reached()
	if errors.Is(err, family.ErrLimit) {
		return result{State: reached, limited: true}, nil
	}
	return result{State: reached, converged: err == nil && !reached.Stalled && !reached.Early}, err
}

// advance takes a run through the stages that its method has.
func advance(ctx context.Context, r *family.Run, method family.Method) error {
	if charted, ok := method.(family.Charted); ok {
		if err := descend(ctx, r, charted.Chart(r.Problem, r.Params)); err != nil {
			return err
		}
	}
	if solver, ok := method.(family.Solver); ok {
		return solver.Solve(ctx, r)
	}
	return nil
}

// begin makes the problem the fit under way.
func (l *learner) begin(p family.Problem, method family.Method) error {
	state := l.run.State
	if state.Params == nil || l.run.Phase != p.Phase || l.run.Candidate != p.Candidate {
		params, stage, err := l.startOf(p, method)
		if err != nil {
			return err
		}
		state = family.State{Params: params, Stage: stage, Evaluations: state.Evaluations}
	}
	l.run = &family.Run{
		Problem: p, State: state, Optimiser: l.optimiser,
		GivenTolerance: l.Tolerance, MaxIterations: l.MaxIterations, Save: l.saveIfDue, Report: l.report,
	}
	switch p.Phase {
	case family.Baseline: // it is cheap, and is the yardstick of the result
		l.run.MaxIterations = max(l.MaxIterations, DefaultMaxIterations)
	case family.Trying:
		isFirstPilot := p.Pilot && p.Prior == l.unchosen.Prior // later ones start from it
		if isFirstPilot && l.underdetermined {
			l.run.Judge = func(params family.Params) float64 { return l.logLikelihood(params, l.valid) }
		}
	case family.Sampled: // it is cheap, and the caller's settings are about the result
		l.run.MaxIterations, l.run.GivenTolerance = DefaultMaxIterations, max(l.Tolerance, sampleTolerance)
	case family.Final:
		l.best, l.run.Epochs = nil, l.finalEpochs(p.Candidate)
	}
	return l.saveIfDue()
}

// startOf returns the first parameters of a fit, and its first stage.
func (l *learner) startOf(p family.Problem, method family.Method) (family.Params, family.Stage, error) {
	var from family.Fitted
	switch {
	case l.start != nil:
		return method.Start(p, family.From{Same: l.start})
	case l.run.Phase == family.Sampled:
		from = l.model(l.run.State).Fitted()
	case l.Start != nil && p.Phase == family.Final:
		from = l.Start.Fitted()
	default:
		return method.Start(p, l.nearest(p))
	}
	carried, err := family.Carry(method, p, from)
	if err != nil {
		return nil, "", err
	}
	return method.Start(p, family.From{Same: carried})
}

// nearest returns what the best and the last fit have to offer.
func (l *learner) nearest(p family.Problem) family.From {
	independent := p.Candidate
	independent.Independent, independent.Pilot = true, false
	known := func(c family.Candidate) family.Params {
		switch {
		case l.best != nil && c.Like(l.training.Chosen):
			return l.best
		case c.Like(l.run.Candidate):
			return l.run.Params
		}
		return nil
	}
	return family.From{Same: known(p.Candidate), Independent: known(independent), OfPart: p.Phase == family.Final && l.train != l.all}
}
