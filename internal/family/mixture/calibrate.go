package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/kernel"
)

// rescaler is a family whose kernels' qualities can be calibrated.
type rescaler interface {
	ExpectedCounts(work *core.Workspace, k kernel.Kernel, sizes []float64) []float64
	Rescaled(work *core.Workspace, k kernel.Kernel, factors []float64) kernel.Kernel
}

const (
	// An item's expected count may stay so many standard errors from its observed one,
	// which leaves the prior most of its hold on rare items.
	freeErrors = 0.5
	// Calibration ends once no quality would change by more than calibrated, which takes a few rounds.
	calibrated, maxCalibrations = 0.003, 20
)

// calibrate takes the bias of the prior out of the marginals. Each component's
// pseudo-counts favour rare items, and those of many components add up. So each item's
// quality is scaled, alike in all of them, until the mixture expects it as often as it occurs.
func calibrate(p family.Problem, f rescaler, components family.Kernels) {
	observed := p.Subsets().Frequencies()
	for range maxCalibrations {
		expected := make([]float64, len(observed))
		for _, c := range components {
			floats.Add(expected, f.ExpectedCounts(p.Work, c.Kernel, sizesOf(c, p.Data)))
		}
		factors, largest := make([]float64, len(observed)), 0.0
		for i, count := range observed {
			slack := freeErrors * math.Sqrt(count+1)
			factors[i] = min(max(expected[i], count-slack), count+slack) / expected[i]
			largest = max(largest, math.Abs(factors[i]-1))
		}
		if !(largest > calibrated) {
			return
		}
		for c := range components {
			components[c].Kernel = f.Rescaled(p.Work, components[c].Kernel, factors)
		}
	}
}

// sizesOf returns how many of the subsets of each size a component gives.
func sizesOf(c family.Component, d family.Data) []float64 {
	sizes := slices.Clone(d.Sizes())
	for size := range sizes {
		sizes[size] *= c.WeightAt(size)
	}
	return sizes
}
