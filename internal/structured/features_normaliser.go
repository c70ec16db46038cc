package structured

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

// forms calls use with φ_iᵀAφ_i for each item.
func (s sweep) forms(a dense.Matrix, items []int32, use func(i int32, form float64)) {
	for part := range slices.Chunk(items, panel) {
		rows, image := s.rowsOf(s.rows, part), s.work.View(0, 0, len(part), a.Cols)
		s.e.Mul(image, 1, rows, dense.N, a, dense.N, 0)
		for b, i := range part {
			use(i, dense.Dot(rows.Row(b), image.Row(b)))
		}
	}
}

func identity(n int) dense.Matrix {
	m := dense.New(n, n)
	for a := range n {
		m.Set(a, a, 1)
	}
	return m
}

// LogDetPlusI implements core.Kernel.
func (k *Features) LogDetPlusI() float64 {
	e, release := k.engine()
	defer release()
	return k.logDetPlusI(e, nil)
}

func (k *Features) logDetPlusI(e *dense.Engine, d *derivative) float64 {
	s, items, w, m := newSweep(e, k.embedding), k.present(), k.t, identity(k.phi.Cols)
	g := func(i int32) float64 { return 1 / (1 + (1-w)*k.diagonal[i]) }
	s.addGram(m, items, func(i int32) float64 { return w * k.diagonal[i] * g(i) })
	trace := -float64(m.Rows)
	for a := range m.Rows {
		trace += m.At(a, a)
	}
	value, ok := e.InvertSPD(m)
	if !ok { // only qualities near overflow can hide the I
		return math.Inf(1)
	}
	if trace < nearIdentity {
		value = k.smallLogDet(s, items, g)
	}
	for _, i := range items {
		value += math.Log1p((1 - w) * k.diagonal[i])
	}
	if d != nil {
		s.forms(m, items, func(i int32, p float64) {
			l, g := k.diagonal[i], g(i)
			d.theta[i] += l * g * (1 - w + w*g*p)
			d.t += l * g * ((1+l)*g*p - 1)
		})
	}
	return value
}

// smallLogDet returns log det M where M is so near I that forming it would round the answer away.
func (k *Features) smallLogDet(s sweep, items []int32, g func(i int32) float64) (value float64) {
	excess := dense.New(k.phi.Cols, k.phi.Cols)
	s.addGram(excess, items, func(i int32) float64 { return k.t * k.diagonal[i] * g(i) })
	for _, x := range s.e.Eigenvalues(excess) {
		value += math.Log1p(x)
	}
	return value
}

// LogElementary implements core.Kernel.
func (k *Features) LogElementary(dst []float64) {
	e, release := k.engine()
	defer release()
	logs, _, _ := k.coefficients(e, slices.Repeat([]float64{1}, len(dst)))
	copy(dst, logs)
}

// coefficients returns log e_k wherever wanted[k] > 0, as the coefficients of
// det(I + zL), and the means to differentiate them. A size that is too near
// to impossible to be told from it gets −Inf.
func (k *Features) coefficients(e *dense.Engine, wanted []float64) ([]float64, *series, elementary.Polynomial) {
	rank, trace := k.Rank(), floats.Sum(k.diagonal)
	logs := slices.Repeat([]float64{math.Inf(-1)}, len(wanted))
	clear(logs[:min(1, len(logs))])
	top := min(len(wanted)-1, rank)
	if top < 1 {
		return logs, nil, elementary.Polynomial{}
	}
	// At w = 1 the derivative in w has one degree more than the polynomial.
	s := newSeries(e, k, trace, 2*float64(top))
	f := elementary.Polynomial{Log: s.logDet, High: min(rank+1, k.Len())}
	wanted = slices.Clone(wanted[:top+1])
	wanted[0] = 0
	for ; top > 0; top-- {
		found, err := f.LogCoefficients(context.Background(), wanted[:top+1])
		if err == nil {
			for size := 1; size <= top; size++ {
				logs[size] = found[size] + float64(size)*math.Log(trace)
			}
			break
		}
	}
	return logs, s, f
}

func (k *Features) logElementary(e *dense.Engine, weights []float64, d *derivative) float64 {
	wanted := make([]float64, len(weights))
	for size, w := range weights {
		wanted[size] = math.Abs(w)
	}
	logs, s, f := k.coefficients(e, wanted)
	value := core.WeightedSum(weights, logs)
	if s == nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return value
	}
	var rule []elementary.Node
	for _, sign := range []float64{1, -1} { // a rule takes positive weights
		for size, w := range weights[1:] {
			wanted[size+1] = max(sign*w, 0)
		}
		wanted[0] = 0
		nodes, err := f.Rule(context.Background(), wanted)
		if err != nil {
			return math.Inf(-1)
		}
		for _, node := range nodes {
			rule = append(rule, elementary.Node{Z: node.Z, Weight: complex(sign, 0) * node.Weight})
		}
	}
	s.differentiate(rule, d)
	return value
}
