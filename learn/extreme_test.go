package learn_test

import (
	"math"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
)

func TestTinyWeightsGetAFitOrAClearError(t *testing.T) {
	for _, tiny := range []float64{5e-324, 1e-320, 1e-305, 1e-150, 1e-35} {
		for _, first := range []float64{tiny, 1} {
			for _, items := range []int{4, 9} {
				table := enumerate.Subsets(items, 1, 2)
				weights := make([]float64, table.Len())
				for r := range weights {
					weights[r] = tiny * float64(1+r%3)
				}
				weights[0] = first
				for _, s := range []learn.Settings{{}, {Seed: 2}, {Seed: 3}, {Prior: new(2.0)}, {Prior: new(0.0), Law: likelihood.DPP}, {Components: 3}} {
					s.MaxIterations = 30
					m, err := learn.Fit(t.Context(), table.Reweighted(weights), s)
					if err != nil && (first == 1 || tiny > 1e-40 || !strings.Contains(err.Error(), "multiply them")) {
						t.Errorf("%d items, weights of %g and %g, %+v: %v", items, first, tiny, s, err)
					} else if err == nil && (m.Check() != nil || math.IsNaN(m.Training.LogLikelihood)) {
						t.Errorf("%d items, weights of %g and %g, %+v: %v at %v", items, first, tiny, s, m.Check(), m.Training.LogLikelihood)
					}
				}
			}
		}
	}
}
