package dense

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/parallel"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// An Engine holds threads and scratch memory, for one goroutine at a time.
type Engine struct{ pool *parallel.Pool }

// NewEngine returns an Engine with that many threads, or all cores if threads ≤ 0.
func NewEngine(threads int) *Engine { return &Engine{parallel.NewPool(threads)} }

// Close ends the Engine's goroutines.
func (e *Engine) Close() { e.pool.Close() }

// Pool returns the Engine's threads.
func (e *Engine) Pool() *parallel.Pool { return e.pool }

// An Op says whether an operand is transposed.
type Op bool

// The operand as it is, and transposed.
const (
	N Op = false
	T Op = true
)

func (o Op) blas() blas.Transpose {
	if o {
		return blas.Trans
	}
	return blas.NoTrans
}

// Mul sets C = alpha op(A) op(B) + beta C. C shares no memory with A or B.
func (e *Engine) Mul(c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64) {
	if a.Rows*a.Cols == 0 {
		for i := range c.Rows {
			if Scale(beta, c.Row(i)); beta == 0 {
				clear(c.Row(i))
			}
		}
		return
	}
	blas64.Gemm(ta.blas(), tb.blas(), alpha, a.General(), b.General(), beta, c.General())
}

// MulLower is Mul, but leaves C's strict upper triangle undefined.
func (e *Engine) MulLower(c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64) {
	e.Mul(c, alpha, a, ta, b, tb, beta)
}

// Mirror sets m's strict upper triangle to sign times the transpose of its strict lower one.
func (e *Engine) Mirror(m Matrix, sign float64) {
	for i := range m.Rows {
		for j := range i {
			m.Set(j, i, sign*m.At(i, j))
		}
	}
}

// Transpose sets dst = srcᵀ.
func (e *Engine) Transpose(dst, src Matrix) {
	for i := range src.Rows {
		for j, v := range src.Row(i) {
			dst.Set(j, i, v)
		}
	}
}

// Invert inverts m in place. Its symmetric part must be positive definite.
func (e *Engine) Invert(m Matrix) bool {
	for p := range m.Rows {
		row := m.Row(p)
		d := row[p]
		if !(d > 0) {
			return false
		}
		row[p] = 1
		Scale(1/d, row)
		for i := range m.Rows {
			if f := m.At(i, p); i != p {
				m.Set(i, p, 0)
				Axpy(-f, row, m.Row(i))
			}
		}
	}
	return true
}

// Cholesky overwrites m with its lower factor, and zeros above it.
func (e *Engine) Cholesky(m Matrix) bool {
	for i := range m.Rows {
		row := m.Row(i)
		for j := range i {
			row[j] = (row[j] - Dot(row[:j], m.Row(j)[:j])) / m.At(j, j)
		}
		d := row[i] - Dot(row[:i], row[:i])
		if !(d > 4*float64(m.Rows)*0x1p-52*math.Abs(row[i])) {
			return false
		}
		row[i] = math.Sqrt(d)
		clear(row[i+1:])
	}
	return true
}

// InvertSPD inverts m in place. It reads the lower triangle and writes both.
func (e *Engine) InvertSPD(m Matrix) (logDet float64, ok bool) {
	if !e.Cholesky(m) {
		return math.Inf(-1), false
	}
	for i := range m.Rows {
		logDet += 2 * math.Log(m.At(i, i))
	}
	if m.Rows > 0 {
		lapack64.Potri(blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: m.Rows, Stride: m.Stride, Data: m.Data})
	}
	e.Mirror(m, 1)
	return logDet, true
}

// Eigen returns the eigenvalues of the symmetric a, descending, and its eigenvectors as columns.
func (e *Engine) Eigen(a Matrix) (values []float64, vectors Matrix) {
	n := a.Rows
	values, vectors = make([]float64, n), a.Clone()
	if n == 0 {
		return values, vectors
	}
	work := make([]float64, 64*n)
	lapack64.Syev(lapack.EVCompute, blas64.Symmetric{Uplo: blas.Lower, N: n, Stride: vectors.Stride, Data: vectors.Data}, values, work, len(work))
	slices.Reverse(values)
	for i := range n {
		slices.Reverse(vectors.Row(i))
	}
	return values, vectors
}

