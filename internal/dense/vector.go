package dense

func mustMatch(a, b int) {
	if a != b {
		panic(errShape)
	}
}

// Dot returns xᵀy.
func Dot(x, y []float64) float64 {
	mustMatch(len(x), len(y))
	return dot(x, y)
}

// DotsAtOnce is the number of rows that share one pass of Dots over x.
const DotsAtOnce = 4

// Dots sets dst[a] to the product of x with the first len(x) values of rows[a].
// A product's rounding does not depend on the other rows.
func Dots(dst, x []float64, rows [][]float64) {
	mustMatch(len(dst), len(rows))
	n := len(x)
	for ; len(rows) >= DotsAtOnce; dst, rows = dst[DotsAtOnce:], rows[DotsAtOnce:] {
		fourDots(x, rows[0][:n], rows[1][:n], rows[2][:n], rows[3][:n], (*[DotsAtOnce]float64)(dst))
	}
	if last := len(rows) - 1; last >= 0 {
		var sums [DotsAtOnce]float64
		fourDots(x, rows[0][:n], rows[last/2][:n], rows[last][:n], rows[last][:n], &sums)
		dst[0], dst[last/2], dst[last] = sums[0], sums[1], sums[2]
	}
}

// Sum returns the sum of x.
func Sum(x []float64) float64 { return total(x) }

// Axpy adds alpha x to y.
func Axpy(alpha float64, x, y []float64) {
	mustMatch(len(x), len(y))
	axpy(x, y, alpha)
}

// Scale multiplies x by alpha.
func Scale(alpha float64, x []float64) { scale(x, alpha) }

// MulTo sets dst to the elementwise product of x and y. It may be either of them.
func MulTo(dst, x, y []float64) {
	mustMatch(len(dst), len(x))
	mustMatch(len(dst), len(y))
	mulTo(dst, x, y)
}

// HornerStep sets y to (y + c) x, elementwise.
func HornerStep(y, x []float64, c float64) {
	mustMatch(len(y), len(x))
	hornerStep(y, x, c)
}

// PrefetchRows starts to bring the listed rows of a large matrix into the cache. It changes no result.
func PrefetchRows(a *Matrix, rows []int32) {
	const cached = 1 << 15 // entries that stay in the second cache anyway
	if len(rows) > 0 && len(a.Data) > cached {
		prefetchRows(a.Data, rows, a.Stride)
	}
}

// AddToRows adds alpha x to each of the listed rows of a.
func AddToRows(a Matrix, rows []int32, alpha float64, x []float64) {
	a.mustHave(rows, len(x))
	if len(rows) > 0 {
		addToRows(x, a.Data, rows, a.Stride, alpha)
	}
}

func (m *Matrix) mustHave(rows []int32, cols int) {
	m.mustBe(m.Rows, cols)
	n := uint(m.Rows)
	for _, i := range rows {
		if uint(i) >= n {
			panic(errShape)
		}
	}
}

// RatioStep adds an item of eigenvalue λ to the ratios r[k] = e_{k+1}/e_k of
// elementary symmetric polynomials. With r[−1] infinite, it sets
//
//	q[k] = λ/(r[k]+λ)    next[k] = (r[k]+λ) · r[k−1]/(r[k−1]+λ)
//
// Neither may share memory with r.
func RatioStep(next, q, r []float64, lambda float64) {
	if len(r) == 0 {
		return
	}
	next[0], q[0] = r[0]+lambda, lambda/(r[0]+lambda)
	ratios(next[1:len(r)], q[1:len(r)], r, lambda)
}

// FlowStep moves the share q[k] of the old w[k+1] to w[k], for each k, and
// returns the total moved. It is the way back through RatioStep.
func FlowStep(w, q []float64) float64 {
	n := len(q)
	mustMatch(len(w), n+1)
	if n == 0 {
		return 0
	}
	first := w[1] * q[0]
	w[0] += first
	rest := flows(w[1:], q)
	w[n] -= float64(w[n] * q[n-1])
	return first + rest
}

// MulVec sets y = op(A) x. The vectors share no memory.
func (e *Engine) MulVec(y []float64, a Matrix, ta Op, x []float64) {
	a.mustBe(ta.shape(len(y), len(x)))
	if len(x) == 0 || len(y) == 0 {
		clear(y)
		return
	}
	t := &e.mulVec
	t.y, t.a, t.ta, t.x = y, a, ta, x
	t.width = min(max(roundUp(a.Cols/8, 64), 512), 4096) // a part of a vector stays in the first cache
	t.parts = ceilDiv(a.Cols, t.width)
	pool := e.poolIf(a.Rows*a.Cols >= 1<<15)
	if ta == T {
		pool.Run(t.parts, t)
		return
	}
	t.partial = Carve(&t.buffer, t.parts, a.Rows)
	pool.Run(t.parts*ceilDiv(a.Rows, mulVecRows), t)
	copy(y, t.partial.Row(0))
	for part := 1; part < t.parts; part++ {
		axpy(t.partial.Row(part), y, 1)
	}
}

const mulVecRows = 128

// mulVec cuts A into parts by columns and, for A x, by rows as well.
type mulVec struct {
	x, y, buffer []float64
	a, partial   Matrix
	ta           Op
	width, parts int
}

func (t *mulVec) Do(piece, _ int) {
	part, top := piece%t.parts, piece/t.parts*mulVecRows
	lo, hi := part*t.width, min((part+1)*t.width, t.a.Cols)
	if t.ta == T {
		clear(t.y[lo:hi])
		for i, x := range t.x {
			axpy(t.a.Row(i)[lo:hi], t.y[lo:hi], x)
		}
		return
	}
	for i := top; i < min(top+mulVecRows, t.a.Rows); i++ {
		t.partial.Set(part, i, dot(t.a.Row(i)[lo:hi], t.x[lo:hi]))
	}
}
