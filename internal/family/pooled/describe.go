package pooled

import (
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/prose"
)

const (
	// A description lists listedGroups of each kind, and listedItems of each.
	listedGroups, listedItems = 50, 6
	// Two items are tied if their lift is beyond clearLift, or its inverse.
	clearLift = 1.4
	// Items are listed together if their mean tie is at least this share of the strongest in their bundle or block.
	clearTies = 0.15
)

// Describe implements family.Family. Members differ in their groups, and these are the first's.
func (Family) Describe(f family.Fitted) family.Description {
	p := f.Params.(*Pool)
	m := p.members[0]
	d := family.Description{Words: fmt.Sprintf("a pool of %s of %d segments", prose.Counted(len(p.plain()), "mixture"), m.segments())}
	if anchors := p.members[len(p.members)-1].anchors; anchors > 0 {
		d.Words += ", and one of " + prose.Counted(anchors, "anchor")
	}
	bundles, substitutes := groups{Count: listedGroups}, groups{Count: listedGroups}
	m.findGroups(m.root, m.expectation(f.Sizes), &bundles, &substitutes)
	add := func(found groups, s family.Section) {
		for _, g := range found.Sorted() {
			s.Rows = append(s.Rows, family.Row{Items: f.Catalogue.Labels(g.Value.items), Values: []float64{g.Value.lift}})
		}
		if s.Rows != nil {
			d.Sections = append(d.Sections, s)
		}
	}
	add(bundles, family.Section{
		Name: "bundles", Title: "Bundles that are bought together", Columns: []string{"Items", "Lift"},
		Lead: "Two items of a bundle meet about so many times as often as independent items would.",
	})
	add(substitutes, family.Section{
		Name: "substitutes", Title: "Groups that the model keeps apart", Columns: []string{"Items", "Lift"},
		Lead: "Two items of a group meet about so many times as often as their segment and bundle would otherwise have them.",
	})
	return d
}

// expectation returns the counts that a member expects of one subset, under a law of sizes.
func (m *member) expectation(sizes []float64) *counts {
	t, g, all := newTeam(nil), newGenerator(m.root, nil), newCounts(m.root)
	subsets, total := dense.New(m.segments(), max(1, len(sizes))), dense.Sum(sizes)
	for k, n := range sizes {
		for s, w := range m.weightsAt(k) {
			subsets.Set(s, k, w*n/total)
		}
	}
	g.build(t, m.root)
	g.expect(t, subsets, all)
	return all
}

type group struct {
	items []int32
	lift  float64
}

type groups = highest.List[group]

// findGroups offers the groups of a node and of all below it.
func (m *member) findGroups(n *node, expected *counts, bundles, substitutes *groups) {
	rates := make([]float64, n.own())
	for i := range rates {
		rates[i] = dense.Sum(expected.items.Row(i))
	}
	items := m.order[n.first:]
	for _, b := range n.blocks {
		lift := func(i, j int) float64 { return b.minors[1<<i|1<<j] }
		pairing{items[b.first:], rates[b.first:][:b.len()], lift, func(lift float64) bool { return lift < 1/clearLift }}.offer(substitutes)
	}
	if n != m.root {
		chances := make([]float64, n.states())
		lift := func(i, j int) float64 {
			copy(chances, expected.items.Row(i))
			dense.DivideBy(chances, expected.states, leastNormal)
			both := dense.Dot(chances, expected.items.Row(j))
			places := []int32{int32(n.first + min(i, j)), int32(n.first + max(i, j))}
			n.eachPart(places, func(block int, part uint) { both *= n.blocks[block].minors[part] })
			return both / (rates[i] * rates[j])
		}
		pairing{items, rates, lift, func(lift float64) bool { return lift > clearLift }}.offer(bundles)
	}
	for b, bundle := range n.bundles {
		m.findGroups(bundle, expected.bundles[b], bundles, substitutes)
	}
}

// A pairing is the items of one bundle or block, with the lift of each two.
type pairing struct {
	items []int32
	rates []float64
	lift  func(i, j int) float64
	tied  func(lift float64) bool
}

// tie is what a pair's lift adds to the log-likelihood of a subset, if it is clear.
func (p pairing) tie(i, j int) float64 {
	lift := p.lift(i, j)
	if i == j || !p.tied(lift) {
		return 0
	}
	return p.rates[i] * p.rates[j] * (lift*math.Log(lift) - lift + 1)
}

// offer offers the parts whose items are closely tied. A fit loses little by
// putting unrelated items together, so the whole would mislead.
func (p pairing) offer(to *groups) {
	var links []link
	var strongest float64
	for i := range p.rates {
		for j := range i {
			links = append(links, link{int32(j), int32(i), p.tie(i, j)})
			strongest = max(strongest, links[len(links)-1].score)
		}
	}
	for _, part := range cluster(slices.Repeat([]int{1}, len(p.rates)), links, len(p.rates), clearTies*strongest) {
		ties := make([]float64, len(p.rates))
		for _, i := range part {
			for _, j := range part {
				ties[i] += p.tie(int(i), int(j))
			}
		}
		if total := dense.Sum(ties); total > to.Floor {
			to.Offer(p.group(highest.Of(ties, listedItems)), total)
		}
	}
}

func (p pairing) group(chosen []highest.Scored[int32]) (g group) {
	var apart float64
	for a, i := range chosen {
		g.items = append(g.items, p.items[i.Value])
		for _, j := range chosen[:a] {
			both := p.rates[i.Value] * p.rates[j.Value]
			g.lift, apart = g.lift+both*p.lift(int(i.Value), int(j.Value)), apart+both
		}
	}
	g.lift /= apart
	return g
}
