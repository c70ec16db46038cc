package objective_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/objective"
)

func TestSharedCountsFollowTheRootsOfTheFrequencies(t *testing.T) {
	// With half a count more the roots are 1, 2 and 3, and there are 8/4 counts an item.
	if got := objective.SharedCounts(8, []float64{0.5, 3.5, 8.5}); !floats.EqualApprox(got, []float64{1, 2, 3}, 1e-12) {
		t.Errorf("got %v, want 1, 2 and 3", got)
	}
}
