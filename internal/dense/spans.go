package dense

import (
	"math/bits"
	"slices"
)

const (
	mostSpans    = 64
	mostShares   = 16
	shareCost    = 40_000  // cycles that repay a piece of work of their own
	shareEntries = 1 << 24 // entries in all the shares' matrices, if there are more than two
	// A span forms its first Schur complements anew, so it is worth at least this many of them.
	complementsInSpan = 64
)

// batchCost returns the cycles that a batch of k×k minors takes, roughly.
func batchCost(k int) int64 { return int64(20 + 30*k + (2*lanes+k)*triangle(k)) }

func (g group) batches() int64 { return int64(ceilDiv(g.count, lanes)) }

// divide fixes the pieces of work, from the subsets alone.
func (m *Minors) divide(groups []group) {
	var total, done int64
	for _, g := range groups {
		total += batchCost(g.own()) * g.batches()
	}
	// A share has a matrix of its own to clear and to add, which must stay a small
	// part of its work. The second share gains most, so it is granted sooner.
	entries := max(int64(m.n)*int64(m.n), 1)
	affordable := total / max(shareCost, 4*entries)
	most := min(mostShares, affordable, max(2, min(affordable/4, shareEntries/entries)))
	shares := int64(1) << (bits.Len64(uint64(max(most, 1))) - 1)
	spanCost := int64(shareCost)
	if slices.ContainsFunc(groups, func(g group) bool { return g.shared > 0 }) {
		spanCost = max(spanCost, complementsInSpan*complementCost(m.n))
	}
	spans := min(shares*max(total/shares/spanCost, 1), mostSpans)
	m.shares, m.spans = int(shares), make([][]group, spans)
	for _, g := range groups {
		for cost := batchCost(g.own()); g.count > 0; {
			span := done * spans / total
			room := ((span+1)*total+spans-1)/spans - done
			part := g.part(0, min(g.count, int((room+cost-1)/cost)*lanes))
			m.spans[span], done = append(m.spans[span], part), done+cost*part.batches()
			g = g.after(part.count)
		}
	}
}
