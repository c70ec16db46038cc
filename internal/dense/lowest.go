package dense

import "math"

const (
	// bisections find an eigenvalue to 2⁻⁴⁰ of the matrix's size, and then inverseSteps find its vector.
	bisections, inverseSteps = 40, 3
	// leastPivot stands in for a pivot of zero, in a matrix whose largest entry is near 1.
	leastPivot = eps
)

// Below returns, as orthonormal rows and lowest first, the eigenvectors of a symmetric matrix whose
// eigenvalues are under a bound. It reads only the lower triangle. If there are few, it takes a
// fraction of the time of Solve. If there are more than most, it returns false.
func (s *Eigensolver) Below(a Matrix, bound float64, most int) (vectors Matrix, ok bool) {
	s.reduce(a)
	n, pivots := a.Rows, make([]float64, a.Rows)
	bound = math.Ldexp(bound, -s.exponent)
	count := s.factorise(pivots, bound)
	if count > most {
		return vectors, false
	}
	vectors = Carve(&s.vectors, count, n)
	for k := range count {
		low, high := -float64(n), min(bound, float64(n)) // no entry was above 1
		for range bisections {
			middle := (low + high) / 2
			under := s.factorise(pivots, middle)
			if under > k {
				high = middle
			} else {
				low = middle
			}
		}
		s.factorise(pivots, low)
		s.iterate(vectors.View(0, 0, k+1, n), pivots)
	}
	for k := range count {
		for i, x := 2, vectors.Row(k); i < n; i++ {
			subtractAlong(x, s.reflectors.Row(i)[:i])
		}
	}
	return vectors, true
}

// factorise sets the pivots of the matrix less shift·I. It returns how many are
// negative, which is the number of eigenvalues under the shift.
func (t *tridiagonal) factorise(pivots []float64, shift float64) (negative int) {
	for i, d := range t.diagonal {
		pivot := d - shift
		if i > 0 {
			pivot -= t.beside[i-1] * t.beside[i-1] / pivots[i-1]
		}
		if math.Abs(pivot) < leastPivot {
			pivot = leastPivot
		}
		if pivot < 0 {
			negative++
		}
		pivots[i] = pivot
	}
	return negative
}

// iterate sets the last of the vectors by inverse iteration, and keeps it orthogonal to the others.
func (t *tridiagonal) iterate(vectors Matrix, pivots []float64) {
	last := vectors.Rows - 1
	x := vectors.Row(last)
	for i := range x {
		x[i] = math.Sin(float64((i + 1) * (last + 1)))
	}
	for range inverseSteps {
		for i := 1; i < len(x); i++ {
			x[i] -= t.beside[i-1] / pivots[i-1] * x[i-1]
		}
		next := 0.0
		for i := len(x) - 1; i >= 0; i-- {
			x[i] = (x[i] - t.beside[i]*next) / pivots[i]
			next = x[i]
		}
		for k := range 2 * last { // once is not enough where eigenvalues are tied
			subtractAlong(x, vectors.Row(k%last))
		}
		scale(x, 1/math.Sqrt(dot(x, x)))
	}
}
