package family

import (
	"context"
	"errors"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/uncertainty"
	"github.com/dppfit/dppfit/kernel"
)

// A Ranker is a Family that knows the rank of its Fisher information.
type Ranker interface {
	// Rank fills in a result, but for its Rank, Law and Sizes. If that is of only
	// some parameters, Covers names them. The error may wrap ErrNoRank.
	Rank(ctx context.Context, q Question) (rank.Result, error)
}

// An Estimator is a Family that knows the errors which a sample leaves in its parameters.
type Estimator interface {
	// Errors starts from uncertainty.New. Where it has no estimates it sets Withheld, and gives no error.
	Errors(ctx context.Context, q Question) (uncertainty.Result, error)
}

// ErrNoRank is the error for a model whose Fisher rank is not known.
var ErrNoRank = errors.New("this kind of model has no Fisher rank")

// A Question asks for the rank or the errors of a model, or of one of its components.
type Question struct {
	Fitted
	Component int   // 0 unless the parameters are Kernels
	Sizes     []int // that the rank is for, in order; none unless the law is kdpp
	Thorough  bool  // whether the rank may take seconds
	// Data is that of the fit. The rank has it only if the caller gave it.
	Data Data
	// Objective is what the fit of the component minimised, if the method has Objectives.
	Objective objective.Objective
	// Simplified is set if the fit chose independent items, in a family that lets them interact.
	Simplified bool
	Top        int // how many estimates of each kind, or 0 for the default
	Work       *core.Workspace
}

// Kernel returns the component's kernel, for parameters that are Kernels.
func (q Question) Kernel() kernel.Kernel { return q.Params.(Kernels)[q.Component].Kernel }

// Sample returns the question as package uncertainty takes it.
func (q Question) Sample() uncertainty.Sample {
	return uncertainty.Sample{Objective: q.Objective, Top: q.Top, Work: q.Work, Interacting: q.Interacting, Simplified: q.Simplified}
}

// Estimates returns the named parameters, with no errors yet.
func (d Description) Estimates() (named []uncertainty.Parameter) {
	for _, p := range d.Parameters {
		named = append(named, uncertainty.Parameter{Name: p.Name, Title: p.Title, Symbol: p.Symbol, Value: p.Value, Status: uncertainty.Unknown})
	}
	return named
}
