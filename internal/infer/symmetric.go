package infer

import (
	"math/cmplx"

	"github.com/dppfit/dppfit/internal/dense"
)

// symmetric is the lower triangle of a complex matrix that equals its transpose.
// Those met here have their numerical range in a half-plane, so need no pivoting.
type symmetric [][]complex128

func newSymmetric(n int) symmetric {
	s, all := make(symmetric, n), make([]complex128, n*(n+1)/2)
	for i := range s {
		s[i], all = all[:i+1], all[i+1:]
	}
	return s
}

// join returns re + i·im, from their lower triangles.
func join(re, im dense.Matrix) symmetric {
	s := newSymmetric(re.Rows)
	for i, row := range s {
		for j := range row {
			row[j] = complex(re.At(i, j), im.At(i, j))
		}
	}
	return s
}

// factorise overwrites s = C D Cᵀ with D and, below it, the unit triangular C.
// It returns log det s.
func (s symmetric) factorise() (logDet complex128) {
	for i, row := range s {
		for j := range i {
			for l, c := range s[j][:j] {
				row[j] -= row[l] * c
			}
		}
		for j, cd := range row[:i] {
			row[j] = cd / s[j][j]
			row[i] -= cd * row[j]
		}
		logDet += cmplx.Log(row[i])
	}
	return logDet
}

// inverse returns the real and imaginary parts of s⁻¹, in full. It destroys s.
func (s symmetric) inverse() (re, im dense.Matrix) {
	s.factorise()
	n := len(s)
	sum, solved := newSymmetric(n), newSymmetric(n) // s⁻¹ = Σ_i x_i x_iᵀ/D_i over the rows x_i of C⁻¹
	for i, x := range solved {
		x[i] = 1
		for j, c := range s[i][:i] {
			for l, v := range solved[j] {
				x[l] -= c * v
			}
		}
		for j, v := range x {
			v /= s[i][i]
			for l := range sum[j] {
				sum[j][l] += v * x[l]
			}
		}
	}
	re, im = dense.New(n, n), dense.New(n, n)
	for i, row := range sum {
		for j, v := range row {
			re.Row(i)[j], re.Row(j)[i] = real(v), real(v)
			im.Row(i)[j], im.Row(j)[i] = imag(v), imag(v)
		}
	}
	return re, im
}
