package mixture

import (
	"context"
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/kernel"
)

const (
	// stepRounds is the number of rounds of diagonal EM between checkpoints, and seedRounds that of one start.
	stepRounds, seedRounds = 10, 20
	// seedNoise is the spread of a start's log-qualities: enough to break the symmetry in a few rounds.
	seedNoise = 0.7
	// seedBudget bounds the components of all the starts together. Few components
	// need many starts, since two of them on one segment leave another with none.
	seedBudget = 24
)

// overall returns the qualities of all the subsets together.
func (m em) overall(p family.Problem) kernel.Kernel {
	p.Prior = min(p.Prior, family.DefaultPrior) // a stronger one would even out what the starts need
	return m.of.Independent(p)
}

// trySeed tries one random start: the overall qualities with noise, and some rounds of EM. The best start stays.
func (m em) trySeed(ctx context.Context, r *family.Run) error {
	rng, overall := r.Rand(family.SeedStream+r.Step), m.overall(r.Problem)
	r.Attempt = r.Step + 1
	components := make(family.Kernels, r.Components)
	for c := range components {
		lambda := core.Diagonal(overall)
		for i := range lambda {
			lambda[i] *= math.Exp(seedNoise * rng.NormFloat64())
		}
		components[c] = family.Component{Kernel: kernel.NewDiagonal(lambda), Weight: 1 / float64(r.Components)}
	}
	step, err := diagonalRounds(ctx, r, components, seedRounds)
	if err != nil {
		return err
	}
	step.Iterations = 0
	if r.Step > 0 && step.Loss >= r.Loss() {
		step.Params, step.Loss = r.Params, r.Loss()
	}
	r.Take(step)
	if r.Step >= min(2*r.Components, seedBudget/r.Components) {
		r.Enter(segmenting)
		r.Attempt = 0
	}
	return nil
}

// fitSegments is one step of EM for diagonal components. Once they have converged, full kernels start from them.
func (m em) fitSegments(ctx context.Context, r *family.Run) error {
	rounds := stepRounds
	if r.Independent { // otherwise the limit is for the rounds that follow
		rounds = r.Allow(rounds)
	}
	step, err := diagonalRounds(ctx, r, r.Params.(family.Kernels), rounds)
	if err != nil {
		return err
	}
	if rounds < stepRounds {
		r.Cut(step)
		return family.ErrLimit
	}
	converged := endRound(r, step)
	if !converged {
		return nil
	}
	if r.Independent {
		r.Enter(family.Done)
		return nil
	}
	components, err := m.interact(r.Problem, dropEmpty(r.Problem, r.Params.(family.Kernels)))
	if err != nil {
		return err
	}
	// Another prior applies from here, so the account starts again.
	r.State = family.State{Params: components, Stage: interacting, Evaluations: r.Evaluations}
	return nil
}

func diagonalRounds(ctx context.Context, r *family.Run, from family.Kernels, rounds int) (family.Step, error) {
	em := newDiagonalEM(r.Work.Engine, r.Subsets(), newShrinkage(r.Problem), from)
	var step family.Step
	for round := range max(1, rounds) {
		if err := context.Cause(ctx); err != nil {
			return step, err
		}
		step.Loss = -em.expect()
		step.Evaluations++
		if round < rounds {
			em.maximise()
			step.Iterations++
		}
		r.Report(step)
	}
	step.Params = em.components()
	return step, nil
}
