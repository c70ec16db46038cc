package infer

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// A pivoting is the Cholesky factorisation of a semidefinite matrix, as far as its rank goes.
type pivoting struct {
	row      func(dst []float64, a int) // reads the matrix
	residual []float64                  // its diagonal, which run uses up
	scale    []float64                  // the size against which each residual is judged
	first    []int                      // pivots that come before any other
	rank     int                        // the most pivots
	// graded takes the largest residual first, which orders the factor by size.
	// Otherwise it is the largest share of scale, which is the most accurate.
	graded bool
}

// run returns Y with a row for each pivot, so that the matrix is YᵀY.
func (p pivoting) run(ctx context.Context, e *dense.Engine) (dense.Matrix, error) {
	n := len(p.residual)
	y, column, known := dense.New(p.rank, n), make([]float64, p.rank), make([]float64, n)
	errorScale := slices.Clone(p.scale)
	for step := range p.rank {
		if err := ctx.Err(); err != nil {
			return y, err
		}
		a := p.pivot(step, errorScale)
		if a < 0 {
			return y.View(0, 0, step, n), nil
		}
		row := y.Row(step)
		p.row(row, a)
		if step > 0 {
			for s := range step {
				column[s] = y.At(s, a)
			}
			e.MulVec(known, y.View(0, 0, step, n), dense.T, column[:step])
			dense.Axpy(-1, known, row)
		}
		root, gain := math.Sqrt(p.residual[a]), p.scale[a]/p.residual[a]
		for i, left := range p.residual {
			row[i] /= root
			if left == 0 {
				row[i] = 0
			}
			p.residual[i] -= row[i] * row[i]
			errorScale[i] += row[i] * row[i] * gain
		}
		p.residual[a] = 0
	}
	return y, nil
}

// pivot returns the next pivot, or −1. It first zeroes the residuals that are only rounding.
func (p pivoting) pivot(step int, errorScale []float64) int {
	if step < len(p.first) {
		return p.first[step]
	}
	best, most := -1, 0.0
	for i, left := range p.residual {
		if left <= roundingShare(step)*errorScale[i] {
			p.residual[i] = 0
			continue
		}
		if !p.graded {
			left /= p.scale[i]
		}
		if left > most {
			best, most = i, left
		}
	}
	return best
}
