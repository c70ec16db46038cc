package fisher

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

const (
	level = 0.95
	// quantile is the normal distribution's, for an interval at that level.
	quantile = 1.959963984540054
)

// A Sample is the data that a kernel was fitted to, with the loss of that fit.
type Sample struct {
	Subsets *subset.Table // of the kernel's catalogue
	Law     likelihood.Law

	// Prior is the strength α. QualityCounts, if set, take the place of its α/4 for each item.
	Prior         float64
	QualityCounts []float64

	// Top is how many of the most frequent items, and of the most correlated
	// pairs, get an estimate. Zero means all for a kernel of up to 700
	// parameters, and otherwise 10 of each.
	Top int
}

// Uncertainty is what a sample determines of a kernel. It holds only quantities
// that the gauges leave as they are.
type Uncertainty struct {
	Subsets float64 `json:"subsets"`
	Prior   float64 `json:"prior"`
	Level   float64 `json:"level"` // the chance that an interval is meant to hold the truth

	// Withheld says why there are no estimates, and is empty if there are.
	Withheld string `json:"withheld,omitempty"`
	// Identified is false if the sizes cannot identify the kernel, so that the intervals rest on the prior.
	Identified bool   `json:"identified"`
	Method     Solver `json:"method,omitempty"`

	Parameters []Parameter `json:"parameters,omitempty"` // of a structured kernel, which has no other estimates

	Qualities []Quality `json:"qualities"` // the most frequent item first
	Pairs     []Pair    `json:"pairs"`     // the strongest first

	// Threshold is the Z above which a pair is supported. It allows for the
	// choice of the strongest among all the pairs that could interact.
	Threshold float64 `json:"threshold"`

	caveats []string // of ModelErrors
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

// An Estimate is a fitted value with its standard error, and an interval at Uncertainty.Level.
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

// Errors returns standard errors and intervals from the observed information:
// the Hessian, at k, of the negative log-likelihood and the prior. So k should
// be the fit to the sample. Links that the fit cut are held at zero.
//
// Where the information gives no standard errors, as on the boundary, the
// result's Withheld says why, and the error is nil.
func Errors(ctx context.Context, k kernel.Kernel, s Sample) (Uncertainty, error) {
	if err := s.check(k); err != nil {
		return Uncertainty{}, err
	}
	var sizes []int
	for size, w := range s.Subsets.Sizes() {
		if w > 0 {
			sizes = append(sizes, size)
		}
	}
	r, err := Rank(ctx, k, s.Law, sizes, Interacting(0)) // no larger a block than k has
	if err != nil {
		return Uncertainty{}, err
	}
	f, err := familyOf(k)
	if err != nil {
		return Uncertainty{}, err
	}
	u := Uncertainty{
		Subsets: s.Subsets.Total(), Prior: s.Prior, Level: level, Identified: r.Null.Further == 0,
		Qualities: []Quality{}, Pairs: []Pair{},
	}
	if err := f.errors(ctx, s, r, &u); err != nil {
		return Uncertainty{}, err
	}
	return u, nil
}

func (s Sample) check(k kernel.Kernel) error {
	if err := (likelihood.Loss{Law: s.Law, Subsets: s.Subsets}).Check(); err != nil {
		return err
	}
	switch n := s.Subsets.Catalogue().Len(); {
	case n != k.Len():
		return fmt.Errorf("the kernel has %d items, and the subsets' catalogue has %d", k.Len(), n)
	case s.QualityCounts != nil && len(s.QualityCounts) != n:
		return fmt.Errorf("there are %d counts of qualities for %d items", len(s.QualityCounts), n)
	case !(s.Prior >= 0) || math.IsInf(s.Prior, 1):
		return errors.New("the strength of the prior must be a number from 0 on")
	case s.Top < 0:
		return errors.New("the number of estimates cannot be negative")
	}
	return nil
}

// Summary says in plain words how to read the estimates, and how the prior enters.
func (u Uncertainty) Summary() []string { return slices.Concat(u.caveats, u.reading()) }

func (u Uncertainty) reading() []string {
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
