package structured

import (
	"math/cmplx"

	"github.com/dppfit/dppfit/internal/dense"
)

// A split matrix is complex, and held as its two parts.
type split struct{ re, im dense.Matrix }

func (m split) view(i, j, r, c int) split { return split{m.re.View(i, j, r, c), m.im.View(i, j, r, c)} }

func (m split) zero() {
	m.re.Zero()
	m.im.Zero()
}

// A realProduct is dense.Engine.Mul or MulLower.
type realProduct func(c dense.Matrix, alpha float64, a dense.Matrix, ta dense.Op, b dense.Matrix, tb dense.Op, beta float64)

// mul sets m = alpha op(A) op(B) + beta m. Nothing is conjugated.
func (m split) mul(product realProduct, alpha float64, a split, ta dense.Op, b split, tb dense.Op, beta float64) {
	product(m.re, alpha, a.re, ta, b.re, tb, beta)
	product(m.re, -alpha, a.im, ta, b.im, tb, 1)
	product(m.im, alpha, a.re, ta, b.im, tb, beta)
	product(m.im, alpha, a.im, ta, b.re, tb, 1)
}

// leaf is the size at which recursion gives way to plain loops.
const leaf = 8

// factorise reads the lower triangle of a symmetric m = CCᵀ whose real part is
// positive definite, and returns log det m. Every pivot has a positive real part,
// so none need be exchanged and the phase is continuous. It spoils m and spare,
// which has the same shape, and with invert it leaves C⁻¹ in m.
func (m split) factorise(e *dense.Engine, spare split, invert bool) (logDet complex128) {
	n := m.re.Rows
	if n <= leaf {
		return m.factoriseLeaf()
	}
	h := (n/2 + leaf - 1) / leaf * leaf
	a, b, c, d := m.view(0, 0, h, h), m.view(0, h, h, n-h), m.view(h, 0, n-h, h), m.view(h, h, n-h, n-h)
	below := spare.view(h, 0, n-h, h) // that quarter of C
	logDet = a.factorise(e, spare.view(0, 0, h, h), true)
	below.mul(e.Mul, 1, c, dense.N, a, dense.T, 0)
	d.mul(e.MulLower, -1, below, dense.N, below, dense.T, 1)
	logDet += d.factorise(e, spare.view(h, h, n-h, n-h), invert)
	if invert {
		c.mul(e.Mul, 1, below, dense.N, a, dense.N, 0)
		below.mul(e.Mul, -1, d, dense.N, c, dense.N, 0)
		c.re.CopyFrom(below.re)
		c.im.CopyFrom(below.im)
		b.zero()
	}
	return logDet
}

// factoriseLeaf always leaves C⁻¹.
func (m split) factoriseLeaf() (logDet complex128) {
	var factor, inverse [leaf][leaf]complex128
	for i := range m.re.Rows {
		row := &factor[i]
		for j := range i + 1 {
			row[j] = complex(m.re.At(i, j), m.im.At(i, j))
			for p := range j {
				row[j] -= row[p] * factor[j][p]
			}
			if j < i {
				row[j] *= inverse[j][j]
			}
		}
		logDet += cmplx.Log(row[i])
		inverse[i][i] = 1 / cmplx.Sqrt(row[i])
		for j := range m.re.Cols {
			for p := j; p < i; p++ {
				inverse[i][j] -= inverse[i][i] * row[p] * inverse[p][j]
			}
			m.re.Set(i, j, real(inverse[i][j]))
			m.im.Set(i, j, imag(inverse[i][j]))
		}
	}
	return logDet
}

// invert sets dst to the inverse of a matrix as factorise takes it, and spoils that.
func (m split) invert(e *dense.Engine, dst split) {
	const band = 48 // rows of C⁻ᵀC⁻¹ at a time, which skips most of the zeros of C⁻¹
	n := m.re.Rows
	m.factorise(e, dst, true)
	for i := 0; i < n; i += band {
		h := min(band, n-i)
		dst.view(i, 0, h, i+h).mul(e.Mul, 1, m.view(i, i, n-i, h), dense.T, m.view(i, 0, n-i, i+h), dense.N, 0)
	}
	e.Mirror(dst.re, 1)
	e.Mirror(dst.im, 1)
}
