package infer

import (
	"sync/atomic"

	"github.com/dppfit/dppfit/internal/dense"
)

// storedVectors are eigenvectors held as a matrix. An item's vector is its row
// in the chosen columns, and is proposed by its square in one of them.
type storedVectors struct {
	u       dense.Matrix
	items   []int32                 // the item of each row
	columns []atomic.Pointer[alias] // each made when it is first chosen
}

func newStoredVectors(u dense.Matrix, items []int32) *storedVectors {
	return &storedVectors{u, items, make([]atomic.Pointer[alias], u.Cols)}
}

func (*storedVectors) width(s *Scratch) int { return len(s.columns) }

func (*storedVectors) start(basis []float64, s *Scratch) {
	s.queue.left = 0
	clear(basis)
	for a := range s.columns {
		basis[a*len(s.columns)+a] = 1
	}
}

func (v *storedVectors) propose(s *Scratch) (item int32, vector []float64, bound float64) {
	k, q := len(s.columns), &s.queue
	if q.left == 0 {
		v.refill(q, s)
	}
	q.left--
	vector = q.vectors[q.left*k:][:k]
	return v.items[q.rows[q.left]], vector, dot(vector, vector)
}

// A queue holds proposals that were made together. Each reads memory at random,
// and in loops without a branch those reads overlap.
type queue struct {
	left    int
	rows    [8]int
	vectors []float64
}

func (v *storedVectors) refill(q *queue, s *Scratch) {
	k := len(s.columns)
	q.left, q.vectors = min(k, len(q.rows)), resized(q.vectors, k*len(q.rows))
	var tables [len(q.rows)]alias
	var bits [len(q.rows)]uint64
	for p := range q.left {
		tables[p], bits[p] = v.column(s.columns[s.Rand.IntN(k)]), s.source.Uint64()
	}
	for p := range q.left {
		q.rows[p] = tables[p].draw(bits[p])
	}
	for p, row := range q.rows[:q.left] {
		u, x := v.u.Row(row), q.vectors[p*k:][:k]
		for a, c := range s.columns {
			x[a] = u[c]
		}
	}
}

// column returns the law of the rows by their squares in one column.
func (v *storedVectors) column(c int32) alias {
	if a := v.columns[c].Load(); a != nil {
		return *a
	}
	weights := make([]float64, v.u.Rows)
	for i := range weights {
		weights[i] = v.u.At(i, int(c)) * v.u.At(i, int(c))
	}
	a := newAlias(weights)
	v.columns[c].Store(&a)
	return a
}

// factoredVectors are the eigenvectors diag(√w) F Tᵀ, which are never formed, so
// that each scale of a kernel takes little memory. An item's vector is its row
// of F, and is proposed by its length in all the columns.
type factoredVectors struct {
	f, t      dense.Matrix
	bounds    []float64 // |T f_i|²
	proposals alias     // by w_i times that
}

func newFactoredVectors(e *dense.Engine, f, t dense.Matrix, w func(i int) float64) *factoredVectors {
	v, weights := &factoredVectors{f: f, t: t, bounds: make([]float64, f.Rows)}, make([]float64, f.Rows)
	scratch := dense.New(min(panel, f.Rows), t.Rows)
	for from := 0; from < f.Rows; from += panel {
		rows := scratch.View(0, 0, min(panel, f.Rows-from), t.Rows)
		e.Mul(rows, 1, f.View(from, 0, rows.Rows, f.Cols), dense.N, t, dense.T, 0)
		for a := range rows.Rows {
			v.bounds[from+a] = dot(rows.Row(a), rows.Row(a))
			weights[from+a] = w(from+a) * v.bounds[from+a]
		}
	}
	v.proposals = newAlias(weights)
	return v
}

func (v *factoredVectors) width(*Scratch) int { return v.f.Cols }

func (v *factoredVectors) start(basis []float64, s *Scratch) {
	for a, c := range s.columns {
		copy(basis[a*v.f.Cols:], v.t.Row(int(c)))
	}
}

func (v *factoredVectors) propose(s *Scratch) (item int32, vector []float64, bound float64) {
	i := v.proposals.draw(s.source.Uint64())
	return int32(i), v.f.Row(i), v.bounds[i]
}
