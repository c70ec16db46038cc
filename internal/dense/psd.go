package dense

import (
	"math"
	"slices"
)

// mild is the widest ratio of eigenvalues for which Eigen, whose errors are
// relative to the largest, leaves the smallest with ten digits.
const mild = 1e5

// EigenPSD is Eigen for a semidefinite a = Q C Q, whose scales Q may span many
// orders of magnitude. Rank and definiteness are judged on the correlations C.
// Eigenvalues past the rank are exactly 0, and the accuracy of each other one,
// relative to its own size, depends on C alone. It reports false if a is not
// finite, or is indefinite beyond rounding.
func (e *Engine) EigenPSD(a Matrix) (values []float64, vectors Matrix, ok bool) {
	n := a.Rows
	a.mustBe(n, n)
	q, ok := scalesOf(a)
	if !ok {
		return nil, Matrix{}, false
	}
	if n > 0 && slices.Max(q) < math.Sqrt(mild)*slices.Min(q) {
		if values, vectors = e.Eigen(a); values[0] < mild*values[n-1] {
			return values, vectors, true
		}
	}
	g, ok := e.correlationFactor(a, q)
	if !ok {
		return nil, Matrix{}, false
	}

	// Turning G from the right errs in each row by little relative to that row.
	// So Eigen can safely do most of Jacobi's work, one tier of columns at a time.
	rank, cuts := g.Cols, tiers(g, q)
	for i, s := range q {
		scale(g.Row(i), s)
	}
	f := New(rank, n)
	for i, end := range cuts[:len(cuts)-1] {
		start := cuts[i+1]
		tier, gram := g.View(0, start, n, end-start), New(end-start, end-start)
		e.MulLower(gram, 1, tier, T, tier, N, 0)
		_, turn := e.Eigen(gram)
		e.Mul(f.View(start, 0, end-start, n), 1, turn, T, tier, T, 0)
	}
	values = make([]float64, n)
	orthogonalise(f, values[:rank])

	vectors = New(n, n)
	for j, from := range new(sorter).descending(values[:rank]) {
		length := math.Sqrt(values[j])
		for i, x := range f.Row(from) {
			vectors.Set(i, j, x/length)
		}
	}
	e.complete(vectors, rank)
	return values, vectors, true
}

// PivotedLogDet is LogDets for the one minor of l with those items. It is far
// slower, but calls singular only what rounding cannot tell from singular.
func (e *Engine) PivotedLogDet(l Matrix, items []int32) (logDet float64) {
	a := e.gather(l, items)
	q, ok := scalesOf(a)
	if !ok {
		return math.Inf(-1)
	}
	g, ok := e.correlationFactor(a, q)
	if !ok || g.Cols < g.Rows {
		return math.Inf(-1)
	}
	for j := range q {
		var pivot float64 // the largest entry of its column
		for i := range q {
			pivot = max(pivot, g.At(i, j))
		}
		logDet += 2 * math.Log(pivot*q[j])
	}
	return logDet
}

// scalesOf returns the roots of a's diagonal, and whether all are finite.
func scalesOf(a Matrix) (q []float64, ok bool) {
	q = make([]float64, a.Rows)
	for i := range q {
		if q[i] = math.Sqrt(a.At(i, i)); !(q[i] <= math.MaxFloat64) {
			return nil, false
		}
	}
	return q, true
}

