package family

import (
	"math"
	"testing"
)

func TestFractionFollowsAGainThatFallsAsAPower(t *testing.T) {
	const first, last = 12, 1200
	gain := func(iteration int) float64 { return math.Pow(float64(iteration), -2) }
	var r Run
	for r.Iterations = first; r.Iterations < last; r.Iterations += first {
		r.Step++
		r.Estimate(gain(r.Iterations), gain(last))
		if want := float64(r.Iterations) / last; want > 0.1 && math.Abs(r.Fraction-want) > 0.01 {
			t.Fatalf("at iteration %d the fraction is %v, want %v", r.Iterations, r.Fraction, want)
		}
	}
}
