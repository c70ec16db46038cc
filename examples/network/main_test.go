package main

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/kernel"
)

func TestShapesHoldAllTheProbability(t *testing.T) {
	for _, rho := range []float64{0, 0.2, 0.5} {
		chances, err := chancesByDegrees(0.8, rho)
		if err != nil {
			t.Fatal(err)
		}
		var total float64
		for _, shape := range shapes {
			total += chances[shape.degrees]
		}
		// Three pairs of edges are apart, and twelve meet.
		ratio := chances[[4]int{0, 1, 1, 2}] / chances[[4]int{1, 1, 1, 1}]
		if math.Abs(total-1) > 1e-12 || math.Abs(ratio-4*(1-rho*rho)) > 1e-12 {
			t.Errorf("ρ = %g: the total is %v, and the odds that two edges meet are %v", rho, total, ratio)
		}
	}
}

func TestRun(t *testing.T) {
	var out strings.Builder
	// A square is a bipartite cycle: 3 graphs in 64 at ρ = 0, and none at 1/2.
	if err := run(&out, 1, 0.5); err != nil || !strings.Contains(strings.Join(strings.Fields(out.String()), " "), "square 4 0.0469") {
		t.Errorf("run gave %v and printed\n%s", err, &out)
	}
	if err := run(io.Discard, 1, 0.6); !errors.Is(err, kernel.ErrIndefinite) {
		t.Errorf("ρ = 0.6 gave %v", err)
	}
}
