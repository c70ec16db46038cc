package pooled

import (
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/highest"
)

const (
	mostAnchors = 300
	// anchorOdds makes a segment's subsets all but sure to hold its anchor.
	anchorOdds = 1e4
	// anchorCounts is the strength of the prior, as a number of items seen beside each anchor.
	anchorCounts = 300
)

// anchored returns a member with a segment for each frequent item, its anchor, and one for the subsets that
// hold none. The prior pulls each segment towards what a pool expects beside its anchor.
func (s *survey) anchored(others *Pool) (*member, *prior) {
	anchors := highest.Of(s.counts, max(1, min(mostAnchors, mostAnchored/len(s.counts))))
	l, segments := s.flat(others.members[0].substitutions()), len(anchors)+1
	order, weights := l.items(), dense.New(1, segments)
	m := newMember(order, l.node(0, segments), weights)
	m.anchors = len(anchors)

	next, centres := others.amongPairs(s.sizes).completion(), dense.New(len(order), segments)
	for a := range segments {
		beside := slices.Clone(s.rates)
		weights.Set(0, a, s.subsets.Total()/float64(segments))
		if a < len(anchors) {
			next.items = []int32{anchors[a].Value}
			beside = next.Scores()
			normalise(beside)
			dense.Scale(s.meanSize, beside)
			beside[anchors[a].Value] = anchorOdds
			weights.Set(0, a, anchors[a].Score)
		}
		for place, i := range order {
			m.root.odds.Set(place, a, bounded(beside[i]))
			centres.Set(place, a, chance(bounded(beside[i])))
		}
	}
	normalise(weights.Row(0))
	p := &prior{root: &nodePrior{}, shares: weights.Row(0), classes: sizeClasses(len(s.sizes))}
	p.root.setItems(centres, segments, anchorCounts/s.meanSize)
	return m, p
}

// amongPairs returns the pool whose segments are weighted, at every size, by the pairs of items that they give.
func (p *Pool) amongPairs(sizes []float64) *Pool {
	pairs := &Pool{shares: p.shares}
	for _, m := range p.members {
		weights := dense.New(1, m.segments())
		for k, n := range sizes {
			dense.Axpy(n*float64(k*(k-1))+leastOdds, m.weightsAt(k), weights.Row(0))
		}
		normalise(weights.Row(0))
		pairs.members = append(pairs.members, m.with(m.root, weights))
	}
	return pairs
}

// substitutions returns the blocks of all a member's nodes.
func (m *member) substitutions() (all []substitution) {
	m.root.walk(func(n *node) {
		for _, b := range n.blocks {
			all = append(all, substitution{m.order[n.first+b.first:][:b.len()], b.similarity})
		}
	})
	return all
}
