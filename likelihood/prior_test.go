package likelihood_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

func TestPriorHasItsClosedForm(t *testing.T) {
	// The first two items have the correlation 1/2, and the trace is 10.
	k := enumerate.Must(kernel.FromMatrix(mat.NewDense(3, 3, []float64{1, 1, 0, 1, 4, 0, 0, 0, 5})))
	correlations, qualities := -math.Log(0.75), -math.Log(0.1*0.4*0.5)
	for name, c := range map[string]struct {
		loss kernel.Loss
		want float64
	}{
		"correlations": {likelihood.Correlations{}, correlations},
		"qualities":    {likelihood.Qualities{}, qualities},
		"counts":       {likelihood.Qualities{Counts: []float64{2, 0, 1}}, -math.Log(0.1 * 0.1 * 0.5)},
		"prior":        {likelihood.Prior(3, 50), (3*correlations + 0.75*qualities) / 50},
	} {
		if got := enumerate.Must(kernel.Value(c.loss, k)); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
