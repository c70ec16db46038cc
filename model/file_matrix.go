package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
)

// The most items of an exported matrix, and of one that must be factorised
// because its kernel keeps no spectrum.
const (
	maxExported   = 50_000
	maxFactorised = 10_000
)

// A Form is a way to write a kernel as a matrix with a row for each item.
type Form string

// The forms.
const (
	// FormL is the kernel itself.
	FormL Form = "L"
	// FormK is K = L(L + I)⁻¹, whose minors are the full DPP's inclusion probabilities.
	FormK Form = "K"
	// FormFactor has each item's quality q_i and then its unit vector of
	// features φ_i, so that L_ij = q_i φ_iᵀφ_j q_j.
	FormFactor Form = "factor"
)

// A Matrix is computed a row at a time, so that independent items take no N×N memory.
type Matrix struct {
	Rows, Cols int
	// Row sets dst, of length Cols, to row i.
	Row func(dst []float64, i int)
}

// Export returns a kernel in one of the forms.
func Export(k kernel.Kernel, form Form) (Matrix, error) {
	if k.Len() > maxExported {
		return Matrix{}, fmt.Errorf("the kernel has %d items, and a matrix of more than %d rows is too large to export", k.Len(), maxExported)
	}
	if form == FormL {
		return Matrix{k.Len(), k.Len(), func(dst []float64, i int) {
			for j := range dst {
				dst[j] = k.At(i, j)
			}
		}}, nil
	}
	work := kernel.NewWorkspace(0)
	defer work.Close()
	s, err := withSpectrum(work, k)
	switch {
	case err != nil:
		return Matrix{}, err
	case form == FormK:
		return exportK(work.Engine, s), nil
	case form == FormFactor:
		return exportFactor(work.Engine, s)
	}
	return Matrix{}, fmt.Errorf("there is no matrix %q: choose L, K or factor", string(form))
}

// withSpectrum returns a kernel of any family as a Spectral one.
func withSpectrum(work *kernel.Workspace, k kernel.Kernel) (*kernel.Spectral, error) {
	if s, ok := k.(*kernel.Spectral); ok {
		return s, nil
	}
	n := k.Len()
	if n > maxFactorised {
		return nil, fmt.Errorf("the kernel has %d interacting items, and the limit for this matrix is %d", n, maxFactorised)
	}
	entries, all := dense.New(n, n), make([]int32, n)
	for i := range n {
		all[i] = int32(i)
		for j := range n {
			entries.Set(i, j, k.At(i, j))
		}
	}
	return work.FromBlock(make([]float64, n), all, entries)
}

// exportK uses K = U diag(λ/(1 + λ)) Uᵀ.
func exportK(e *dense.Engine, k *kernel.Spectral) Matrix {
	block, lambda := k.Block(), k.Lambda()
	root, inner := k.Vectors().Clone(), dense.New(len(block), len(block))
	scale := make([]float64, len(block))
	for a, i := range block {
		scale[a] = math.Sqrt(lambda[i] / (1 + lambda[i]))
	}
	for a := range block {
		dense.MulTo(root.Row(a), root.Row(a), scale)
	}
	if len(block) > 0 {
		e.MulLower(inner, 1, root, dense.N, root, dense.T, 0)
	}
	return Matrix{k.Len(), k.Len(), func(dst []float64, i int) {
		clear(dst)
		a := k.Slot(i)
		if a < 0 {
			dst[i] = lambda[i] / (1 + lambda[i])
			return
		}
		for b, j := range block {
			dst[j] = inner.At(max(a, b), min(a, b))
		}
	}}
}

// exportFactor takes the features of the block from the spectrum of corr(L),
// which stays accurate for an item of tiny quality, with the principal ones
// first. Each independent item then has a feature of its own.
func exportFactor(e *dense.Engine, k *kernel.Spectral) (Matrix, error) {
	block := k.Block()
	correlations := dense.New(len(block), len(block))
	for a, i := range block {
		for b, j := range block {
			correlations.Set(a, b, kernel.Correlation(k, int(max(i, j)), int(min(i, j))))
		}
	}
	values, vectors, ok := e.EigenPSD(correlations)
	if !ok {
		return Matrix{}, kernel.ErrIndefinite
	}
	var principal []int
	for a, v := range values {
		if v > 0 {
			principal = append(principal, a)
		}
	}
	slices.SortStableFunc(principal, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return Matrix{k.Len(), 1 + len(principal) + k.Len() - len(block), func(dst []float64, i int) {
		clear(dst)
		dst[0] = math.Sqrt(k.At(i, i))
		features := dst[1:]
		a, interacts := slices.BinarySearch(block, int32(i))
		if !interacts { // then a items of the block come before it
			features[len(principal)+i-a] = 1
			return
		}
		for f, column := range principal {
			features[f] = vectors.At(a, column) * math.Sqrt(values[column])
		}
	}}, nil
}
