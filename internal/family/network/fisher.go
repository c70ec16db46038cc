package network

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
	named := f.Describe(q.Fitted).Estimates()
	nu, rho := named[0], named[1]
	return uncertainty.Structured(ctx, ranked(q), q.Sample(), rho, &nu)
}

func ranked(q family.Question) rank.Structured {
	return rank.Structured{
		Kernel:    q.Kernel().(structured.Kernel),
		Symmetric: true, // graphs of one size differ in how many of their edges meet
		Symbol:    "ρ", Qualities: "ν", Scale: "Given the number of edges, ν changes nothing.",
	}
}