// correlationFactor returns an n×rank G with G Gᵀ = corr(a), by Cholesky's
// method with pivoting. The scales q are the roots of a's diagonal.
func (e *Engine) correlationFactor(a Matrix, q []float64) (g Matrix, ok bool) {
	n := a.Rows
	correlation := func(i, j int) float64 {
		x := a.At(max(i, j), min(i, j))
		if x == 0 {
			return 0
		}
		return x / q[i] / q[j]
	}
	g = New(n, n)
	open, left := make([]int, n), make([]float64, n) // the rows not yet pivots, and their remaining variances
	for i := range open {
		open[i], left[i] = i, math.Round(correlation(i, i))
	}
	rank, noise := 0, 8*eps*float64(n)
	residual := func(i, j int) float64 { return correlation(i, j) - dot(g.Row(i)[:rank], g.Row(j)) }
	for ; rank < n; rank++ {
		best := slices.Index(left, slices.Max(left))
		if best < 0 || left[best] <= noise {
			break
		}
		p, root := open[best], math.Sqrt(left[best])
		open, left = slices.Delete(open, best, best+1), slices.Delete(left, best, best+1)
		g.Set(p, rank, root)
		for at, i := range open {
			x := residual(i, p) / root
			g.Set(i, rank, x)
			left[at] -= x * x
		}
	}
	// Elimination magnifies the rounding in what is left, so allow it more.
	for at, i := range open {
		for _, j := range open[:at+1] {
			if !(math.Abs(residual(i, j)) <= 128*noise) {
				return Matrix{}, false
			}
		}
	}
	return g.View(0, 0, n, rank), true
}

// tiers turns G from the right until the columns of Q G fall into groups, each
// of lengths close enough for Eigen. It returns their bounds, descending to 0.
func tiers(g Matrix, q []float64) []int {
	const span = 1e5
	cuts := []int{g.Cols}
	if g.Cols == 0 || slices.Max(q) <= span*slices.Min(q) {
		return append(cuts, 0)
	}
	// Each reflection moves the longest remaining row of Q G into one column.
	lengths, v, top := make([]float64, g.Rows), make([]float64, g.Cols), 0.0
	measure := func(i int, row []float64) { lengths[i] = q[i] * math.Sqrt(dot(row, row)) }
	for i := range lengths {
		measure(i, g.Row(i))
	}
	for end := g.Cols; end > 0; end-- {
		longest := slices.Max(lengths)
		if span*longest < top {
			cuts, top = append(cuts, end), 0
		}
		top = max(top, longest)
		p := slices.Index(lengths, longest)
		v = v[:copy(v, g.Row(p)[:end])]
		clear(g.Row(p)[:end])
		g.Set(p, end-1, householder(v))
		lengths[p] = -1
		for i, length := range lengths {
			if row := g.Row(i)[:end]; length >= 0 {
				axpy(v, row, -dot(v, row))
				measure(i, row[:end-1])
			}
		}
	}
	return append(cuts, 0)
}

// orthogonalise rotates pairs of f's rows until all are orthogonal, by the
// one-sided Jacobi method, and gives their squared lengths.
func orthogonalise(f Matrix, squares []float64) {
	const mostSweeps = 100 // far more than the widest scales need
	tolerance := 2 * eps * math.Sqrt(float64(f.Cols))
	for i := range squares {
		squares[i] = dot(f.Row(i), f.Row(i))
	}
	for sweep, turned := 0, true; turned && sweep < mostSweeps; sweep++ {
		turned = false
		order := new(sorter).descending(slices.Clone(squares))
		for at, i := range order {
			for _, j := range order[at+1:] {
				x, y := f.Row(i), f.Row(j)
				xy := dot(x, y)
				if math.Abs(xy) <= tolerance*math.Sqrt(squares[i])*math.Sqrt(squares[j]) {
					continue
				}
				half := (squares[j] - squares[i]) / 2
				t := xy / (half + math.Copysign(math.Hypot(half, xy), half))
				c := 1 / math.Sqrt(1+t*t)
				rotate(x, y, c, c*t)
				squares[i], squares[j], turned = dot(x, x), dot(y, y), true
			}
		}
	}
}

// complete extends the first rank columns of u to an orthonormal basis, with
// the leading eigenvectors of the projector onto their complement.
func (e *Engine) complete(u Matrix, rank int) {
	n := u.Rows
	if rank == n {
		return
	}
	known, projector := u.View(0, 0, n, rank), New(n, n)
	projector.SetIdentity()
	e.MulLower(projector, -1, known, N, known, T, 1)
	_, rest := e.Eigen(projector)
	u.View(0, rank, n, n-rank).CopyFrom(rest.View(0, 0, n, n-rank))
}
