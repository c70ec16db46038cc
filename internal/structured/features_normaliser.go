package structured

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
)

// With λ_i = L_ii and g_i = 1/(1 + z(1 − w)λ_i), the determinant lemma gives
//
//	det(I + zL) = det M / Π g_i      M = I + zw Σ λ_i g_i φ_i φ_iᵀ,
//
// and M has a row for each feature. With p_i = φ_iᵀM⁻¹φ_i, the log has the derivatives
//
//	∂/∂log λ_i = zλ_i g_i (1 − w + w g_i p_i)
//	∂/∂w       = Σ zλ_i g_i ((1 + zλ_i) g_i p_i − 1).

// panel is the number of items whose features are worked on at once, to stay in the cache.
const panel = 512

// nearIdentity is the trace of M − I below which log det M would keep under ten digits.
// Two terms of its series then give twelve.
const nearIdentity = 1e-6

// A sweep passes over the features of some items, a panel at a time.
type sweep struct {
	*embedding
	e          *dense.Engine
	rows, work dense.Matrix
}

func newSweep(e *dense.Engine, m *embedding) sweep {
	rows := min(panel, m.phi.Rows)
	return sweep{m, e, dense.New(rows, m.phi.Cols), dense.New(rows, m.phi.Cols)}
}

// A normaliser is the memory in which a Features kernel's normalisers are found.
// A kernel on a tape keeps one, so that its evaluations allocate nothing.
type normaliser struct {
	series
	circles      elementary.Circles
	polynomial   elementary.Polynomial
	wanted, logs []float64
}

// normaliser returns one that knows the kernel's present items.
func (k *Features) normaliser(e *dense.Engine) *normaliser {
	n := k.kept
	if n == nil {
		n = new(normaliser)
		n.sweep = newSweep(e, k.embedding)
		n.m.re = dense.New(k.phi.Cols, k.phi.Cols)
		n.polynomial.Log = n.logDet
	}
	if k.work != nil {
		k.kept = n
	}
	n.items = k.present(n.items)
	return n
}

// addGram adds Σ weight(i) φ_i φ_iᵀ to the lower triangle of sum.
func (s sweep) addGram(sum dense.Matrix, items []int32, weight func(i int32) float64) {
	for part := range slices.Chunk(items, panel) {
		rows, scaled := s.rowsOf(s.rows, part), s.rowsOf(s.work, part)
		for a, i := range part {
			dense.Scale(weight(i), scaled.Row(a))
		}
		s.e.MulLower(sum, 1, rows, dense.T, scaled, dense.N, 1)
	}
}

// forms calls use with φ_iᵀAφ_i for each item. A is symmetric, so its blocks below
// the diagonal count twice, and those above are skipped.
func (s sweep) forms(a dense.Matrix, items []int32, use func(i int32, form float64)) {
	const block = 64
	for part := range slices.Chunk(items, panel) {
		rows, image := s.rowsOf(s.rows, part), s.work.View(0, 0, len(part), a.Cols)
		for j := 0; j < a.Cols; j += block {
			end := min(j+block, a.Cols)
			columns := image.View(0, j, len(part), end-j)
			s.e.Mul(columns, 1, rows.View(0, j, len(part), end-j), dense.N, a.View(j, j, end-j, end-j), dense.N, 0)
			if rest := a.Cols - end; rest > 0 {
				s.e.Mul(columns, 2, rows.View(0, end, len(part), rest), dense.N, a.View(end, j, rest, end-j), dense.N, 1)
			}
		}
		for b, i := range part {
			use(i, dense.Dot(rows.Row(b), image.Row(b)))
		}
	}
}

// LogDetPlusI implements core.Kernel.
func (k *Features) LogDetPlusI() float64 {
	e, release := k.engine()
	defer release()
	return k.logDetPlusI(e, nil)
}

func (k *Features) logDetPlusI(e *dense.Engine, d *derivative) float64 {
	s := k.normaliser(e)
	items, w, m := s.items, k.t, s.m.re
	g := func(i int32) float64 { return 1 / (1 + (1-w)*k.diagonal[i]) }
	m.Zero()
	s.addGram(m, items, func(i int32) float64 { return w * k.diagonal[i] * g(i) })
	var trace, squares float64 // of M − I, and of its square
	for a := range m.Rows {
		row := m.Row(a)
		trace += row[a]
		squares += 2*dense.Dot(row[:a], row[:a]) + row[a]*row[a]
		row[a]++
	}
	value, ok := e.InvertSPD(m)
	if !ok { // only qualities near overflow can hide the I
		return math.Inf(1)
	}
	if trace < nearIdentity {
		value = trace - squares/2
	}
	for _, i := range items {
		value += math.Log1p((1 - w) * k.diagonal[i])
	}
	if d != nil {
		d.addStretch(1, 1, split{re: m})
		s.forms(m, items, func(i int32, p float64) {
			l, g := k.diagonal[i], g(i)
			d.theta[i] += l * g * (1 - w + w*g*p)
			d.t += l * g * ((1+l)*g*p - 1)
		})
	}
	return value
}

// LogElementary implements core.Kernel.
func (k *Features) LogElementary(dst []float64) {
	e, release := k.engine()
	defer release()
	n := k.normaliser(e)
	n.wanted = dense.Resized(n.wanted, len(dst))
	for size := range n.wanted {
		n.wanted[size] = 1
	}
	n.findCoefficients(k)
	copy(dst, n.logs)
}

// findCoefficients sets logs[k] = log e_k wherever wanted[k] > 0, as the coefficients
// of det(I + zL). A size that is too near to impossible to be told from it gets −Inf.
// It reports whether it has circles to differentiate them on.
func (n *normaliser) findCoefficients(k *Features) (covered bool) {
	n.logs = dense.Resized(n.logs, len(n.wanted))
	if len(n.wanted) == 0 {
		return false
	}
	rank := k.rankAmong(n.items)
	top := min(len(n.wanted)-1, rank)
	n.wanted[0] = 0
	// At this scale, a radius of 1 is near to the one that the middle size needs.
	unit := dense.Sum(k.diagonal) / (float64(top)/2 + 1)
	if top > 0 {
		n.reset(k, unit)
	}
	// At w = 1 the derivative in w has one degree more than the polynomial.
	n.polynomial.High = min(rank+1, k.Len())
	for ; top >= 0; top-- {
		err := n.circles.Cover(context.Background(), n.polynomial, n.wanted[:top+1])
		if err == nil {
			break
		}
	}
	n.circles.LogCoefficients(n.logs)
	n.logs[0] = 0
	for size := 1; size <= top; size++ {
		n.logs[size] += float64(size) * math.Log(unit)
	}
	return top > 0
}

func (k *Features) logElementary(e *dense.Engine, weights []float64, d *derivative) float64 {
	n := k.normaliser(e)
	n.wanted = dense.Resized(n.wanted, len(weights))
	for size, w := range weights {
		n.wanted[size] = math.Abs(w)
	}
	covered := n.findCoefficients(k)
	value := core.WeightedSum(weights, n.logs)
	if covered && !math.IsInf(value, 0) && !math.IsNaN(value) {
		n.differentiate(n.circles.Rule(weights), d)
	}
	return value
}
