// Package core holds what all kernels share: their interface, the workspace of
// their evaluations, and the form in which files store them.
package core

import (
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// A Kernel is a positive semidefinite matrix L with a row for each item.
// Package kernel describes it for users.
type Kernel interface {
	// Family returns the name under which the table of families knows the kernel.
	Family() string
	Len() int
	At(i, j int) float64
	Rank() int
	LogMinors(dst []float64, t *subset.Table)
	LogDetPlusI() float64
	LogElementary(dst []float64)
	Scaled(c float64) Kernel
	// Arrays returns the named arrays of numbers that files store, with matrices
	// row by row. The caller must not change them.
	Arrays() map[string][]float64
}

// A LowRank kernel is a diagonal plus a matrix of low rank.
type LowRank interface {
	Kernel
	// Factors returns a new d and F with L = diag(d) + FFᵀ, or an error if F is too large.
	Factors() (d []float64, f dense.Matrix, err error)
}

// A Decomposed kernel is diagonal but for one dense block, whose eigenvectors it
// knows. The caller must not change what it returns.
type Decomposed interface {
	Kernel
	Block() []int32        // the items that interact, in increasing order
	Slot(item int) int     // an item's place in the block, or −1
	Entries() dense.Matrix // of the block
	Vectors() dense.Matrix // of the block, with a column for each of its items' Lambda
	Lambda() []float64     // an eigenvalue for each item
}

// ToItems turns the chance μ_a that each eigenvalue is chosen into each item's, Σ_a U_ia² μ_a, in place.
func ToItems(k Decomposed, chances []float64) {
	block := k.Block()
	mu, weighted := make([]float64, len(block)), make([]float64, len(block))
	for a, i := range block {
		mu[a] = chances[i]
	}
	for a, i := range block {
		u := k.Vectors().Row(a)
		dense.MulTo(weighted, u, mu)
		chances[i] = dense.Dot(weighted, u)
	}
}

// ErrIndefinite is the error for a matrix with a negative eigenvalue.
var ErrIndefinite = errors.New("the matrix is not positive semidefinite, so it would give some subsets a negative probability")

// Correlation returns corr(L)_ij = L_ij/√(L_ii L_jj), or 0 if either item has quality zero.
func Correlation(k Kernel, i, j int) float64 {
	scale := math.Sqrt(k.At(i, i)) * math.Sqrt(k.At(j, j))
	if scale == 0 {
		return 0
	}
	return k.At(i, j) / scale
}

// A CatalogueError tells of subsets that are numbered in another catalogue than a kernel's.
type CatalogueError struct{ KernelItems, CatalogueItems int }

func (e CatalogueError) Error() string {
	return fmt.Sprintf("the kernel has %d items, and the catalogue of the subsets has %d: renumber them with Table.In, or start from a kernel of their size",
		e.KernelItems, e.CatalogueItems)
}

// CheckCatalogue returns a CatalogueError unless the subsets' catalogue has an item for each row of the kernel.
func CheckCatalogue(k Kernel, t *subset.Table) error {
	if k.Len() != t.Catalogue().Len() {
		return CatalogueError{k.Len(), t.Catalogue().Len()}
	}
	return nil
}

// MustMatch is CheckCatalogue for what a loss calls, which returns no error. Package guard recovers the panic.
func MustMatch(k Kernel, t *subset.Table) {
	if err := CheckCatalogue(k, t); err != nil {
		panic(err)
	}
}

// CheckSubsets returns an error if the kernel has a limit that a subset is past.
func CheckSubsets(k Kernel, t *subset.Table) error {
	if limited, ok := k.(interface{ CheckSubsets(*subset.Table) error }); ok {
		return limited.CheckSubsets(t)
	}
	return nil
}

// WeightedSum leaves out the terms of weight zero, which may be infinite.
func WeightedSum(weights, values []float64) (sum float64) {
	for i, w := range weights {
		if w != 0 {
			sum += w * values[i]
		}
	}
	return sum
}

// Diagonal returns each item's L_ii.
func Diagonal(k Kernel) []float64 {
	diagonal := make([]float64, k.Len())
	for i := range diagonal {
		diagonal[i] = k.At(i, i)
	}
	return diagonal
}
