package mixture

import (
	"context"
	"fmt"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/internal/uncertainty"
)

// Rank implements family.Ranker.
func (f Family) Rank(ctx context.Context, q family.Question) (rank.Result, error) {
	return f.Of.(family.Ranker).Rank(ctx, q)
}

// leastCertainty is that of a component whose counts mean something. Below it, subsets
// can move between the components at little cost, and take the estimates with them.
const leastCertainty = 0.8

// Errors implements family.Estimator. A component's counts are of its shares of the
// subsets. Those are estimates too, so the intervals grow as they are less certain.
func (f Family) Errors(ctx context.Context, q family.Question) (uncertainty.Result, error) {
	own := q.Objective.Subsets
	var certainty float64 // the mean chance that a subset of this component is its own
	for r, w := range family.Subsets(q.Data).Weights() {
		if share := own.Weights()[r]; w > 0 {
			certainty += share * share / w / own.Total()
		}
	}
	if certainty < leastCertainty {
		u := uncertainty.New(own.Total(), q.Candidate.Prior)
		u.Withheld = fmt.Sprintf("the segments overlap, and %.0f%% of this one's subsets may be another's, so its kernel is not determined by itself; "+
			"dppfit pairs gives intervals net of the segments", 100*(1-certainty))
		return u, nil
	}
	s := q.Sample()
	s.Simplified, s.Inflation = true, 1/(certainty*certainty)
	return uncertainty.Spectral(ctx, q.Kernel().(*spectral.Kernel), s)
}
