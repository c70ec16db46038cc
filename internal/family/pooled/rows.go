package pooled

import (
	"encoding/binary"
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// The rows of a node are the distinct parts of some subsets that lie in it. The weight
// of a row is a product of terms: one for each own item, and one for its part of each
// bundle that it meets. So the E step is that of a mixture of independent terms.
type rows struct {
	node    *node
	lists   []int32 // the terms of row r are those from ends[r] up to ends[r+1]
	ends    []int
	parts   []rowPart // where rows meet blocks in two items or more
	weights []float64 // the number of subsets behind each row
	bundles []*rows
	offsets []int // of each bundle's terms

	terms     dense.Matrix // by term and state
	logScales []float64    // by term: the log of a factor that all its states share
	tallies   dense.Matrix // the subsets that have each term, by state
	values    dense.Matrix // a bundle's weight of each row, by state, scaled to a sum of 1
	logs      []float64    // by row: the log of that scale

	numbers map[string]int32 // of the rows, while they are being added
}

type rowPart struct {
	row, block int32
	part       uint
}

// newRows returns the rows of a member's root, which are those of the table.
func newRows(m *member, t *subset.Table) *rows {
	r := emptyRows(m.root)
	var places []int32
	var key []byte
	for row, w := range t.Weights() {
		places = m.places(places, t.At(row))
		r.add(places, &key)
		r.weights[row] = w
	}
	r.number()
	return r
}

func emptyRows(n *node) *rows {
	r := &rows{node: n, ends: []int{0}, numbers: map[string]int32{}}
	for _, b := range n.bundles {
		r.bundles = append(r.bundles, emptyRows(b))
	}
	return r
}

func (r *rows) len() int { return len(r.weights) }

func (r *rows) list(row int) []int32 { return r.lists[r.ends[row]:r.ends[row+1]] }

// add appends a row. Until number is called, a bundle's term is a pair: its index negated less one, and its row.
func (r *rows) add(places []int32, key *[]byte) {
	n := r.node
	own, rest := cut(places, n.first+n.own())
	for _, place := range own {
		r.lists = append(r.lists, place-int32(n.first))
	}
	n.eachPart(own, func(block int, part uint) {
		if part&(part-1) != 0 {
			r.parts = append(r.parts, rowPart{int32(r.len()), int32(block), part})
		}
	})
	for len(rest) > 0 {
		b := n.bundleAt(rest[0])
		var inside []int32
		inside, rest = cut(rest, n.bundles[b].end)
		r.lists = append(r.lists, int32(-b-1), r.bundles[b].find(inside, key))
	}
	r.ends, r.weights = append(r.ends, len(r.lists)), append(r.weights, 0)
}

// find returns the number of a row, which it adds if it is new.
func (r *rows) find(places []int32, key *[]byte) int32 {
	*key = (*key)[:0]
	for _, place := range places {
		*key = binary.LittleEndian.AppendUint32(*key, uint32(place))
	}
	row, known := r.numbers[string(*key)]
	if !known {
		row = int32(r.len())
		r.numbers[string(*key)] = row
		r.add(places, key)
	}
	return row
}

// number gives each term one number, and passes the weights down.
func (r *rows) number() {
	terms := r.node.own()
	for _, b := range r.bundles {
		r.offsets = append(r.offsets, terms)
		terms += b.len()
	}
	kept, at := r.lists[:0], 0
	for row, w := range r.weights {
		for ; at < r.ends[row+1]; at++ {
			term := r.lists[at]
			if term < 0 {
				at++
				r.bundles[-term-1].weights[r.lists[at]] += w
				term = int32(r.offsets[-term-1]) + r.lists[at]
			}
			kept = append(kept, term)
		}
		r.ends[row+1] = len(kept)
	}
	r.lists, r.numbers = kept, nil
	r.terms, r.logScales, r.logs = dense.New(terms, r.node.states()), make([]float64, terms), make([]float64, r.len())
	for _, b := range r.bundles {
		b.number()
		b.values = dense.New(b.len(), b.node.states())
	}
}

// ofBundle returns the rows of a matrix of terms that belong to a bundle.
func (r *rows) ofBundle(m dense.Matrix, b int) dense.Matrix {
	return m.View(r.offsets[b], 0, r.bundles[b].len(), m.Cols)
}

// build sets the terms from a node with the same shape, and sets logs to what the blocks give.
func (r *rows) build(t *team, n *node) {
	r.node = n
	r.terms.View(0, 0, n.own(), n.states()).CopyFrom(n.odds)
	clear(r.logs)
	for _, p := range r.parts {
		r.logs[p.row] += math.Log(n.blocks[p.block].minors[p.part])
	}
	t.each(len(r.bundles), func(b int, w *worker) {
		child := r.bundles[b]
		child.build(w.alone, n.bundles[b])
		for row := range child.len() {
			fill(child.values.Row(row), 1)
			child.logs[row] += child.multiply(child.values.Row(row), child.list(row))
		}
		copy(r.logScales[r.offsets[b]:], child.logs)
		w.engine.Mul(r.ofBundle(r.terms, b), 1, child.values, dense.N, child.node.mix, dense.N, 0)
	})
}

// safeTerms is how many terms can be multiplied before the product must be scaled.
const safeTerms = 12

// multiply multiplies x by some terms, scales it to a sum of 1, and returns the log of the true sum.
func (r *rows) multiply(x []float64, terms []int32) (log float64) {
	for _, term := range terms {
		log += r.logScales[term]
	}
	for len(terms) > safeTerms {
		dense.MulRows(x, r.terms, terms[:safeTerms])
		log += normalise(x)
		terms = terms[safeTerms:]
	}
	dense.MulRows(x, r.terms, terms)
	return log + normalise(x)
}

// A base is what a segment's weight of the subsets of one size is multiplied by.
type base struct {
	logs     []float64
	scaled   []float64 // their exponentials, with a sum of 1
	logScale float64
}

func newBase(logs []float64) base {
	b := base{logs: logs, scaled: append([]float64(nil), logs...)}
	b.logScale = dense.Softmax(b.scaled)
	return b
}

// shortSubset is the largest size at which no segment that matters can underflow part of the way through a product.
const shortSubset = 48

// posterior sets x to the chance of each segment given a row of the root, and returns log P(A | size).
func (r *rows) posterior(x []float64, row, size int, b base) float64 {
	terms, log := r.list(row), r.logs[row]
	if size <= shortSubset {
		copy(x, b.scaled)
		return log + b.logScale + r.multiply(x, terms)
	}
	copy(x, b.logs)
	part := make([]float64, len(x))
	for ; len(terms) > 0; terms = terms[min(len(terms), 2*safeTerms):] {
		fill(part, 1)
		log += r.multiply(part, terms[:min(len(terms), 2*safeTerms)])
		dense.Log(part, part)
		dense.Axpy(1, part, x)
	}
	return log + dense.Softmax(x)
}

// batchRows is the number of subsets whose posteriors are held at once, which stay in
// the cache. A piece of work is pieceRows of them.
const batchRows, pieceRows = 512, 32

// eachBatch finds the posteriors of the table's subsets, and replaces logs with log P(A | size).
func (r *rows) eachBatch(t *team, table *subset.Table, bases []base, use func(first int, posteriors dense.Matrix)) {
	all := dense.New(min(batchRows, r.len()), r.node.states())
	for first := 0; first < r.len(); first += batchRows {
		batch := all.View(0, 0, min(batchRows, r.len()-first), all.Cols)
		t.each((batch.Rows+pieceRows-1)/pieceRows, func(piece int, _ *worker) {
			for at := piece * pieceRows; at < min((piece+1)*pieceRows, batch.Rows); at++ {
				size := len(table.At(first + at))
				r.logs[first+at] = r.posterior(batch.Row(at), first+at, size, bases[size])
			}
		})
		use(first, batch)
	}
}

// stripStates is the number of states in a cache line. Threads take whole lines of the tallies.
const stripStates = 8

// observe is the E step. It sets the counts that the subsets imply, and returns their number by size and segment.
func (r *rows) observe(t *team, table *subset.Table, bases []base, dst *counts) dense.Matrix {
	states := r.node.states()
	bySize := dense.New(len(bases), states)
	r.clearTallies()
	lines := (states + stripStates - 1) / stripStates
	strips := min(len(t.workers), lines)
	r.eachBatch(t, table, bases, func(first int, posteriors dense.Matrix) {
		t.each(strips, func(strip int, _ *worker) {
			low, high := lines*strip/strips*stripStates, min(lines*(strip+1)/strips*stripStates, states)
			tallies := r.tallies.View(0, low, r.tallies.Rows, high-low)
			for at := range posteriors.Rows {
				x, row := posteriors.Row(at)[low:high], first+at
				dense.Axpy(r.weights[row], x, bySize.Row(len(table.At(row)))[low:high])
				dense.AddToRows(tallies, r.list(row), r.weights[row], x)
			}
		})
	})
	clear(dst.states)
	for k := range bySize.Rows {
		dense.Axpy(1, bySize.Row(k), dst.states)
	}
	r.passDown(t, dst)
	return bySize
}

func (r *rows) clearTallies() {
	if r.tallies.Cols == 0 {
		r.tallies = dense.New(r.terms.Rows, r.terms.Cols)
	}
	r.tallies.Zero()
}

// passDown turns the tallies into the counts of the node's items, and of all below it.
func (r *rows) passDown(t *team, dst *counts) {
	dst.items.CopyFrom(r.tallies.View(0, 0, r.node.own(), r.node.states()))
	for _, parts := range dst.parts {
		clear(parts)
	}
	for _, p := range r.parts {
		dst.parts[p.block][p.part] += r.weights[p.row]
	}
	t.each(len(r.bundles), func(b int, w *worker) {
		child, below, mix := r.bundles[b], dst.bundles[b], r.node.bundles[b].mix
		slopes, terms := r.ofBundle(r.tallies, b), r.ofBundle(r.terms, b)
		absent := append([]float64(nil), dst.states...)
		for row := range slopes.Rows {
			dense.Axpy(-1, slopes.Row(row), absent)
			dense.DivideBy(slopes.Row(row), terms.Row(row), leastNormal)
		}
		for c, n := range absent {
			absent[c] = max(n, 0)
		}
		w.engine.Mul(below.levels, 1, child.values, dense.T, slopes, dense.N, 0)
		for z := range below.states {
			row := below.levels.Row(z)
			dense.Axpy(1, absent, row)
			dense.MulTo(row, row, mix.Row(z))
			below.states[z] = dense.Sum(row)
		}
		byLevel := w.slopeSpace.matrix(child.len(), mix.Rows)
		w.engine.Mul(byLevel, 1, slopes, dense.N, mix, dense.T, 0)
		multiply(byLevel, child.values)
		child.clearTallies()
		for row := range child.len() {
			dense.AddToRows(child.tallies, child.list(row), 1, byLevel.Row(row))
		}
		child.passDown(w.alone, below)
	})
}
