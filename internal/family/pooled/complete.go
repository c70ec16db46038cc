package pooled

import (
	"context"
	"math"
	"math/bits"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/parallel"
)

// A completion implements infer.Completion. A pass up each member weighs the
// subset in each state, and a pass down shares those weights among the next items.
type completion struct {
	pool   *Pool
	team   *team
	items  []int32
	places [][]int32 // by member
	passes []*pass
	scores []float64
	logs   []float64 // by member
}

// A pass holds a node's numbers for one subset.
type pass struct {
	node    *node
	value   []float64 // f(B | state), scaled
	term    []float64 // a bundle's Σ_z mix[z][c] value[z]
	chances []float64 // of the states, given the whole subset
	ratios  []float64 // scratch, by the parent's state
	bundles []*pass
}

func newPass(n *node) *pass {
	p := &pass{
		node: n, value: make([]float64, n.states()), chances: make([]float64, n.states()),
		term: make([]float64, n.levels.Cols), ratios: make([]float64, n.levels.Cols),
	}
	for _, b := range n.bundles {
		p.bundles = append(p.bundles, newPass(b))
	}
	return p
}

func (p *Pool) completion() *completion {
	c := &completion{
		pool: p, team: newTeam(nil), places: make([][]int32, len(p.members)),
		scores: make([]float64, p.Rank()), logs: make([]float64, len(p.members)),
	}
	for _, m := range p.members {
		c.passes = append(c.passes, newPass(m.root))
	}
	return c
}

// Start implements infer.Completion. No subset is impossible.
func (c *completion) Start(ctx context.Context, _ *parallel.Pool, given, _ []int32) error {
	c.items = append(c.items[:0], given...)
	return context.Cause(ctx)
}

// Add implements infer.Completion.
func (c *completion) Add(item int32) error {
	c.items = append(c.items, item)
	return nil
}

// Scores implements infer.Completion.
func (c *completion) Scores() []float64 {
	clear(c.scores)
	if len(c.items) == len(c.scores) {
		return c.scores
	}
	for j, m := range c.pool.members {
		c.places[j] = m.places(c.places[j], c.items)
		root := c.passes[j]
		copy(root.chances, m.logBase(c.team, len(c.items)+1))
		logScale := root.up(c.places[j], root.chances)
		c.logs[j] = math.Log(c.pool.shares[j]) + logScale + dense.Softmax(root.chances)
	}
	dense.Softmax(c.logs)
	for j, m := range c.pool.members {
		if c.logs[j] > negligible {
			dense.Scale(c.logs[j], c.passes[j].chances)
			c.passes[j].down(c.scores, m.order, c.places[j])
		}
	}
	for _, i := range c.items {
		c.scores[i] = 0
	}
	return c.scores
}

// negligible is a share that rounding would lose, even if all the others' scores were tiny.
const negligible = 1e-30

// up sets value to the weight of some places in each state, and returns the log of its scale.
// If logs is not nil, the log of the weight is added to that instead.
func (p *pass) up(places []int32, logs []float64) (logScale float64) {
	n, terms := p.node, 0
	fill(p.value, 1)
	fold := func() {
		dense.Log(p.value, p.value)
		dense.Axpy(1, p.value, logs)
		fill(p.value, 1)
	}
	times := func(term []float64) {
		dense.MulTo(p.value, p.value, term)
		terms++
		if terms%safeTerms == 0 {
			logScale += normalise(p.value)
		}
		if logs != nil && terms%(2*safeTerms) == 0 {
			fold()
		}
	}
	own, rest := cut(places, n.first+n.own())
	for _, place := range own {
		times(n.odds.Row(int(place) - n.first))
	}
	n.eachPart(own, func(block int, part uint) { logScale += math.Log(n.blocks[block].minors[part]) })
	for len(rest) > 0 {
		b := p.bundles[n.bundleAt(rest[0])]
		var inside []int32
		inside, rest = cut(rest, b.node.end)
		logScale += b.up(inside, nil)
		clear(b.term)
		for z, v := range b.value {
			dense.Axpy(v, b.node.mix.Row(z), b.term)
		}
		times(b.term)
	}
	if logs != nil {
		fold()
		return logScale
	}
	return logScale + normalise(p.value)
}

// down adds to each item's score the mean, over the chances of the states, of f(B ∪ i)/f(B).
func (p *pass) down(scores []float64, order, places []int32) {
	n := p.node
	own, rest := cut(places, n.first+n.own())
	items, loose := order[n.first:], 0
	for _, b := range n.blocks {
		loose += b.len()
		var inside []int32
		inside, own = cut(own, n.first+loose)
		var part uint
		for _, place := range inside {
			part |= 1 << (int(place) - n.first - b.first)
		}
		for open := ^part & (1<<b.len() - 1); open != 0; open &= open - 1 {
			i := bits.TrailingZeros(open)
			scores[items[b.first+i]] += dense.Dot(n.odds.Row(b.first+i), p.chances) * b.minors[part|1<<i] / b.minors[part]
		}
	}
	for i := loose; i < n.own(); i++ {
		scores[items[i]] += dense.Dot(n.odds.Row(i), p.chances)
	}
	for _, b := range p.bundles {
		var inside []int32
		inside, rest = cut(rest, b.node.end)
		ratios := p.chances
		if len(inside) > 0 {
			ratios = b.ratios
			copy(ratios, p.chances)
			dense.DivideBy(ratios, b.term, leastNormal)
		}
		for z := range b.chances {
			b.chances[z] = dense.Dot(b.node.mix.Row(z), ratios)
		}
		if len(inside) > 0 {
			dense.MulTo(b.chances, b.chances, b.value)
		}
		b.down(scores, order, inside)
	}
}
