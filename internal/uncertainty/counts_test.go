package uncertainty

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dppfit/dppfit/internal/enumerate"
	tk "github.com/dppfit/dppfit/internal/testkernel"
)

func TestIndependentItemsMeetAsExpected(t *testing.T) {
	for _, law := range laws {
		l := tk.Matrix(6, func(i, j int) float64 { return float64(max(0, 1+j-i)) * math.Pow(3, float64(i-3)) })
		pairs := []Pair{{Items: [2]int{0, 5}}, {Items: [2]int{2, 3}}, {Items: [2]int{3, 5}}}
		s := sampleOf(t, tk.ExactLaw(t, l, law, []int{2, 4}, 1000), law, 0)
		countPairs(pairs, s.Subsets, fitIndependent(s, pairs))
		for _, p := range pairs {
			tk.Near(t, "the expected count", p.Expected, p.Together, 1e-3)
		}
	}
}

// On a kernel's exact law, the counts that it expects are those that are seen.
func TestFittedCountsMatchEnumeration(t *testing.T) {
	l := tk.Loose(tk.Gram(tk.Seeded(1), 8, 3, 0.2), 2)
	for _, law := range laws {
		s := sampleOf(t, tk.ExactLaw(t, l, law, []int{1, 3, 4}, 1000), law, 0)
		pairs := []Pair{{Items: [2]int{0, 5}}, {Items: [2]int{2, 3}}}
		countPairs(pairs, s.Subsets, fitIndependent(s, pairs))
		for q, count := range (estimator{tk.KernelOf(t, l)}).fittedCounts(s, pairs) {
			tk.Near(t, "the fitted count", count, pairs[q].Together, 1e-8)
		}
	}
}

func TestThresholdIsOfAllThePairsThatCouldInteract(t *testing.T) {
	l := tk.Loose(tk.Generic(tk.Seeded(1), 8), 5)
	s := sampleOf(t, tk.ExactLaw(t, l, kdpp, []int{1, 2, 3}, 1000), kdpp, 0)
	s.Interacting = 8
	u := enumerate.Must(Spectral(t.Context(), tk.KernelOf(t, l), s))
	tk.Near(t, "the threshold", u.Threshold, distuv.UnitNormal.Quantile(1-0.025/28), 1e-6)
}
