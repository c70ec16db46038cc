package features

import (
	"context"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/internal/uncertainty"
)

// Rank implements family.Ranker.
func (Family) Rank(_ context.Context, q family.Question) (rank.Result, error) {
	return ranked(q).Fisher(q.Law, q.Sizes), nil
}

// Errors implements family.Estimator.
func (f Family) Errors(ctx context.Context, q family.Question) (uncertainty.Result, error) {
	weight := f.Describe(q.Fitted).Estimates()[0]
	return uncertainty.Structured(ctx, ranked(q), q.Sample(), weight, nil)
}

func ranked(q family.Question) rank.Structured {
	return rank.Structured{
		Kernel: q.Kernel().(structured.Kernel),
		Symbol: "w", Qualities: "the qualities", Scale: "The qualities are identified up to their overall scale.",
	}
}
