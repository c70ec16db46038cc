package model_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// Nine subsets leave a tenth for the sizes 0, 3 and 4, in the proportions 1/2, 1/2 and 1/4.
func TestUnseenSizesShareOneObservation(t *testing.T) {
	m := evenModel(t, 4, likelihood.KDPP, 1, 2)
	m.Sizes, m.Training = []float64{0, 6, 3}, &model.Training{}
	if got, want := m.SizeLaw(), []float64{0.04, 0.6, 0.3, 0.04, 0.02}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachSubsetGoesToItsLikeliestComponent(t *testing.T) {
	m := evenModel(t, 3, likelihood.KDPP, 1)
	m.Components = []model.Component{
		{Kernel: kernel.NewDiagonal([]float64{6, 1, 3}), Weight: 0.7},
		{Kernel: kernel.NewDiagonal([]float64{1, 5, 4}), Weight: 0.3},
	}
	// The last item is likelier under the second kernel, but not by enough to make up for its weight.
	components, probabilities := []int{0, 1, 0}, []float64{0.45, 0.22, 0.33}
	for i, score := range enumerate.Must(m.ScoreEach([][]string{{"0"}, {"1"}, {"2"}})) {
		if score.Component != components[i] || math.Abs(math.Exp(score.LogProbability)-probabilities[i]) > 1e-12 {
			t.Errorf("item %d: got %+v, want component %d and the probability %v", i, score, components[i], probabilities[i])
		}
	}
}
