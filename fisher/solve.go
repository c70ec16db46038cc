package fisher

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

const (
	maxExplicit = 700 // coordinates
	maxSteps    = 500
	// settled ends the iteration: the most that a variance may have grown, as a
	// share of it, over the last quarter of the steps.
	settled = 0.01
)

// A solver finds the variances gᵀJ⁻¹g, for a Hessian J and gradients g.
type solver struct {
	*multiplier
	engine *dense.Engine
	ridge  float64 // the most that was added to J's diagonal
}

func newSolver(engine *dense.Engine, h *hessian) *solver {
	return &solver{multiplier: newMultiplier(h, engine.Pool()), engine: engine}
}

func (s *solver) method() Solver {
	if len(s.unit) <= maxExplicit {
		return Explicit
	}
	return Products
}

// variances takes some gradients, each of which the caller writes into a zero vector.
func (s *solver) variances(ctx context.Context, count int, gradient func(q int, dst []float64)) (variances []float64, err error) {
	solve := s.lanczos
	if s.method() == Explicit {
		solve = s.explicit
	}
	most := min(256, max(8, 12<<20/len(s.unit))) // at a time: more take fewer steps, and more memory
	for len(variances) < count {
		g := dense.New(min(most, count-len(variances)), len(s.unit))
		for r := range g.Rows {
			gradient(len(variances)+r, g.Row(r))
		}
		some, err := solve(ctx, g)
		if err != nil {
			return nil, err
		}
		variances = append(variances, some...)
	}
	return variances, nil
}

// explicit forms the whole of J.
func (s *solver) explicit(ctx context.Context, g dense.Matrix) ([]float64, error) {
	n := len(s.unit)
	identity, j := dense.New(n, n), dense.New(n, n)
	for i := range n {
		identity.Set(i, i, 1)
	}
	s.apply(j, identity)
	for i, unit := range s.unit {
		if unit == 0 {
			j.Set(i, i, 1)
		}
	}
	t := newTridiagonal(s.engine, g, s.ridge)
	if !t.add(dense.Matrix{}, j) {
		return nil, notAPeak
	}
	s.ridge = t.ridge
	return t.sums[1], ctx.Err()
}

// lanczos is block conjugate gradients without the solutions: in an orthonormal
// basis of the gradients' Krylov space, J is block tridiagonal. The flat
// directions that hold one gradient back are shared, so a block needs far fewer
// steps than its rows would alone. It overwrites g.
func (s *solver) lanczos(ctx context.Context, g dense.Matrix) ([]float64, error) {
	squares := diagonalOf(g, g)
	for r, square := range squares {
		if square > 0 {
			dense.Scale(1/math.Sqrt(square), g.Row(r))
		}
	}
	q, link := s.orthonormal(dense.New(g.Rows, g.Cols), g)
	t := newTridiagonal(s.engine, link, s.ridge)
	previous, w := dense.New(g.Rows, g.Cols), g
	for step := 0; q.Rows > 0; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if step == maxSteps {
			return nil, tooFlat
		}
		w = w.View(0, 0, q.Rows, q.Cols)
		s.apply(w, q)
		if step > 0 {
			s.engine.Mul(w, -1, link, dense.T, previous, dense.N, 1)
		}
		// Both triangles are needed. Mirroring one would let rounding grow at each step.
		own := dense.New(q.Rows, q.Rows)
		s.engine.Mul(own, 1, w, dense.N, q, dense.T, 0)
		if !t.add(link, own) {
			return nil, notAPeak
		}
		if hasSettled(t.sums) {
			break
		}
		s.engine.Mul(w, -1, own, dense.N, q, dense.N, 1)
		var next dense.Matrix
		next, link = s.orthonormal(previous, w)
		previous, q = q, next
	}
	s.ridge = t.ridge
	dense.MulTo(squares, squares, t.sums[len(t.sums)-1])
	return squares, nil
}

func hasSettled(sums [][]float64) bool {
	steps := len(sums) - 1
	before := sums[max(0, steps-max(2, steps/4))]
	for r, now := range sums[steps] {
		if now-before[r] > settled*now {
			return false
		}
	}
	return true
}

// orthonormal returns orthonormal rows Q, in the given space, and B with W = B Q.
// It drops what little of W's rows is dependent, and may overwrite W.
func (s *solver) orthonormal(space, w dense.Matrix) (q, b dense.Matrix) {
	gram := dense.New(w.Rows, w.Rows)
	s.engine.MulLower(gram, 1, w, dense.N, w, dense.T, 0)
	s.engine.Mirror(gram, 1)
	values, vectors := s.engine.Eigen(gram)
	rank := len(values)
	if at := slices.IndexFunc(values, func(v float64) bool { return !(v > 1e-14*max(1, values[0])) }); at >= 0 {
		rank = at
	}
	b = vectors.View(0, 0, w.Rows, rank)
	weights := b.Clone()
	for r := range b.Rows {
		for a, v := range values[:rank] {
			weights.Row(r)[a] /= math.Sqrt(v)
			b.Row(r)[a] *= math.Sqrt(v)
		}
	}
	q = space.View(0, 0, rank, w.Cols)
	s.engine.Mul(q, 1, weights, dense.T, w, dense.N, 0)
	if rank > 0 && values[rank-1] < 1e-6*values[0] { // squaring W lost too many digits
		w = w.View(0, 0, rank, w.Cols)
		w.CopyFrom(q)
		q, again := s.orthonormal(space, w)
		return q, product(s.engine, b, again)
	}
	return q, b
}

func product(engine *dense.Engine, a, b dense.Matrix) dense.Matrix {
	c := dense.New(a.Rows, b.Cols)
	engine.Mul(c, 1, a, dense.N, b, dense.N, 0)
	return c
}

// diagonalOf returns the diagonal of A Bᵀ.
func diagonalOf(a, b dense.Matrix) []float64 {
	d := make([]float64, a.Rows)
	for r := range d {
		d[r] = dense.Dot(a.Row(r), b.Row(r))
	}
	return d
}
