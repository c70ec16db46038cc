package pairs

import (
	"context"

	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// Where a segment and a few pairs explain the same, benefitOfDoubt decides for the pairs.
const benefitOfDoubt = 1.25

// merit scores a mixture together with the few pairs that it leaves unexplained. Two
// segments, one for butter and one for margarine, predict better than one, but no better
// than one with that pair of substitutes. Real segments differ in many items, and keep their lead.
func merit(ctx context.Context, t *subset.Table, m *model.Model, threads int) (float64, error) {
	tests, err := testPairs(ctx, t, newExpectation(t.Frequencies(), m), DefaultFDR, threads)
	if err != nil {
		return 0, err
	}
	absent := func(label string) float64 {
		i, _ := t.Catalogue().Index(label)
		return max(1, t.Total()-t.Frequencies()[i]) / t.Total()
	}
	d := discovery{catalogue: t.Catalogue(), fdr: DefaultFDR}
	var explained float64 // in nats: with its items' counts given, a pair's varies less than Poisson's
	for _, p := range sparse(d.pick(tests.low, tests.couldBeLow), d.pick(tests.high, tests.couldBeHigh)) {
		explained += surprise(p.Together, p.Expected) / (absent(p.Items[0]) * absent(p.Items[1]))
	}
	parameters := float64(len(m.Components) * t.Catalogue().Len())
	return t.Total()*m.Training.LogLikelihood + benefitOfDoubt*explained - parameters, nil
}

// sparse returns the findings that do not look like a missing segment, which would link many
// items: substitutes within groups, and complements whose items have no other such link.
func sparse(substitutes, complements []Pair) (kept []Pair) {
	groupOf, links := partition(substitutes), map[string]int{}
	for _, p := range substitutes {
		if groupOf[p.Items[0]] == groupOf[p.Items[1]] {
			kept = append(kept, p)
			links[p.Items[0]]++
			links[p.Items[1]]++
		}
	}
	for _, p := range complements {
		links[p.Items[0]]++
		links[p.Items[1]]++
	}
	for _, p := range complements {
		if links[p.Items[0]] == 1 && links[p.Items[1]] == 1 {
			kept = append(kept, p)
		}
	}
	return kept
}
