package uncertainty

import (
	"math"
	"testing"

	tk "github.com/dppfit/dppfit/internal/testkernel"
)

func TestIndependentItemsMeetAsExpected(t *testing.T) {
	for _, law := range laws {
		l := tk.Matrix(6, func(i, j int) float64 { return float64(max(0, 1+j-i)) * math.Pow(3, float64(i-3)) })
		pairs := []Pair{{Items: [2]int{0, 5}}, {Items: [2]int{2, 3}}, {Items: [2]int{3, 5}}}
		countPairs(pairs, sampleOf(t, tk.ExactLaw(t, l, law, []int{2, 4}, 1000), law, 0))
		for _, p := range pairs {
			tk.Near(t, "the expected count", p.Expected, p.Together, 1e-3)
		}
	}
}
