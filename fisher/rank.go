package fisher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// Result is the rank of a model's Fisher information.
type Result = rank.Result

// Method tells how a rank was found.
type Method = rank.Method

// NullSpace counts the changes that the model does not see.
type NullSpace = rank.NullSpace

// Gap holds the singular values on both sides of the rank.
type Gap = rank.Gap

// Boundary describes a singular kernel.
type Boundary = rank.Boundary

// Direction is one of Result.Basis.
type Direction = rank.Direction

// Entry is a nonzero entry of a Direction.
type Entry = rank.Entry

// Kind is the reason that a Direction is null.
type Kind = rank.Kind

// Part is one heading of Result.Explain.
type Part = rank.Part

// The values of Method, and of Kind.
const (
	Exact     = rank.Exact
	Certified = rank.Certified
	Bounds    = rank.Bounds
	Scale     = rank.Scale
	Unlinked  = rank.Unlinked
	Further   = rank.Further
)

// ErrNoRank is in the error for a kind of model whose Fisher rank is not known.
var ErrNoRank = family.ErrNoRank

// Rank returns the rank of the model's Fisher information at k: the number of
// directions in the kernel's family that change some subset's probability.
// Under kdpp the model has the given sizes. The other laws ignore them.
func Rank(ctx context.Context, k kernel.Kernel, law likelihood.Law, sizes []int, opts ...Option) (Result, error) {
	fitted := family.Fitted{Params: family.One(k), Law: law, Interacting: k.Len()}
	return rankOf(ctx, family.Question{Fitted: fitted, Sizes: sizes}, optionsOf(opts))
}

// ModelRank is [Rank] for a model's component, counted from 0, under the model's
// own law, sizes and family. For a mixture it is the rank of that kernel alone.
func ModelRank(ctx context.Context, m *model.Model, component int, opts ...Option) (Result, error) {
	if err := checkComponent(m, component); err != nil {
		return Result{}, err
	}
	q, o := family.Question{Fitted: m.Fitted(), Component: component, Sizes: m.SeenSizes()}, optionsOf(opts)
	o.threads = cmp.Or(o.threads, m.Threads)
	if o.sizes != nil {
		q.Law, q.Sizes = likelihood.KDPP, o.sizes
	}
	return rankOf(ctx, q, o)
}

// ModelRanks returns the rank of each component, or none for a kind of model that has no rank.
func ModelRanks(ctx context.Context, m *model.Model, opts ...Option) (ranks []Result, _ error) {
	for c := range max(1, len(m.Components)) {
		r, err := ModelRank(ctx, m, c, opts...)
		if errors.Is(err, ErrNoRank) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		ranks = append(ranks, r)
	}
	return ranks, nil
}

func rankOf(ctx context.Context, q family.Question, o options) (Result, error) {
	f, err := families.Of(q.Params)
	if err != nil {
		return Result{}, err
	}
	ranker, ok := f.(family.Ranker)
	if !ok {
		return Result{}, ErrNoRank
	}
	q.Sizes, err = checkSizes(q)
	if err != nil {
		return Result{}, err
	}
	if o.interacting != nil {
		q.Interacting = *o.interacting
	}
	q.Thorough, q.Data, q.Work = o.thorough, o.data, core.NewWorkspace(o.threads)
	defer q.Work.Close()
	r, err := ranker.Rank(ctx, q)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return Result{}, err
	}
	r.Law, r.Sizes = q.Law, q.Sizes
	if r.Method != Bounds {
		r.Rank = new(r.Lower)
	}
	return r, nil
}

// checkSizes returns the sizes in order and without repeats, or none unless the law is kdpp.
func checkSizes(q family.Question) ([]int, error) {
	if err := q.Law.Check(); err != nil || q.Law != likelihood.KDPP {
		return nil, err
	}
	if len(q.Sizes) == 0 {
		return nil, errors.New("the model kdpp needs at least one size")
	}
	sizes := slices.Compact(slices.Sorted(slices.Values(q.Sizes)))
	if sizes[0] < 0 {
		return nil, errors.New("a size cannot be negative")
	}
	_, isKernel := q.Params.(family.Kernels)
	if largest := sizes[len(sizes)-1]; isKernel && largest > q.Kernel().Rank() {
		return nil, fmt.Errorf("a subset of size %d is impossible: the kernel's rank is %d", largest, q.Kernel().Rank())
	}
	return sizes, nil
}
