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
