// Package uncertainty finds the standard errors and intervals that one sample leaves in a fit.
package uncertainty

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/likelihood"
)

const (
	// Level is the chance that an interval is meant to hold the truth.
	Level = 0.95
	// quantile is the normal distribution's, for an interval at that level.
	quantile = 1.959963984540054
)

// A Sample is the objective of a kernel's fit, and what is asked of it.
type Sample struct {
	objective.Objective
	Top  int // how many items and pairs get an estimate, or 0 for the default
	Work *core.Workspace
}

// sizes returns those that occur, or none unless the law is kdpp.
func (s Sample) sizes() (sizes []int) {
	for size, w := range s.Subsets.Sizes() {
		if w > 0 && s.Law == likelihood.KDPP {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// New returns a Result without estimates, for so many subsets and a prior of that strength.
func New(subsets, prior float64) Result {
	return Result{Subsets: subsets, Prior: prior, Level: Level, Qualities: []Quality{}, Pairs: []Pair{}}
}

// withholding turns an error that is a reason to withhold into a Result that gives it.
func (u Result) withholding(err error) (Result, error) {
	if why, ok := errors.AsType[withheld](err); ok {
		u.Withheld, err = string(why), nil
	}
	return u, err
}

// Result is what a sample determines of a kernel. It holds only quantities
// that the gauges leave as they are.
type Result struct {
	Subsets float64 `json:"subsets"`
	Prior   float64 `json:"prior"`
	Level   float64 `json:"level"` // the chance that an interval is meant to hold the truth

	// Withheld says why there are no estimates, and is empty if there are.
	Withheld string `json:"withheld,omitempty"`
	// Identified is false if the sizes cannot identify the kernel, so that the intervals rest on the prior.
	Identified bool   `json:"identified"`
	Method     Solver `json:"method,omitempty"`

	Parameters []Parameter `json:"parameters,omitempty"` // the named ones, if the family has any

	Qualities []Quality `json:"qualities"` // the most frequent item first
	Pairs     []Pair    `json:"pairs"`     // the strongest first

	// Threshold is the Z above which a pair is supported. It allows for the
	// choice of the strongest among all the pairs that could interact.
	Threshold float64 `json:"threshold"`

	// Caveats open the Summary.
	Caveats []string `json:"-"`
}

// A Solver tells how the information was inverted.
type Solver string

// The solvers.
const (
	Explicit Solver = "explicit" // the whole matrix, exactly
	Products Solver = "products" // Hessian-vector products, until the errors settle

	// Profile is the solver of structured kernels: it refits the other parameters
	// as one moves, and finds where the log-likelihood has fallen by z²/2.
	Profile Solver = "profile"
)

// An Estimate is a fitted value with its standard error, and an interval at Result.Level.
type Estimate struct {
	Value         float64 `json:"estimate"`
	StandardError float64 `json:"standard_error"`
	Lower         float64 `json:"lower"`
	Upper         float64 `json:"upper"`
}

// A Quality is an item's relative quality L_ii / tr L, its chance in a subset of one.
type Quality struct {
	Item  int    `json:"-"`
	Label string `json:"item"`
	Estimate
	Unsettled bool `json:"unsettled"` // flat directions make the standard error rough
}

// A Pair is the squared correlation L_ij² / (L_ii L_jj) of two items: the share
// that their repulsion takes from their chance as a subset of two.
type Pair struct {
	Items  [2]int    `json:"-"`
	Labels [2]string `json:"items"`
	Estimate
	Unsettled bool `json:"unsettled"` // flat directions make the standard error rough

	Z        float64 `json:"z"`        // standard errors from no repulsion
	Together float64 `json:"together"` // how often the pair occurs in the sample
	Expected float64 `json:"expected"` // how often it would if all items were independent

	// Supported is set if Z is above the threshold, and Together is as many
	// standard deviations below Expected.
	Supported bool `json:"supported"`
}

// Summary says in plain words how to read the estimates, and how the prior enters.
func (u Result) Summary() []string { return slices.Concat(u.Caveats, u.reading()) }

func (u Result) reading() []string {
	if u.Withheld != "" {
		return []string{"There are no standard errors: " + u.Withheld + "."}
	}
	if u.Parameters != nil {
		return []string{"The errors and intervals are from the profile likelihood, with the other parameters fitted afresh."}
	}
	lines := []string{"There is no prior, so the intervals rest on the data alone."}
	if u.Prior > 0 {
		lines[0] = fmt.Sprintf("The prior of strength %.3g pulls correlations towards zero and qualities towards each other. "+
			"Its curvature is added to the data's, so where data is scarce an interval is partly the prior's.", u.Prior)
	}
	if slices.ContainsFunc(u.Qualities, func(q Quality) bool { return q.Unsettled }) || slices.ContainsFunc(u.Pairs, func(p Pair) bool { return p.Unsettled }) {
		lines = append(lines, "The likelihood is nearly flat in some directions. A standard error that did not settle (~) is rough, and may be too small.")
	}
	if !u.Identified {
		lines = append(lines, "These sizes cannot identify the kernel, so the intervals rest on the prior, and no repulsion counts as supported.")
	}
	if len(u.Pairs) == 0 {
		return append(lines, "The kernel's items are independent, and the intervals take that as given.")
	}
	return append(lines, "The intervals describe this optimum, not others with different signs.",
		fmt.Sprintf("A repulsion is supported if it is %.1f standard errors from none, and the pair is as clearly rarer "+
			"than independent items would make it. That bar allows for picking the strongest pairs.", u.Threshold))
}
