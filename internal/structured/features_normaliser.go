package structured

import (
	"context"
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/internal/lowrank"
)

// With λ_i = L_ii and g_i = 1/(1 + z(1 − w)λ_i), the determinant lemma gives
//
//	det(I + zL) = det M / Π g_i      M = I + zw Σ λ_i g_i φ_i φ_iᵀ,
//
// and M has a row for each feature. With p_i = φ_iᵀM⁻¹φ_i, the log has the derivatives
//
//	∂/∂log λ_i = zλ_i g_i (1 − w + w g_i p_i)
//	∂/∂w       = Σ zλ_i g_i ((1 + zλ_i) g_i p_i − 1).

// nearIdentity is the trace of M − I below which log det M would keep under ten digits.
// Two terms of its series then give twelve.
const nearIdentity = 1e-6

// A normaliser is the memory in which a Features kernel's normalisers are found.
// A kernel on a tape keeps one, so that its evaluations allocate nothing.
type normaliser struct {
	*lowrank.Series
	items            []int32   // those that are present
	lambda, d, scale []float64 // λ, (1 − w)λ and wλ, in the unit of findCoefficients
	m                dense.Matrix
	circles          elementary.Circles
	polynomial       elementary.Polynomial
	wanted, logs     []float64
}

// normaliser returns one that knows the kernel's present items.
func (k *Features) normaliser(e *dense.Engine) *normaliser {
	n := k.kept
	if n == nil {
		n = &normaliser{Series: lowrank.NewSeries(e, k.phi), m: dense.New(k.phi.Cols, k.phi.Cols)}
		n.polynomial.Log = n.LogDet
	}
	if k.work != nil {
		k.kept = n
	}
	n.items = k.present(n.items)
	return n
}

// LogDetPlusI implements core.Kernel.
func (k *Features) LogDetPlusI() float64 {
	e, release := k.engine()
	defer release()
	return k.logDetPlusI(e, nil)
}

func (k *Features) logDetPlusI(e *dense.Engine, d *derivative) float64 {
	s := k.normaliser(e)
	items, w, m := s.items, k.t, s.m
	g := func(i int32) float64 { return 1 / (1 + (1-w)*k.diagonal[i]) }
	m.Zero()
	s.AddGram(m, items, func(i int32) float64 { return w * k.diagonal[i] * g(i) })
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
		d.addStretch(1, 1, lowrank.Split{Re: m})
		s.Forms(m, items, func(i int32, p float64) {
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

// reset takes up the kernel L/unit.
func (n *normaliser) reset(k *Features, unit float64) {
	n.lambda, n.d, n.scale = n.lambda[:0], n.d[:0], n.scale[:0]
	for _, l := range k.diagonal {
		l /= unit
		n.lambda, n.d, n.scale = append(n.lambda, l), append(n.d, (1-k.t)*l), append(n.scale, k.t*l)
	}
	n.Reset(n.items, n.d, n.scale)
}

// differentiate adds to d the derivative of Re Σ Weight · log det(I + ZL) over the rule.
func (n *normaliser) differentiate(rule []elementary.Node, w float64, d *derivative) {
	atNode := func(node elementary.Node, inverse lowrank.Split, turn complex128) {
		d.addStretch(node.Weight, turn, inverse)
		for _, i := range n.items {
			share := n.lambda[i] * real(node.Weight*node.Z*n.G(node.Z, i))
			d.theta[i] += (1 - w) * share
			d.t -= share
		}
	}
	n.Differentiate(rule, atNode, func(i int32, first, second float64) {
		l := n.lambda[i]
		d.theta[i] += w * l * first
		d.t += l * (first + l*second)
	})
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
		n.differentiate(n.circles.Rule(weights), k.t, d)
	}
	return value
}
