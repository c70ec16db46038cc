// Package kernel defines the kernels L of determinantal point processes, and
// the losses that a learner minimises over them.
//
// A loss reads a [Kernel] and tells a [Gradient] its derivative with respect to
// what it read. It never meets the coordinates in which the kernel is learnt.
//
// [Workspace], the tapes, and whatever takes or returns an internal type serve
// this module's own packages, and may change. No loss needs them.
package kernel

import "github.com/dppfit/dppfit/subset"

// A Kernel is a positive semidefinite matrix L with a row for each item.
// It is safe for concurrent use, except for the one that a loss is given, which
// is valid only during that call.
type Kernel interface {
	// Len returns the number of items, N.
	Len() int
	// At returns L_ij.
	At(i, j int) float64
	// Rank returns the size of the largest subset with a positive minor.
	Rank() int
	// LogMinors sets dst[r] = log det L_A for the subset A in each row r of
	// the table. A singular minor gives −Inf.
	LogMinors(dst []float64, t *subset.Table)
	// LogDetPlusI returns log det(L + I), the normaliser over all subsets.
	LogDetPlusI() float64
	// LogElementary sets dst[k] = log e_k(λ), the normaliser over subsets of size k.
	LogElementary(dst []float64)
	// Scaled returns the kernel cL.
	Scaled(c float64) Kernel
	// Record returns the kernel in the form that files store.
	Record() Record
}

// A Spectrum is a Kernel that knows its eigenvalues.
type Spectrum interface {
	Kernel
	// Theta returns θ = log λ, in no order. The caller must not change it.
	Theta() []float64
}
