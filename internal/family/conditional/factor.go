package conditional

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// leastNovelty is the share of a column's variance that earlier columns must leave
// unexplained. It is above what storing a dependent column in single precision leaves.
const leastNovelty = 1e-11

// A factor is the Cholesky factor of a semidefinite matrix, without the columns that
// follow from earlier ones. It does not pivot, so that each of those can be named.
type factor struct {
	lower dense.Matrix
	kept  []bool
}

// factorise reads the lower triangle of a, and leaves out the columns to skip too.
func factorise(a dense.Matrix, skip []bool) factor {
	f := factor{dense.New(a.Rows, a.Rows), make([]bool, a.Rows)}
	for i := range a.Rows {
		if skip[i] {
			continue
		}
		row := f.lower.Row(i)[:i]
		copy(row, a.Row(i))
		f.forward(row)
		rest := a.At(i, i) - dense.Dot(row, row)
		f.kept[i] = rest > leastNovelty*a.At(i, i) && rest > 0
		if f.kept[i] {
			f.lower.Set(i, i, math.Sqrt(rest))
		}
	}
	return f
}

// forward overwrites x with L⁻¹x, for as many rows as x has. Those left out become zero.
func (f factor) forward(x []float64) {
	for i := range x {
		if row := f.lower.Row(i); f.kept[i] {
			x[i] = (x[i] - dense.Dot(row[:i], x[:i])) / row[i]
		} else {
			x[i] = 0
		}
	}
}

// backward overwrites x with L⁻ᵀx, in the same way.
func (f factor) backward(x []float64) {
	for i := range slices.Backward(x) {
		if row := f.lower.Row(i); f.kept[i] {
			x[i] /= row[i]
			dense.Axpy(-x[i], row[:i], x[:i])
		} else {
			x[i] = 0
		}
	}
}

// solve returns A⁻¹x, for the leading block of A that is as large as x.
func (f factor) solve(x []float64) []float64 {
	x = slices.Clone(x)
	f.forward(x)
	f.backward(x)
	return x
}

func count(flags []bool) (n int) {
	for _, flag := range flags {
		if flag {
			n++
		}
	}
	return n
}
