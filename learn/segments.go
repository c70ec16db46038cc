package learn

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/model"
)

// roundsInStep is the number of rounds of diagonal EM between checkpoints.
const roundsInStep = 10

// seedSegments tries one random start for a mixture: the overall frequencies with
// noise, and some rounds of EM. The best start stays. Few components get many
// starts, since two of them on one segment leave another segment with none.
func (l *learner) seedSegments(ctx context.Context) error {
	rng, overall := l.rng(seedStream+l.state.Step), oddsKernel(l.subsets(), min(l.training().Prior, defaultPrior)/4)
	components := make([]model.Component, l.state.Components)
	for c := range components {
		lambda := slices.Clone(overall.Lambda())
		for i := range lambda {
			lambda[i] *= math.Exp(0.7 * rng.NormFloat64())
		}
		components[c] = model.Component{Kernel: kernel.NewDiagonal(lambda), Weight: 1 / float64(len(components))}
	}
	components, done, err := l.diagonalRounds(ctx, components, 2*roundsInStep)
	if err != nil {
		return err
	}
	if done.iterations = 0; l.state.Step > 0 && done.loss >= l.lastLoss() {
		components, done.loss = l.state.Model.Components, l.lastLoss()
	}
	if l.commit(components, done); l.state.Step >= min(2*len(components), 24/len(components)) {
		l.enter(checkpoints.Segments)
	}
	return nil
}

// segmentRounds is one step of EM for diagonal components, which are cheap and
// find the segments. Full kernels then start from them.
func (l *learner) segmentRounds(ctx context.Context) error {
	rounds := roundsInStep
	if l.training().Independent { // otherwise the limit is for the rounds that follow
		rounds = l.allow(rounds)
	}
	components, done, err := l.diagonalRounds(ctx, l.state.Model.Components, rounds)
	if err != nil {
		return err
	}
	if rounds < roundsInStep {
		l.partial = &partial{components, done}
		return nil
	}
	if l.commit(components, done); !l.roundsConverged() {
		return nil
	}
	if l.enter(checkpoints.Done); l.training().Independent {
		return nil
	}
	l.state.Model.Components, _ = l.dropEmpty(components)
	l.training().Iterations, l.meter = 0, meter{}
	return l.interact()
}

func (l *learner) diagonalRounds(ctx context.Context, from []model.Component, rounds int) ([]model.Component, tally, error) {
	em := newDiagonalEM(l.work.Engine.Pool(), l.subsets(), l.shrinkage(), from)
	done := tally{iterations: rounds}
	for round := range max(1, rounds) {
		if err := context.Cause(ctx); err != nil {
			return nil, done, err
		}
		done.loss = -em.expect()
		done.evaluations++
		if round < rounds {
			em.maximise()
		}
		l.report(min(round+1, rounds), done.evaluations, done.loss)
	}
	return em.components(), done, nil
}
