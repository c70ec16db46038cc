package uncertainty

import (
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/subset"
)

// inverses holds C_A⁻¹ for the part of each subset that lies in the block.
type inverses struct {
	places  []int32
	x       []float64
	sizes   []int32
	weights []float64
	largest int
}

func newInverses(k estimator, t *subset.Table) (v inverses, _ bool) {
	m := score.NewBlockMinors(k.Spectral)
	for r, w := range t.Weights() {
		if w == 0 {
			continue
		}
		ok := m.Load(t.At(r))
		if !ok {
			return v, false
		}
		if len(m.Places) == 0 {
			continue
		}
		for _, a := range m.Places {
			v.places = append(v.places, int32(a))
		}
		v.x = append(v.x, m.Minor.Inverse.Data...)
		v.sizes, v.weights, v.largest = append(v.sizes, int32(len(m.Places))), append(v.weights, w), max(v.largest, len(m.Places))
	}
	return v, true
}

// A multiplier applies a hessian to many vectors, a batch to a thread.
type multiplier struct {
	*hessian
	pool    *parallel.Pool
	workers []*worker
}

// A worker is one thread's scratch space.
type worker struct {
	engine     *dense.Engine
	covariance func(dst, v []float64)
	z, product dense.Matrix // as large as the block
	v, dMu     []float64    // one for each eigenvalue
	space      []float64
}

func newMultiplier(h *hessian, pool *parallel.Pool) *multiplier {
	return &multiplier{h, pool, make([]*worker, pool.Threads())}
}

// apply sets each row of dst to the Hessian times that row of src.
func (m *multiplier) apply(dst, src dense.Matrix) {
	// A wide batch fills the vector registers, but must not take too much memory.
	const leastRows, mostRows, floats = 8, 64, 1 << 19
	widest := min(mostRows, max(leastRows, floats/(m.size+1)))
	batches := min(src.Rows, 2*((src.Rows+2*widest-1)/(2*widest)))
	m.pool.Run(batches, parallel.Func(func(batch, thread int) {
		if m.workers[thread] == nil {
			m.workers[thread] = &worker{
				engine: dense.NewEngine(1), covariance: m.choice.Covariance(),
				z: dense.New(m.b, m.b), product: dense.New(m.b, m.b),
				v: make([]float64, len(m.lambda)), dMu: make([]float64, len(m.lambda)),
			}
		}
		from, to := batch*src.Rows/batches, (batch+1)*src.Rows/batches
		m.applyBatch(m.workers[thread], dst.View(from, 0, to-from, dst.Cols), src.View(from, 0, to-from, src.Cols))
	}))
}

func (m *multiplier) applyBatch(w *worker, dst, src dense.Matrix) {
	dst.View(0, m.size, dst.Rows, dst.Cols-m.size).Zero()
	if m.b > 0 {
		for r := range src.Rows {
			triangle := dst.Row(r)[:m.size]
			dense.MulTo(triangle, src.Row(r)[:m.size], m.unit[:m.size])
			w.congruence(triangle, m.f, dense.N)
		}
		m.throughMinors(w, dst.View(0, 0, dst.Rows, m.size))
	}
	for r := range src.Rows {
		out, x := dst.Row(r), src.Row(r)
		if m.b > 0 {
			w.congruence(out[:m.size], m.f, dense.T)
			dense.Scale(2, out[:m.size]) // an entry off the diagonal is in Z twice
		}
		var sum float64
		for a, l := range m.lambda {
			at := m.onDiagonal(a)
			w.v[a], w.dMu[a] = x[at]*m.unit[at], 0
			sum += w.v[a] * l / m.trace
		}
		w.covariance(w.dMu, w.v)
		for a, l := range m.lambda {
			at := m.onDiagonal(a)
			out[at] = out[at]/2 + w.dMu[a] + m.ofSum*sum*l/m.trace
		}
		for at, unit := range m.unit {
			out[at] = (out[at] + m.own[at]*unit*x[at]) * unit
		}
	}
}

// congruence replaces the lower triangle of a symmetric Z by that of op(F) Z op(F)ᵀ.
func (w *worker) congruence(packed []float64, f dense.Matrix, op dense.Op) {
	for a := range f.Rows {
		copy(w.z.Row(a)[:a+1], packed[score.Triangle(a):])
	}
	w.engine.Mirror(w.z, 1)
	w.engine.Mul(w.product, 1, f, op, w.z, dense.N, 0)
	w.engine.MulLower(w.z, 1, w.product, dense.N, f, !op, 0)
	for a := range f.Rows {
		copy(packed[score.Triangle(a):], w.z.Row(a)[:a+1])
	}
}

// throughMinors replaces each row, the triangle of some H, by Σ w_A C_A⁻¹ H_A C_A⁻¹
// and the prior's term in the diagonal. It lays the rows side by side, so that
// each small product serves all of them at once.
func (m *multiplier) throughMinors(w *worker, rows dense.Matrix) {
	n, most := rows.Rows, m.minors.largest*m.minors.largest
	if need := 2 * (m.size + most) * n; len(w.space) < need {
		w.space = make([]float64, need)
	}
	view := func(data []float64, r, c int) dense.Matrix {
		return dense.Matrix{Rows: r, Cols: c, Stride: c, Data: data}
	}
	h, g := view(w.space, m.size, n), view(w.space[m.size*n:], m.size, n)
	first, second := w.space[2*m.size*n:], w.space[(2*m.size+most)*n:]
	w.engine.Transpose(h, rows)
	clear(g.Data[:m.size*n])
	for a, c := range m.ofDiag {
		dense.Axpy(c, h.Row(score.Triangle(a)+a), g.Row(score.Triangle(a)+a))
	}
	places, inverse := m.minors.places, m.minors.x
	for r, size := range m.minors.sizes {
		k := int(size)
		for a, i := range places[:k] {
			for c, j := range places[:k] {
				copy(first[(a*k+c)*n:], h.Row(score.Triangle(int(max(i, j)))+int(min(i, j))))
			}
		}
		w.engine.Mul(view(second, k, k*n), m.minors.weights[r], view(inverse, k, k), dense.N, view(first, k, k*n), dense.N, 0)
		for a, i := range places[:k] {
			w.engine.Mul(view(first, a+1, n), 1, view(inverse, a+1, k), dense.N, view(second[a*k*n:], k, n), dense.N, 0)
			for c, j := range places[:a+1] {
				dense.Axpy(1, first[c*n:(c+1)*n], g.Row(score.Triangle(int(i))+int(j)))
			}
		}
		places, inverse = places[k:], inverse[k*k:]
	}
	w.engine.Transpose(rows, g)
}
