package structured

import (
	"math/cmplx"

	"github.com/dppfit/dppfit/internal/dense"
)

// A split matrix is complex and symmetric, with a positive definite real part.
type split struct{ re, im dense.Matrix }

func newSplit(n int) split { return split{dense.New(n, n), dense.New(n, n)} }

// parts yields the real part with 1, and the imaginary part with i.
func (m split) parts(yield func(unit complex128, part dense.Matrix) bool) {
	_ = yield(1, m.re) && yield(1i, m.im)
}

// logDet overwrites the lower triangle with its Cholesky factor. Every pivot has a
// positive real part, so none need be exchanged and the phase is continuous.
func (m split) logDet() (sum complex128) {
	reciprocals := make([]complex128, m.re.Rows)
	for a := range reciprocals {
		re, im := m.re.Row(a), m.im.Row(a)
		for b := range a + 1 {
			bre, bim := m.re.Row(b)[:b], m.im.Row(b)[:b]
			x := complex(
				re[b]-dense.Dot(re[:b], bre)+dense.Dot(im[:b], bim),
				im[b]-dense.Dot(re[:b], bim)-dense.Dot(im[:b], bre),
			)
			if b == a {
				sum += cmplx.Log(x)
				reciprocals[a] = 1 / cmplx.Sqrt(x)
			}
			x *= reciprocals[b]
			re[b], im[b] = real(x), imag(x)
		}
	}
	return sum
}

// inverse uses (A + iB)⁻¹ = C − iA⁻¹BC with C = (A + BA⁻¹B)⁻¹, and overwrites m.
func (m split) inverse(e *dense.Engine) split {
	e.Mirror(m.im, 1)
	c, solved := m.re.Clone(), dense.New(m.re.Rows, m.re.Rows)
	e.InvertSPD(m.re)
	e.Mul(solved, 1, m.re, dense.N, m.im, dense.N, 0)
	e.MulLower(c, 1, m.im, dense.N, solved, dense.N, 1)
	e.InvertSPD(c)
	e.Mul(m.im, -1, solved, dense.N, c, dense.N, 0)
	return split{c, m.im}
}
