package kernel

import (
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/dense"
)

// rounding is the error that an entry of corr(L) may have in a user's matrix:
// enough for one that was computed in single precision, or printed to six digits.
const rounding = 1e-6

// mendRounding makes a symmetric matrix semidefinite, if rounded entries can
// explain its negative eigenvalues. They are zeros that the rounding scattered,
// so the positive ones of their size are removed with them.
func mendRounding(e *dense.Engine, l dense.Matrix) error {
	n := l.Rows
	q, corr := make([]float64, n), dense.New(n, n)
	for i := range n {
		q[i] = math.Sqrt(l.At(i, i))
		for j, entry := range l.Row(i)[:i+1] {
			if entry == 0 {
				continue
			}
			if corr.Set(i, j, entry/q[i]/q[j]); !(math.Abs(corr.At(i, j)) < 2) {
				return ErrIndefinite
			}
		}
	}
	values, vectors := e.Eigen(corr)
	least := values[n-1]
	if least < -4*rounding*math.Sqrt(float64(n)) { // twice the norm of a random matrix of such errors
		return fmt.Errorf("%w: its correlations have the eigenvalue %.2g", ErrIndefinite, least)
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
			if math.Abs(change) > 1e-16 { // groups of items with no link between them stay apart
				l.Row(i)[j] -= change * q[i] * q[j]
			}
		}
	}
	e.Mirror(l, 1)
	return nil
}
