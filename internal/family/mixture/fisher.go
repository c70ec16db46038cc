package mixture

import (
	"context"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/uncertainty"
)

// Rank implements family.Ranker.
func (f Family) Rank(ctx context.Context, q family.Question) (rank.Result, error) {
	return f.Of.(family.Ranker).Rank(ctx, q)
}

// Errors implements family.Estimator.
func (f Family) Errors(ctx context.Context, q family.Question) (uncertainty.Result, error) {
	return f.Of.(family.Estimator).Errors(ctx, q)
}
