package infer

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/internal/spectral"
)

// spectralForm is the form of a kernel whose eigenvectors are known.
type spectralForm struct {
	k        core.Decomposed
	lambda   []float64 // k's, but zero for the items that are given or excluded
	positive int
	vectors  *storedVectors
	target   []int32 // see fullDPP
}

func newSpectral(ctx context.Context, work *core.Workspace, k core.Decomposed, c Conditions) (*spectralForm, error) {
	s := &spectralForm{k: k, lambda: slices.Clone(k.Lambda()), target: make([]int32, k.Len())}
	interacts := false
	for _, i := range slices.Concat(c.Given, c.Excluded) {
		s.lambda[i], interacts = 0, interacts || k.Slot(int(i)) >= 0
	}
	if interacts {
		block := slices.DeleteFunc(slices.Clone(k.Block()), func(i int32) bool { return Holds(c.Excluded, i) })
		entries, err := schur(ctx, work.Engine, k, block, c.Given)
		if err != nil {
			return nil, err
		}
		conditional, err := spectral.FromBlock(work, s.lambda, block, entries)
		if err != nil {
			return nil, err
		}
		s.k, s.lambda = conditional, conditional.Lambda()
	}
	for i, l := range s.lambda {
		if l > 0 {
			s.positive++
		}
		s.target[i] = int32(i)
		if s.k.Slot(i) >= 0 {
			s.target[i] = ^int32(s.k.Slot(i))
		}
	}
	s.vectors = newStoredVectors(s.k.Vectors(), s.k.Block())
	return s, nil
}

// schur returns the Schur complement of the given items within a part of the block. It is made
// as a product YᵀY, since a difference could round to an indefinite matrix or to a higher rank.
func schur(ctx context.Context, e *dense.Engine, k core.Decomposed, block, given []int32) (dense.Matrix, error) {
	n := len(block)
	p := pivoting{row: func(dst []float64, a int) { blockRow(dst, k, block[a], block) }, scale: make([]float64, n)}
	for a, i := range block {
		p.scale[a] = k.At(int(i), int(i))
		if Holds(given, i) {
			p.first = append(p.first, a)
		}
	}
	for _, i := range k.Block() {
		if k.Lambda()[i] > 0 && p.rank < n {
			p.rank++
		}
	}
	p.residual = slices.Clone(p.scale)
	y, err := p.run(ctx, e)
	entries := dense.New(n, n)
	if err == nil && y.Rows > len(p.first) {
		y = y.View(len(p.first), 0, y.Rows-len(p.first), n)
		e.MulLower(entries, 1, y, dense.T, y, dense.N, 0)
		e.Mirror(entries, 1)
	}
	return entries, err
}

func (s *spectralForm) rank() int { return s.positive }

func (s *spectralForm) logDet(*dense.Engine) func(z complex128) complex128 {
	return func(z complex128) complex128 { return elementary.LogDet(s.lambda, z) }
}

func (s *spectralForm) logDetPlusI(*dense.Engine) (sum float64) {
	for _, l := range s.lambda {
		sum += math.Log1p(l)
	}
	return sum
}

// inclusion returns zλ/(1 + zλ), an eigenvalue of K(z).
func inclusion(z complex128, lambda float64) complex128 {
	x := z * complex(lambda, 0)
	return x / (1 + x)
}

func (s *spectralForm) marginalKernel(e *dense.Engine, items []int32) func(z complex128) symmetric {
	n, block := len(items), s.k.Block()
	if !slices.ContainsFunc(items, func(i int32) bool { return s.k.Slot(int(i)) >= 0 }) {
		block = nil
	}
	u, scaled := dense.New(n, len(block)), dense.New(n, len(block))
	for a, i := range items {
		if slot := s.k.Slot(int(i)); slot >= 0 {
			copy(u.Row(a), s.k.Vectors().Row(slot))
		}
	}
	parts := [2]dense.Matrix{dense.New(n, n), dense.New(n, n)}
	values := [2][]float64{make([]float64, len(block)), make([]float64, len(block))}
	return func(z complex128) symmetric {
		if len(block) > 0 {
			for a, i := range block {
				v := inclusion(z, s.lambda[i])
				values[0][a], values[1][a] = real(v), imag(v)
			}
			for p, part := range parts {
				for a := range n {
					dense.MulTo(scaled.Row(a), u.Row(a), values[p])
				}
				e.MulLower(part, 1, scaled, dense.N, u, dense.T, 0)
			}
		}
		k := join(parts[0], parts[1])
		for a, i := range items {
			if s.k.Slot(int(i)) < 0 {
				k[a][a] = inclusion(z, s.lambda[i])
			}
		}
		return k
	}
}

func (s *spectralForm) logElementary(_ context.Context, _ *dense.Engine, wanted []float64) ([]float64, error) {
	logs := make([]float64, len(wanted))
	new(elementary.Recurrence).Log(logs, s.lambda)
	return logs, nil
}

// marginals finds the probability μ that each eigenvalue is chosen. An item's is then Σ_a U_ia² μ_a.
func (s *spectralForm) marginals(_ context.Context, _ *dense.Engine, sizes sizeLaw) ([]float64, error) {
	p := make([]float64, len(s.lambda))
	if sizes == nil {
		for i, l := range s.lambda {
			p[i] = l / (1 + l)
		}
	} else {
		new(elementary.Recurrence).Gradient(p, s.lambda, sizes)
	}
	core.ToItems(s.k, p)
	return p, nil
}

func (s *spectralForm) fullDPP(scale float64) (*fullDPP, error) {
	return &fullDPP{trials: elementary.NewBernoulli(s.lambda, scale), target: s.target, vectors: s.vectors, lambda: s.lambda}, nil
}
