package model

import (
	"context"
	"errors"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// A Ranking tells how well a model names an item that was left out of a subset.
// Its means are NaN if no subset has two items.
type Ranking struct {
	Subsets    float64  // those of two or more items, all known to the model
	Model      Measures // by the probability of the next item
	Popularity Measures // by the model's marginals, whatever else is in the subset
}

// Measures are means over the items of a subset, and then over subsets. The
// candidates are all items but the rest of the subset. Ties count as if they were broken at random.
type Measures struct {
	MPR           float64 // the percentage of candidates that do not rank above the item: 100 is best
	PrecisionAt5  float64 // the share of items that rank in the first 5
	PrecisionAt10 float64
}

func (m *Measures) add(weight float64, other Measures) {
	m.MPR += weight * other.MPR
	m.PrecisionAt5 += weight * other.PrecisionAt5
	m.PrecisionAt10 += weight * other.PrecisionAt10
}

// Ranking leaves out each item of each subset of two or more, and ranks it as
// the next item of the rest. Items are matched by label.
func (m *Model) Ranking(ctx context.Context, t *subset.Table) (Ranking, error) {
	t, _ = t.In(m.Catalogue)
	var r Ranking
	rows := rankedRows(t)
	for _, row := range rows {
		r.Subsets += t.Weights()[row]
	}
	predictor, err := m.predictor()
	if err != nil {
		return r, err
	}
	r.Model, err = m.meanMeasures(ctx, predictor, t, rows)
	if err != nil {
		return r, err
	}
	popularity, err := m.popularity(ctx)
	if err != nil {
		return r, err
	}
	predictor, err = infer.Of(family.One(kernel.NewDiagonal(popularity)), m.Law).Predictor()
	if err != nil {
		return r, err
	}
	r.Popularity, err = m.meanMeasures(ctx, predictor, t, rows)
	return r, err
}

// Neighbours is [Model.Ranking] for what is often used in place of a model: each item scores
// the sum of its cosines with the rest, as other subsets count them. The model gives only its catalogue.
func (m *Model) Neighbours(ctx context.Context, t, counted *subset.Table) (Measures, error) {
	if _, err := m.predictor(); err != nil { // it refuses a catalogue that is too large to rank
		return Measures{}, err
	}
	counted, _, _ = counted.Within(m.Catalogue)
	t, _ = t.In(m.Catalogue)
	return m.meanMeasures(ctx, infer.Neighbours(counted), t, rankedRows(t))
}

func rankedRows(t *subset.Table) (rows []int) {
	for row, w := range t.Weights() {
		if w != 0 && len(t.At(row)) >= 2 {
			rows = append(rows, row)
		}
	}
	return rows
}

// popularity returns the marginals or, for a kernel too large to have them, its diagonal.
func (m *Model) popularity(ctx context.Context) ([]float64, error) {
	if _, alike := m.Kernel().(infer.LineGraph); alike && len(m.Components) == 1 {
		return core.Diagonal(m.Kernel()), nil // all edges tie, by either
	}
	d, err := m.Distribution(ctx)
	if errors.Is(err, ErrTooLarge) && m.Kernel() != nil {
		return core.Diagonal(m.Kernel()), nil
	} else if err != nil {
		return nil, err
	}
	return d.Marginals(ctx)
}

// meanMeasures ranks some rows in fixed pieces, and adds those in order.
func (m *Model) meanMeasures(ctx context.Context, predictor infer.Predictor, t *subset.Table, rows []int) (Measures, error) {
	const mostPieces = 256 // enough to keep many threads busy
	pool := parallel.NewPool(m.Threads)
	defer pool.Close()
	pieces := min(len(rows), mostPieces)
	sums, errs, rankers := make([]Measures, pieces), make([]error, pieces), make([]infer.Ranker, pool.Threads())
	pool.Run(pieces, parallel.Func(func(piece, worker int) {
		if rankers[worker] == nil {
			rankers[worker] = predictor.Ranker()
		}
		for at := piece; at < len(rows); at += pieces { // rows are in order of size, so pieces take turns
			places, err := rankers[worker].Places(ctx, t.At(rows[at]))
			if err != nil {
				errs[piece] = err
				return
			}
			for _, place := range places {
				sums[piece].add(t.Weights()[rows[at]]/float64(len(places)), measures(place, t.Catalogue().Len()-len(places)+1))
			}
		}
	}))
	var sum, mean Measures
	var total float64
	for piece := range sums {
		if errs[piece] != nil {
			return mean, errs[piece]
		}
		sum.add(1, sums[piece])
	}
	for _, row := range rows {
		total += t.Weights()[row]
	}
	mean.add(1/total, sum)
	return mean, nil
}

func measures(p infer.Place, candidates int) Measures {
	p.Tied = min(p.Tied, candidates-1-p.Above)
	within := func(first int) float64 { return clamp(float64(first-p.Above) / float64(p.Tied+1)) }
	return Measures{100 * (1 - (float64(p.Above)+float64(p.Tied)/2)/float64(candidates)), within(5), within(10)}
}
