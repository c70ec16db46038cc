package infer

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
)

// A mixture is the Predictor of kernels. It compares subsets of one size k by Σ_c w(c | k) det L^c_A / e_k(λ^c).
// With one kernel that is det L_A, whatever the law.
type mixture struct {
	views      []*view
	core       []int32 // the items that interact in some kernel, in increasing order
	components family.Kernels
	ranking    func() *ranking

	mutex sync.Mutex
	logE  [][]float64 // for each kernel, up to the largest size so far
}

func (ks kernels) Predictor() (Predictor, error) {
	m := &mixture{components: ks.list, logE: make([][]float64, len(ks.list))}
	m.ranking = sync.OnceValue(m.newRanking)
	for _, c := range ks.list {
		v, err := newView(c.Kernel)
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

func (m *mixture) len() int { return len(m.views[0].diagonal) }

// A minors holds one subset's minor in each kernel.
type minors struct {
	factors []factor  // the logDet of a singular one is −Inf
	weights []float64 // of the components, as weigh left them
}

// reset factorises the minors of a subset, and returns how many are singular.
func (s *minors) reset(m *mixture, items []int32) (singular int, err error) {
	if s.factors == nil {
		s.factors, s.weights = make([]factor, len(m.views)), make([]float64, len(m.views))
	}
	for c, v := range m.views {
		err := s.factors[c].reset(v, items)
		if errors.Is(err, ErrImpossible) {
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
func (s *minors) weigh(m *mixture, size int) bool {
	for c := range s.weights {
		s.weights[c] = s.factors[c].logDet + m.logShare(c, size)
	}
	logTotal := dense.Softmax(s.weights)
	return !math.IsInf(logTotal, -1)
}

// logShare returns log w(c | size)/e_size(λ^c), up to a constant for each size.
func (m *mixture) logShare(c, size int) float64 {
	if len(m.views) == 1 {
		return 0
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if size >= len(m.logE[c]) {
		m.logE[c] = make([]float64, 2*size+1)
		m.views[c].LogElementary(m.logE[c])
	}
	if math.IsInf(m.logE[c][size], -1) {
		return math.Inf(-1)
	}
	return math.Log(m.components[c].WeightAt(size)) - m.logE[c][size]
}

// tileWidth returns how many candidates are solved for at once, so that k rows stay in the cache.
func tileWidth(k int) int {
	const manyRows, narrow, wide = 64, 256, 2048 // at most 1 MB, up to 512 rows
	if k > manyRows {
		return narrow
	}
	return wide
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
