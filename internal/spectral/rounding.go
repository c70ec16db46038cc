package spectral

import (
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
)

// rounding is the error that an entry of corr(L) may have in a user's matrix:
// enough for one that was computed in single precision, or printed to six digits.
const rounding = 1e-6

// lastDigit is a change in a correlation that only the arithmetic of the mending made.
const lastDigit = 1e-16

// mendRounding makes a symmetric matrix semidefinite, if rounded entries can
// explain its negative eigenvalues. They are zeros that the rounding scattered,
// so the positive ones of their size are removed with them.
func mendRounding(e *dense.Engine, l dense.Matrix) error {
	n := l.Rows
	q, corr := make([]float64, n), l.Correlations()
	for i := range n {
		q[i] = math.Sqrt(l.At(i, i))
		for _, c := range corr.Row(i) {
			if !(math.Abs(c) < 2) { // far past any rounding, or not a number
				return core.ErrIndefinite
			}
		}
	}
	values, vectors := e.Eigen(corr)
	least := values[n-1]
	if least < -4*rounding*math.Sqrt(float64(n)) { // twice the norm of a random matrix of such errors
		return fmt.Errorf("%w: its correlations have the eigenvalue %.2g", core.ErrIndefinite, least)
	}
	noise := dense.New(n, n)
	for i := range n {
		for a, value := range values {
			if value <= -2*least {
				noise.Set(i, a, value*vectors.At(i, a))
			}
		}
	}
	e.MulLower(corr, 1, noise, dense.N, vectors, dense.T, 0)
	for i := range n {
		for j, change := range corr.Row(i)[:i+1] {
			if math.Abs(change) > lastDigit { // groups of items with no link between them stay apart
				l.Row(i)[j] -= change * q[i] * q[j]
			}
		}
	}
	e.Mirror(l, 1)
	return nil
}
