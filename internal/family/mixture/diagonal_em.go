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
	// Without a prior a quality may fall for ever. This share of the trace keeps every subset possible.
	leastQuality = 1e-12
	// Under extreme weights one can start lower. The E step adds leastShare, so that it does not round to zero.
	leastShare = 1e-300
)

// diagonalEM is EM for diagonal components. Its matrices have a column for each
// component, so that one pass over the subsets serves them all.
type diagonalEM struct {
	engine  *dense.Engine
	subsets *subset.Table
	prior   shrinkage
	parts   family.Kernels // their weights; the qualities are in lambda

	lambda  [][]float64  // by component
	turned  dense.Matrix // the items' factors or counts, with a row for each component
	step    *expectation
	workers []emWorker

	logPrior []float64 // by component
	totals   []float64 // of each item's shares of the traces
}

type emWorker struct {
	elementary.Recurrence
	mu, bySize []float64
}

func newDiagonalEM(engine *dense.Engine, t *subset.Table, prior shrinkage, components family.Kernels) *diagonalEM {
	n, m := t.Catalogue().Len(), len(components)
	s := &diagonalEM{
		engine: engine, subsets: t, prior: prior, parts: slices.Clone(components),
		step: newExpectation(t, m), turned: dense.New(m, n),
		workers: make([]emWorker, engine.Pool().Threads()), logPrior: make([]float64, m), totals: make([]float64, n),
	}
	for _, c := range components {
		s.lambda = append(s.lambda, core.Diagonal(c.Kernel))
	}
	return s
}

// expect is the E step. It returns the penalised mean log-likelihood.
func (s *diagonalEM) expect() float64 {
	t, pool := s.subsets, s.engine.Pool()
	pool.Run(len(s.parts), (*sharesTask)(s))
	clear(s.totals)
	for c := range s.parts {
		dense.Axpy(1, s.turned.Row(c), s.totals)
	}
	for c := range s.parts {
		dense.DivideBy(s.turned.Row(c), s.totals, 0)
	}
	s.engine.Transpose(s.step.byItem.View(0, 0, len(s.totals), len(s.parts)), s.turned)
	logLikelihood := s.step.run(pool) + s.workers[0].sumOfLogs(t.Frequencies(), s.totals)
	return (logLikelihood + floats.Sum(s.logPrior) + s.prior.logWeightPrior(s.parts)) / t.Total()
}

// sharesTask finds each quality's share of its component's trace, and the normalisers and the prior of those.
type sharesTask diagonalEM

func (s *sharesTask) Do(c, worker int) {
	w, shares, unit := &s.workers[worker], s.turned.Row(c), 1/dense.Sum(s.lambda[c])
	for i, l := range s.lambda[c] {
		shares[i] = l*unit + leastShare
	}
	w.bySize = dense.Resized(w.bySize, s.step.logBySize.Rows)
	w.Log(w.bySize, shares)
	for size, logE := range w.bySize {
		s.step.logBySize.Set(size, c, math.Log(s.parts[c].WeightAt(size))-logE)
	}
	s.logPrior[c] = w.sumOfLogs(s.prior.items, shares)
}

// sumOfLogs returns Σ counts[i] · log x[i], to which a count of zero adds nothing.
func (w *emWorker) sumOfLogs(counts, x []float64) float64 {
	w.mu = dense.Resized(w.mu, len(x))
	dense.Log(w.mu, x)
	return core.WeightedSum(counts, w.mu)
}

// maximise multiplies each quality by its observed count over its expected one.
// log e_k is concave in λ, so that step never lowers the objective.
func (s *diagonalEM) maximise() {
	counts, pseudo := s.step.pieces[0], dense.Sum(s.prior.items)
	s.engine.Transpose(s.turned, counts.items.View(0, 0, s.turned.Cols, len(s.parts)))
	s.engine.Pool().Run(len(s.parts), parallel.Func(func(c, worker int) {
		lambda, observed, w := s.lambda[c], s.turned.Row(c), &s.workers[worker]
		w.bySize = dense.Resized(w.bySize, counts.sizes.Rows)
		for size := range w.bySize {
			w.bySize[size] = counts.sizes.At(size, c)
		}
		w.mu = dense.Resized(w.mu, len(lambda))
		w.Gradient(w.mu, lambda, w.bySize)
		trace := dense.Sum(lambda)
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
