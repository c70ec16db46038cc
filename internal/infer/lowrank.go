package infer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/kernel"
)

// panel is the number of rows of F that are worked on at once, to stay in the cache.
const panel = 1024

// lowRank is the form L = diag(d) + FFᵀ. With g = 1/(1 + zd) and the small
// matrix M = I + z Fᵀ diag(g) F,
//
//	det(I + zL) = det M / Π g      K(z) = diag(zdg) + z diag(g) F M⁻¹ Fᵀ diag(g).
type lowRank struct {
	d    []float64
	f    dense.Matrix
	most int // the rank
}

// leastDiagonal is the share of an item's |F_i|² under which d_i no longer keeps M well conditioned.
const leastDiagonal = 1e-4

func newLowRank(ctx context.Context, work *core.Workspace, k core.LowRank, c Conditions) (form, error) {
	d, f, err := k.Factors()
	if err != nil {
		return nil, fmt.Errorf("%w for samples and marginals: %w", ErrTooLarge, err)
	}
	if f.Cols == 0 {
		return newSpectral(ctx, work, kernel.NewDiagonal(d), c)
	}
	l, e := &lowRank{d: d, f: f}, work.Engine
	l.remove(c.Excluded)
	lengths, illConditioned, present := l.lengths(), false, 0
	for i, length := range lengths {
		illConditioned = illConditioned || d[i] < leastDiagonal*length
		if d[i]+length > 0 {
			present++
		}
	}
	l.most = min(k.Rank(), present) - len(c.Given)
	if len(c.Given) > 0 {
		l.condition(e, c.Given)
	}
	if illConditioned {
		err = l.grade(ctx, e, lengths)
	}
	return l, err
}

// remove gives some items the quality zero.
func (l *lowRank) remove(items []int32) {
	for _, i := range items {
		l.d[i] = 0
		clear(l.f.Row(int(i)))
	}
}

// lengths returns the diagonal of FFᵀ.
func (l *lowRank) lengths() []float64 {
	lengths := make([]float64, len(l.d))
	for i := range lengths {
		lengths[i] = dot(l.f.Row(i), l.f.Row(i))
	}
	return lengths
}

// condition takes the Schur complement, which keeps the form: a given item
// shrinks the rows of F along its own, x, by √(d/(d + |x|²)).
func (l *lowRank) condition(e *dense.Engine, given []int32) {
	n := l.f.Cols
	shrink, x := dense.New(n, n), make([]float64, n)
	for a := range n {
		shrink.Set(a, a, 1)
	}
	for _, i := range given {
		e.MulVec(x, shrink, dense.T, l.f.Row(int(i)))
		if length := dot(x, x); length > 0 {
			beta := (1 - math.Sqrt(l.d[i]/(l.d[i]+length))) / length
			for a := range n {
				dense.Axpy(-beta*dot(shrink.Row(a), x), x, shrink.Row(a))
			}
		}
	}
	f := dense.New(l.f.Rows, n)
	e.Mul(f, 1, l.f, dense.N, shrink, dense.N, 0)
	l.f = f
	l.remove(given)
}

// grade turns F so that its columns fall in size, and drops those that are only
// rounding. Without d to bound M, that is what keeps items of low quality exact.
func (l *lowRank) grade(ctx context.Context, e *dense.Engine, scale []float64) error {
	y, err := pivoting{
		row:      func(dst []float64, a int) { e.MulVec(dst, l.f, dense.N, l.f.Row(a)) },
		residual: l.lengths(), scale: scale, rank: min(l.f.Cols, l.most), graded: true,
	}.run(ctx, e)
	if err != nil {
		return err
	}
	l.f = dense.New(len(l.d), max(y.Rows, 1))
	if y.Rows > 0 {
		e.Transpose(l.f, y)
	}
	if slices.Max(l.d) == 0 {
		l.most = y.Rows
	}
	return nil
}

func (l *lowRank) rank() int { return l.most }

// gram returns the lower triangle of Fᵀ diag(w) F.
func (l *lowRank) gram(e *dense.Engine, w func(i int) float64) dense.Matrix {
	n := l.f.Cols
	sum, scratch := dense.New(n, n), dense.New(min(panel, len(l.d)), n)
	for from := 0; from < len(l.d); from += panel {
		rows := min(panel, len(l.d)-from)
		f, scaled := l.f.View(from, 0, rows, n), scratch.View(0, 0, rows, n)
		for i := range rows {
			copy(scaled.Row(i), f.Row(i))
			dense.Scale(w(from+i), scaled.Row(i))
		}
		e.MulLower(sum, 1, f, dense.T, scaled, dense.N, 1)
	}
	return sum
}

func (l *lowRank) g(z complex128, i int) complex128 { return 1 / (1 + z*complex(l.d[i], 0)) }

