package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

const (
	// Each piece of the E step has its own counts to clear and add up, which
	// subsetsPerItem subsets for each item repay.
	fewestPieces, mostPieces, subsetsPerItem = 2, 16, 4
	// Without a prior a quality may fall for ever. This share of the trace keeps every subset possible.
	leastQuality = 1e-12
)

// diagonalEM is EM for diagonal components. Its matrices have a column for each
// component, so that one pass over the subsets serves them all.
type diagonalEM struct {
	pool    *parallel.Pool
	subsets *subset.Table
	prior   shrinkage
	parts   family.Kernels // their weights; the qualities are in lambda

	lambda [][]float64  // by component
	theta  dense.Matrix // by item
	base   dense.Matrix // by size: log w(c | k) − log e_k
	pieces []segmentCounts
	sums   []elementary.Recurrence // by worker
}

// segmentCounts is what the E step finds in a part of the subsets.
type segmentCounts struct {
	items, sizes  dense.Matrix
	logLikelihood float64
}

func newDiagonalEM(pool *parallel.Pool, t *subset.Table, prior shrinkage, components family.Kernels) *diagonalEM {
	n, m := t.Catalogue().Len(), len(components)
	s := &diagonalEM{
		pool: pool, subsets: t, prior: prior, parts: slices.Clone(components),
		theta: dense.New(n, m), base: dense.New(t.MaxSize()+1, m), sums: make([]elementary.Recurrence, pool.Threads()),
	}
	for _, c := range components {
		s.lambda = append(s.lambda, core.Diagonal(c.Kernel))
	}
	for range max(fewestPieces, min(mostPieces, t.Len()/(subsetsPerItem*n))) {
		s.pieces = append(s.pieces, segmentCounts{items: dense.New(n, m), sizes: dense.New(t.MaxSize()+1, m)})
	}
	return s
}

// expect leaves the expected counts in the first piece, and returns the penalised mean log-likelihood.
func (s *diagonalEM) expect() float64 {
	logPrior := make([]float64, len(s.parts))
	s.pool.Run(len(s.parts), parallel.Func(func(c, worker int) {
		logE, logTrace := make([]float64, s.base.Rows), math.Log(floats.Sum(s.lambda[c]))
		s.sums[worker].Log(logE, s.lambda[c])
		for size := range logE {
			s.base.Set(size, c, math.Log(s.parts[c].WeightAt(size))-logE[size])
		}
		var sum float64
		for i, l := range s.lambda[c] {
			theta := math.Log(l)
			s.theta.Set(i, c, theta)
			if s.prior.items[i] > 0 {
				sum += s.prior.items[i] * (theta - logTrace)
			}
		}
		logPrior[c] = sum
	}))
	s.pool.Run(len(s.pieces), parallel.Func(s.count))
	all := &s.pieces[0]
	for _, piece := range s.pieces[1:] {
		dense.Axpy(1, piece.items.Data, all.items.Data)
		dense.Axpy(1, piece.sizes.Data, all.sizes.Data)
		all.logLikelihood += piece.logLikelihood
	}
	return (all.logLikelihood + floats.Sum(logPrior) + s.prior.logWeightPrior(s.parts)) / s.subsets.Total()
}

// count shares out every len(pieces)-th subset, which gives each piece the same mix of sizes.
func (s *diagonalEM) count(piece, _ int) {
	counts, weights := s.pieces[piece], s.subsets.Weights()
	counts.items.Zero()
	counts.sizes.Zero()
	share := make([]float64, len(s.parts))
	var logLikelihood float64
	for r := piece; r < len(weights); r += len(s.pieces) {
		items := s.subsets.At(r)
		copy(share, s.base.Row(len(items)))
		for _, i := range items {
			dense.Axpy(1, s.theta.Row(int(i)), share)
		}
		logLikelihood += weights[r] * dense.Softmax(share)
		dense.Axpy(weights[r], share, counts.sizes.Row(len(items)))
		for _, i := range items {
			dense.Axpy(weights[r], share, counts.items.Row(int(i)))
		}
	}
	s.pieces[piece].logLikelihood = logLikelihood
}

// maximise multiplies each quality by its observed count over its expected one.
// log e_k is concave in λ, so that step never lowers the objective.
func (s *diagonalEM) maximise() {
	counts, pseudo := s.pieces[0], floats.Sum(s.prior.items)
	s.pool.Run(len(s.parts), parallel.Func(func(c, worker int) {
		lambda := s.lambda[c]
		sizes, mu, trace := make([]float64, counts.sizes.Rows), make([]float64, len(lambda)), floats.Sum(lambda)
		for size := range sizes {
			sizes[size] = counts.sizes.At(size, c)
		}
		s.sums[worker].Gradient(mu, lambda, sizes)
		for i, l := range lambda {
			if expected := mu[i] + pseudo*l/trace; expected > 0 {
				lambda[i] = max(l*(counts.items.At(i, c)+s.prior.items[i])/expected, min(l, leastQuality*trace))
			}
		}
	}))
	s.prior.setWeights(s.parts, func(c, size int) float64 { return counts.sizes.At(size, c) })
}

func (s *diagonalEM) components() family.Kernels {
	for c := range s.parts {
		s.parts[c].Kernel = kernel.NewDiagonal(s.lambda[c])
	}
	return s.parts
}
