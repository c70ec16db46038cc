// Package uncertainty finds the standard errors and intervals that one sample leaves in a fit.
package uncertainty

import (
	"context"
	"errors"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/likelihood"
)

const (
	// Level is the chance that an interval is meant to hold the truth.
	Level = 0.95
	// Quantile is the normal distribution's, for an interval at that level.
	Quantile = 1.959963984540054
)

// A Sample is the objective of a kernel's fit, and what is asked of it.
type Sample struct {
	objective.Objective
	Top  int // how many items and pairs get an estimate, or 0 for the default
	Work *core.Workspace

	// Interacting is how many items the fit let interact, of which it may have cut some loose.
	Interacting int
	// Simplified is set if the kernel is not the whole account of the subsets: a search
	// chose independent items, or it is one of a mixture. Only counts then give intervals.
	Simplified bool
	// Inflation, if set, multiplies the standard errors of counts that are only estimated.
	Inflation float64
	// Optima, if set, finds the peaks within MaxDeficit of the highest.
	Optima func(context.Context) ([]Optimum, error)
}

func (s Sample) inflation() float64 { return max(1, s.Inflation) }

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

// A withheld is a reason that there are no standard errors.
type withheld string

func (w withheld) Error() string { return string(w) }

// withholding turns an error that is a reason to withhold into a Result that gives it.
func (u Result) withholding(err error) (Result, error) {
	if why, ok := errors.AsType[withheld](err); ok {
		u.Withheld, u.Method, u.Qualities, u.Pairs = string(why), "", []Quality{}, []Pair{}
		return u, nil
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
	// Identified is false if the sizes cannot identify the kernel.
	Identified bool   `json:"identified"`
	Method     Solver `json:"method,omitempty"`

	Parameters []Parameter `json:"parameters,omitempty"` // the named ones, if the family has any

	Qualities []Quality `json:"qualities"` // the most frequent item first
	Pairs     []Pair    `json:"pairs"`     // the greatest effect first

	// SizeMisfit is set if the law is not kdpp, and the subsets vary in size more or less than the model allows.
	SizeMisfit *SizeMisfit `json:"size_misfit,omitempty"`

	// Threshold is the Z that chance would seldom give to any of the pairs that could interact.
	Threshold float64 `json:"threshold"`

	// Caveats open the Summary.
	Caveats []string `json:"-"`
}

// A Solver tells how the errors were found.
type Solver string

// The solvers.
const (
	Explicit Solver = "explicit" // the whole matrix, exactly
	Products Solver = "products" // Hessian-vector products, until the errors settle
	Counts   Solver = "counts"   // no information: the counts of the items and the pairs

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
	// Withheld says why this one has no interval. Lower and Upper are then 0 and 1.
	Withheld string `json:"withheld,omitempty"`
}

func point(value float64) Estimate { return Estimate{Value: value, Lower: value, Upper: value} }

// include widens the interval to hold another, as far as that is between 0 and 1.
func (e *Estimate) include(lower, upper float64) {
	e.Lower, e.Upper = max(0, min(e.Lower, lower)), min(1, max(e.Upper, upper))
}

func (e *Estimate) withholdIfUseless() {
	if e.Withheld == "" && !(e.Upper-e.Lower < uselessWidth) {
		e.withhold(tooWide)
	}
}

func (e *Estimate) withhold(why string) { e.Lower, e.Upper, e.Withheld = 0, 1, why }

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

	// Supported is set if package pairs finds the two to be substitutes.
	Supported bool `json:"supported"`
}
