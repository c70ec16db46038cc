package score

import (
	"math"

	"github.com/dppfit/dppfit/internal/dense"
)

const (
	// Rounding is the relative error allowed for in a correlation and in its Cholesky factor.
	Rounding = 1e-15
	// Negligible is the largest partial correlation that rounding may explain away as zero.
	Negligible = 1e-11
	// unusable is the relative error beyond which a minor counts as singular.
	unusable = 1e-4
)

// A Minor is the inverse of a principal submatrix, with a bound on the error of
// each entry. Scores are compared after their columns are scaled up, so a weak
// correlation must be told from a zero that rounding has disturbed.
type Minor struct {
	r              dense.Matrix // the Cholesky factor
	Inverse, Error dense.Matrix // C_A⁻¹, and the lower triangle of its errors
	Accuracy       float64      // the largest relative error on the diagonal
	space          []float64
}

// Invert reports whether the minor is far enough from singular to be used.
func (m *Minor) Invert(c dense.Matrix, items []int) bool {
	k := len(items)
	if len(m.space) < 5*k*k {
		m.space = make([]float64, 5*k*k)
	}
	clear(m.space[:5*k*k])
	part := func(i int) dense.Matrix {
		return dense.Matrix{Rows: k, Cols: k, Stride: k, Data: m.space[i*k*k : (i+1)*k*k]}
	}
	r, yt, g := part(0), part(1), part(2)
	m.r, m.Inverse, m.Error, m.Accuracy = r, part(3), part(4), 0

	for a, i := range items { // C_A = R Rᵀ
		row := r.Row(a)
		for b, j := range items[:a] {
			row[b] = (c.At(i, j) - Dot(row[:b], r.Row(b))) / r.At(b, b)
		}
		pivot := c.At(i, i) - Dot(row[:a], row)
		if !(pivot > 0) {
			return false
		}
		row[a] = math.Sqrt(pivot)
	}
	for b := range k { // row b of yt is column b of R⁻¹
		y := yt.Row(b)
		y[b] = 1 / r.At(b, b)
		for a := b + 1; a < k; a++ {
			y[a] = -Dot(y[b:a], r.Row(a)[b:]) / r.At(a, a)
		}
	}
	for a := range k {
		for b := range a + 1 {
			v := Dot(yt.Row(a)[a:], yt.Row(b)[a:])
			m.Inverse.Set(a, b, v)
			m.Inverse.Set(b, a, v)
		}
	}
	for a := range k { // G = |X| |R|, so that the error is rounding · G Gᵀ
		row := g.Row(a)
		for t, x := range m.Inverse.Row(a) {
			for b, v := range r.Row(t)[:t+1] {
				row[b] += math.Abs(x * v)
			}
		}
	}
	for a := range k {
		for b := range a + 1 {
			e := Rounding * Dot(g.Row(a), g.Row(b))
			if x := math.Abs(m.Inverse.At(a, b)); a != b && x <= 4*e && x <= Negligible*math.Sqrt(m.Inverse.At(a, a)*m.Inverse.At(b, b)) {
				m.Inverse.Set(a, b, 0)
				m.Inverse.Set(b, a, 0)
			}
			m.Error.Set(a, b, e)
		}
		m.Accuracy = max(m.Accuracy, m.Error.At(a, a)/m.Inverse.At(a, a))
	}
	return m.Accuracy < unusable
}

func (m *Minor) logDet() (sum float64) {
	for a := range m.r.Rows {
		sum += 2 * math.Log(m.r.At(a, a))
	}
	return sum
}

// Dot is for vectors too short to repay a call of dense.Dot. y may be the longer.
func Dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}
