// Package likelihood holds the built-in losses: the likelihood of weighted
// subsets under each law, and the prior. They use only what package kernel
// offers to any loss.
package likelihood

import (
	"fmt"
	"math"

	"github.com/dppfit/dppfit/kernel"
)

// A Law turns a kernel's minors into probabilities.
type Law string

// The laws. Under KDPP a likelihood is conditional on the size of the subset.
const (
	KDPP     Law = "kdpp"     // det L_A / e_|A|(λ)
	DPP      Law = "dpp"      // det L_A / det(L + I)
	NonEmpty Law = "nonempty" // det L_A / (det(L + I) − 1), for A ≠ ∅
)

// Check returns an error unless l is one of the laws.
func (l Law) Check() error {
	if l != KDPP && l != DPP && l != NonEmpty {
		return fmt.Errorf("there is no model %q: choose kdpp, dpp or nonempty", string(l))
	}
	return nil
}

// Gauges returns the changes to a kernel that leave its probabilities as they are.
func (l Law) Gauges() kernel.Gauges {
	if l == KDPP {
		return kernel.Scale | kernel.Sign
	}
	return kernel.Sign
}

// LogNormalisers sets dst[s] to the log of what divides a minor of size s.
// It is +Inf for a size that has no probability.
func (l Law) LogNormalisers(dst []float64, k kernel.Kernel) {
	if l == KDPP {
		k.LogElementary(dst)
	} else {
		logZ := k.LogDetPlusI()
		if l == NonEmpty {
			logZ += math.Log(nonEmptyShare(logZ))
		}
		for s := range dst {
			dst[s] = logZ
		}
	}
	for s, logZ := range dst {
		if math.IsInf(logZ, -1) || s == 0 && l == NonEmpty {
			dst[s] = math.Inf(1)
		}
	}
}

// AddLogNormaliser returns the sum of log Z over subsets with the weight sizes[s]
// at each size s, and adds c times its derivative to g.
func (l Law) AddLogNormaliser(k kernel.Kernel, g kernel.Gradient, sizes []float64, c float64) float64 {
	if l == KDPP {
		return g.AddLogElementary(sizes, c)
	}
	var n float64
	for _, w := range sizes {
		n += w
	}
	share := 1.0
	if l == NonEmpty {
		share = nonEmptyShare(k.LogDetPlusI())
	}
	return n * (g.AddLogDetPlusI(c*n/share) + math.Log(share))
}

// nonEmptyShare returns 1 − 1/det(L + I), the full DPP's chance of a subset with items.
func nonEmptyShare(logDetPlusI float64) float64 { return -math.Expm1(-logDetPlusI) }
