// Package kernel defines the kernels L of determinantal point processes, and
// the losses that a learner minimises over them.
//
// A loss reads a [Kernel] and tells a [Gradient] its derivative with respect to
// what it read. It never meets the coordinates in which the kernel is learnt.
package kernel

import (
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/internal/structured"
)

// A Kernel is a positive semidefinite matrix L with a row for each item.
// It is safe for concurrent use, except for the one that a loss is given, which
// is valid only during that call. Its methods are:
//
//	Len()               the number of items, N
//	At(i, j)            L_ij
//	Rank()              the size of the largest subset with a positive minor
//	LogMinors(dst, t)   sets dst[r] = log det L_A for each row r of a table; −Inf if singular
//	LogDetPlusI()       log det(L + I), the normaliser over all subsets
//	LogElementary(dst)  sets dst[k] = log e_k(λ), the normaliser over subsets of size k
//	Scaled(c)           the kernel cL
type Kernel = core.Kernel

// A Spectrum is a Kernel that knows its eigenvalues.
type Spectrum interface {
	Kernel
	// Theta returns θ = log λ, in no order. The caller must not change it.
	Theta() []float64
}

type (
	// Spectral is the kernel L = U diag(exp θ) Uᵀ. It is a [Spectrum].
	Spectral = spectral.Kernel
	// Features is the kernel L = Q S Q with S = (1 − w) I + w ΦΦᵀ, where row i of Φ
	// is item i's feature vector, scaled to unit length. Weight() returns w.
	Features = structured.Features
	// Metric is the kernel L = Q corr(I + ΦMΦᵀ) Q, with Φ as in Features. Matrix() returns the metric M.
	Metric = structured.Metric
	// Network is the kernel of the edges between some nodes. Each edge has the
	// quality Nu(), and two that share a node have the similarity Rho().
	Network = structured.Network
)

// ErrIndefinite is the error for a matrix with a negative eigenvalue.
var ErrIndefinite = core.ErrIndefinite

// FromMatrix returns the kernel with the entries of l, which must be symmetric
// and positive semidefinite up to rounding. Both are judged on corr(L), so the
// scale of the matrix and of each item is immaterial.
func FromMatrix(l mat.Matrix) (*Spectral, error) { return spectral.FromMatrix(l) }

// NewDiagonal returns the kernel of independent items with L_ii = diagonal[i].
func NewDiagonal(diagonal []float64) *Spectral { return spectral.NewDiagonal(diagonal) }

// Random returns a seeded kernel of n items that all interact, with diagonal
// entries near 1. It is a start for a minimisation, and a point to test a loss at.
func Random(n int, seed uint64) *Spectral { return spectral.Random(n, seed) }

// NewFeatures returns the kernel of items with a row of features each, the
// qualities q_i = √L_ii, and the weight w. Nil qualities are all 1.
func NewFeatures(features mat.Matrix, qualities []float64, w float64) (*Features, error) {
	return structured.NewFeatures(features, qualities, w)
}

// NewNetwork returns the kernel of the edges between that many nodes, numbered
// by subset.Edge. From four nodes on, ρ is at most 1/2.
func NewNetwork(nodes int, nu, rho float64) (*Network, error) {
	return structured.NewNetwork(nodes, nu, rho)
}

// Correlation returns corr(L)_ij = L_ij/√(L_ii L_jj), which the qualities of the
// items do not affect. It is 0 if either item has quality zero.
func Correlation(k Kernel, i, j int) float64 { return core.Correlation(k, i, j) }
