package full

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/descent"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/internal/uncertainty"
)

// Rank implements family.Ranker.
func (Family) Rank(ctx context.Context, q family.Question) (rank.Result, error) {
	return rank.Spectral(ctx, q.Kernel().(*spectral.Kernel), q.Law, q.Sizes, q.Interacting, q.Thorough), nil
}

// Errors implements family.Estimator.
func (f Family) Errors(ctx context.Context, q family.Question) (uncertainty.Result, error) {
	k, s := q.Kernel().(*spectral.Kernel), q.Sample()
	if s.Custom != nil { // counts need no more than the rank did
		if err := checkErrorsMemory(len(k.Block())); err != nil {
			return uncertainty.Result{}, err
		}
	}
	s.Optima = func(ctx context.Context) ([]uncertainty.Optimum, error) { return f.optima(ctx, k, s) }
	return uncertainty.Spectral(ctx, k, s)
}

const (
	// faintPrior biases nothing, and still keeps a refit off the boundary.
	faintPrior = 0.05
	// The pairs of so many optima are flipped, which costs about as much as the fit's own search.
	maxExplored = 4
	// Peaks within samePeak nats are one, and a refit settles to a tenth of that.
	samePeak = 0.02
)

// optima fits k again without the prior's pull, and then finds its rivals, which differ in the signs of cycles.
func (f Family) optima(ctx context.Context, k *spectral.Kernel, s uncertainty.Sample) ([]uncertainty.Optimum, error) {
	s.Prior.Strength = min(s.Prior.Strength, faintPrior)
	loss, n, chart := s.Loss(), s.Subsets.Total(), f.Coordinates(k, s.Work)
	run := &family.Run{Optimiser: descent.New(s.Work.Engine), GivenTolerance: samePeak / 10 / n}
	var found []uncertainty.Optimum // until the end, a Deficit is the whole loss
	least := math.Inf(1)
	try := func(start *spectral.Kernel) error {
		step, err := refit(ctx, run, chart, start, loss, (least+uncertainty.MaxDeficit)/n)
		nats := n * step.Loss
		known := slices.ContainsFunc(found, func(o uncertainty.Optimum) bool { return math.Abs(o.Deficit-nats) < samePeak })
		if err == nil && !known && nats < least+uncertainty.MaxDeficit {
			found = append(found, uncertainty.Optimum{Kernel: family.KernelOf(step.Params).(*spectral.Kernel), Deficit: nats})
			least = min(least, nats)
		}
		return err
	}
	if err := try(k); err != nil {
		return nil, err
	}
	byLoss := func(a, b uncertainty.Optimum) int { return cmp.Compare(a.Deficit, b.Deficit) }
	for explored := 0; explored < min(maxExplored, len(found)); explored++ {
		slices.SortStableFunc(found[explored:], byLoss)
		for pair := range score.Triangle(len(k.Block()) - 1) {
			if err := try(flipped(s.Work, found[explored].Kernel, []int{pair})); err != nil {
				return nil, err
			}
		}
	}
	for i := range found {
		found[i].Deficit -= least
	}
	return slices.DeleteFunc(found, func(o uncertainty.Optimum) bool { return o.Deficit >= uncertainty.MaxDeficit }), nil
}
