package model

import (
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
)

// lowRankInForm gives K or the factor of L = diag(d) + FFᵀ, with no N×N matrix.
func lowRankInForm(e *dense.Engine, k core.LowRank, form Form) (rows, error) {
	d, f, err := k.Factors()
	switch {
	case err != nil:
		return rows{}, err
	case form == FormK:
		return lowRankK(e, d, f)
	}
	// The shared features come first. Each item then has one of its own, unless none needs it.
	own := 0
	for i := range d {
		if d[i] > 0 || k.At(i, i) == 0 {
			own = len(d)
		}
	}
	return rows{1 + f.Cols + own, func(dst []float64, i int) {
		clear(dst)
		rest := 1.0
		dst[0] = math.Sqrt(k.At(i, i))
		if dst[0] > 0 {
			dense.Axpy(1/dst[0], f.Row(i), dst[1:1+f.Cols])
			rest = math.Sqrt(d[i]) / dst[0]
		}
		if own > 0 {
			dst[1+f.Cols+i] = rest
		}
	}}, nil
}

// lowRankK uses K = diag(dg) + YYᵀ, where g = 1/(1 + d), Y = diag(g) F C⁻ᵀ and
// CCᵀ = I + Fᵀ diag(g) F. It overwrites F.
func lowRankK(e *dense.Engine, d []float64, f dense.Matrix) (rows, error) {
	if f.Cols > 0 {
		scaled, c := f.Clone(), dense.New(f.Cols, f.Cols)
		for i := range d {
			dense.Scale(1/(1+d[i]), scaled.Row(i))
		}
		for a := range c.Rows {
			c.Set(a, a, 1)
		}
		e.MulLower(c, 1, f, dense.T, scaled, dense.N, 1)
		definite := e.Cholesky(c)
		if !definite {
			return rows{}, kernel.ErrIndefinite
		}
		for i := range d {
			y := f.Row(i)
			for a, x := range scaled.Row(i) {
				y[a] = (x - dense.Dot(c.Row(a)[:a], y[:a])) / c.At(a, a)
			}
		}
	}
	return rows{len(d), func(dst []float64, i int) {
		for j := range dst {
			dst[j] = dense.Dot(f.Row(i), f.Row(j))
		}
		dst[i] += d[i] / (1 + d[i])
	}}, nil
}
