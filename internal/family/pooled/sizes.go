package pooled

import (
	"math"
	"math/bits"

	"github.com/dppfit/dppfit/internal/dense"
)

// A mark is what is known of an item beforehand.
type mark uint8

const (
	free mark = iota
	given
	excluded
)

// maxRun is the most independent items that make one factor of a generating polynomial.
const maxRun = 8

// A generator holds the factors of a node's generating polynomial in each state:
// those of its blocks, of runs of its other own items, and of its bundles. It sums
// the subsets that agree with the marks, and a degree counts the free items alone.
type generator struct {
	node    *node
	marks   []mark // by place, or nil
	pieces  []int  // the own items of factor f are those from pieces[f] up to pieces[f+1]
	starts  []int
	bundles []*generator

	coefficients dense.Matrix // by state
	whole        dense.Matrix // a bundle's polynomial, by state
}

func newGenerator(n *node, marks []mark) *generator {
	g := &generator{node: n, marks: marks, pieces: []int{0}, starts: []int{0}}
	add := func(items int) { g.starts = append(g.starts, g.starts[len(g.starts)-1]+items+1) }
	for done := 0; done < n.own(); {
		items := min(maxRun, n.own()-done)
		if f := len(g.pieces) - 1; f < len(n.blocks) {
			items = n.blocks[f].len()
		}
		done += items
		g.pieces = append(g.pieces, done)
		add(items)
	}
	for _, b := range n.bundles {
		child := newGenerator(b, marks)
		child.whole = dense.New(b.states(), b.end-b.first+1)
		g.bundles = append(g.bundles, child)
		add(b.end - b.first)
	}
	g.coefficients = dense.New(n.states(), g.starts[len(g.starts)-1])
	return g
}

// ownFactors returns the number of factors that come before those of the bundles.
func (g *generator) ownFactors() int { return len(g.pieces) - 1 }

// ofBundle returns the columns of a matrix of coefficients that belong to a bundle.
func (g *generator) ofBundle(m dense.Matrix, b int) dense.Matrix {
	f := g.ownFactors() + b
	return m.View(0, g.starts[f], m.Rows, g.starts[f+1]-g.starts[f])
}

// build sets the coefficients from those of a node with the same shape.
func (g *generator) build(t *team, n *node) {
	g.node = n
	t.each(len(g.bundles), func(b int, w *worker) {
		child := g.bundles[b]
		child.build(w.alone, n.bundles[b])
		for z := range child.whole.Rows {
			row := child.whole.Row(z)
			clear(row)
			row[0] = 1
			degree := 0
			for f := range len(child.starts) - 1 {
				degree = multiplyInto(row, degree, child.coefficients.Row(z)[child.starts[f]:child.starts[f+1]])
			}
		}
		w.engine.Mul(g.ofBundle(g.coefficients, b), 1, child.node.mix, dense.T, child.whole, dense.N, 0)
	})
	t.each(g.ownFactors(), func(f int, w *worker) {
		terms := w.terms(g, f, 0, n.states())
		for c := range n.states() {
			factor := g.coefficients.Row(c)[g.starts[f]:g.starts[f+1]]
			for d := range factor {
				factor[d] = terms.At(d, c)
			}
		}
	})
}

// multiplyInto multiplies a polynomial of some degree by another, in place, and returns its new degree.
func multiplyInto(p []float64, degree int, by []float64) int {
	for k := degree; k >= 0; k-- {
		v := p[k]
		p[k] = 0
		dense.Axpy(v, by, p[k:k+len(by)])
	}
	return degree + len(by) - 1
}

func (g *generator) mark(own int) mark {
	if g.marks == nil {
		return free
	}
	return g.marks[g.node.first+own]
}

// terms returns the polynomial of an own factor in some states, by degree and state.
// It leaves in w.parts the weights of a block's parts, or the polynomials of the beginnings of a run.
func (w *worker) terms(g *generator, f, state, states int) dense.Matrix {
	first, items := g.pieces[f], g.pieces[f+1]-g.pieces[f]
	odds := g.node.odds.View(first, state, items, states)
	if f < len(g.node.blocks) {
		return w.blockTerms(g, g.node.blocks[f], odds)
	}
	w.parts = w.partSpace.matrix((items+1)*(items+1), states)
	after := w.beginning(0, items)
	after.Zero()
	fill(after.Row(0), 1)
	for i := range items {
		before := after
		after = w.beginning(i+1, items)
		after.CopyFrom(before)
		for d := range i + 1 {
			switch g.mark(first + i) {
			case free:
				dense.MulAdd(after.Row(d+1), before.Row(d), odds.Row(i))
			case given:
				dense.MulTo(after.Row(d), before.Row(d), odds.Row(i))
			case excluded:
			}
		}
	}
	return after
}

// beginning returns the polynomial of the first i items of a run.
func (w *worker) beginning(i, items int) dense.Matrix {
	return w.parts.View(i*(items+1), 0, items+1, w.parts.Cols)
}

func (w *worker) blockTerms(g *generator, b block, odds dense.Matrix) dense.Matrix {
	w.parts = w.partSpace.matrix(len(b.minors), odds.Cols)
	terms := w.termSpace.matrix(b.len()+1, odds.Cols)
	terms.Zero()
	fill(w.parts.Row(0), 1)
	for part := 1; part < len(b.minors); part++ {
		dense.MulTo(w.parts.Row(part), w.parts.Row(part&(part-1)), odds.Row(bits.TrailingZeros(uint(part))))
	}
	g.eachAllowed(b, func(part, degree int) { dense.Axpy(b.minors[part], w.parts.Row(part), terms.Row(degree)) })
	return terms
}

