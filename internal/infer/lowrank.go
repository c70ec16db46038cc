package infer

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/internal/lowrank"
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
	lengths, illConditioned := l.lengths(), false
	for i, length := range lengths {
		illConditioned = illConditioned || d[i] < leastDiagonal*length
	}
	l.most = min(k.Rank(), len(l.present())) - len(c.Given)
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
	shrink.SetIdentity()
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

// present returns the items that a subset can hold.
func (l *lowRank) present() (items []int32) {
	for i, length := range l.lengths() {
		if l.d[i]+length > 0 {
			items = append(items, int32(i))
		}
	}
	return items
}

// gram returns Fᵀ diag(w) F.
func (l *lowRank) gram(e *dense.Engine, w func(i int) float64) dense.Matrix {
	sum := dense.New(l.f.Cols, l.f.Cols)
	lowrank.NewSweep(e, l.f).AddGram(sum, l.present(), func(i int32) float64 { return w(int(i)) })
	e.Mirror(sum, 1)
	return sum
}

// A shifted series is that of L − d₀I over the present items, where d₀ is their least d. For a
// network that leaves no diagonal, and one term. With g₀ = 1/(1 + z d₀), its own argument is z g₀.
type shifted struct {
	*lowrank.Series
	items []int32
	d0    float64
}

func (l *lowRank) series(e *dense.Engine) shifted {
	s := shifted{Series: lowrank.NewSeries(e, l.f), items: l.present(), d0: slices.Max(l.d)}
	for _, i := range s.items {
		s.d0 = min(s.d0, l.d[i])
	}
	rest := make([]float64, len(l.d))
	for _, i := range s.items {
		rest[i] = l.d[i] - s.d0
	}
	s.Reset(s.items, rest, slices.Repeat([]float64{1}, len(l.d)))
	return s
}

func (s shifted) g0(z complex128) complex128 { return 1 / (1 + z*complex(s.d0, 0)) }

func (l *lowRank) g(z complex128, i int) complex128 { return 1 / (1 + z*complex(l.d[i], 0)) }

func (l *lowRank) logDet(e *dense.Engine) func(z complex128) complex128 {
	s := l.series(e)
	return func(z complex128) complex128 {
		return complex(float64(len(s.items)), 0)*cmplx.Log(1+z*complex(s.d0, 0)) + s.LogDet(z*s.g0(z))
	}
}

func (l *lowRank) logDetPlusI(e *dense.Engine) (sum float64) {
	gram := l.gram(e, func(i int) float64 { return 1 / (1 + l.d[i]) })
	values, _, _ := e.EigenPSD(gram) // a Gram matrix is semidefinite
	for _, x := range slices.Concat(l.d, values) {
		sum += math.Log1p(x)
	}
	return sum
}

func (l *lowRank) marginalKernel(e *dense.Engine, items []int32) func(z complex128) symmetric {
	n := len(items)
	s, f, solved := l.series(e), dense.New(n, l.f.Cols).Gather(l.f, items), dense.New(n, l.f.Cols)
	parts, g := [2]dense.Matrix{dense.New(n, n), dense.New(n, n)}, make([]complex128, n)
	return func(z complex128) symmetric {
		inverse, turn := s.Inverse(z * s.g0(z))
		for p, part := range []dense.Matrix{inverse.Re, inverse.Im} {
			e.Mul(solved, 1, f, dense.N, part, dense.N, 0)
			e.MulLower(parts[p], 1, solved, dense.N, f, dense.T, 0)
		}
		k := join(parts[0], parts[1])
		for a, i := range items {
			g[a] = l.g(z, int(i))
			for b := range k[a] {
				k[a][b] *= turn * z * g[a] * g[b]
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
	if sizes == nil {
		return l.fullMarginals(e)
	}
	sizes = slices.Clone(sizes)
	if len(sizes) > 0 {
		sizes[0] = 0 // it holds no item, and would only add rounding
	}
	nodes, err := rule(ctx, e, l, sizes)
	if err != nil {
		return nil, err
	}
	s, p := l.series(e), make([]float64, len(l.d))
	for at, node := range nodes {
		for _, i := range s.items {
			p[i] += real(node.Weight * inclusion(node.Z, l.d[i]))
		}
		g0 := s.g0(node.Z)
		nodes[at] = elementary.Node{Z: node.Z * g0, Weight: node.Weight * g0}
	}
	for some := range slices.Chunk(nodes, nodesAtOnce) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.Differentiate(some, func(elementary.Node, lowrank.Split, complex128) {}, func(i int32, first, _ float64) { p[i] += first })
	}
	return p, nil
}

// fullMarginals is the diagonal of K(1). One real node does not repay a series.
func (l *lowRank) fullMarginals(e *dense.Engine) ([]float64, error) {
	m := l.gram(e, func(i int) float64 { return 1 / (1 + l.d[i]) })
	for a := range m.Rows {
		m.Row(a)[a]++
	}
	_, definite := e.InvertSPD(m)
	if !definite {
		return nil, kernel.ErrIndefinite
	}
	p := make([]float64, len(l.d))
	lowrank.NewSweep(e, l.f).Forms(m, l.present(), func(i int32, form float64) {
		g := 1 / (1 + l.d[i])
		p[i] = g * (l.d[i] + g*form)
	})
	return p, nil
}

// nodesAtOnce share their passes over F, and an interruption waits for them.
const nodesAtOnce = 64

// fullDPP splits the DPP in two: the one of low rank whose rows are F_i/√(1 + d_i),
// and a Bernoulli trial of odds d_i for each item. A sample is the union of theirs.
func (l *lowRank) fullDPP(scale float64) (*fullDPP, error) {
	e := dense.NewEngine(1) // urns are made while other threads draw
	defer e.Close()
	weight := func(i int) float64 { return scale / (1 + scale*l.d[i]) }
	gram := l.gram(e, weight)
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
