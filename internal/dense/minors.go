package dense

import (
	"math/bits"
)

const (
	largestInLane = 128 // a larger subset is factorised alone, in blocks
	mostSpans     = 64
	mostShares    = 16
	shareCost     = 40_000  // cycles that repay a piece of work of their own
	shareEntries  = 1 << 24 // entries in all the shares' matrices, if there are more than two
)

// Minors is a plan for the principal minors of many subsets. It is read-only,
// so goroutines may share it.
type Minors struct {
	n, count, lanes int

	// batches holds subsets by increasing size, one in each lane. A batch is
	// vectors of lanes values: the row numbers, the sizes, and then as many of
	// items as the last lane's size. A short subset repeats its last item.
	batches []int32
	widest  int   // the largest size in a batch
	spans   []int // cuts of batches into parts of equal cost
	shares  int   // the number of matrices in which inverses are summed

	large []largeSubset
}

type largeSubset struct {
	row   int
	items []int32
}

// NewMinors plans for count subsets of the rows of an n×n matrix. Subset r is
// at(r), whose items increase. NewMinors calls at twice for each, and keeps no result.
func NewMinors(n, count int, at func(r int) []int32) *Minors {
	m := &Minors{n: n, count: count, lanes: lanes()}
	var ofSize [largestInLane + 1]int
	for r := range count {
		if k := len(at(r)); k <= largestInLane {
			ofSize[k]++
			m.widest = max(m.widest, k)
		}
	}
	slots, starts := m.layOut(ofSize[:m.widest+1])
	w, shift := m.lanes, bits.TrailingZeros(uint(m.lanes))
	spare := slots[0]
	for r := range count {
		items, last := at(r), int32(-1)
		for _, item := range items {
			if item <= last || int(item) >= n {
				panic("dense: a subset's items must increase, and lie in the matrix")
			}
			last = item
		}
		if len(items) > largestInLane {
			m.large = append(m.large, largeSubset{r, append([]int32(nil), items...)})
			continue
		}
		slot := slots[len(items)]
		slots[len(items)]++
		lane := m.batches[starts[slot>>shift]+slot&(w-1) : starts[slot>>shift+1]]
		lane[0], lane[w] = int32(r), int32(len(items))
		for i, item := range items {
			lane[(i+2)*w] = item
		}
		for i := (len(items) + 2) * w; i < len(lane); i += w {
			lane[i] = max(last, 0)
		}
	}
	for lane := range spare { // an empty subset, whose result a later lane overwrites
		m.batches[lane] = m.batches[spare]
	}
	m.divide(starts)
	return m
}

// layOut makes room for the batches. It returns the first lane for each size,
// counted over all batches, and where each batch starts. The spare lanes come
// first, where they cost least.
func (m *Minors) layOut(ofSize []int) (slots, starts []int) {
	total := 0
	for _, c := range ofSize {
		total += c
	}
	slot, end := roundUp(total, m.lanes)-total, 0
	starts = make([]int, 1, ceilDiv(total, m.lanes)+1)
	for k, c := range ofSize {
		slots = append(slots, slot)
		for slot += c; len(starts)*m.lanes <= slot; {
			end += (k + 2) * m.lanes
			starts = append(starts, end)
		}
	}
	m.batches = make([]int32, end)
	return slots, starts
}

// divide fixes the pieces of work, from the subsets alone.
func (m *Minors) divide(starts []int) {
	cost := func(batch int) int64 { // in cycles, roughly
		k := int(m.batches[starts[batch]+2*m.lanes-1])
		return int64(80 + 40*k + (2*m.lanes+k)*triangle(k))
	}
	var total, done int64
	for batch := range len(starts) - 1 {
		total += cost(batch)
	}
	// A share has a matrix of its own to clear and to add, which must stay a small
	// part of its work. The second share gains most, so it is granted sooner.
	entries := max(int64(m.n)*int64(m.n), 1)
	affordable := total / max(shareCost, 4*entries)
	most := min(mostShares, affordable, max(2, min(affordable/4, shareEntries/entries)))
	shares := int64(1) << (bits.Len64(uint64(max(most, 1))) - 1)
	spans := min(shares*max(total/shares/shareCost, 1), mostSpans)
	m.shares, m.spans = int(shares), make([]int, 1, spans+1)
	for batch, end := range starts[1:] {
		for done += cost(batch); done*spans >= total*int64(len(m.spans)); {
			m.spans = append(m.spans, end)
		}
	}
}

// span returns the batches of one span.
func (m *Minors) span(i int) []int32 { return m.batches[m.spans[i]:m.spans[i+1]] }

// next splits off the first of some batches, and returns its largest size.
func (m *Minors) next(batches []int32) (batch, rest []int32, k int) {
	k = int(batches[2*m.lanes-1])
	return batches[:(k+2)*m.lanes], batches[(k+2)*m.lanes:], k
}

// work returns the space that the kernels need for any batch: six columns and a triangle.
func (m *Minors) work(buffer *[]float64) []float64 {
	return grow(buffer, (6*m.widest+triangle(m.widest))*m.lanes)
}

func (m *Minors) mustFit(l Matrix, perRow []float64) {
	l.mustBe(m.n, m.n)
	mustMatch(len(perRow), m.count)
	mustMatch(m.lanes, lanes())
}