// eachAllowed visits the parts of a block that agree with the marks.
func (g *generator) eachAllowed(b block, visit func(part, degree int)) {
	var masks [excluded + 1]int
	for i := range b.len() {
		masks[g.mark(b.first+i)] |= 1 << i
	}
	for part := range b.minors {
		if part&^masks[free] == masks[given] {
			visit(part, bits.OnesCount(uint(part&masks[free])))
		}
	}
}

// logSizes returns the log of the weight of the subsets with each number of free items, by state.
func (g *generator) logSizes(t *team, sizes int, wanted []float64) dense.Matrix {
	logs := dense.New(g.node.states(), sizes)
	t.each(logs.Rows, func(c int, w *worker) {
		w.product.logCoefficients(logs.Row(c), g.coefficients.Row(c), g.starts, wanted)
	})
	return logs
}

// expect sets the counts that the node expects of some subsets, whose numbers are by state and free items.
func (g *generator) expect(t *team, subsets dense.Matrix, dst *counts) {
	n := g.node
	if dst.flows.Rows == 0 {
		dst.flows = dense.New(g.coefficients.Rows, g.coefficients.Cols)
	}
	t.each(n.states(), func(c int, w *worker) {
		dst.states[c] = dense.Sum(subsets.Row(c))
		if len(g.starts) == 2 && subsets.Cols == dst.flows.Cols {
			copy(dst.flows.Row(c), subsets.Row(c))
			return
		}
		w.product.flows(dst.flows.Row(c), g.coefficients.Row(c), g.starts, subsets.Row(c))
	})
	// From here on the flows are per unit of their coefficients.
	t.each(n.states(), func(c int, _ *worker) { dense.DivideBy(dst.flows.Row(c), g.coefficients.Row(c), leastNormal) })
	t.each(g.ownFactors(), func(f int, w *worker) { w.expectOwn(g, f, dst) })
	t.each(len(g.bundles), func(b int, w *worker) {
		child, below, slopes := g.bundles[b], dst.bundles[b], g.ofBundle(dst.flows, b)
		w.engine.Mul(below.levels, 1, child.whole, dense.N, slopes, dense.T, 0)
		multiply(below.levels, child.node.mix)
		byLevel := dense.New(child.whole.Rows, child.whole.Cols)
		w.engine.Mul(byLevel, 1, child.node.mix, dense.N, slopes, dense.N, 0)
		multiply(byLevel, child.whole)
		child.expect(w.alone, byLevel, below)
	})
}

// expectOwn is the way back through terms.
func (w *worker) expectOwn(g *generator, f int, dst *counts) {
	first, items, states := g.pieces[f], g.pieces[f+1]-g.pieces[f], g.node.states()
	w.terms(g, f, 0, states)
	slopes, found := w.slopeSpace.matrix(items+1, states), dst.items.View(first, 0, items, states)
	w.engine.Transpose(slopes, dst.flows.View(0, g.starts[f], states, items+1))
	found.Zero()
	if f < len(g.node.blocks) {
		w.expectBlock(g, f, slopes, found, dst.parts[f])
		return
	}
	for i := items - 1; i >= 0; i-- {
		before, odds := w.beginning(i, items), g.node.odds.Row(first+i)
		for d := range i + 1 {
			switch g.mark(first + i) {
			case free:
				dense.MulAdd(found.Row(i), before.Row(d), slopes.Row(d+1))
				dense.MulAdd(slopes.Row(d), slopes.Row(d+1), odds)
			case given:
				dense.MulTo(slopes.Row(d), slopes.Row(d), odds)
			case excluded:
			}
		}
		dense.MulTo(found.Row(i), found.Row(i), odds)
	}
}

func (w *worker) expectBlock(g *generator, f int, slopes, found dense.Matrix, parts []float64) {
	b := g.node.blocks[f]
	clear(parts)
	g.eachAllowed(b, func(part, degree int) {
		row := w.parts.Row(part)
		parts[part] = b.minors[part] * dense.Dot(row, slopes.Row(degree))
		dense.MulTo(row, row, slopes.Row(degree))
		for rest := uint(part); rest != 0; rest &= rest - 1 {
			dense.Axpy(b.minors[part], row, found.Row(bits.TrailingZeros(rest)))
		}
	})
}

// counts are numbers of subsets, observed or expected, in the shape of a node.
type counts struct {
	states  []float64
	items   dense.Matrix // like the odds
	levels  dense.Matrix
	parts   [][]float64 // by block and part
	bundles []*counts

	flows dense.Matrix // scratch, like a generator's coefficients
}

func newCounts(n *node) *counts {
	c := &counts{states: make([]float64, n.states()), items: dense.New(n.own(), n.states()), levels: dense.New(n.levels.Rows, n.levels.Cols)}
	for _, b := range n.blocks {
		c.parts = append(c.parts, make([]float64, len(b.minors)))
	}
	for _, b := range n.bundles {
		c.bundles = append(c.bundles, newCounts(b))
	}
	return c
}

func fill(x []float64, v float64) {
	for i := range x {
		x[i] = v
	}
}

func multiply(m, by dense.Matrix) {
	for i := range m.Rows {
		dense.MulTo(m.Row(i), m.Row(i), by.Row(i))
	}
}

// normalise scales x to a sum of 1, and returns the log of what that was.
func normalise(x []float64) float64 {
	sum := dense.Sum(x)
	if sum > 0 {
		dense.Scale(1/sum, x)
	}
	return math.Log(sum)
}
