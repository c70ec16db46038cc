package learn_test

import (
	"math"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func TestConvergedFitHasNextToNothingLeftToGain(t *testing.T) {
	objective := func(m *model.Model) float64 { return m.Training.Objective[len(m.Training.Objective)-1] }
	for seed := range uint64(3) {
		// Up to 100 coordinates the default is tighter still, so the block is larger than that.
		table := samples(kdpp(kernel.Random(40, seed), 3, 5, 8), seed, 1500)
		usual := fit(t, table, learn.Settings{Prior: new(0.5)})
		tight := fit(t, table, learn.Settings{Prior: new(0.5), Control: learn.Control{Tolerance: 1e-9}})
		if left := objective(tight) - objective(usual); !usual.Training.Converged || left > 1e-4 {
			t.Errorf("seed %d: converged is %v, with %v nats left to gain", seed, usual.Training.Converged, left)
		}
	}
}

// Two large subsets leave nothing for most of sixteen components to explain.
func TestEmptyComponentsAreDropped(t *testing.T) {
	sets := make([][]int, 2)
	for i := range 200 {
		sets[i%2] = append(sets[i%2], i)
	}
	table := enumerate.Must(subset.FromIndices(sets, []float64{30, 20}, subset.Numbered(200)))
	m := fit(t, table, learn.Settings{Family: learn.Diagonal{}, Components: 16, Prior: new(2.0)})
	var total float64
	for c, component := range m.Components {
		total += component.Weight
		if component.Weight < 1e-4 {
			t.Errorf("component %d has the weight %v", c, component.Weight)
		}
	}
	if len(m.Components) < 2 || len(m.Components) == 16 || math.Abs(total-1) > 1e-9 {
		t.Errorf("%d components have the weight %v", len(m.Components), total)
	}
}