// Eigenvalues returns the eigenvalues of the symmetric a, descending.
func (e *Engine) Eigenvalues(a Matrix) []float64 {
	values, _ := e.Eigen(a)
	return values
}

// EigenPSD is Eigen for a semidefinite matrix, whose rank is judged on its correlations.
func (e *Engine) EigenPSD(a Matrix) (values []float64, vectors Matrix, ok bool) {
	c := New(a.Rows, a.Rows)
	for i := range a.Rows {
		for j, v := range a.Row(i)[:i+1] {
			if v != 0 {
				v /= math.Sqrt(a.At(i, i)) * math.Sqrt(a.At(j, j))
				if !(math.Abs(v) < 2) {
					return nil, Matrix{}, false
				}
				c.Set(i, j, v)
			}
		}
	}
	values, vectors = e.Eigen(a)
	tolerance := 16 * float64(a.Rows) * 0x1p-52
	for i, v := range e.Eigenvalues(c) {
		if v < -tolerance {
			return nil, Matrix{}, false
		}
		if v < tolerance || values[i] < 0 {
			values[i] = 0
		}
	}
	return values, vectors, true
}

// MulVec sets y = op(A) x.
func (e *Engine) MulVec(y []float64, a Matrix, ta Op, x []float64) {
	clear(y)
	for i := range a.Rows {
		if ta {
			Axpy(x[i], a.Row(i), y)
		} else {
			y[i] = Dot(a.Row(i), x)
		}
	}
}

// Dot returns xᵀy.
func Dot(x, y []float64) float64 { return floats.Dot(x, y) }

// Axpy adds alpha x to y.
func Axpy(alpha float64, x, y []float64) { floats.AddScaled(y, alpha, x) }

// Scale multiplies x by alpha.
func Scale(alpha float64, x []float64) { floats.Scale(alpha, x) }

// MulTo sets dst to the elementwise product of x and y.
func MulTo(dst, x, y []float64) { floats.MulTo(dst, x, y) }

// RatioStep adds an item to the ratios r[k] = e_{k+1}/e_k.
func RatioStep(next, q, r []float64, lambda float64) {
	keep := 1.0
	for k, v := range r {
		s := v + lambda
		q[k], next[k], keep = lambda/s, s*keep, v/s
	}
}

// FlowStep moves the share q[k] of w[k+1] to w[k], and returns the total moved.
func FlowStep(w, q []float64) (total float64) {
	for k, v := range q {
		t := w[k+1] * v
		w[k+1] -= t
		w[k] += t
		total += t
	}
	return total
}

// Minors is a plan for the principal minors of many subsets.
type Minors struct{ sets [][]int32 }

// NewMinors plans for count subsets of n items. Subset r is at(r), in increasing order.
func NewMinors(_, count int, at func(r int) []int32) *Minors {
	m := &Minors{make([][]int32, count)}
	for r := range m.sets {
		m.sets[r] = slices.Clone(at(r))
	}
	return m
}

func gather(buffer *[]float64, l Matrix, set []int32) Matrix {
	a := carve(buffer, len(set), len(set))
	for i, p := range set {
		for j, q := range set[:i+1] {
			a.Set(i, j, l.At(int(p), int(q)))
		}
	}
	return a
}

// LogDets sets dst[r] = log det L_A for each subset A, or −Inf if it is singular.
func (e *Engine) LogDets(m *Minors, l Matrix, dst []float64) {
	var buffer []float64
	for r, set := range m.sets {
		dst[r], _ = e.InvertSPD(gather(&buffer, l, set))
	}
}

// AddInverses returns Σ w_r log det L_A, and adds c w_r L_A⁻¹ to g's lower triangle.
func (e *Engine) AddInverses(m *Minors, l Matrix, weights []float64, c float64, g Matrix) (sum float64) {
	var buffer []float64
	for r, set := range m.sets {
		if weights[r] == 0 {
			continue
		}
		a := gather(&buffer, l, set)
		logDet, ok := e.InvertSPD(a)
		if !ok {
			return logDet
		}
		sum += weights[r] * logDet
		for i, p := range set {
			for j, q := range set[:i+1] {
				g.Row(int(p))[q] += c * weights[r] * a.At(i, j)
			}
		}
	}
	return sum
}
