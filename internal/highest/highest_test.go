package highest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOfAgreesWithSorting(t *testing.T) {
	rng, scores := rand.New(rand.NewPCG(1, 2)), make([]float64, 200)
	var all []Scored[int32]
	for i := range scores {
		if scores[i] = float64(rng.IntN(20) - 3); scores[i] > 0 {
			all = append(all, Scored[int32]{int32(i), scores[i]})
		}
	}
	slices.SortStableFunc(all, func(x, y Scored[int32]) int { return cmp.Compare(y.Score, x.Score) })
	for _, count := range []int{0, 1, 7, 60, math.MaxInt} {
		if got, want := Of(scores, count), all[:min(count, len(all))]; !slices.Equal(got, want) {
			t.Errorf("the %d highest are %v, want %v", count, got, want)
		}
	}
}
