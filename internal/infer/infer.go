// Package infer is the mathematics of using a model: conditioning, inclusion
// probabilities, exact samples, the next item and its rank. Items are numbers,
// and a list of them is distinct and in increasing order unless it says otherwise.
//
// Package model asks all its questions through [Subsets], and itself sees to
// labels, the law of sizes, the wording of errors, and threads. The rest of this
// package answers them for a list of kernels.
package infer

import (
	"context"
	"errors"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// The errors that package model puts into its own words.
var (
	ErrImpossible = errors.New("the given items have probability zero")
	ErrNoSize     = errors.New("no size meets the conditions")
	ErrTooLarge   = errors.New("the model is too large")
)

// Subsets is a law of the subsets of a catalogue. A family's Params implement
// it in order to be used, and then under kdpp. It is safe for concurrent use.
type Subsets interface {
	// Rank returns the size of the largest possible subset.
	Rank() int
	// LogProbabilities returns log P(A) for each row, given |A| under kdpp, and its likeliest segment.
	LogProbabilities(work *core.Workspace, t *subset.Table) (logP []float64, segment []int, err error)
	// Condition returns the law under some conditions. If they cannot be met, the
	// error is ErrImpossible where the given items are to blame, and otherwise ErrNoSize.
	Condition(ctx context.Context, c Conditions) (Distribution, error)
	// Predictor prepares for questions about one more item.
	Predictor() (Predictor, error)
}

// Of returns the law of some parameters, or nil if they are no law of the subsets of a catalogue.
func Of(p family.Params, law likelihood.Law) Subsets {
	if list, ok := p.(family.Kernels); ok && len(list) > 0 {
		return kernels{list, law}
	}
	s, _ := p.(Subsets)
	return s
}

// Conditions keep the subsets that hold all of Given and none of Excluded, which
// share no item. Each has a probability in proportion to exp(LogSizes[|A|]) P(A | |A|).
type Conditions struct {
	Given, Excluded []int32
	LogSizes        []float64 // no larger size is possible; nil, never under kdpp, for the law's own sizes
	Threads         int       // for Condition and for its Distribution; 0 for all
}

// A Distribution is a law under Conditions. It tells of the items that join the
// given ones, and what it says of those does not matter. It is safe for concurrent use.
type Distribution interface {
	// Marginals returns, in a new slice, the probability that each item joins.
	Marginals(ctx context.Context) ([]float64, error)
	// Segments returns those that are still possible.
	Segments(ctx context.Context) ([]Segment, error)
	// Probability returns the probability that all of some items join. None is given or excluded.
	Probability(ctx context.Context, items []int32) (float64, error)
	// Pairs returns, below the diagonal, the probability that both of two items join.
	// They are in any order, and the entry for an item that is repeated does not matter.
	Pairs(ctx context.Context, items []int32) (dense.Matrix, error)
	// Draw returns the items that join in one exact draw. They may lie in the
	// scratch, whose Rand must be the only source of randomness.
	Draw(ctx context.Context, s *Scratch) ([]int32, error)
}

// A Segment is one kind of subset within a Distribution.
type Segment struct {
	Index     int     // as LogProbabilities numbers it
	Weight    float64 // its probability under the conditions
	Marginals []float64
}

// A Predictor makes scratch space, each for one goroutine at a time. It is safe for concurrent use.
type Predictor interface {
	Completion() Completion
	// Ranker may return OneByOne of a Completion.
	Ranker() Ranker
}

// A Completion is a subset A that grows.
type Completion interface {
	// Start makes A the given items, or returns ErrImpossible. Unless among is nil,
	// only its items will be added or have their scores read. The pool may be nil.
	Start(ctx context.Context, pool *parallel.Pool, given, among []int32) error
	// Add puts an item of positive score in A.
	Add(item int32) error
	// Scores returns a number for each item i, in proportion to P(A ∪ i | |A| + 1), and
	// zero for the items of A. The caller may change them, until the next call.
	Scores() []float64
}

// A Ranker leaves out each item of a subset in turn.
type Ranker interface {
	// Places returns the place of each item, until the next call.
	Places(ctx context.Context, items []int32) ([]Place, error)
}

// A Place tells how an item that was left out of a subset ranks as the next
// item of the rest: how many other candidates score higher, and how many the same.
type Place struct{ Above, Tied int }
