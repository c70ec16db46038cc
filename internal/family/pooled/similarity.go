package pooled

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"sync"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/descent"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

const (
	// similarityPrior is the weight of log det S: that of one subset which holds the whole block.
	similarityPrior = 1.0
	// similarityIterations of the optimiser suffice for an M step, since later rounds go on from it.
	similarityIterations = 4
)

// fitSimilarities is the M step of the blocks of a node and of all below it.
func fitSimilarities(ctx context.Context, t *team, n *node, observed, expected *counts) error {
	errs := make([]error, len(n.blocks)+len(n.bundles))
	t.each(len(errs), func(f int, w *worker) {
		if b := f - len(n.blocks); b >= 0 {
			errs[f] = fitSimilarities(ctx, w.alone, n.bundles[b], observed.bundles[b], expected.bundles[b])
			return
		}
		n.blocks[f], errs[f] = improve(ctx, n.blocks[f], observed.parts[f], expected.parts[f])
	})
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return errors.Join(errs...)
}

// improve takes a few steps in the Cayley chart of one block.
func improve(ctx context.Context, b block, observed, expected []float64) (block, error) {
	work := core.NewWorkspace(1)
	defer work.Close()
	items, ones := make([]int32, b.len()), make([]float64, b.len())
	for i := range items {
		items[i], ones[i] = int32(i), 1
	}
	start, err := spectral.FromBlock(work, ones, items, b.similarity.Clone())
	if err != nil {
		return b, err
	}
	k, _, err := descent.New(work.Engine).Improve(ctx, param.Cayley(start, work), start, newBlockLoss(b, observed, expected), similarityIterations)
	if err != nil {
		return b, err
	}
	similarity := k.(*kernel.Spectral).Entries().Correlations()
	for i := range similarity.Rows {
		similarity.Set(i, i, 1)
	}
	if next := newBlock(b.first, similarity); next.definite() {
		return next, nil
	}
	return b, nil
}

// A blockLoss bounds the objective as a function of one block, with log Z replaced by its tangent:
//
//	Σ_B rate_B det S_B − count_B log det S_B,    S = corr(L).
//
// Its rates make the first term the count that the member expects of each part.
type blockLoss struct {
	parts         *subset.Table
	masks         []int     // of its rows
	counts, rates []float64 // by row, as shares of all the counts
}

func newBlockLoss(b block, observed, expected []float64) blockLoss {
	l := blockLoss{parts: partTables()[b.len()]}
	var total float64
	for row := range l.parts.Len() {
		var part int
		for _, i := range l.parts.At(row) {
			part |= 1 << i
		}
		count := observed[part]
		if part == len(b.minors)-1 {
			count += similarityPrior
		}
		l.masks, l.counts, l.rates = append(l.masks, part), append(l.counts, count), append(l.rates, expected[part]/b.minors[part])
		total += count
	}
	for row := range l.counts {
		l.counts[row] /= total
		l.rates[row] /= total
	}
	return l
}

// partTables lists, for each size of block, its parts of two items or more.
var partTables = sync.OnceValue(func() (tables [maxBlock + 1]*subset.Table) {
	for n := range tables {
		parts := subset.NewBuilder(subset.Numbered(n))
		for part := range uint(1) << n {
			var items []int32
			for rest := part; rest != 0; rest &= rest - 1 {
				items = append(items, int32(bits.TrailingZeros(rest)))
			}
			if len(items) > 1 {
				parts.Add(items, 1)
			}
		}
		tables[n] = parts.Table()
	}
	return tables
})

// Evaluate implements kernel.Loss.
func (l blockLoss) Evaluate(k kernel.Kernel, g kernel.Gradient) (value float64, err error) {
	slopes := make([]float64, l.parts.Len())
	k.LogMinors(slopes, l.parts)
	var logDiagonal, byItem [maxBlock]float64
	for i := range k.Len() {
		logDiagonal[i] = math.Log(k.At(i, i))
	}
	for row, logMinor := range slopes {
		for _, i := range l.parts.At(row) {
			logMinor -= logDiagonal[i]
		}
		if !(logMinor > math.Inf(-1)) {
			return math.Inf(1), nil
		}
		expectation := l.rates[row] * math.Exp(logMinor)
		value += expectation - l.counts[row]*logMinor
		slopes[row] = expectation - l.counts[row]
		for _, i := range l.parts.At(row) {
			byItem[i] += slopes[row]
		}
	}
	g.AddLogMinors(l.parts.Reweighted(slopes), 1)
	for i := range k.Len() {
		g.AddEntry(i, i, -byItem[i]/k.At(i, i))
	}
	return value, nil
}

// Gauges implements kernel.Invariant.
func (blockLoss) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }
