package dense

import "math"

// leaf is the size at which recursion gives way to plain loops.
const leaf = 8

// halve returns where to split n > leaf rows, so that both parts stay aligned.
func halve(n int) int { return roundUp(ceilDiv(n, 2), leaf) }

// quarters returns the four blocks of a square matrix.
func (m Matrix) quarters() (a, b, c, d Matrix) {
	h := halve(m.Rows)
	r := m.Rows - h
	return m.View(0, 0, h, h), m.View(0, h, h, r), m.View(h, 0, r, h), m.View(h, h, r, r)
}

// Invert inverts m in place. It does not pivot, so m's symmetric part must be
// positive definite. It returns false, and leaves m undefined, on a pivot that
// shows otherwise.
func (e *Engine) Invert(m Matrix) bool {
	n := m.Rows
	m.mustBe(n, n)
	need := 0
	for ; n > leaf; n = halve(n) {
		need += 2 * halve(n) * (halve(n) + line)
	}
	return e.invert(m, grow(&e.blocks, need))
}

// invert uses the Schur complement of the first quarter.
func (e *Engine) invert(m Matrix, free []float64) bool {
	if m.Rows <= leaf {
		return invertLeaf(m)
	}
	a, b, c, d := m.quarters()
	if !e.invert(a, free) {
		return false
	}
	x := Carve(&free, b.Rows, b.Cols)
	free = free[len(x.Data):]
	e.Mul(x, 1, a, N, b, N, 0)
	e.Mul(d, -1, c, N, x, N, 1)
	if !e.invert(d, free) {
		return false
	}
	y := Carve(&free, c.Rows, c.Cols)
	e.Mul(y, 1, c, N, a, N, 0)
	e.Mul(b, -1, x, N, d, N, 0)
	e.Mul(c, -1, d, N, y, N, 0)
	e.Mul(a, -1, x, N, c, N, 1)
	return true
}

// invertLeaf is Gauss–Jordan elimination, on rows of a fixed length for speed.
func invertLeaf(m Matrix) bool {
	var all [leaf][leaf]float64
	rows := all[:m.Rows]
	for i := range rows {
		copy(rows[i][:], m.Row(i))
	}
	for p := range rows {
		q := &rows[p]
		if !(q[p] > 0 && q[p] <= math.MaxFloat64) {
			return false
		}
		f := 1 / q[p]
		q[p] = 1
		q0, q1, q2, q3, q4, q5, q6, q7 := f*q[0], f*q[1], f*q[2], f*q[3], f*q[4], f*q[5], f*q[6], f*q[7]
		for i := range rows {
			r := &rows[i]
			f, r[p] = r[p], 0
			r[0], r[1], r[2], r[3] = r[0]-f*q0, r[1]-f*q1, r[2]-f*q2, r[3]-f*q3
			r[4], r[5], r[6], r[7] = r[4]-f*q4, r[5]-f*q5, r[6]-f*q6, r[7]-f*q7
		}
		q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7] = q0, q1, q2, q3, q4, q5, q6, q7
	}
	for i := range rows {
		copy(m.Row(i), rows[i][:])
	}
	return true
}

// Cholesky reads m's lower triangle, and overwrites m with its lower factor and
// zeros above. It returns false, and leaves m undefined, unless m is positive
// definite beyond rounding, judged on its correlations.
func (e *Engine) Cholesky(m Matrix) bool {
	n := m.Rows
	m.mustBe(n, n)
	work := Carve(&e.noise, 2, n)
	noise, spread := work.Row(0), work.Row(1)
	for i := range noise {
		noise[i] = rounding(n, m.At(i, i))
	}
	if !e.cholesky(m) {
		return false
	}
	for i := range n {
		row := m.Row(i)
		clear(row[i+1:])
		pivot := row[i] * row[i]
		mulTo(spread[:i], row, noise)
		if !(pivot > noise[i]+dot(spread[:i], row)) {
			return false
		}
		noise[i] /= pivot
	}
	return true
}

func (e *Engine) cholesky(m Matrix) bool {
	if m.Rows <= leaf {
		for i := range m.Rows {
			row := m.Row(i)
			substitute(m.View(i, 0, 1, i), m)
			pivot := row[i] - dotGo(row[:i], row)
			if !(pivot > 0) {
				return false
			}
			row[i] = math.Sqrt(pivot)
		}
		return true
	}
	a, _, c, d := m.quarters()
	if !e.cholesky(a) {
		return false
	}
	e.solve(c, a)
	e.MulLower(d, -1, c, N, c, T, 1)
	return e.cholesky(d)
}

// solve sets X = X L⁻ᵀ for a lower triangular L.
func (e *Engine) solve(x, l Matrix) {
	switch {
	case l.Rows < leaf:
		substitute(x, l)
		return
	case l.Rows == leaf:
		substituteLeaf(x, l)
		return
	}
	a, _, c, d := l.quarters()
	left, right := x.View(0, 0, x.Rows, a.Rows), x.View(0, a.Rows, x.Rows, d.Rows)
	e.solve(left, a)
	e.Mul(right, -1, left, N, c, T, 1)
	e.solve(right, d)
}

// substitute is solve for a few columns. The rows are the inner loop, since
// they do not wait for each other.
func substitute(x, l Matrix) {
	for j := range x.Cols {
		lj, f := l.Row(j)[:j], 1/l.At(j, j)
		for i := range x.Rows {
			row := x.Data[i*x.Stride:][:j+1]
			row[j] = (row[j] - dotGo(lj, row)) * f
		}
	}
}

// substituteLeaf is substitute written out for a whole leaf, the usual case.
func substituteLeaf(x, l Matrix) {
	var m [leaf][leaf]float64
	for j := range m {
		copy(m[j][:j], l.Row(j))
		m[j][j] = 1 / l.At(j, j)
	}
	for i := range x.Rows {
		r := (*[leaf]float64)(x.Data[i*x.Stride:])
		a := r[0] * m[0][0]
		b := (r[1] - a*m[1][0]) * m[1][1]
		c := (r[2] - a*m[2][0] - b*m[2][1]) * m[2][2]
		d := (r[3] - a*m[3][0] - b*m[3][1] - c*m[3][2]) * m[3][3]
		e := (r[4] - a*m[4][0] - b*m[4][1] - c*m[4][2] - d*m[4][3]) * m[4][4]
		f := (r[5] - a*m[5][0] - b*m[5][1] - c*m[5][2] - d*m[5][3] - e*m[5][4]) * m[5][5]
		g := (r[6] - a*m[6][0] - b*m[6][1] - c*m[6][2] - d*m[6][3] - e*m[6][4] - f*m[6][5]) * m[6][6]
		h := (r[7] - a*m[7][0] - b*m[7][1] - c*m[7][2] - d*m[7][3] - e*m[7][4] - f*m[7][5] - g*m[7][6]) * m[7][7]
		r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7] = a, b, c, d, e, f, g, h
	}
}

// LogDetSPD is Cholesky, and also returns log det m, or −Inf if it fails.
func (e *Engine) LogDetSPD(m Matrix) (logDet float64, ok bool) {
	ok = e.Cholesky(m)
	if !ok {
		return math.Inf(-1), false
	}
	for i := range m.Rows {
		logDet += 2 * math.Log(m.At(i, i))
	}
	return logDet, true
}

// InvertSPD reads m's lower triangle, and overwrites all of m with its inverse.
// It fails as Cholesky does, with logDet = −Inf.
func (e *Engine) InvertSPD(m Matrix) (logDet float64, ok bool) {
	logDet, ok = e.LogDetSPD(m)
	if !ok {
		return logDet, false
	}

	// The inverse is U Uᵀ with U = L⁻ᵀ. Bands of rows skip most of U's zeros.
	const band = 96
	n := m.Rows
	u := Carve(&e.factor, n, n)
	u.SetIdentity()
	for i := 0; i < n; i += band {
		e.solve(u.View(i, i, min(band, n-i), n-i), m.View(i, i, n-i, n-i))
	}
	for i := 0; i < n; i += band {
		h := min(band, n-i)
		e.Mul(m.View(i, 0, h, i+h), 1, u.View(i, i, h, n-i), N, u.View(0, i, i+h, n-i), T, 0)
	}
	e.Mirror(m, 1)
	return logDet, true
}

// SetIdentity overwrites a square matrix.
func (m Matrix) SetIdentity() {
	m.Zero()
	for i := range m.Rows {
		m.Set(i, i, 1)
	}
}