// inner returns M.
func (l *lowRank) inner(e *dense.Engine, z complex128) symmetric {
	re, im := l.gram(e, func(i int) float64 { return real(z * l.g(z, i)) }), dense.New(l.f.Cols, l.f.Cols)
	if imag(z) != 0 {
		im = l.gram(e, func(i int) float64 { return imag(z * l.g(z, i)) })
	}
	m := join(re, im)
	for a := range m {
		m[a][a]++
	}
	return m
}

func (l *lowRank) logDet(e *dense.Engine, z complex128) complex128 {
	return elementary.LogDet(l.d, z) + l.inner(e, z).factorise()
}

func (l *lowRank) logDetPlusI(e *dense.Engine) (sum float64) {
	gram := l.gram(e, func(i int) float64 { return 1 / (1 + l.d[i]) })
	e.Mirror(gram, 1)
	values, _, _ := e.EigenPSD(gram) // a Gram matrix is semidefinite
	for _, x := range slices.Concat(l.d, values) {
		sum += math.Log1p(x)
	}
	return sum
}

func (l *lowRank) marginalKernel(e *dense.Engine, items []int32) func(z complex128) symmetric {
	n := len(items)
	f, solved := dense.New(n, l.f.Cols), dense.New(n, l.f.Cols)
	for a, i := range items {
		copy(f.Row(a), l.f.Row(int(i)))
	}
	parts, g := [2]dense.Matrix{dense.New(n, n), dense.New(n, n)}, make([]complex128, n)
	return func(z complex128) symmetric {
		re, im := l.inner(e, z).inverse()
		for p, inverse := range []dense.Matrix{re, im} {
			e.Mul(solved, 1, f, dense.N, inverse, dense.N, 0)
			e.MulLower(parts[p], 1, solved, dense.N, f, dense.T, 0)
		}
		k := join(parts[0], parts[1])
		for a, i := range items {
			g[a] = l.g(z, int(i))
			for b := range k[a] {
				k[a][b] *= z * g[a] * g[b]
			}
			k[a][a] += inclusion(z, l.d[i])
		}
		return k
	}
}

func (l *lowRank) logElementary(ctx context.Context, e *dense.Engine, wanted []float64) ([]float64, error) {
	return polynomial(e, l).LogCoefficients(ctx, wanted)
}

func (l *lowRank) marginals(ctx context.Context, e *dense.Engine, sizes sizeLaw) ([]float64, error) {
	sizes = slices.Clone(sizes)
	if len(sizes) > 0 {
		sizes[0] = 0 // it holds no item, and would only add rounding
	}
	nodes, err := rule(ctx, e, l, sizes)
	if err != nil {
		return nil, err
	}
	n, p := l.f.Cols, make([]float64, len(l.d))
	solvedRe, solvedIm := dense.New(min(panel, len(p)), n), dense.New(min(panel, len(p)), n)
	for _, node := range nodes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		re, im := l.inner(e, node.Z).inverse()
		for from := 0; from < len(p); from += panel {
			rows := min(panel, len(p)-from)
			f := l.f.View(from, 0, rows, n)
			e.Mul(solvedRe.View(0, 0, rows, n), 1, f, dense.N, re, dense.N, 0)
			e.Mul(solvedIm.View(0, 0, rows, n), 1, f, dense.N, im, dense.N, 0)
			for a := range rows {
				i := from + a
				g, quadratic := l.g(node.Z, i), complex(dot(solvedRe.Row(a), f.Row(a)), dot(solvedIm.Row(a), f.Row(a)))
				p[i] += real(node.Weight * (inclusion(node.Z, l.d[i]) + node.Z*g*g*quadratic))
			}
		}
	}
	return p, nil
}

// fullDPP splits the DPP in two: the one of low rank whose rows are F_i/√(1 + d_i),
// and a Bernoulli trial of odds d_i for each item. A sample is the union of theirs.
func (l *lowRank) fullDPP(scale float64) (*fullDPP, error) {
	e := dense.NewEngine(1) // urns are made while other threads draw
	defer e.Close()
	weight := func(i int) float64 { return scale / (1 + scale*l.d[i]) }
	gram := l.gram(e, weight)
	e.Mirror(gram, 1)
	values, turn, ok := e.EigenPSD(gram)
	if !ok {
		return nil, kernel.ErrIndefinite
	}
	n, t := len(l.d), dense.New(len(values), len(values))
	e.Transpose(t, turn)
	lambda, target := make([]float64, n, n+len(values)), make([]int32, n, n+len(values))
	for i, d := range l.d {
		lambda[i], target[i] = scale*d, int32(i)
	}
	for a, value := range values {
		if value > 0 {
			lambda, target = append(lambda, value), append(target, ^int32(a))
			dense.Scale(1/math.Sqrt(value), t.Row(a))
		} else {
			clear(t.Row(a))
		}
	}
	return &fullDPP{trials: elementary.NewBernoulli(lambda, 1), target: target, vectors: newFactoredVectors(e, l.f, t, weight)}, nil
}
