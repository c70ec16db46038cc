package spectral

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
)

// FromMatrix returns the kernel with the entries of l, which must be symmetric
// and positive semidefinite up to rounding. Both are judged on corr(L), so the
// scale of the matrix and of each item is immaterial.
func FromMatrix(l mat.Matrix) (*Kernel, error) {
	n, cols := l.Dims()
	if n != cols {
		return nil, fmt.Errorf("the matrix has %d rows and %d columns, and a kernel is square", n, cols)
	}
	entries, all := dense.New(n, n), make([]int32, n)
	for i := range n {
		all[i] = int32(i)
		for j := range i + 1 {
			a, b := l.At(i, j), l.At(j, i)
			if math.IsNaN(a+b) || math.IsInf(a+b, 0) {
				return nil, fmt.Errorf("the entry in row %d, column %d is not a finite number", i+1, j+1)
			}
			if math.Abs(a-b) > rounding*math.Sqrt(math.Abs(l.At(i, i)))*math.Sqrt(math.Abs(l.At(j, j))) {
				return nil, fmt.Errorf("the matrix is not symmetric: row %d, column %d is %g, and its mirror image is %g", i+1, j+1, a, b)
			}
			entries.Set(i, j, (a+b)/2)
			entries.Set(j, i, (a+b)/2)
		}
	}
	work := core.NewWorkspace(0)
	defer work.Close()
	if k, err := FromBlock(work, make([]float64, n), all, entries); err == nil {
		return k, nil
	}
	if err := mendRounding(work.Engine, entries); err != nil {
		return nil, err
	}
	return FromBlock(work, make([]float64, n), all, entries)
}

// FromBlock returns the kernel whose block has the given symmetric entries, and
// whose other items have L_ii = diagonal[i]. An item of the block that interacts
// with no other leaves it.
func FromBlock(w *core.Workspace, diagonal []float64, block []int32, entries dense.Matrix) (*Kernel, error) {
	lambda := slices.Clone(diagonal)
	var linked []int32
	var places []int
	for a, i := range block {
		row := entries.Row(a)
		lambda[i] = row[a]
		nonzero := func(x float64) bool { return x != 0 }
		if slices.ContainsFunc(row[:a], nonzero) || slices.ContainsFunc(row[a+1:], nonzero) {
			linked, places = append(linked, i), append(places, a)
		}
	}
	k := layOut(len(lambda), linked)
	k.l = dense.New(len(linked), len(linked))
	for a, from := range places {
		for b, to := range places {
			k.l.Set(a, b, entries.At(from, to))
		}
	}
	if slices.ContainsFunc(lambda, func(l float64) bool { return l < 0 }) {
		return nil, core.ErrIndefinite
	}
	values, vectors, ok := w.Engine.EigenPSD(k.l)
	if !ok {
		return nil, core.ErrIndefinite
	}
	for a, i := range linked {
		lambda[i] = values[a]
	}
	k.u = vectors
	k.setLambda(lambda)
	return k, nil
}

// Restricted returns a kernel of any family with the quality zero for all but some items, which are in increasing order.
func Restricted(w *core.Workspace, k core.Kernel, items []int32) (*Kernel, error) {
	entries := dense.New(len(items), len(items))
	for a, i := range items {
		for b, j := range items[:a+1] {
			entries.Set(a, b, k.At(int(i), int(j)))
			entries.Set(b, a, entries.At(a, b))
		}
	}
	return FromBlock(w, make([]float64, k.Len()), items, entries)
}

// FromSpectrum returns the kernel with the eigenvalues lambda, placed as in
// Kernel.Theta, and with the orthogonal u as its block's eigenvectors.
func FromSpectrum(w *core.Workspace, lambda []float64, block []int32, u dense.Matrix) *Kernel {
	k := layOut(len(lambda), block)
	k.setLambda(lambda)
	k.u, k.l = u, dense.New(len(block), len(block))
	k.compose(w.Engine, dense.New(len(block), len(block)), make([]float64, len(block)))
	w.Engine.Mirror(k.l, 1)
	return k
}

// compose sets the lower triangle of the block to U Λ Uᵀ, by way of factor = U √Λ.
// A checkpoint knows its start by these entries, to the last digit.
func (k *Kernel) compose(e *dense.Engine, factor dense.Matrix, root []float64) {
	for a, i := range k.block {
		root[a] = math.Sqrt(k.lambda[i])
	}
	for a := range k.block {
		dense.MulTo(factor.Row(a), k.u.Row(a), root)
	}
	e.MulLower(k.l, 1, factor, dense.N, factor, dense.T, 0)
}

// Random returns a seeded kernel of n items that all interact, with diagonal
// entries near 1. It is a start for a minimisation, and a point to test a loss at.
func Random(n int, seed uint64) *Kernel {
	work := core.NewWorkspace(0)
	defer work.Close()
	rng, f, l, all := rand.New(rand.NewPCG(seed, 0)), dense.New(n, 2*n), dense.New(n, n), make([]int32, n)
	for i := range all {
		all[i] = int32(i)
		for j := range f.Cols {
			f.Set(i, j, rng.NormFloat64())
		}
	}
	work.Engine.MulLower(l, 1/float64(2*n), f, dense.N, f, dense.T, 0)
	work.Engine.Mirror(l, 1)
	lambda, u := work.Engine.Eigen(l)
	return FromSpectrum(work, lambda, all, u)
}
