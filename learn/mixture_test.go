package learn_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
)

// planted is a mixture of three segments, each with its own ten favourite items of thirty.
func planted() *model.Model {
	m := uniform(30, 3, 4, 5)
	m.Components = nil
	for c, weight := range []float64{0.5, 0.3, 0.2} {
		quality := make([]float64, 30)
		for i := range quality {
			if quality[i] = 1; i/10 == c {
				quality[i] = 15
			}
		}
		m.Components = append(m.Components, model.Component{Kernel: kernel.NewDiagonal(quality), Weight: weight})
	}
	return m
}

func TestPlantedComponentsAreRecovered(t *testing.T) {
	truth := planted()
	for seed := range uint64(6) {
		table := samples(truth, seed, 10000)
		for _, components := range []int{3, learn.Auto} {
			m := fit(t, table, learn.Settings{Components: components, Seed: seed + 1})
			if len(m.Components) != 3 {
				t.Fatalf("seed %d: %d components after %+v", seed, len(m.Components), m.Training.Trials)
			}
			for c, got := range m.Components {
				var own, trace float64
				for i := range 30 {
					if trace += got.Kernel.At(i, i); i/10 == c {
						own += got.Kernel.At(i, i)
					}
				}
				if math.Abs(got.Weight-truth.Components[c].Weight) > 0.02 || math.Abs(own/trace-150.0/170) > 0.03 {
					t.Errorf("seed %d: component %d has weight %v, and %v of its quality on its own items", seed, c, got.Weight, own/trace)
				}
			}
		}
	}
}

func TestRoundsNeverLowerTheObjective(t *testing.T) {
	table := samples(planted(), 1, 2000)
	for _, family := range []learn.Family{learn.Full{}, learn.Diagonal{}} {
		for _, prior := range []float64{0, 2} {
			var last learn.Progress
			rises := 0
			fit(t, table, learn.Settings{Family: family, Components: 5, Prior: &prior, Control: learn.Control{
				Tolerance: 1e-4, MaxIterations: 200,
				Progress: func(now learn.Progress) {
					if now.Phase == last.Phase && now.Objective < last.Objective-1e-9 {
						t.Errorf("%s: the objective fell from %v to %v", now.Phase, last.Objective, now.Objective)
					} else if now.Objective > last.Objective {
						rises++
					}
					last = now
				},
			}})
			if rises < 20 {
				t.Errorf("%T, prior %v: only %d rounds were seen to rise", family, prior, rises)
			}
		}
	}
}

func TestOneComponentIsThePlainFit(t *testing.T) {
	table := samples(repelling(15), 1, 2000)
	if !reflect.DeepEqual(stored(fit(t, table, learn.Settings{})), stored(fit(t, table, learn.Settings{Components: 1}))) {
		t.Error("the two fits differ")
	}
}

func TestAutoKeepsOneComponentForUniformSubsets(t *testing.T) {
	for seed := range uint64(8) {
		m := fit(t, samples(uniform(25, 3, 5), seed, 500<<(seed%4)), learn.Settings{Components: learn.Auto})
		if len(m.Components) != 1 {
			t.Errorf("seed %d: %d components", seed, len(m.Components))
		}
	}
}
