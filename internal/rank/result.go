// Package rank finds the rank of a model's Fisher information, and the directions
// that no amount of data would see.
package rank

import (
	"fmt"
	"iter"

	"github.com/dppfit/dppfit/likelihood"
)

// A Method tells how a rank was found.
type Method string

// The methods.
const (
	Exact     Method = "exact"     // a closed form, or the singular values of the scores of all subsets
	Certified Method = "certified" // a proof from a few subsets that meets the upper bound
	Bounds    Method = "bounds"    // the rank is not known
)

// A Result is the rank of a model's Fisher information, and what it leaves out.
type Result struct {
	Rank      *int   `json:"rank"` // nil if it is only bounded
	Lower     int    `json:"lower"`
	Upper     int    `json:"upper"`
	Dimension int    `json:"dimension"` // of the kernel's family
	Method    Method `json:"method"`

	Law   likelihood.Law `json:"model"`
	Sizes []int          `json:"sizes,omitempty"`
	Null  NullSpace      `json:"null_space"`

	Gap      *Gap      `json:"singular_values,omitempty"` // set if all subsets were listed
	Boundary *Boundary `json:"boundary,omitempty"`        // set if the kernel is singular

	// Covers names the parameters that the rank is of, if those are not all of the model's.
	Covers string `json:"covers,omitempty"`

	// A family sets these for Basis and, if it has words of its own, for Summary.
	Directions iter.Seq[Direction] `json:"-"`
	Findings   []string            `json:"-"`
	// Tolerance, if set, says how a family with a method of its own told zero from rounding.
	Tolerance string `json:"-"`
}

// A NullSpace counts the changes to a kernel that the model does not see.
// Scale, Unlinked and Further add up to Dimension − Upper.
type NullSpace struct {
	Scale    int `json:"scale"`    // 1 if L → cL changes nothing
	Unlinked int `json:"unlinked"` // pairs that no possible subset joins by nonzero entries
	Further  int `json:"further"`  // the other directions

	// Counting is Theorem 2's lower bound on the dimension of the null space:
	// the parameters less the free probabilities, or 0 if there are enough.
	Counting int `json:"counting_bound"`

	// SignFlips is the base-2 logarithm of the number of kernels DLD. They are
	// separate points, so they take nothing from the rank.
	SignFlips int `json:"sign_flips"`
	// Rotations among tied eigenvalues are null in (θ, U), and leave L as it is.
	Rotations int `json:"rotations"`
}

// A Gap holds the singular values on both sides of the rank, for scores whose columns have length 1.
type Gap struct {
	Kept    float64 `json:"smallest_kept"`
	Dropped float64 `json:"largest_dropped"`
	Unclear int     `json:"unclear"` // how many are neither clearly zero nor clearly not
}

// A Boundary describes a singular kernel.
type Boundary struct {
	Items      int `json:"items"`
	KernelRank int `json:"kernel_rank"`
	Dimension  int `json:"dimension"` // of the family's kernels of that rank
}

// A Kind is the reason that a direction is null.
type Kind string

// The kinds, as NullSpace counts them.
const (
	Scale    Kind = "scale"
	Unlinked Kind = "unlinked"
	Further  Kind = "further"
)

// A Direction is a symmetric matrix H, by its nonzero entries with I ≥ J.
type Direction struct {
	Kind    Kind
	Entries []Entry

	// A structured kernel has its own parameters in place of Entries: the changes
	// in log L_ii, with one for all of a network's edges, and in ρ or w.
	Qualities []Entry
	Strength  float64
}

// An Entry is H_IJ, and H_JI too.
type Entry struct {
	I, J  int
	Value float64
}

// Basis yields independent directions along which no probability changes to
// first order. They span the null space if there are Dimension − Lower of
// them, as there are for all but a bounded rank or a nearly singular kernel.
func (r Result) Basis() iter.Seq[Direction] {
	if r.Directions == nil {
		return func(func(Direction) bool) {}
	}
	return r.Directions
}

// String returns a line such as "5049 of 5050 (certified)".
func (r Result) String() string {
	if r.Rank == nil {
		return fmt.Sprintf("between %d and %d of %d (bounds)", r.Lower, r.Upper, r.Dimension)
	}
	return fmt.Sprintf("%d of %d (%s)", *r.Rank, r.Dimension, r.Method)
}
