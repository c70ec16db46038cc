package mixture

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/descent"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

const (
	// roundIterations is the length of an M step. The shares move at each round, so a long epoch would be wasted.
	roundIterations = 6
	// leastChance keeps a component's share of the subsets from being quite empty.
	leastChance = 1e-260
	// A component is empty if it explains less than half an observation, or this share of few.
	emptyCount, emptyShare = 0.5, 1e-4
)

// interact gives each diagonal component the interactions that its share of the subsets suggests.
func (m em) interact(p family.Problem, segments family.Kernels) (family.Kernels, error) {
	components := slices.Clone(segments)
	_, shares := share(p, segments)
	for c := range components {
		own := p
		own.Data = shares[c]
		k, err := m.of.Interact(own, components[c].Kernel, p.Rand(family.StartStream+c))
		if err != nil {
			return nil, err
		}
		components[c].Kernel = k
	}
	return components, nil
}

// fitKernels is one round of EM for full kernels. The E step shares out the
// subsets, and the M step is an ordinary epoch for each component on its share.
// An epoch never raises its loss, so a round never lowers the objective.
func (m em) fitKernels(ctx context.Context, r *family.Run, chart param.Chart) error {
	components, n := slices.Clone(r.Params.(family.Kernels)), r.Data.Total()
	logLikelihood, shares := share(r.Problem, components)
	objectives, weights := m.objectivesOf(r.Problem, shares), newShrinkage(r.Problem)

	// The loss of the step is the mixture's before the round.
	step := family.Step{Params: components, Loss: -logLikelihood - weights.logWeightPrior(components)/n}
	for c, o := range objectives {
		step.Loss += family.Value(r.Work, o.Prior.Loss(n), components[c].Kernel)
	}
	r.Optimiser.Report = func(e descent.Epoch) {
		r.Report(family.Step{Loss: step.Loss, Evaluations: step.Evaluations + e.Evaluations})
	}
	step.Iterations = r.Allow(roundIterations)
	for c, o := range objectives {
		k, e, err := r.Optimiser.Improve(ctx, chart, components[c].Kernel, o.Loss(), step.Iterations)
		if err != nil && !errors.Is(err, descent.ErrInfiniteStart) { // one that is singular to rounding stays as it is
			return err
		}
		components[c].Kernel = k
		step.Evaluations += e.Evaluations
	}
	weights.setWeights(components, func(c, size int) float64 { return shares[c].Sizes()[size] })

	if step.Iterations < roundIterations {
		r.Cut(step)
		return family.ErrLimit
	}
	converged := endRound(r, step)
	if converged {
		r.Enter(family.Done)
	}
	return nil
}

// share returns the mean log-likelihood, and the subsets weighted by each component's responsibility for them.
func share(p family.Problem, components family.Kernels) (float64, []*subset.Table) {
	t := p.Subsets()
	logP, chances := components.Responsibilities(p.Work, p.Law, t)
	logLikelihood := core.WeightedSum(t.Weights(), logP) / t.Total()
	if len(components) == 1 {
		return logLikelihood, []*subset.Table{t}
	}
	shares := make([]*subset.Table, len(components))
	for c, weights := range chances {
		for r, w := range t.Weights() {
			weights[r] = w * max(weights[r], leastChance)
		}
		shares[c] = t.Reweighted(weights)
	}
	return logLikelihood, shares
}

// Objectives implements the interface of that name in package family: they are those of the M step.
func (m em) Objectives(p family.Problem, components family.Kernels) []objective.Objective {
	_, shares := share(p, components)
	return m.objectivesOf(p, shares)
}

func (m em) objectivesOf(p family.Problem, shares []*subset.Table) []objective.Objective {
	prior := m.of.Prior(p)
	prior.Counts = newShrinkage(p).items
	pseudo := floats.Sum(prior.Counts) + p.Prior // they keep the loss of a tiny share in scale
	objectives := make([]objective.Objective, len(shares))
	for c, share := range shares {
		objectives[c] = objective.Objective{Subsets: share, Law: p.Law, Prior: prior, Divisor: share.Total() + pseudo}
	}
	return objectives
}

// dropEmpty returns a copy of the components without those that explain next to nothing.
func dropEmpty(p family.Problem, components family.Kernels) (kept family.Kernels) {
	_, shares := share(p, components)
	var sizes [][]float64
	for c, share := range shares {
		if share.Total() >= min(emptyCount, emptyShare*p.Data.Total()) {
			kept, sizes = append(kept, components[c]), append(sizes, share.Sizes())
		}
	}
	if len(kept) < len(components) {
		newShrinkage(p).setWeights(kept, func(c, size int) float64 { return sizes[c][size] })
	}
	return kept
}
