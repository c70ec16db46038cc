package pooled

import (
	"math"
	"slices"
	"sync"

	"github.com/dppfit/dppfit/internal/dense"
)

// A member is one mixture of segments s,
//
//	P(A | k) = Σ_s w(s | k) f(A | s) / Z(k | s),
//
// where f is its root, and Z(k | s) is the sum of f over the subsets of size k.
type member struct {
	order   []int32 // the item at each place
	place   []int32 // the inverse
	root    *node
	weights dense.Matrix // w, by size and segment; the last size stands for larger ones
	// anchors is the number of segments that are each for the subsets that hold one item.
	anchors int

	mutex sync.Mutex
	bases map[int]dense.Matrix // by band

	findSingles  sync.Once
	foundSingles dense.Matrix
}

func newMember(order []int32, root *node, weights dense.Matrix) *member {
	m := &member{order: order, place: make([]int32, len(order)), root: root, weights: weights}
	for place, item := range order {
		m.place[item] = int32(place)
	}
	for _, b := range root.bundles {
		b.derive()
	}
	return m
}

// with returns a member of the same shape with other numbers, whose bundles are derived.
func (m *member) with(root *node, weights dense.Matrix) *member {
	return &member{order: m.order, place: m.place, root: root, weights: weights, anchors: m.anchors}
}

func (m *member) segments() int { return m.root.states() }

func (m *member) weightsAt(size int) []float64 { return m.weights.Row(min(size, m.weights.Rows-1)) }

// places appends the places of some items to dst[:0], in increasing order.
func (m *member) places(dst, items []int32) []int32 {
	dst = dst[:0]
	for _, i := range items {
		dst = append(dst, m.place[i])
	}
	slices.Sort(dst)
	return dst
}

// logBases returns log w(s | k)/Z(k | s) by size and segment, given log Z by segment and size.
func (m *member) logBases(logZ dense.Matrix) dense.Matrix {
	bases := dense.New(logZ.Cols, logZ.Rows)
	for k := range bases.Rows {
		for s, w := range m.weightsAt(k) {
			bases.Set(k, s, math.Inf(-1))
			if logZ.At(s, k) > math.Inf(-1) {
				bases.Set(k, s, math.Log(w)-logZ.At(s, k))
			}
		}
	}
	return bases
}

// logBase returns one row of logBases, and remembers its band.
func (m *member) logBase(t *team, size int) []float64 {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	low, high := band(size, len(m.order)+1)
	if _, known := m.bases[low]; !known {
		g, wanted := newGenerator(m.root, nil), make([]float64, high)
		g.build(t, m.root)
		wanted[low] = 1
		if m.bases == nil {
			m.bases = map[int]dense.Matrix{}
		}
		m.bases[low] = m.logBases(g.logSizes(t, high, wanted))
	}
	return m.bases[low].Row(size)
}
