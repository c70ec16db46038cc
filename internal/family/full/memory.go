package full

import (
	"fmt"
	"sort"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/machine"
)

// The bytes for each entry of the block, with room for garbage: the chart and the
// optimiser's history, and a component's L and U now, before, and at the best trial.
const (
	fitBytes       = 400
	componentBytes = 64
)

// CheckMemory refuses a fit that is too large, and names a block that would do.
// A negative number of components stands for those that a search may try.
func CheckMemory(d family.Data, block, components int) error {
	need := func(block int) float64 {
		entries := float64(block) * float64(block)
		all := entries * float64(components)
		if components < 0 {
			all = max(entries, min(entries*family.MaxAutoComponents, family.MaxAutoEntries(d)))
		}
		return fitBytes*entries + componentBytes*all + family.DataBytes(d, components)
	}
	job := fmt.Sprintf("a fit in which %d items interact", block)
	if block == 0 {
		job = "a fit of independent items"
	}
	err := machine.Require(job, need(block))
	if err == nil && block > MaxInteracting {
		err = fmt.Errorf("%d items would interact, and the limit is %d", block, MaxInteracting)
	}
	if err == nil {
		return nil
	}
	assured := machine.Assured()
	fits := sort.Search(min(block, MaxInteracting+1), func(block int) bool { return need(block) > assured }) - 1
	if fits < 2 {
		return err
	}
	return fmt.Errorf("%w: the most that fits here is Full.Interacting %d", err, fits)
}

// checkErrorsMemory refuses standard errors that cannot fit. They take about as much as the fit did.
func checkErrorsMemory(block int) error {
	return machine.Require(fmt.Sprintf("finding the standard errors of %d interacting items", block), fitBytes*float64(block)*float64(block))
}
