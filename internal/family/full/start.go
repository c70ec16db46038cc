package full

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

const (
	// leastAbsence is the share of subsets that any item is taken to miss, so that its odds are finite.
	leastAbsence = 1e-6
	// leastQuality, as a share of the largest, goes to an item of the block that a part of the data lacks.
	leastQuality = 1e-12
	// leastEigenvalue, as a share of the largest, stands in for one that rounding made negative.
	leastEigenvalue = 1e-15
)

// oddsKernel returns the diagonal kernel of each item's odds, with the pseudo-counts
// of a prior of strength α. For the full DPP and α = 0 it is the diagonal fit.
func oddsKernel(t *subset.Table, alpha float64) *spectral.Kernel {
	pseudo := alpha / 4
	odds := make([]float64, t.Catalogue().Len())
	for i, f := range t.Frequencies() {
		odds[i] = (f + pseudo) / (max(t.Total()-f, leastAbsence*t.Total()) + pseudo)
	}
	return spectral.NewDiagonal(odds)
}

// withFiniteOdds bounds the qualities under a full DPP. That of an item in every subset
// grows without end, and beside it the block's other eigenvalues would be lost to rounding.
func withFiniteOdds(diagonal *spectral.Kernel, law likelihood.Law) *spectral.Kernel {
	if law == likelihood.KDPP {
		return diagonal
	}
	odds := slices.Clone(diagonal.Lambda())
	for i, l := range odds {
		odds[i] = min(l, 1/leastAbsence)
	}
	return spectral.NewDiagonal(odds)
}

// fromPairs gives the block of a diagonal kernel its first correlations.
//
// Every diagonal kernel is a stationary point, and leaving its neighbourhood is
// slow. So the start is mostly what the pairs say, and partly noise, which breaks
// symmetries and keeps the kernel positive definite.
func fromPairs(p family.Problem, diagonal *spectral.Kernel, block []int32, rng *rand.Rand) *spectral.Kernel {
	n, e := len(block), p.Work.Engine
	l, noise := pairCorrelations(e, p.Subsets(), block, p.Law), dense.New(n, n)
	for a := range n {
		for b := range n {
			noise.Set(a, b, rng.NormFloat64())
		}
	}
	const pairShare, noiseShare = 0.9, 0.03 // the rest is the identity
	e.MulLower(l, noiseShare/float64(n), noise, dense.N, noise, dense.T, pairShare)
	lambda := slices.Clone(diagonal.Lambda())
	least := leastQuality * slices.Max(lambda)
	for _, i := range block {
		lambda[i] = max(lambda[i], least)
	}
	for a, i := range block {
		row := l.Row(a)
		row[a] += 1 - pairShare - noiseShare
		for b, j := range block[:a+1] {
			row[b] *= math.Sqrt(lambda[i] * lambda[j])
		}
	}
	e.Mirror(l, 1)
	return withBlock(p.Work, lambda, block, l)
}

// withBlock returns the kernel with the positive definite block l, and with the
// other items' eigenvalues from lambda. It is exact only up to rounding, as suits a start.
func withBlock(work *core.Workspace, lambda []float64, block []int32, l dense.Matrix) *spectral.Kernel {
	lambda = slices.Clone(lambda)
	values, vectors := work.Engine.Eigen(l)
	for a, i := range block {
		lambda[i] = max(values[a], leastEigenvalue*values[0])
	}
	return spectral.FromSpectrum(work, lambda, block, vectors)
}

// pairCorrelations estimates corr(L) from how often pairs occur: a pair is rarer
// than independent items would make it by the factor 1 − corr². The signs are
// taken as positive, and the result is the nearest semidefinite matrix.
func pairCorrelations(e *dense.Engine, t *subset.Table, block []int32, law likelihood.Law) dense.Matrix {
	n, frequency := len(block), t.Frequencies()
	corr := pairCounts(t, block)
	rate := 1 / t.Total() // of pairs, for each product of frequencies
	if law == likelihood.KDPP {
		var items, pairs float64
		for size, w := range t.Sizes() {
			items += w * float64(size)
			pairs += w * float64(size*(size-1))
		}
		rate = pairs / max(items*items, math.SmallestNonzeroFloat64)
	}
	// One pair more on both sides keeps rare items from looking repelled.
	// Weights below one are not counts, and get less.
	pseudo := min(1, t.Total()/float64(t.Len()))
	for a, i := range block {
		row := corr.Row(a)
		for b, j := range block[:a] {
			row[b] = math.Sqrt(max(0, 1-(row[b]+pseudo)/(rate*frequency[i]*frequency[j]+pseudo)))
		}
		row[a] = 1
	}
	e.Mirror(corr, 1)
	values, factor := e.Eigen(corr)
	for a, v := range values {
		values[a] = math.Sqrt(max(v, 0))
	}
	for a := range n {
		row := factor.Row(a)
		dense.MulTo(row, row, values)
		dense.Scale(1/math.Sqrt(dense.Dot(row, row)), row)
	}
	e.MulLower(corr, 1, factor, dense.N, factor, dense.T, 0)
	return corr
}

// pairCounts returns, in its lower triangle, the weight of the subsets that hold each pair of the block.
func pairCounts(t *subset.Table, block []int32) dense.Matrix {
	counts := dense.New(len(block), len(block))
	eachInBlock(t, block, 1, func(places []int32, w float64) {
		for x, a := range places {
			row := counts.Row(int(a))
			for _, b := range places[:x] {
				row[b] += w
			}
		}
	})
	return counts
}
