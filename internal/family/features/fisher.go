package features

import (
	"context"
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/internal/uncertainty"
	"github.com/dppfit/dppfit/likelihood"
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

// Rank implements family.Ranker.
func (Learned) Rank(_ context.Context, q family.Question) (rank.Result, error) {
	k := q.Kernel().(*structured.Metric)
	n, entries := k.Len(), k.Matrix().Len()*(k.Matrix().Len()+1)/2
	r, sizes := rank.Result{Dimension: n + entries, Method: rank.Certified}, []int{1, 2, 3}
	if q.Law == likelihood.KDPP {
		r.Null.Scale, sizes = 1, slices.DeleteFunc(slices.Clone(q.Sizes), func(size int) bool { return size == 0 || size == n })
	}
	if len(sizes) == 0 {
		r.Null.Further, r.Findings = r.Dimension-1, []string{"Subsets of none or all of the items show nothing."}
		return r, nil
	}
	// The size that has the most subsets shows the most.
	size := slices.MinFunc(sizes, func(a, b int) int { return max(2*a-n, n-2*a) - max(2*b-n, n-2*b) })
	seen, spanned := k.Directions(q.Work.Engine, size)
	if slices.Max(sizes) == 1 {
		spanned = 0
	}
	r.Tolerance = "contrasts of random subsets have singular values above 1e-6 of their largest"
	r.Lower, r.Upper, r.Null.Further = n-r.Null.Scale+seen, n-r.Null.Scale+spanned, entries-spanned
	r.Findings = []string{fmt.Sprintf("Enough data would determine the relative qualities, and %d of the metric's %d directions.", seen, entries)}
	if spanned < entries {
		r.Findings = append(r.Findings, fmt.Sprintf("These features and sizes cannot show %d.", entries-spanned))
	}
	if seen < spanned {
		r.Method = rank.Bounds
		r.Findings = append(r.Findings, fmt.Sprintf("It was not settled whether they show the other %d.", spanned-seen))
	}
	return r, nil
}
