package fisher

import (
	"fmt"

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
	// Lower and Upper bound the profile-likelihood interval at Level. They are nil where there is none.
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
		return fmt.Sprintf("%#.4g ± %#.2g (%g%% interval %#.4g to %#.4g)", p.Value, *p.StandardError, 100*Level, *p.Lower, *p.Upper)
	case AtLowerEnd:
		return fmt.Sprintf("%g, the lower end of its range: the data shows no repulsion (%g%% bound: at most %.4g)", p.Value, 100*Level, *p.Upper)
	case AtUpperEnd:
		return fmt.Sprintf("%g, the upper end of its range (%g%% bound: at least %.6g)", p.Value, 100*Level, *p.Lower)
	case Gauge:
		return fmt.Sprintf("%#.4g, by convention: kdpp does not depend on it", p.Value)
	case Unidentified:
		return fmt.Sprintf("%.4g, but unidentifiable: these sizes fit as well with any other value", p.Value)
	}
	return fmt.Sprintf("%.4g", p.Value)
}
