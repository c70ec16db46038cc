package uncertainty

import (
	"fmt"
	"math"
	"strconv"
)

// A Parameter is a number of a model that has a name, such as the weight of features.
type Parameter struct {
	Name   string  `json:"name"`
	Title  string  `json:"-"`
	Symbol string  `json:"-"`
	Value  float64 `json:"estimate"`
	Status Status  `json:"status"`

	// StandardError is nil unless the Status is Interior.
	StandardError *float64 `json:"standard_error"`
	// Lower and Upper bound the interval at Result.Level. They are nil where there is none.
	Lower *float64 `json:"lower"`
	Upper *float64 `json:"upper"`

	unbounded bool // its range has no ends that a fit could reach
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

// String returns the estimate in words, such as "0.3012 ± 0.0081 (95% interval 0.2851 to 0.3169)".
func (p Parameter) String() string {
	switch p.Status {
	case Interior:
		places := int(max(0, min(1-math.Floor(math.Log10(*p.StandardError)), 16))) // two digits of the error
		fixed := func(x float64) string { return strconv.FormatFloat(x, 'f', places, 64) }
		return fmt.Sprintf("%s ± %s (%g%% interval %s to %s)", fixed(p.Value), fixed(*p.StandardError), 100*Level, fixed(*p.Lower), fixed(*p.Upper))
	case AtLowerEnd:
		return fmt.Sprintf("%s (%g%% profile-likelihood bound: at most %.4g)", p.atEnd("lower", "falls"), 100*Level, *p.Upper)
	case AtUpperEnd:
		digits := int(max(4, min(2-math.Log10(1-*p.Lower/p.Value), 16))) // enough to tell the bound from the end
		return fmt.Sprintf("%s (%g%% profile-likelihood bound: at least %.*g)", p.atEnd("upper", "grows"), 100*Level, digits, *p.Lower)
	case Gauge:
		return fmt.Sprintf("%#.4g, by convention: kdpp does not depend on it", p.Value)
	case Unidentified:
		return fmt.Sprintf("%.4g, but unidentifiable: these sizes fit as well with any other value", p.Value)
	}
	return fmt.Sprintf("%.4g", p.Value)
}

func (p Parameter) atEnd(end, goes string) string {
	switch {
	case p.unbounded:
		return fmt.Sprintf("%.3g, where the fit stopped: the likelihood keeps rising as it %s", p.Value, goes)
	case p.Value == 0:
		return "0, the lower end of its range: the data shows no repulsion"
	}
	return fmt.Sprintf("%g, the %s end of its range", p.Value, end)
}
