package lowrank

import (
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// panel is the number of rows that are worked on at once, to stay in the cache.
const panel = 512

// A Sweep passes over some rows f_i of a matrix, a panel at a time.
type Sweep struct {
	e             *dense.Engine
	f, rows, work dense.Matrix
}

// NewSweep returns a Sweep that reads f as it is at each call.
func NewSweep(e *dense.Engine, f dense.Matrix) Sweep {
	rows := min(panel, f.Rows)
	return Sweep{e, f, dense.New(rows, f.Cols), dense.New(rows, f.Cols)}
}

// AddGram adds Σ weight(i) f_i f_iᵀ to the lower triangle of sum.
func (s Sweep) AddGram(sum dense.Matrix, items []int32, weight func(i int32) float64) {
	for part := range slices.Chunk(items, panel) {
		rows, scaled := s.rows.Gather(s.f, part), s.work.Gather(s.f, part)
		for a, i := range part {
			dense.Scale(weight(i), scaled.Row(a))
		}
		s.e.MulLower(sum, 1, rows, dense.T, scaled, dense.N, 1)
	}
}

// Forms calls use with f_iᵀAf_i for each item. A is symmetric, so its blocks below
// the diagonal count twice, and those above are skipped.
func (s Sweep) Forms(a dense.Matrix, items []int32, use func(i int32, form float64)) {
	const block = 64
	for part := range slices.Chunk(items, panel) {
		rows, image := s.rows.Gather(s.f, part), s.work.View(0, 0, len(part), a.Cols)
		for j := 0; j < a.Cols; j += block {
			end := min(j+block, a.Cols)
			columns := image.View(0, j, len(part), end-j)
			s.e.Mul(columns, 1, rows.View(0, j, len(part), end-j), dense.N, a.View(j, j, end-j, end-j), dense.N, 0)
			if rest := a.Cols - end; rest > 0 {
				s.e.Mul(columns, 2, rows.View(0, end, len(part), rest), dense.N, a.View(end, j, rest, end-j), dense.N, 1)
			}
		}
		for b, i := range part {
			use(i, dense.Dot(rows.Row(b), image.Row(b)))
		}
	}
}
