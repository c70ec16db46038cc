package uncertainty

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/subset"
)

// countPairs sets how often each pair occurs in the sample, and how often it
// would among independent items of the same frequencies, under the same law.
func countPairs(pairs []Pair, s Sample) {
	place := map[int]int{} // the pairs' items come first
	var order []int
	for _, p := range pairs {
		for _, i := range p.Items {
			if _, ok := place[i]; !ok {
				place[i], order = len(order), append(order, i)
			}
		}
	}
	var frequencies []float64
	for _, i := range order {
		frequencies = append(frequencies, s.Subsets.Frequencies()[i])
	}
	for i, f := range s.Subsets.Frequencies() {
		if _, ok := place[i]; !ok {
			frequencies = append(frequencies, f)
		}
	}
	both := independentChoice(frequencies, s).Together(len(order))
	for q, p := range pairs {
		a, b := place[p.Items[0]], place[p.Items[1]]
		pairs[q].Together, pairs[q].Expected = together(s.Subsets, p.Items), both.At(max(a, b), min(a, b))
	}
}

func together(t *subset.Table, pair [2]int) (count float64) {
	for r, w := range t.Weights() {
		if items := t.At(r); slices.Contains(items, int32(pair[0])) && slices.Contains(items, int32(pair[1])) {
			count += w
		}
	}
	return count
}

// independentChoice fits a diagonal kernel by iterative scaling of the odds.
// The other items' response can double a step, so each is cut short.
func independentChoice(frequencies []float64, s Sample) (c score.Choice) {
	const rounds, damping, tolerance = 200, 0.7, 1e-5
	n := s.Subsets.Total()
	odds := func(f float64) float64 { return f / max(n-f, 1e-9*n) }
	lambda := make([]float64, len(frequencies))
	for i, f := range frequencies {
		lambda[i] = odds(f)
	}
	for round, worst := 0, 1.0; round < rounds && worst > tolerance; round++ {
		c, worst = score.NewChoice(s.Law, lambda, s.Subsets.Sizes()), 0
		for i, mu := range c.Mean() {
			if f := frequencies[i]; f > 0 && mu > 0 {
				lambda[i] *= math.Pow(odds(f)/odds(mu), damping)
				worst = max(worst, math.Abs(mu/f-1))
			}
		}
	}
	return c
}

// shortfall returns how many standard deviations a Poisson count lies below its
// expectation, as the root of its deviance, or 0 if it does not.
func shortfall(count, expected float64) float64 {
	if count >= expected {
		return 0
	}
	deviance := expected - count
	if count > 0 {
		deviance += count * math.Log(count/expected)
	}
	return math.Sqrt(2 * max(0, deviance))
}
