package pooled

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/rank"
)

// Rank implements family.Ranker, for the similarities of the first member, in one segment and with all else held.
//
// Suppose that some size has room for one pair of a block, with no other two items in one. Then a subset's
// score is that of its pair alone, the slope of log(1 − s²), so each similarity s that is not zero is seen.
func (Family) Rank(_ context.Context, q family.Question) (rank.Result, error) {
	m := q.Params.(*Pool).members[0]
	r := rank.Result{Method: rank.Bounds, Covers: "the similarities within the first mixture's blocks of substitutes, in any one segment and with its other parameters held"}
	apart := len(m.order) // the most items of which no two share a block
	for _, b := range m.substitutions() {
		apart -= len(b.items) - 1
		for i := range b.items {
			for _, s := range b.similarity.Row(i)[:i] {
				r.Dimension++
				r.Lower += cmp.Compare(math.Abs(s), 0)
			}
		}
	}
	if r.Dimension == 0 {
		return r, fmt.Errorf("%w: in a pool only blocks of substitutes have one, and this has none", family.ErrNoRank)
	}
	if !slices.ContainsFunc(q.Sizes, func(k int) bool { return k >= 2 && k <= apart }) {
		r.Lower = 0
	}
	r.Upper, r.Findings = r.Dimension, []string{"The segments and levels have no rank: they are fitted to predict, and other values would serve as well."}
	if r.Lower == r.Upper {
		r.Method = rank.Certified
	}
	return r, nil
}
