package fisher

import (
	"math"

	"github.com/dppfit/dppfit/internal/dense"
)

const (
	// rounding is the relative error allowed for in a correlation and in its Cholesky factor.
	rounding = 1e-15
	// negligible is the largest partial correlation that rounding may explain away as zero.
	negligible = 1e-11
	// unusable is the relative error beyond which a minor counts as singular.
	unusable = 1e-4
)

// A minor is the inverse of a principal submatrix, with a bound on the error of
// each entry. Scores are compared after their columns are scaled up, so a weak
// correlation must be told from a zero that rounding has disturbed.
type minor struct {
	r        dense.Matrix // the Cholesky factor
	x, err   dense.Matrix // C_A⁻¹, and the lower triangle of its errors
	accuracy float64      // the largest relative error on the diagonal
	space    []float64
}

func minorCost(size int) float64 { return 4*cube(size) + 40*float64(size*size) + 100 }

// invert reports whether the minor is far enough from singular to be used.
func (m *minor) invert(c dense.Matrix, items []int) bool {
	k := len(items)
	if len(m.space) < 5*k*k {
		m.space = make([]float64, 5*k*k)
	}
	clear(m.space[:5*k*k])
	part := func(i int) dense.Matrix {
		return dense.Matrix{Rows: k, Cols: k, Stride: k, Data: m.space[i*k*k : (i+1)*k*k]}
	}
	r, yt, g := part(0), part(1), part(2)
	m.r, m.x, m.err, m.accuracy = r, part(3), part(4), 0

	for a, i := range items { // C_A = R Rᵀ
		row := r.Row(a)
		for b, j := range items[:a] {
			row[b] = (c.At(i, j) - dot(row[:b], r.Row(b))) / r.At(b, b)
		}
		pivot := c.At(i, i) - dot(row[:a], row)
		if !(pivot > 0) {
			return false
		}
		row[a] = math.Sqrt(pivot)
	}
	for b := range k { // row b of yt is column b of R⁻¹
		y := yt.Row(b)
		y[b] = 1 / r.At(b, b)
		for a := b + 1; a < k; a++ {
			y[a] = -dot(y[b:a], r.Row(a)[b:]) / r.At(a, a)
		}
	}
	for a := range k {
		for b := range a + 1 {
			v := dot(yt.Row(a)[a:], yt.Row(b)[a:])
			m.x.Set(a, b, v)
			m.x.Set(b, a, v)
		}
	}
	for a := range k { // G = |X| |R|, so that the error is rounding · G Gᵀ
		row := g.Row(a)
		for t, x := range m.x.Row(a) {
			for b, v := range r.Row(t)[:t+1] {
				row[b] += math.Abs(x * v)
			}
		}
	}
	for a := range k {
		for b := range a + 1 {
			e := rounding * dot(g.Row(a), g.Row(b))
			if x := math.Abs(m.x.At(a, b)); a != b && x <= 4*e && x <= negligible*math.Sqrt(m.x.At(a, a)*m.x.At(b, b)) {
				m.x.Set(a, b, 0)
				m.x.Set(b, a, 0)
			}
			m.err.Set(a, b, e)
		}
		m.accuracy = max(m.accuracy, m.err.At(a, a)/m.x.At(a, a))
	}
	return m.accuracy < unusable
}

func (m *minor) logDet() (sum float64) {
	for a := range m.r.Rows {
		sum += 2 * math.Log(m.r.At(a, a))
	}
	return sum
}

// dot is for vectors too short to repay a call of dense.Dot. y may be the longer.
func dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}
