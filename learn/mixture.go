package learn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// mixtureRound is one round of EM for full kernels. The E step shares out the
// subsets, and the M step is an ordinary epoch for each component on its share.
// An epoch never raises its loss, so a round never lowers the objective.
func (l *learner) mixtureRound(ctx context.Context) error {
	const planned = 6 // the shares move at each round, so a long epoch would be wasted
	allowed, t := l.allow(planned), l.subsets()
	components := slices.Clone(l.state.Model.Components)
	logLikelihood, shares := l.expect(components)
	done := tally{loss: -logLikelihood - l.shrinkage().logWeightPrior(components)/t.Total()}
	for _, c := range components {
		prior, _ := l.work.Value(l.componentPrior(), c.Kernel) // it has no way to fail
		done.loss += prior / t.Total()
	}

	// What is reported is the mixture's objective before the round, not a component's loss.
	report := l.report
	defer func() { l.report = report }()
	l.report = func(_, evaluations int, _ float64) { report(0, done.evaluations+evaluations, done.loss) }
	for c, share := range shares {
		e, err := l.epoch(ctx, components[c].Kernel, l.componentLoss(share), allowed)
		if err != nil && !errors.Is(err, errInfiniteStart) { // one that is singular to rounding stays as it is
			return err
		}
		components[c].Kernel = e.kernel
		done.evaluations += e.evaluations
	}
	l.shrinkage().setWeights(components, func(c, size int) float64 { return shares[c].Sizes()[size] })

	if done.iterations = allowed; allowed < planned {
		l.partial = &partial{components, done}
		return nil
	}
	l.commit(components, done)
	if l.roundsConverged() {
		l.enter(checkpoints.Done)
	}
	return nil
}

// roundsConverged reports whether the last step of EM gained less than the
// tolerance, which is coarse by default: EM creeps on long after its predictions have settled.
func (l *learner) roundsConverged() bool {
	tolerance := cmp.Or(l.Tolerance, 1e-3)
	if l.state.Phase == checkpoints.Search {
		tolerance *= 4
	}
	objective := l.training().Objective
	if len(objective) < 2 {
		return false
	}
	gain := objective[len(objective)-1] - objective[len(objective)-2]
	l.meter.update(gain, tolerance)
	return gain < tolerance
}

// expect is the E step. It returns the mean log-likelihood, and the subsets
// weighted by each component's responsibility for them.
func (l *learner) expect(components []model.Component) (float64, []*subset.Table) {
	t := l.subsets()
	logP, terms := (&model.Model{Law: l.Law, Components: components}).LogTerms(l.work, t)
	logLikelihood := weightedMean(logP, t)
	shares := make([]*subset.Table, len(terms))
	for c, term := range terms {
		for r, w := range t.Weights() {
			term[r] = w * math.Exp(max(term[r]-logP[r], -600)) // no share is quite empty
		}
		shares[c] = t.Reweighted(term)
	}
	return logLikelihood, shares
}

// componentLoss is the M step's loss for a component with that share of the subsets.
func (l *learner) componentLoss(share *subset.Table) kernel.Loss {
	prior := l.shrinkage()
	weight := 1 / (share.Total() + floats.Sum(prior.items) + l.training().Prior)
	return kernel.Sum{
		{Weight: weight * share.Total(), Loss: likelihood.Loss{Law: l.Law, Subsets: share}},
		{Weight: weight, Loss: l.componentPrior()},
	}
}

func (l *learner) componentPrior() kernel.Loss {
	if l.training().Prior == 0 {
		return kernel.Sum{{Weight: l.subsets().Total(), Loss: newResolution(l.subsets())}}
	}
	return kernel.Sum{
		{Weight: l.training().Prior, Loss: likelihood.Correlations{}},
		{Weight: 1, Loss: likelihood.Qualities{Counts: l.shrinkage().items}},
		{Weight: l.subsets().Total(), Loss: conditioning{}},
	}
}

// dropEmpty removes the components that explain less than half an observation,
// and returns the rest with their shares of the subsets.
func (l *learner) dropEmpty(components []model.Component) ([]model.Component, []*subset.Table) {
	t := l.subsets()
	_, shares := l.expect(components)
	var kept []model.Component
	var sizes [][]float64
	for c, share := range shares {
		if share.Total() >= min(0.5, 1e-4*t.Total()) {
			kept, sizes = append(kept, components[c]), append(sizes, share.Sizes())
		}
	}
	if len(kept) == len(components) {
		return components, shares
	}
	l.shrinkage().setWeights(kept, func(c, size int) float64 { return sizes[c][size] })
	_, shares = l.expect(kept)
	return kept, shares
}
