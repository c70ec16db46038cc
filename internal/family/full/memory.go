package full

import (
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/machine"
)

// The bytes for each entry of the block, with room for garbage: the chart and the
// optimiser's history, and a component's L and U now, before, and at the best trial.
const (
	fitBytes       = 400
	componentBytes = 64
)

// checkMemory refuses a dense block that cannot fit, and names one that would.
func checkMemory(block, components int) error {
	perEntry := float64(fitBytes + componentBytes*max(components, 1))
	fits := MaxInteracting
	if available := machine.Memory(); available > 0 {
		fits = min(fits, int(math.Sqrt(float64(available)/perEntry)))
	}
	if block <= fits {
		return nil
	}
	return fmt.Errorf("a block of %d interacting items needs about %.1f GB of memory: the most that fits here is Full.Interacting %d",
		block, perEntry*float64(block)*float64(block)/1e9, fits)
}
