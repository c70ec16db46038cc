package lowrank

import (
	"math/cmplx"

	"github.com/dppfit/dppfit/internal/dense"
)

// A Split matrix is complex, and held as its two parts.
type Split struct{ Re, Im dense.Matrix }

func (m Split) view(i, j, r, c int) Split { return Split{m.Re.View(i, j, r, c), m.Im.View(i, j, r, c)} }

func (m Split) zero() {
	m.Re.Zero()
	m.Im.Zero()
}

// A realProduct is dense.Engine.Mul or MulLower.
type realProduct func(c dense.Matrix, alpha float64, a dense.Matrix, ta dense.Op, b dense.Matrix, tb dense.Op, beta float64)

// mul sets m = alpha op(A) op(B) + beta m. Nothing is conjugated.
func (m Split) mul(product realProduct, alpha float64, a Split, ta dense.Op, b Split, tb dense.Op, beta float64) {
	product(m.Re, alpha, a.Re, ta, b.Re, tb, beta)
	product(m.Re, -alpha, a.Im, ta, b.Im, tb, 1)
	product(m.Im, alpha, a.Re, ta, b.Im, tb, beta)
	product(m.Im, alpha, a.Im, ta, b.Re, tb, 1)
}

// leaf is the size at which recursion gives way to plain loops.
const leaf = 8

// factorise reads the lower triangle of a symmetric m = CCᵀ whose real part is
// positive definite, and returns log det m. Every pivot has a positive real part,
// so none need be exchanged and the phase is continuous. It spoils m and spare,
// which has the same shape, and with invert it leaves C⁻¹ in m.
func (m Split) factorise(e *dense.Engine, spare Split, invert bool) (logDet complex128) {
	n := m.Re.Rows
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
		c.Re.CopyFrom(below.Re)
		c.Im.CopyFrom(below.Im)
		b.zero()
	}
	return logDet
}

// factoriseLeaf always leaves C⁻¹.
func (m Split) factoriseLeaf() (logDet complex128) {
	var factor, inverse [leaf][leaf]complex128
	for i := range m.Re.Rows {
		row := &factor[i]
		for j := range i + 1 {
			row[j] = complex(m.Re.At(i, j), m.Im.At(i, j))
			for p := range j {
				row[j] -= row[p] * factor[j][p]
			}
			if j < i {
				row[j] *= inverse[j][j]
			}
		}
		logDet += cmplx.Log(row[i])
		inverse[i][i] = 1 / cmplx.Sqrt(row[i])
		for j := range m.Re.Cols {
			for p := j; p < i; p++ {
				inverse[i][j] -= inverse[i][i] * row[p] * inverse[p][j]
			}
			m.Re.Set(i, j, real(inverse[i][j]))
			m.Im.Set(i, j, imag(inverse[i][j]))
		}
	}
	return logDet
}

// invert sets dst to the inverse of a matrix as factorise takes it, and spoils that.
func (m Split) invert(e *dense.Engine, dst Split) {
	const band = 48 // rows of C⁻ᵀC⁻¹ at a time, which skips most of the zeros of C⁻¹
	n := m.Re.Rows
	m.factorise(e, dst, true)
	for i := 0; i < n; i += band {
		h := min(band, n-i)
		dst.view(i, 0, h, i+h).mul(e.Mul, 1, m.view(i, i, n-i, h), dense.T, m.view(i, 0, n-i, i+h), dense.N, 0)
	}
	e.Mirror(dst.Re, 1)
	e.Mirror(dst.Im, 1)
}
