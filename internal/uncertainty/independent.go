package uncertainty

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/subset"
)

// independent is the diagonal kernel that has the sample's frequencies, under the same law.
// The items of the listed pairs come first in it, so that only their pairs need be summed.
type independent struct {
	place  []int // of each item
	paired int   // how many come first
	odds   []float64
	choice score.Choice
}

// fitIndependent scales the odds in turn. The other items' response can double a step, so each is cut short.
func fitIndependent(s Sample, pairs []Pair) independent {
	const rounds, damping, tolerance = 200, 0.7, 1e-5
	const leastAbsent = 1e-9 // an item that is in every subset would have no finite odds
	n, frequencies := s.Subsets.Total(), s.Subsets.Frequencies()
	d := independent{place: slices.Repeat([]int{-1}, len(frequencies))}
	var target []float64
	add := func(items ...int) {
		for _, i := range items {
			if d.place[i] < 0 {
				d.place[i], target = len(target), append(target, frequencies[i])
			}
		}
	}
	for _, p := range pairs {
		add(p.Items[:]...)
	}
	d.paired = len(target)
	add(score.UpTo(len(frequencies))...)

	odds := func(f float64) float64 { return f / max(n-f, leastAbsent*n) }
	for _, f := range target {
		d.odds = append(d.odds, odds(f))
	}
	for round, worst := 0, 1.0; round < rounds && worst > tolerance; round++ {
		d.choice, worst = score.NewChoice(s.Law, d.odds, s.Subsets.Sizes()), 0
		for i, mu := range d.choice.Mean() {
			if f := target[i]; f > 0 && mu > 0 {
				d.odds[i] *= math.Pow(odds(f)/odds(mu), damping)
				worst = max(worst, math.Abs(mu/f-1))
			}
		}
	}
	return d
}

// countPairs sets how often each pair occurs, and how often it would among independent items.
func countPairs(pairs []Pair, t *subset.Table, d independent) {
	together, expected := dense.New(d.paired, d.paired), d.choice.Together(d.paired)
	var places []int
	for r, w := range t.Weights() {
		places = places[:0]
		for _, i := range t.At(r) {
			if a := d.place[i]; a < d.paired {
				for _, b := range places {
					together.Row(max(a, b))[min(a, b)] += w
				}
				places = append(places, a)
			}
		}
	}
	for q, p := range pairs {
		a, b := d.place[p.Items[0]], d.place[p.Items[1]]
		pairs[q].Together, pairs[q].Expected = together.At(max(a, b), min(a, b)), expected.At(max(a, b), min(a, b))
	}
}
