package pooled

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// A node gives each subset B of its items a weight in each of its states c:
//
//	f(B | c) = Π_{i own} odds[i][c] · Π_blocks det S_B · Π_bundles Σ_z mix[z][c] f_bundle(B | z).
//
// The states of the root are segments, and those of a bundle are levels. The
// empty subset has weight 1, so a bundle that B does not meet costs nothing.
//
// Items are known by their places in a member's order. A node has those from first
// up to end: its blocks', then its other own items, then its bundles'.
type node struct {
	first, end int
	odds       dense.Matrix // by own item and state
	blocks     []block
	bundles    []*node
	// levels holds a bundle's chance of each of its states, in each state of its parent.
	levels dense.Matrix

	mix dense.Matrix // the same, given that the bundle is empty; derive sets it
}

func (n *node) states() int { return n.odds.Cols }
func (n *node) own() int    { return n.odds.Rows }

// bundleAt returns the index of the bundle that holds a place.
func (n *node) bundleAt(place int32) int {
	b, _ := slices.BinarySearchFunc(n.bundles, int(place), func(b *node, place int) int { return cmp.Compare(b.end-1, place) })
	return b
}

// walk visits the node and all below it, parents first.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, b := range n.bundles {
		b.walk(visit)
	}
}

// clone returns a copy whose numbers can be changed.
func (n *node) clone() *node {
	c := &node{first: n.first, end: n.end, odds: n.odds.Clone(), blocks: slices.Clone(n.blocks), levels: n.levels.Clone(), mix: n.mix.Clone()}
	for _, b := range n.bundles {
		c.bundles = append(c.bundles, b.clone())
	}
	return c
}

// derive sets a bundle's mix, and returns its chance of being empty in each state of its parent.
func (n *node) derive() []float64 {
	empty := slices.Repeat([]float64{1}, n.states())
	for i := range n.own() {
		for z, q := range n.odds.Row(i) {
			empty[z] /= 1 + q
		}
	}
	for _, b := range n.bundles {
		dense.MulTo(empty, empty, b.derive())
	}
	if n.mix.Rows == 0 {
		n.mix = dense.New(n.levels.Rows, n.levels.Cols)
	}
	total := make([]float64, n.levels.Cols)
	for z, e := range empty {
		empty[z] = max(e, leastEmpty)
		dense.Axpy(empty[z], n.levels.Row(z), total)
	}
	for z, e := range empty {
		mix := n.mix.Row(z)
		for c, level := range n.levels.Row(z) {
			mix[c] = level * e / total[c]
		}
	}
	return total
}

// leastEmpty keeps a level's mix above zero, however sure it is to give items.
const leastEmpty = 1e-100

// A block is a few substitutes, which lie side by side among a node's own items.
// A part of it is written as a bit mask.
type block struct {
	first      int          // among the own items
	similarity dense.Matrix // S: positive definite, with a unit diagonal
	minors     []float64    // det S_B, by part
}

// maxBlock is the most items in a block. All its parts are listed, in each state.
const maxBlock = 8

func newBlock(first int, similarity dense.Matrix) block {
	b := block{first: first, similarity: similarity, minors: make([]float64, 1<<similarity.Rows)}
	b.minors[0] = 1
	var all [maxBlock][maxBlock]float64
	for i := range b.len() {
		copy(all[i][:], similarity.Row(i))
	}
	b.extend(0, &all)
	return b
}

func (b block) len() int { return b.similarity.Rows }

// extend finds the minors of all that adds later items to a part, from its Schur complement.
func (b block) extend(part uint, rest *[maxBlock][maxBlock]float64) {
	var next [maxBlock][maxBlock]float64
	for i := bits.Len(part); i < b.len(); i++ {
		pivot := rest[i][i]
		b.minors[part|1<<i] = b.minors[part] * pivot
		for j := i + 1; j < b.len(); j++ {
			for k := i + 1; k <= j; k++ {
				next[j][k] = rest[j][k] - rest[j][i]*rest[k][i]/pivot
			}
		}
		b.extend(part|1<<i, &next)
	}
}

// definite reports whether every part is possible.
func (b block) definite() bool {
	for _, minor := range b.minors {
		if !(minor > 0) || math.IsInf(minor, 1) {
			return false
		}
	}
	return true
}

// eachPart calls visit for each block that some of a node's own places meet. They increase.
func (n *node) eachPart(places []int32, visit func(block int, part uint)) {
	for len(places) > 0 {
		at, _ := slices.BinarySearchFunc(n.blocks, int(places[0])-n.first, func(b block, i int) int {
			return cmp.Compare(b.first+b.len()-1, i)
		})
		if at == len(n.blocks) {
			return
		}
		first := int32(n.first + n.blocks[at].first)
		var inside []int32
		inside, places = cut(places, int(first)+n.blocks[at].len())
		var part uint
		for _, place := range inside {
			part |= 1 << (place - first)
		}
		visit(at, part)
	}
}

// cut splits increasing places into those before end and the rest.
func cut(places []int32, end int) (before, rest []int32) {
	at := 0
	for at < len(places) && int(places[at]) < end {
		at++
	}
	return places[:at], places[at:]
}

// levelShares returns the share of each of a bundle's states, given those of its parent's.
func (n *node) levelShares(parent []float64) []float64 {
	shares := make([]float64, n.states())
	for z := range shares {
		shares[z] = dense.Dot(n.levels.Row(z), parent)
	}
	return shares
}
