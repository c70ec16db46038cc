package learn

import (
	"math"
	"math/rand/v2"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// begin sets the state at the start of the first fit, that of independent items.
func (l *learner) begin(training *model.Training) {
	training.Prior, training.Independent = l.firstPrior(), true
	l.state = checkpoints.State{
		Model: &model.Model{
			Catalogue: l.all.Catalogue(), Law: l.Law, Sizes: l.all.Sizes(), Training: training,
			Components: single(l.Family.independent(l.all, training.Prior)),
		},
		Position: checkpoints.Position{Phase: checkpoints.Baseline, Stage: checkpoints.Descent, Components: 1},
	}
}

// subsets returns the data of the fit under way.
func (l *learner) subsets() *subset.Table {
	if l.state.Phase == checkpoints.Search {
		return l.train
	}
	return l.all
}

// current returns the candidate of the fit under way.
func (l *learner) current() candidate {
	return candidate{kind{l.state.Components, l.training().Independent}, l.training().Prior}
}

// nextFit scores the fit that is done, and starts the one that follows.
func (l *learner) nextFit() error {
	training, done := l.training(), l.current()
	if l.state.Phase == checkpoints.Baseline {
		training.IndependentLogLikelihood = l.logLikelihood(l.all)
	} else {
		training.Trials = append(training.Trials, done.trial(l.logLikelihood(l.valid)))
		if l.search().best() == done {
			l.state.Best = l.state.Model.Components
		}
	}
	next, searching := l.search().next()
	if l.state.Phase = checkpoints.Search; !searching {
		l.state.Phase = checkpoints.Final
	}
	training.Prior, training.Independent, l.state.Components = next.prior, next.independent, next.components
	training.Iterations, training.Objective, training.Stalled = 0, nil, false
	l.meter = meter{}
	return l.start(next.kind, done.kind)
}

// start starts a fit from the nearest one that is at hand.
func (l *learner) start(want, previous kind) error {
	known := map[kind][]model.Component{previous: l.state.Model.Components}
	if l.state.Best != nil {
		known[l.search().best().kind] = l.state.Best
	}
	if l.state.Phase == checkpoints.Final {
		l.state.Best = nil
		if l.Valid == nil && l.Family.traits().dense && l.training().Prior >= defaultPrior {
			// The pairs of all the data lead to a better optimum than a fit to a part
			// does. Under a weak prior, the walk down from stronger ones is better still.
			delete(known, kind{components: 1})
		}
	}
	independent := kind{want.components, true}
	switch {
	case known[want] != nil:
		l.state.Model.Components = known[want]
	case want.components > 1 && known[independent] == nil:
		l.enter(checkpoints.Seeds)
		return nil
	default:
		if known[independent] == nil {
			known[independent] = single(l.Family.independent(l.subsets(), l.training().Prior))
		}
		l.state.Model.Components = known[independent]
		if !want.independent {
			return l.interact()
		}
	}
	if l.enter(checkpoints.Descent); want.components > 1 && want.independent {
		l.enter(checkpoints.Segments)
	}
	return nil
}

// interact gives each independent component the family's interactions, and starts the descent.
func (l *learner) interact() error {
	components := append([]model.Component(nil), l.state.Model.Components...)
	shares := []*subset.Table{l.subsets()}
	if len(components) > 1 {
		_, shares = l.expect(components)
	}
	for c := range components {
		k, err := l.Family.interact(components[c].Kernel, l.origin(shares[c], c))
		if err != nil {
			return err
		}
		components[c].Kernel = k
	}
	l.state.Model.Components = components
	l.training().Objective = nil // another prior applies from here
	l.enter(checkpoints.Descent)
	return nil
}

// The streams of random numbers that one seed gives.
const (
	holdBackStream = 0
	signStream     = 1
	startStream    = 2                           // and up, one for each component
	seedStream     = startStream + MaxComponents // and up, one for each start of a mixture
)

func (l *learner) rng(stream int) *rand.Rand { return rand.New(rand.NewPCG(l.Seed, uint64(stream))) }

func (l *learner) origin(t *subset.Table, component int) origin {
	return origin{work: l.work, all: l.all, subsets: t, law: l.Law, rng: l.rng(startStream + component)}
}

// logLikelihood returns the mean log-likelihood of the subsets at the centre.
// It is −math.MaxFloat64 if one is impossible, which a file can store.
func (l *learner) logLikelihood(t *subset.Table) float64 {
	logP, _ := l.state.Model.LogTerms(l.work, t)
	return max(weightedMean(logP, t), -math.MaxFloat64)
}

func weightedMean(values []float64, t *subset.Table) float64 {
	var sum float64
	for r, w := range t.Weights() {
		if w != 0 {
			sum += w * values[r]
		}
	}
	return sum / t.Total()
}
