package infer

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
)

// A Mixture compares subsets of one size k by Σ_c w(c | k) det L^c_A / e_k(λ^c).
// With one kernel that is det L_A, whatever the law. It is safe for concurrent use.
type Mixture struct {
	views  []*view
	core   []int32 // the items that interact in some kernel, in increasing order
	weight func(component, size int) float64

	mutex sync.Mutex
	logE  [][]float64 // for each kernel, up to the largest size so far
}

// NewMixture returns the mixture of some kernels with the weights w(c | k).
func NewMixture(kernels []kernel.Kernel, weight func(component, size int) float64) (*Mixture, error) {
	m := &Mixture{weight: weight, logE: make([][]float64, len(kernels))}
	for _, k := range kernels {
		v, err := newView(k)
		if err != nil {
			return nil, err
		}
		m.views = append(m.views, v)
	}
	for i := range int32(m.len()) {
		if slices.ContainsFunc(m.views, func(v *view) bool { return v.isLinked(i) }) {
			m.core = append(m.core, i)
		}
	}
	return m, nil
}

func (m *Mixture) len() int { return len(m.views[0].diagonal) }

// A minors holds one subset's minor in each kernel.
type minors struct {
	factors []factor  // the logDet of a singular one is −Inf
	weights []float64 // of the components, as weigh left them
}

// reset factorises the minors of a subset, and returns how many are singular.
func (s *minors) reset(m *Mixture, items []int32) (singular int, err error) {
	if s.factors == nil {
		s.factors, s.weights = make([]factor, len(m.views)), make([]float64, len(m.views))
	}
	for c, v := range m.views {
		if err := s.factors[c].reset(v, items); errors.Is(err, ErrImpossible) {
			s.factors[c].logDet = math.Inf(-1)
			singular++
		} else if err != nil {
			return 0, err
		}
	}
	return singular, nil
}

// weigh sets the weights in proportion to w(c | size) det L^c_A / e_size(λ^c),
// with sum 1. It reports whether any is positive.
func (s *minors) weigh(m *Mixture, size int) bool {
	for c := range s.weights {
		s.weights[c] = s.factors[c].logDet + m.logShare(c, size)
	}
	top, sum := slices.Max(s.weights), 0.0
	if math.IsInf(top, -1) {
		clear(s.weights)
		return false
	}
	for c, w := range s.weights {
		s.weights[c] = math.Exp(w - top)
		sum += s.weights[c]
	}
	dense.Scale(1/sum, s.weights)
	return true
}

// logShare returns log w(c | size)/e_size(λ^c), up to a constant for each size.
func (m *Mixture) logShare(c, size int) float64 {
	if len(m.views) == 1 {
		return 0
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if size >= len(m.logE[c]) {
		m.logE[c] = make([]float64, max(32, 2*size))
		m.views[c].LogElementary(m.logE[c])
	}
	if math.IsInf(m.logE[c][size], -1) {
		return math.Inf(-1)
	}
	return math.Log(m.weight(c, size)) - m.logE[c][size]
}

// tileWidth returns how many candidates are solved for at once, so that k rows stay in the cache.
func tileWidth(k int) int {
	if k > 64 {
		return 256
	}
	return 2048
}

// A tile is the scratch space for a run of candidates.
type tile struct{ numbers, square []float64 }

// solve sets residual[t] = det L_{A∪i}/det L_A for the candidates i = items[t]
// outside A, and returns C⁻¹ L_{A,items}.
func (t *tile) solve(residual []float64, v *view, f *factor, items []int32) dense.Matrix {
	k, n := len(f.linked), len(items)
	t.numbers, t.square = resized(t.numbers, k*n), resized(t.square, n)
	y := dense.FromSlice(k, n, t.numbers)
	for a, i := range f.linked {
		v.row(y.Row(a), i, items)
	}
	f.forward(y)
	for s, i := range items {
		residual[s] = v.diagonal[i]
	}
	for a := range k {
		t.addSquares(residual, -1, y.Row(a))
	}
	return y
}

// addSquares adds alpha x² to dst.
func (t *tile) addSquares(dst []float64, alpha float64, x []float64) {
	dense.MulTo(t.square, x, x)
	dense.Axpy(alpha, t.square, dst)
}

func resized(x []float64, n int) []float64 { return slices.Grow(x[:0], n)[:n] }
