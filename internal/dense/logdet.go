package dense

import (
	"math"
	"slices"
)

// minorsTask is what the pieces of LogDets and AddInverses share.
type minorsTask struct {
	*Minors
	l      Matrix
	perRow []float64 // the results, or the weights
	c      float64
	chunks []chunkSpace

	g       [mostShares]Matrix // the caller's, and then one for each other share
	buffers [mostShares][]float64
	sums    [mostShares]float64
}

// LogDets sets dst[r] = log det L_A for each subset A of the plan, or −Inf if
// L_A is singular or indefinite, judged on its correlations. It reads only the
// lower triangle of l. Without pivoting, it errs both ways near the edge: a caller
// that knows L's rank should use it, and PivotedLogDet can confirm a −Inf.
func (e *Engine) LogDets(m *Minors, l Matrix, dst []float64) {
	m.mustFit(l, dst)
	t := &e.minors
	t.Minors, t.l, t.perRow, t.chunks = m, l, dst, e.chunks
	e.pool.Run(len(m.spans), (*logDetsTask)(t))
	for _, s := range m.large {
		dst[s.row], _ = e.LogDetSPD(e.gather(l, s.items))
	}
}

type logDetsTask minorsTask

func (t *logDetsTask) Do(span, worker int) {
	for _, g := range t.spans[span] {
		g.shared = 0 // one pass without inverses gains little from complements
		g.eachChunk(func(chunk group) {
			logDets, _ := t.chunks[worker].eliminate(chunk, t.l, false)
			for subset, logDet := range logDets[:chunk.count] {
				t.perRow[t.row(chunk.first+subset)] = logDet
			}
		})
	}
}

// AddInverses returns Σ w_r log det L_A over the subsets A of the plan, and adds
// each c w_r L_A⁻¹ to the rows and columns A of g. It uses only the lower
// triangles of l and g. A subset of weight 0 is ignored. If any other is
// singular, nearly as LogDets judges it, the result is −Inf and g is undefined.
func (e *Engine) AddInverses(m *Minors, l Matrix, weights []float64, c float64, g Matrix) float64 {
	m.mustFit(l, weights)
	g.mustBe(m.n, m.n)
	t := &e.minors
	t.Minors, t.l, t.perRow, t.c, t.chunks, t.g[0] = m, l, weights, c, e.chunks, g
	e.pool.Run(m.shares, (*inversesTask)(t))
	if m.shares > 1 {
		e.poolIf(m.shares*m.n*m.n >= 1<<15).Run(ceilDiv(m.n, mergeRows), (*mergeTask)(t))
	}
	sum := 0.0
	for _, s := range t.sums[:m.shares] {
		sum += s
	}
	for _, s := range m.large {
		if w := weights[s.row]; w != 0 {
			a := e.gather(l, s.items)
			logDet, _ := e.InvertSPD(a)
			sum += w * logDet
			scatter(g, s.items, c*w, a)
		}
	}
	if !(sum <= math.MaxFloat64) { // −Inf met a negative weight
		return math.Inf(-1)
	}
	return sum
}

type inversesTask minorsTask

func (t *inversesTask) Do(share, worker int) {
	if share > 0 {
		t.g[share] = Carve(&t.buffers[share], t.n, t.n)
		for i := range t.n {
			clear(t.g[share].Row(i)[:i+1])
		}
	}
	s := inverseSum{chunkSpace: &t.chunks[worker], c: t.c}
	s.complements[0] = complement{l: t.l, g: t.g[share]}
	for span := share; span < len(t.spans); span += t.shares {
		for _, g := range t.spans[span] {
			if g.k > 0 {
				s.condition(g).eachChunk(func(chunk group) { t.add(&s, chunk) })
			}
		}
	}
	s.unwind(0)
	t.sums[share] = s.sum
}

func (t *inversesTask) add(s *inverseSum, chunk group) {
	weights := s.weights[:chunk.count]
	t.readWeights(weights, chunk.first)
	if slices.Contains(weights, 0) {
		s.addSome(chunk, weights)
		return
	}
	weights = s.weights[:wholeBatches(chunk.count)]
	clear(weights[chunk.count:])
	s.addWhole(chunk, weights)
}

// readWeights fills dst with the weights from a place on.
func (t *inversesTask) readWeights(dst []float64, first int) {
	if t.rows == nil {
		copy(dst, t.perRow[first:])
		return
	}
	for i, r := range t.rows[first:][:len(dst)] {
		dst[i] = t.perRow[r]
	}
}

const mergeRows = 16

// mergeTask adds the shares' matrices to the first, in order.
type mergeTask minorsTask

func (t *mergeTask) Do(band, _ int) {
	for _, g := range t.g[1:t.shares] {
		for i := band * mergeRows; i < min((band+1)*mergeRows, t.n); i++ {
			axpy(g.Row(i)[:i+1], t.g[0].Row(i), 1)
		}
	}
}

// gather returns a copy of the lower triangle of a minor.
func (e *Engine) gather(l Matrix, items []int32) Matrix {
	a := Carve(&e.minor, len(items), len(items))
	for i, p := range items {
		from, to := l.Row(int(p)), a.Row(i)
		for j, q := range items[:i+1] {
			to[j] = from[q]
		}
	}
	return a
}

// scatter adds f times the lower triangle of a to a minor of g.
func scatter(g Matrix, items []int32, f float64, a Matrix) {
	for i, p := range items {
		from, to := a.Row(i), g.Row(int(p))
		for j, q := range items[:i+1] {
			to[q] += f * from[j]
		}
	}
}
