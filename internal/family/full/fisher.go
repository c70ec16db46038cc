package full

import (
	"context"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/internal/uncertainty"
)

// Rank implements family.Ranker.
func (Family) Rank(ctx context.Context, q family.Question) (rank.Result, error) {
	return rank.Spectral(ctx, q.Kernel().(*spectral.Kernel), q.Law, q.Sizes, q.Interacting, q.Thorough), nil
}

// Errors implements family.Estimator.
func (Family) Errors(ctx context.Context, q family.Question) (uncertainty.Result, error) {
	k := q.Kernel().(*spectral.Kernel)
	if err := checkErrorsMemory(len(k.Block())); err != nil {
		return uncertainty.Result{}, err
	}
	return uncertainty.Spectral(ctx, k, q.Sample())
}
