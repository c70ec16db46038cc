package pooled

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/subset"
)

// lawOf returns the subsets of up to five items, with the counts that a pool expects in so many of each size.
func lawOf(p *Pool, each float64) *subset.Table {
	all, law := enumerate.Subsets(few, 1, 5), listed(p)
	weights := make([]float64, all.Len())
	for row := range weights {
		weights[row] = each * law[maskOf(all.At(row)...)]
	}
	return all.Reweighted(weights)
}

func TestCountsAreTheSlopeOfTheLikelihood(t *testing.T) {
	p := smallPool()
	m, data := p.members[0], lawOf(newPool(p.members[1:], nil), 100)
	e := newEM(newTeam(nil), data, m, newSurvey(data).centre(m, 0, nil))
	e.expectCounts()
	logLikelihood := func() (sum float64) {
		law := listed(newPool([]*member{m}, nil))
		for row, w := range data.Weights() {
			sum += w * math.Log(law[maskOf(data.At(row)...)])
		}
		return sum
	}
	slope := func(x *float64) float64 { // in log x
		const h = 1e-5
		old := *x
		*x = old * math.Exp(h)
		up := logLikelihood()
		*x = old * math.Exp(-h)
		down := logLikelihood()
		*x = old
		return (up - down) / (2 * h)
	}
	var check func(n *node, observed, expected *counts)
	check = func(n *node, observed, expected *counts) {
		for i := range n.own() {
			got := observed.items.At(i, 1) - expected.items.At(i, 1) - (observed.states[1]-expected.states[1])*chance(n.odds.At(i, 1))
			if want := slope(&n.odds.Row(i)[1]); math.Abs(got-want) > 1e-5 {
				t.Errorf("the odds at place %d: got %g, want %g", n.first+i, got, want)
			}
		}
		for b, bundle := range n.bundles {
			got := observed.bundles[b].levels.At(1, 0) - expected.bundles[b].levels.At(1, 0)
			if want := slope(&bundle.levels.Row(1)[0]); math.Abs(got-want) > 1e-5 {
				t.Errorf("the level at place %d: got %g, want %g", bundle.first, got, want)
			}
			check(bundle, observed.bundles[b], expected.bundles[b])
		}
	}
	check(m.root, e.observed, e.expected)
}

func TestNoRoundLowersTheObjectiveAndTheTruthIsReached(t *testing.T) {
	truth := newPool(smallPool().members[:1], nil)
	data, rng := lawOf(truth, 1e6), rand.New(rand.NewPCG(7, 8))
	s := newSurvey(data)
	m := truth.members[0].with(truth.members[0].root.clone(), truth.members[0].weights)
	m.root.walk(func(n *node) {
		for i := range n.own() {
			for c := range n.states() {
				n.odds.Row(i)[c] *= math.Exp(rng.NormFloat64())
			}
		}
		for f, b := range n.blocks {
			weak := b.similarity.Clone()
			for range 5 {
				weaken(weak)
			}
			n.blocks[f] = newBlock(b.first, weak)
		}
	})
	m = newMember(m.order, m.root, m.weights)
	p := s.centre(m, 1, nil)
	p.classes = []int{0, 1, 2, 3, 4, 6}
	e := newEM(newTeam(nil), data, m, p)
	best := newEM(newTeam(nil), data, truth.members[0], p).objective
	gap := best - e.objective
	for round := range 150 {
		before := e.objective
		if err := e.round(t.Context()); err != nil || e.objective < before {
			t.Fatalf("round %d went from %g to %g: %v", round, before, e.objective, err)
		}
	}
	if gap < 0.1 || best-e.objective > 0.002 {
		t.Errorf("the gap to the truth went from %g to %g", gap, best-e.objective)
	}
	got, want := e.member.root.bundles[0].blocks[0].minors, truth.members[0].root.bundles[0].blocks[0].minors
	for part := range want {
		if math.Abs(got[part]-want[part]) > 0.15 {
			t.Errorf("the minors of a block are %v, want %v", got, want)
			break
		}
	}
}

func TestCarryKeepsTheLawOfTheItemsThatStay(t *testing.T) {
	old := smallPool()
	// Items 2, 3, 6 and 9 go: a block of two, a whole bundle, and a part of a block of three.
	labels := append(subset.Numbered(few).Labels([]int32{0, 1, 4, 5, 7, 8}), "new")
	data := enumerate.Must(subset.FromLabels([][]string{labels[:2], labels[2:]}, nil, nil))
	carried := enumerate.Must(method{}.Carry(family.Problem{Data: data, All: data}, family.Fitted{Params: old, Catalogue: subset.Numbered(few)}))
	m := enumerate.Must(Family{}.Decode(carried.Records()[0])).(*Pool).members[0]
	if got := data.Catalogue().Labels(m.order); !slices.Equal(got, []string{"7", "4", "new", "0", "5", "1", "8"}) {
		t.Fatalf("the order is %v", got)
	}
	was, is := old.members[0].root.bundles[0], m.root.bundles[0]
	if !slices.Equal(is.odds.Row(0), was.odds.Row(1)) || is.blocks[0].similarity.At(1, 0) != was.blocks[0].similarity.At(2, 1) {
		t.Error("an item lost its numbers")
	}
}
