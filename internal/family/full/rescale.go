package full

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
)

// ExpectedCounts returns how many of the subsets, sizes[k] of each size k, would hold
// each item.
func (Family) ExpectedCounts(work *core.Workspace, of kernel.Kernel, sizes []float64) []float64 {
	k, mu := of.(*spectral.Kernel), make([]float64, of.Len())
	work.Recurrence.Gradient(mu, k.Lambda(), sizes)
	core.ToItems(k, mu)
	return mu
}

// Rescaled returns the kernel with each L_ii multiplied by a factor, and the same correlations.
func (Family) Rescaled(work *core.Workspace, of kernel.Kernel, factors []float64) kernel.Kernel {
	k := of.(*spectral.Kernel)
	diagonal, l := core.Diagonal(k), k.Entries().Clone()
	floats.Mul(diagonal, factors)
	for a, i := range k.Block() {
		for b, j := range k.Block() {
			l.Row(a)[b] *= math.Sqrt(factors[i] * factors[j])
		}
	}
	rescaled, err := spectral.FromBlock(work, diagonal, k.Block(), l)
	if err != nil { // k is singular to rounding, and stays as it is
		return k
	}
	return rescaled
}
