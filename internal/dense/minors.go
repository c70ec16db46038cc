package dense

import (
	"math"
	"math/bits"
)

const (
	largestInLane = 128 // a larger subset is factorised alone, in blocks
	mostSpans     = 64
	mostShares    = 16
	shareCost     = 40_000  // cycles that repay a piece of work of their own
	shareEntries  = 1 << 24 // entries in all the shares' matrices, if there are more than two

	// A chunk is the subsets that one call of a kernel takes. Their minors should fit the first cache.
	chunkEntries, largestChunk = 1536, 64
)

// Minors is a plan for the principal minors of many subsets. It takes two bytes
// for each item of each, and four more for each subset unless they come in order
// of size. It is read-only, so goroutines may share it.
type Minors struct {
	n, count, lanes int

	// Subsets of up to largestInLane items have places, in order of size.
	groups []group // by size
	rows   []int32 // the subset in each place, or nil if that is the place itself
	spans  []int   // cuts of the places into parts of equal cost
	shares int     // the number of matrices in which inverses are summed

	large []largeSubset
}

// A group is the subsets of one size k, in batches with one in each lane. A batch
// is k vectors of items. Spare lanes of the last batch hold zeros.
type group struct {
	k, first, count int // first is the place of its first subset
	items           []uint16
}

// at returns the index of a subset's first item. The others follow at steps of lanes.
func (g group) at(subset int) int { return subset&-lanes*g.k + subset&(lanes-1) }

// part returns count subsets, starting with the first of a batch.
func (g group) part(from, count int) group {
	return group{g.k, g.first + from, count, g.items[from*g.k:][:wholeBatches(count)*g.k]}
}

// wholeBatches rounds a number of subsets up.
func wholeBatches(count int) int { return (count + lanes - 1) & -lanes }

type largeSubset struct {
	row   int
	items []int32
}

// NewMinors plans for count subsets of the rows of an n×n matrix. Subset r is
// at(r), whose items increase. NewMinors calls at twice for each, and keeps no result.
func NewMinors(n, count int, at func(r int) []int32) *Minors {
	m := &Minors{n: n, count: count, lanes: lanes}
	m.layOut(at)
	filled := make([]int, len(m.groups))
	for r := range count {
		items, last := at(r), int32(-1)
		for _, item := range items {
			if item <= last || int(item) >= n {
				panic("dense: a subset's items must increase, and lie in the matrix")
			}
			last = item
		}
		k := len(items)
		if k > largestInLane {
			m.large = append(m.large, largeSubset{r, append([]int32(nil), items...)})
			continue
		}
		g := &m.groups[k]
		start := g.at(filled[k])
		for i, item := range items {
			g.items[start+i*lanes] = uint16(item)
		}
		if m.rows != nil {
			m.rows[g.first+filled[k]] = int32(r)
		}
		filled[k]++
	}
	m.divide()
	return m
}

// layOut makes room for the groups.
func (m *Minors) layOut(at func(r int) []int32) {
	if m.n > math.MaxUint16+1 { // it would take 34 GB
		panic("dense: the matrix is too large for a plan of minors")
	}
	var ofSize [largestInLane + 1]int
	widest, previous, ordered := 0, 0, true
	for r := range m.count {
		k := len(at(r))
		ordered, previous = ordered && k >= previous, k
		if k <= largestInLane {
			ofSize[k]++
			widest = max(widest, k)
		}
	}
	places := 0
	for k, count := range ofSize[:widest+1] {
		m.groups = append(m.groups, group{k, places, count, make([]uint16, wholeBatches(count)*k)})
		places += count
	}
	if !ordered {
		m.rows = make([]int32, places)
	}
}

// row returns the subset in a place.
func (m *Minors) row(place int) int {
	if m.rows == nil {
		return place
	}
	return int(m.rows[place])
}

// batchCost returns the cycles that a batch of the group takes, roughly.
func (g group) batchCost() int64 { return int64(20 + 30*g.k + (2*lanes+g.k)*triangle(g.k)) }

// divide fixes the pieces of work, from the subsets alone.
func (m *Minors) divide() {
	var total, done int64
	for _, g := range m.groups {
		total += g.batchCost() * int64(ceilDiv(g.count, lanes))
	}
	// A share has a matrix of its own to clear and to add, which must stay a small
	// part of its work. The second share gains most, so it is granted sooner.
	entries := max(int64(m.n)*int64(m.n), 1)
	affordable := total / max(shareCost, 4*entries)
	most := min(mostShares, affordable, max(2, min(affordable/4, shareEntries/entries)))
	shares := int64(1) << (bits.Len64(uint64(max(most, 1))) - 1)
	spans := min(shares*max(total/shares/shareCost, 1), mostSpans)
	m.shares, m.spans = int(shares), make([]int, 1, spans+1)
	for _, g := range m.groups {
		for from := 0; from < g.count; from += lanes {
			done += g.batchCost()
			for done*spans >= total*int64(len(m.spans)) {
				m.spans = append(m.spans, g.first+min(from+lanes, g.count))
			}
		}
	}
}

// eachChunk calls do with the subsets of one span, a few at a time.
func (m *Minors) eachChunk(span int, do func(chunk group)) {
	for _, g := range m.groups {
		from, end := max(m.spans[span]-g.first, 0), min(m.spans[span+1]-g.first, g.count)
		for size := chunkSize(g.k); from < end; from += size {
			do(g.part(from, min(size, end-from)))
		}
	}
}

// chunkSize returns the most subsets of k items in a chunk, which is whole batches.
func chunkSize(k int) int {
	return max(min(chunkEntries/max(triangle(k), 1), largestChunk)&-lanes, lanes)
}

func (m *Minors) mustFit(l Matrix, perRow []float64) {
	l.mustBe(m.n, m.n)
	mustMatch(len(perRow), m.count)
	mustMatch(m.lanes, lanes)
}
