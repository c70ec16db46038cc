package spectral

import (
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
)

// A learned metric M is a Kernel whose items are the axes of the embeddings, all in its block.

// leastFirstEigenvalue keeps the start of a metric away from zero, where a likelihood is flat in it.
const leastFirstEigenvalue = 0.05

// maxAxes is the largest metric that is learnt. An evaluation takes time in their cube.
const maxAxes = 1024

// CheckMetric refuses a metric of too many axes.
func CheckMetric(dimension int) error {
	if dimension > maxAxes {
		return fmt.Errorf("each embedding has %d numbers, and the limit for a learned metric is %d: keep their principal components", dimension, maxAxes)
	}
	return nil
}

// FirstMetric returns the start of a fit of a metric: near that of an earlier fit or, if that is nil, the identity.
func FirstMetric(w *core.Workspace, dimension int, near *Kernel) *Kernel {
	if near != nil {
		lambda := slices.Clone(near.lambda)
		for a, l := range lambda {
			lambda[a] = max(l, leastFirstEigenvalue)
		}
		return FromSpectrum(w, lambda, near.block, near.u)
	}
	axes, u := make([]int32, dimension), dense.New(dimension, dimension)
	for a := range axes {
		axes[a] = int32(a)
		u.Set(a, a, 1)
	}
	return FromSpectrum(w, slices.Repeat([]float64{1}, dimension), axes, u)
}

// Root returns R = U √Λ, so that the block is RRᵀ.
func (k *Kernel) Root() dense.Matrix {
	root := dense.New(k.u.Rows, k.u.Cols)
	k.RootTo(root)
	return root
}

// RootTo is Root in the caller's memory.
func (k *Kernel) RootTo(root dense.Matrix) {
	for b, i := range k.block {
		scale := math.Sqrt(k.lambda[i])
		for a := range root.Rows {
			root.Set(a, b, scale*k.u.At(a, b))
		}
	}
}
