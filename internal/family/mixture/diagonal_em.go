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
	// The E step asks for the rows of a subset lookAhead subsets before it needs them, which hides the wait for memory.
	lookAhead = 4
	// Without a prior a quality may fall for ever. This share of the trace keeps every subset possible.
	leastQuality = 1e-12
)

// diagonalEM is EM for diagonal components. Its matrices have a column for each
// component, so that one pass over the subsets serves them all.
type diagonalEM struct {
	engine  *dense.Engine
	subsets *subset.Table
	prior   shrinkage
	parts   family.Kernels // their weights; the qualities are in lambda

	lambda  [][]float64  // by component
	turned  dense.Matrix // theta or the items' counts, with a row for each component
	theta   dense.Matrix // by item
	base    dense.Matrix // by size: log w(c | k) − log e_k
	pieces  []segmentCounts
	workers []emWorker
}

type emWorker struct {
	elementary.Recurrence
	mu []float64
}

// segmentCounts is what the E step finds in a part of the subsets.
type segmentCounts struct {
	items, sizes  dense.Matrix
	logLikelihood float64
}

func newDiagonalEM(engine *dense.Engine, t *subset.Table, prior shrinkage, components family.Kernels) *diagonalEM {
	n, m := t.Catalogue().Len(), len(components)
	s := &diagonalEM{
		engine: engine, subsets: t, prior: prior, parts: slices.Clone(components),
		theta: dense.New(n, m), base: dense.New(t.MaxSize()+1, m), turned: dense.New(m, n),
		workers: make([]emWorker, engine.Pool().Threads()),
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
	s.engine.Pool().Run(len(s.parts), parallel.Func(func(c, worker int) {
		logE, logTrace := make([]float64, s.base.Rows), math.Log(dense.Sum(s.lambda[c]))
		s.workers[worker].Log(logE, s.lambda[c])
		for size := range logE {
			s.base.Set(size, c, math.Log(s.parts[c].WeightAt(size))-logE[size])
		}
		theta := s.turned.Row(c)
		dense.Log(theta, s.lambda[c])
		var sum float64
		for i, count := range s.prior.items {
			if count > 0 {
				sum += count * (theta[i] - logTrace)
			}
		}
		logPrior[c] = sum
	}))
	s.engine.Transpose(s.theta, s.turned)
	s.engine.Pool().Run(len(s.pieces), parallel.Func(s.count))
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
		if soon := r + lookAhead*len(s.pieces); soon < len(weights) {
			dense.PrefetchRows(&s.theta, s.subsets.At(soon))
			dense.PrefetchRows(&counts.items, s.subsets.At(soon))
		}
		items := s.subsets.At(r)
		copy(share, s.base.Row(len(items)))
		dense.AddRows(share, s.theta, items)
		logLikelihood += weights[r] * dense.Softmax(share)
		dense.Axpy(weights[r], share, counts.sizes.Row(len(items)))
		dense.AddToRows(counts.items, items, weights[r], share)
	}
	s.pieces[piece].logLikelihood = logLikelihood
}

// maximise multiplies each quality by its observed count over its expected one.
// log e_k is concave in λ, so that step never lowers the objective.
func (s *diagonalEM) maximise() {
	counts, pseudo := s.pieces[0], dense.Sum(s.prior.items)
	s.engine.Transpose(s.turned, counts.items)
	s.engine.Pool().Run(len(s.parts), parallel.Func(func(c, worker int) {
		lambda, observed, w := s.lambda[c], s.turned.Row(c), &s.workers[worker]
		sizes, trace := make([]float64, counts.sizes.Rows), dense.Sum(lambda)
		for size := range sizes {
			sizes[size] = counts.sizes.At(size, c)
		}
		w.mu = dense.Resized(w.mu, len(lambda))
		w.Gradient(w.mu, lambda, sizes)
		pull, floor := pseudo/trace, leastQuality*trace
		for i, l := range lambda {
			if expected := w.mu[i] + pull*l; expected > 0 {
				lambda[i] = l * (observed[i] + s.prior.items[i]) / expected
			}
			if lambda[i] < floor {
				lambda[i] = max(lambda[i], min(l, floor))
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
