package pairs

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

const (
	// starts is the number of mixtures that are averaged. With one, the findings change with the seed.
	starts = 10
	// prior is weak. A strong one blurs the segments, whose items then seem to avoid each other.
	prior = 2.0
	// mostSegments bounds the time. More predict real baskets little better.
	mostSegments = 32
	// With fewer items than leastItems each, segments could imitate any law of subsets.
	leastItems = 2
	// A table with so many items and subsets for each of mostSegments gets them all with no
	// search. Spare segments can hide only a few of its pairs.
	ampleItems, ampleSubsets = 20, 400
)

// fitSegments returns mixtures of independent items, each from its own start. Too few
// segments give false findings, and too many hide true ones. So the first mixture
// has as many as predict best, and the others have more, up to twice as many.
func fitSegments(ctx context.Context, t *subset.Table, o Options) ([]*model.Model, error) {
	most := min(mostSegments, t.Catalogue().Len()/leastItems)
	best, err := countSegments(ctx, t, most, o)
	if err != nil {
		return nil, err
	}
	seeds := rand.New(rand.NewPCG(cmp.Or(o.Seed, 1), 0))
	mixtures := make([]*model.Model, starts)
	for start := range mixtures {
		segments := min(most, best+best*start/(starts-1))
		s := o.settings(segments, fmt.Sprintf("fitting segments, start %d of %d", start+1, starts))
		s.Seed = seeds.Uint64()
		mixtures[start], err = fitWithoutTwins(ctx, t, s)
		if err != nil {
			return nil, err
		}
	}
	return mixtures, nil
}

// countSegments returns the number that predicts held-back subsets best, less those
// that only imitate pairs. The caller's seed plays no part.
func countSegments(ctx context.Context, t *subset.Table, most int, o Options) (int, error) {
	isAmple := t.Catalogue().Len() >= ampleItems*mostSegments && t.Total() >= ampleSubsets*mostSegments
	if isAmple || most == 1 {
		return most, nil
	}
	m, err := fitWithoutTwins(ctx, t, o.settings(learn.Auto, "counting segments"))
	if err != nil {
		return 0, err
	}
	best, bestMerit := most, math.Inf(-1)
	for {
		own, err := merit(ctx, t, m, o.Threads)
		if err != nil {
			return 0, err
		}
		segments := len(m.Components)
		if own >= bestMerit {
			best, bestMerit = segments, own
		}
		if segments == 1 {
			return min(best, most), nil
		}
		m, err = fitWithoutTwins(ctx, t, o.settings(min(most, segments*3/4), "counting segments"))
		if err != nil {
			return 0, err
		}
	}
}

func (o Options) settings(segments int, phase string) learn.Settings {
	s := learn.Settings{Family: learn.Diagonal{}, Prior: new(prior), Components: segments}
	s.Threads = o.Threads
	if o.Progress != nil {
		s.Progress = func(p learn.Progress) {
			p.Phase, p.Last = phase, false
			o.Progress(p)
		}
	}
	return s
}
