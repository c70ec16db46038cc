package dense

import "math"

const (
	largestInLane = 128 // a larger subset is factorised alone, in blocks

	// A chunk is the subsets that one call of a kernel takes. Their minors should fit the first cache.
	chunkEntries, largestChunk = 1536, 64
)

// Minors is a plan for the principal minors of many subsets. It takes two bytes
// for each item of each, and four more for each subset unless they come in order
// of size. It is read-only, so goroutines may share it.
type Minors struct {
	n, count, lanes int

	// Subsets of up to largestInLane items have places, in order of size.
	rows   []int32   // the subset in each place, or nil if that is the place itself
	spans  [][]group // the places, in parts of equal cost
	shares int       // the number of matrices in which inverses are summed

	large []largeSubset
}

// A group is some subsets of one size k, in batches with one in each lane. A batch
// is k vectors of items. Spare lanes of the last batch repeat its last subset.
type group struct {
	k, first, count int // first is the place of its first subset
	items           []uint16
	shared          int // how many first items they have in common, and leave to a Schur complement
}

// at returns the index of a subset's first item. The others follow at steps of lanes.
func (g group) at(subset int) int { return subset&-lanes*g.k + subset&(lanes-1) }

// part returns count subsets, starting with the first of a batch.
func (g group) part(from, count int) group {
	return group{g.k, g.first + from, count, g.items[from*g.k:][:wholeBatches(count)*g.k], g.shared}
}

// after returns the subsets that follow a part of count.
func (g group) after(count int) group { return g.part(wholeBatches(count), g.count-count) }

func (g group) fillSpareLanes() {
	for spare := g.count; spare < wholeBatches(g.count); spare++ {
		for i := 0; i < g.k*lanes; i += lanes {
			g.items[g.at(spare)+i] = g.items[g.at(g.count-1)+i]
		}
	}
}

// own returns the size of the minors that are left to factorise.
func (g group) own() int { return g.k - g.shared }

// ownItems returns the items from the first that is not shared.
func (g group) ownItems() []uint16 { return g.items[g.shared*lanes:] }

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
	groups := m.layOut(at)
	filled := make([]int, len(groups))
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
		g := groups[k]
		start := g.at(filled[k])
		for i, item := range items {
			g.items[start+i*lanes] = uint16(item)
		}
		if m.rows != nil {
			m.rows[g.first+filled[k]] = int32(r)
		}
		filled[k]++
	}
	for _, g := range groups {
		g.fillSpareLanes()
	}
	m.divide(m.sharePrefixes(groups))
	return m
}

// layOut makes room for a group of each size.
func (m *Minors) layOut(at func(r int) []int32) (groups []group) {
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
		groups = append(groups, group{k: k, first: places, count: count, items: make([]uint16, wholeBatches(count)*k)})
		places += count
	}
	if !ordered {
		m.rows = make([]int32, places)
	}
	return groups
}

// row returns the subset in a place.
func (m *Minors) row(place int) int {
	if m.rows == nil {
		return place
	}
	return int(m.rows[place])
}

// eachChunk calls do with the subsets, a few at a time.
func (g group) eachChunk(do func(chunk group)) {
	for from, size := 0, chunkSize(g.own()); from < g.count; from += size {
		do(g.part(from, min(size, g.count-from)))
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
