package elementary

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestTheComplementAgreesWithTheRecurrence(t *testing.T) {
	const n = 400
	rng, lambda := rand.New(rand.NewPCG(1, 1)), make([]float64, n+3)
	for i := range n {
		lambda[i+1] = math.Exp(2 * rng.NormFloat64())
	}
	weights := make([]float64, n+1)
	weights[2], weights[5], weights[n-20], weights[n] = 30, 7, 2, 0.5
	var p Recurrence
	if _, saves := p.complement.split(lambda, weights); !saves {
		t.Fatal("the complement is not used")
	}
	got, want := make([]float64, len(lambda)), make([]float64, len(lambda))
	value, direct := p.Gradient(got, lambda, weights), new(Recurrence).direct(want, lambda, weights)
	if math.Abs(value-direct) > 1e-10*math.Abs(direct) || !floats.EqualApprox(got, want, 1e-10) {
		t.Errorf("the value is %v, want %v, and the gradient is off by %g", value, direct, floats.Distance(got, want, 2))
	}
}
