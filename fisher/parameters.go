package fisher

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dppfit/dppfit/kernel"
)

// A Parameter is the ν or ρ of a network, or the weight of features.
type Parameter struct {
	Name   string  `json:"name"` // nu, rho or weight
	Symbol string  `json:"-"`
	Value  float64 `json:"estimate"`
	Status Status  `json:"status"`

	// StandardError is nil unless the Status is Interior.
	StandardError *float64 `json:"standard_error"`
	// Lower and Upper bound the profile-likelihood interval at Uncertainty.Level. They are nil where there is none.
	Lower *float64 `json:"lower"`
	Upper *float64 `json:"upper"`
}

// A Status tells what the data says of a Parameter.
type Status string

// The statuses.
const (
	Interior     Status = "interior"
	AtLowerEnd   Status = "lower_end" // of its range: there is a bound in place of a standard error
	AtUpperEnd   Status = "upper_end"
	Gauge        Status = "gauge"        // ν under kdpp, which is set by convention
	Unidentified Status = "unidentified" // no value fits better than another
	Unknown      Status = "unknown"      // the errors were not asked for, or were withheld
)

// Parameters returns the named parameters of a structured kernel, without their
// errors. Other kernels have none.
func Parameters(k kernel.Kernel) []Parameter {
	switch k := k.(type) {
	case *kernel.Network:
		return []Parameter{{Name: "nu", Symbol: "ν", Value: k.Nu(), Status: Unknown}, {Name: "rho", Symbol: "ρ", Value: k.Rho(), Status: Unknown}}
	case *kernel.Features:
		return []Parameter{{Name: "weight", Symbol: "w", Value: k.Weight(), Status: Unknown}}
	}
	return nil
}

// String returns the estimate in words, such as "0.3012 ± 0.0081 (95% interval 0.2851 to 0.3169)".
func (p Parameter) String() string {
	switch p.Status {
	case Interior:
		places := int(max(0, min(1-math.Floor(math.Log10(*p.StandardError)), 16))) // two digits of the error
		fixed := func(x float64) string { return strconv.FormatFloat(x, 'f', places, 64) }
		return fmt.Sprintf("%s ± %s (%g%% interval %s to %s)", fixed(p.Value), fixed(*p.StandardError), 100*level, fixed(*p.Lower), fixed(*p.Upper))
	case AtLowerEnd:
		return fmt.Sprintf("%s (%g%% profile-likelihood bound: at most %.4g)", p.atEnd("lower", "falls"), 100*level, *p.Upper)
	case AtUpperEnd:
		digits := int(max(4, min(2-math.Log10(1-*p.Lower/p.Value), 16))) // enough to tell the bound from the end
		return fmt.Sprintf("%s (%g%% profile-likelihood bound: at least %.*g)", p.atEnd("upper", "grows"), 100*level, digits, *p.Lower)
	case Gauge:
		return fmt.Sprintf("%#.4g, by convention: kdpp does not depend on it", p.Value)
	case Unidentified:
		return fmt.Sprintf("%.4g, but unidentifiable: these sizes fit as well with any other value", p.Value)
	}
	return fmt.Sprintf("%.4g", p.Value)
}

func (p Parameter) atEnd(end, goes string) string {
	switch {
	case p.Name == "nu":
		return fmt.Sprintf("%.3g, where the fit stopped: the likelihood keeps rising as it %s", p.Value, goes)
	case p.Value == 0:
		return "0, the lower end of its range: the data shows no repulsion"
	}
	return fmt.Sprintf("%g, the %s end of its range", p.Value, end)
}

// inWords takes the place of the summary that suits a full kernel.
func (k structuredFamily) inWords(r Result, null []Direction, neverSeen bool) (lines []string) {
	named := Parameters(k.Kernel)
	qualities, symbol := "the qualities", named[len(named)-1].Symbol
	if len(named) > 1 {
		qualities = named[0].Symbol
	}
	t, most := k.Strength()
	hidden := slices.ContainsFunc(null, movesStrength)
	switch {
	case neverSeen:
		lines = append(lines, fmt.Sprintf("Such subsets cannot identify %s, however many there are.", symbol))
	case t == 0:
		lines = append(lines, fmt.Sprintf("At %s = 0 the items are independent, and a small %[1]s would not show to first order.", symbol))
	case hidden:
		lines = append(lines, fmt.Sprintf("At this value, a small change in %s would not show to first order.", symbol))
	case r.Method != Bounds:
		lines = append(lines, fmt.Sprintf("Enough data would determine %s.", symbol))
	}
	switch lost := len(slices.DeleteFunc(slices.Clone(null[r.Null.Scale:]), movesStrength)); {
	case r.Method == Bounds:
		lines = append(lines, fmt.Sprintf("It was not settled whether the model sees %s.", count(r.Upper-r.Lower, "direction")))
	case lost > 0:
		lines = append(lines, fmt.Sprintf("The model does not see %s in %s.", count(lost, "direction"), qualities))
	case r.Null.Scale > 0 && len(named) > 1:
		lines = append(lines, "Given the number of edges, ν changes nothing.")
	case r.Null.Scale > 0:
		lines = append(lines, "The qualities are identified up to their overall scale.")
	case !hidden && !neverSeen:
		lines[0] = fmt.Sprintf("Enough data would determine %s and %s.", qualities, symbol)
	}
	if t == most && k.Rank() < k.Len() {
		lines = append(lines, fmt.Sprintf("At %s = %g the kernel has the rank %d, and the Fisher rank is of the subsets that stay possible.", symbol, t, k.Rank()))
	}
	return lines
}
