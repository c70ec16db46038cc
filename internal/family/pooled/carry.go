package pooled

import (
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
)

// Carry implements family.Carrier. Items that have gone leave their blocks and bundles, and
// new ones join the root, with their usual rate in every segment. Anchors are made anew.
func (method) Carry(p family.Problem, from family.Fitted) (family.Params, error) {
	pool, ok := from.Params.(*Pool)
	if !ok {
		return nil, nil // a checkpoint that has no member yet
	}
	c := carrier{rates: newSurvey(p.Subsets()).rates, numbers: family.OldPlaces(from.Catalogue, p.All.Catalogue())}
	var added []int32
	for i, old := range family.OldPlaces(p.All.Catalogue(), from.Catalogue) {
		if old < 0 {
			added = append(added, int32(i))
		}
	}
	var members []*member
	for _, m := range pool.plain() {
		c.old, c.order = m.order, nil
		root := c.carry(m.root, added)
		members = append(members, newMember(c.order, root, m.weights))
	}
	return newPool(members, nil), nil
}

type carrier struct {
	rates      []float64
	numbers    []int // of each old item in the new catalogue, or −1
	old, order []int32
}

// carry returns a node without the items that have gone, and with some new ones. It appends its items to the order.
func (c *carrier) carry(n *node, added []int32) *node {
	var l layout
	rows, inBlock := map[int32]int{}, make([]bool, n.own())
	number := func(own int) int32 { return int32(c.numbers[c.old[n.first+own]]) }
	for _, b := range n.blocks {
		var kept []int
		for i := range b.len() {
			if number(b.first+i) >= 0 {
				kept = append(kept, i)
			}
		}
		if len(kept) < 2 {
			continue
		}
		sub := substitution{similarity: dense.New(len(kept), len(kept))}
		for a, i := range kept {
			sub.items, inBlock[b.first+i] = append(sub.items, number(b.first+i)), true
			for at, j := range kept {
				sub.similarity.Set(a, at, b.similarity.At(i, j))
			}
		}
		l.blocks = append(l.blocks, sub)
	}
	for own := range n.own() {
		rows[number(own)] = own
		if number(own) >= 0 && !inBlock[own] {
			l.loose = append(l.loose, number(own))
		}
	}
	l.loose = append(l.loose, added...)

	next := l.node(len(c.order), n.states())
	next.levels = n.levels
	for own, i := range l.items() {
		fill(next.odds.Row(own), bounded(c.rates[i]))
		if row, known := rows[i]; known {
			copy(next.odds.Row(own), n.odds.Row(row))
		}
		c.order = append(c.order, i)
	}
	for _, old := range n.bundles {
		b := c.carry(old, nil)
		if b.end > b.first {
			next.bundles, next.end = append(next.bundles, b), b.end
		}
	}
	return next
}
