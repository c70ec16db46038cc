package uncertainty

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

const (
	maxExplicit = 700 // coordinates

	// The most that a variance may have grown over the last quarter of the steps,
	// as a share of it: for the iteration to end, and for it to count as settled.
	finished = 0.005
	settled  = 0.05

	// A curvature of the wrong sign within so few steps is no mere plateau.
	fewestSteps = 6

	// Eigenvalues of a Gram matrix, as shares of its largest: one that is rounding, and one that has lost half its digits.
	dependent, illConditioned = 1e-14, 1e-6
)

// A variance is gᵀJ⁻¹g for a gradient g and the Hessian J, or a part of it.
type variance struct {
	value     float64
	unsettled bool
}

// An operator sets each row of dst to the Hessian times that row of src.
type operator interface{ apply(dst, src dense.Matrix) }

type solver struct {
	operator
	unit   []float64 // as in the hessian
	engine *dense.Engine
	steps  int // the most that Lanczos's method may take
}

func newSolver(engine *dense.Engine, h *hessian) *solver {
	// A step costs the cube of the block. For one of 1,000, the fewest cost about as much as its fit.
	const fewest, most, operations = 20, 500, 2e10
	steps := min(most, max(fewest, operations/(1+math.Pow(float64(h.b), 3))))
	return &solver{newMultiplier(h, engine.Pool()), h.unit, engine, int(steps)}
}

// inverse forms and inverts the whole of J, and reports whether it is positive definite.
func (s *solver) inverse() (dense.Matrix, bool) {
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
	_, ok := s.engine.InvertSPD(j)
	return j, ok
}

// explicit returns the variance for each row of g.
func (s *solver) explicit(inverse, g dense.Matrix) (variances []variance) {
	for _, v := range diagonalOf(product(s.engine, g, inverse), g) {
		variances = append(variances, variance{value: v})
	}
	return variances
}

// lanczos returns the variance for each row of g, which it overwrites.
//
// It is block conjugate gradients without the solutions. In an orthonormal basis
// of the rows' Krylov space J is block tridiagonal, and each block of its LDLᵀ
// factorisation adds a positive term, from ever flatter directions. The rows
// share those, so a block needs far fewer steps than they would alone.
func (s *solver) lanczos(ctx context.Context, g dense.Matrix) ([]variance, error) {
	squares := diagonalOf(g, g)
	for r, square := range squares {
		if square > 0 {
			dense.Scale(1/math.Sqrt(square), g.Row(r))
		}
	}
	q, c := s.orthonormal(dense.New(g.Rows, g.Cols), g)
	previous, w := dense.New(g.Rows, g.Cols), g
	var link, carried dense.Matrix // from the previous block to this: J's block B, and D⁻¹B
	sums := history{make([]float64, g.Rows)}
	for step := 0; q.Rows > 0; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w = w.View(0, 0, q.Rows, q.Cols)
		s.apply(w, q)
		if step > 0 {
			s.engine.Mul(w, -1, link, dense.T, previous, dense.N, 1)
		}
		// Both triangles are needed. Mirroring one would let rounding grow at each step.
		d := dense.New(q.Rows, q.Rows)
		s.engine.Mul(d, 1, w, dense.N, q, dense.T, 0)
		s.engine.Mul(w, -1, d, dense.N, q, dense.N, 1)
		if step > 0 {
			s.engine.Mul(d, -1, link, dense.T, carried, dense.N, 1)
		}
		_, ok := s.engine.InvertSPD(d)
		if !ok {
			// A fit stops once its gains are slight, often on a plateau where a few
			// directions still curve the wrong way. The last terms came from near them.
			if step < fewestSteps {
				return nil, notAPeak
			}
			return sums[:len(sums)-max(1, step/8)].variances(squares), nil
		}
		solved := product(s.engine, c, d)
		terms := diagonalOf(solved, c)
		dense.Axpy(1, sums[step], terms)
		sums = append(sums, terms)
		if slices.Max(sums.growth()) <= finished || step+1 == s.steps {
			return sums.variances(squares), nil
		}
		var next dense.Matrix
		next, link = s.orthonormal(previous, w)
		previous, q = q, next
		carried, c = product(s.engine, d, link), product(s.engine, solved, link)
	}
	last := sums[len(sums)-1] // the space is exhausted, so the sums are whole
	return history{last}.variances(squares), nil
}

// A history holds each row's sum after no steps, one step, and so on.
type history [][]float64

// growth returns the share of each sum that came in the last quarter of the steps.
func (h history) growth() []float64 {
	steps := len(h) - 1
	shares, before := make([]float64, len(h[0])), h[max(0, steps-max(2, steps/4))]
	for r, now := range h[steps] {
		if now > 0 {
			shares[r] = 1 - before[r]/now
		}
	}
	return shares
}

func (h history) variances(factors []float64) (variances []variance) {
	for r, share := range h.growth() {
		variances = append(variances, variance{factors[r] * h[len(h)-1][r], share > settled})
	}
	return variances
}

// orthonormal returns orthonormal rows Q, in the given space, and B with W = B Q.
// It drops what little of W's rows is dependent, and may overwrite W.
func (s *solver) orthonormal(space, w dense.Matrix) (q, b dense.Matrix) {
	gram := dense.New(w.Rows, w.Rows)
	s.engine.MulLower(gram, 1, w, dense.N, w, dense.T, 0)
	s.engine.Mirror(gram, 1)
	values, vectors := s.engine.Eigen(gram)
	rank := len(values)
	if at := slices.IndexFunc(values, func(v float64) bool { return !(v > dependent*max(1, values[0])) }); at >= 0 {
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
	if rank > 0 && values[rank-1] < illConditioned*values[0] { // squaring W lost too many digits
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
