//go:build !linux

package machine

import "math"

// processLimit is infinite where the system does not enforce ulimit -v.
func processLimit() float64 { return math.Inf(1) }

func saveAddresses() {}
