package elementary

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestCirclesMatchTheRecurrence(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	var c Circles
	for trial := range 300 {
		lambda := make([]float64, 1+rng.IntN(300))
		for i := range lambda {
			lambda[i] = math.Exp([]float64{0.1, 2, 15}[trial%3]*rng.NormFloat64() - 3)
		}
		weights := make([]float64, 2+rng.IntN(len(lambda)))
		for k := range weights {
			weights[k] = float64(max(1-rng.IntN(1+trial%4), 0))
		}
		p := Polynomial{Log: func(z complex128) complex128 { return LogDet(lambda, z) }, High: len(lambda)}
		if err := c.Cover(t.Context(), p, weights); err != nil {
			t.Fatal(err)
		}
		got, want, mu := make([]float64, len(weights)), make([]float64, len(weights)), make([]float64, len(lambda))
		c.LogCoefficients(got)
		new(Recurrence).Log(want, lambda)
		for k, w := range weights {
			if w > 0 && !(math.Abs(got[k]-want[k]) < 1e-10*(1+math.Abs(want[k]))) {
				t.Fatalf("trial %d: log e_%d = %v, want %v", trial, k, got[k], want[k])
			}
		}
		new(Recurrence).Gradient(mu, lambda, weights)
		var first float64
		for _, node := range c.Rule(weights) {
			x := node.Z * complex(lambda[0], 0)
			first += real(node.Weight * x / (1 + x))
		}
		if !(math.Abs(first-mu[0]) < 1e-8) {
			t.Fatalf("trial %d: μ[0] = %v, want %v", trial, first, mu[0])
		}
	}
}

func TestOneCircleServesTheSizesOfBaskets(t *testing.T) {
	lambda, wanted, calls := make([]float64, 1000), make([]float64, 21), 0
	for i := range lambda {
		lambda[i], wanted[2+i%19] = 0.011, 1
	}
	p := Polynomial{High: len(lambda), Log: func(z complex128) complex128 {
		calls++
		return LogDet(lambda, z)
	}}
	if _, err := p.LogCoefficients(t.Context(), wanted); err != nil || calls > 30 {
		t.Errorf("%d values of the polynomial, %v", calls, err)
	}
}
