package pooled

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/internal/parallel"
)

// A distribution implements infer.Distribution. The conditions change the factors of the
// generating polynomials, and those give the joint law of the member, the segment and the size.
type distribution struct {
	pool    *Pool
	where   infer.Conditions
	parts   []conditioned // by member
	logMass float64       // of the conditions
	sampler sampler
}

// conditioned is a member under some conditions.
type conditioned struct {
	*member
	generator *generator
	chances   dense.Matrix // of each segment and number of items that join, with a sum of 1
	share     float64
}

// Condition implements infer.Subsets.
func (p *Pool) Condition(ctx context.Context, c infer.Conditions) (infer.Distribution, error) {
	threads := parallel.NewPool(c.Threads)
	defer threads.Close()
	return p.condition(ctx, newTeam(threads), c)
}

func (p *Pool) condition(ctx context.Context, t *team, c infer.Conditions) (*distribution, error) {
	sizes := min(len(c.LogSizes), p.Rank()-len(c.Excluded)+1)
	if sizes <= len(c.Given) {
		return nil, infer.ErrNoSize
	}
	d, logs := &distribution{pool: p, where: c}, make([]float64, len(p.members))
	for j, m := range p.members {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		part, logMass := m.condition(t, c, c.LogSizes[len(c.Given):sizes])
		d.parts, logs[j] = append(d.parts, part), logMass+math.Log(p.shares[j])
	}
	d.logMass = dense.Softmax(logs)
	if math.IsInf(d.logMass, -1) {
		return nil, infer.ErrNoSize
	}
	for j, share := range logs {
		d.parts[j].share = share
	}
	return d, nil
}

// condition takes the log of the weight of each number of items that may join.
func (m *member) condition(t *team, c infer.Conditions, logSizes []float64) (part conditioned, logMass float64) {
	marks := make([]mark, len(m.order))
	for _, i := range c.Given {
		marks[m.place[i]] = given
	}
	for _, i := range c.Excluded {
		marks[m.place[i]] = excluded
	}
	part = conditioned{member: m, generator: newGenerator(m.root, marks)}
	part.generator.build(t, m.root)
	wanted := make([]float64, len(logSizes))
	for j, log := range logSizes {
		if log > math.Inf(-1) {
			wanted[j] = 1
		}
	}
	logs := part.generator.logSizes(t, len(wanted), wanted)
	part.chances = dense.FromSlice(logs.Rows, logs.Cols, slices.Repeat([]float64{math.Inf(-1)}, logs.Rows*logs.Cols))
	for j := range logSizes {
		if wanted[j] > 0 {
			for s, base := range m.logBase(t, len(c.Given)+j) {
				part.chances.Set(s, j, logSizes[j]+base+logs.At(s, j))
			}
		}
	}
	return part, dense.Softmax(part.chances.Data)
}

// addMarginals adds a multiple of the counts of the items that a generator expects of some subsets.
func (m *member) addMarginals(t *team, marginals []float64, factor float64, g *generator, subsets dense.Matrix) {
	all := newCounts(g.node)
	g.expect(t, subsets, all)
	var add func(n *node, c *counts)
	add = func(n *node, c *counts) {
		for i := range n.own() {
			marginals[m.order[n.first+i]] += factor * dense.Sum(c.items.Row(i))
		}
		for b, bundle := range n.bundles {
			add(bundle, c.bundles[b])
		}
	}
	add(g.node, all)
}

// Marginals implements infer.Distribution.
func (d *distribution) Marginals(ctx context.Context) ([]float64, error) {
	threads := parallel.NewPool(d.where.Threads)
	defer threads.Close()
	return d.marginals(ctx, newTeam(threads))
}

func (d *distribution) marginals(ctx context.Context, t *team) ([]float64, error) {
	marginals := make([]float64, d.pool.Rank())
	for _, part := range d.parts {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		part.addMarginals(t, marginals, part.share, part.generator, part.chances)
	}
	return marginals, nil
}

// Segments implements infer.Distribution. Each member divides the subsets in its own way, and these are the first's.
func (d *distribution) Segments(ctx context.Context) ([]infer.Segment, error) {
	threads := parallel.NewPool(d.where.Threads)
	defer threads.Close()
	part := d.parts[0]
	segments := make([]infer.Segment, part.segments())
	newTeam(threads).each(len(segments), func(s int, w *worker) {
		weight := dense.Sum(part.chances.Row(s))
		if weight < negligible || ctx.Err() != nil {
			return
		}
		segments[s] = infer.Segment{Index: s, Weight: weight, Marginals: make([]float64, d.pool.Rank())}
		alone := part.root.inState(s)
		g := newGenerator(alone, part.generator.marks)
		g.build(w.alone, alone)
		part.addMarginals(w.alone, segments[s].Marginals, 1/weight, g, part.chances.View(s, 0, 1, part.chances.Cols))
	})
	return slices.DeleteFunc(segments, func(s infer.Segment) bool { return s.Weight == 0 }), context.Cause(ctx)
}

// inState returns a node that has only one of this one's states.
func (n *node) inState(c int) *node {
	alone := &node{first: n.first, end: n.end, odds: n.odds.View(0, c, n.own(), 1), blocks: n.blocks}
	for _, b := range n.bundles {
		narrow := *b
		narrow.levels, narrow.mix = b.levels.View(0, c, b.states(), 1), b.mix.View(0, c, b.states(), 1)
		alone.bundles = append(alone.bundles, &narrow)
	}
	return alone
}

// also returns the distribution in which some more items are given, and their
// probability. If that is zero there is no distribution.
func (d *distribution) also(ctx context.Context, t *team, items ...int32) (*distribution, float64, error) {
	where := d.where
	where.Given = slices.Concat(where.Given, items)
	narrower, err := d.pool.condition(ctx, t, where)
	if err != nil {
		return nil, 0, context.Cause(ctx)
	}
	return narrower, math.Exp(narrower.logMass - d.logMass), nil
}

// Probability implements infer.Distribution.
func (d *distribution) Probability(ctx context.Context, items []int32) (float64, error) {
	threads := parallel.NewPool(d.where.Threads)
	defer threads.Close()
	_, p, err := d.also(ctx, newTeam(threads), items...)
	return p, err
}

// Pairs implements infer.Distribution, with the marginals given each item.
func (d *distribution) Pairs(ctx context.Context, items []int32) (dense.Matrix, error) {
	threads := parallel.NewPool(d.where.Threads)
	defer threads.Close()
	t, pairs := newTeam(threads), dense.New(len(items), len(items))
	for a, i := range items {
		if a == 0 || slices.Contains(d.where.Given, i) || slices.Contains(d.where.Excluded, i) {
			continue
		}
		narrower, p, err := d.also(ctx, t, i)
		if narrower == nil {
			return pairs, err // no size has room for one item, and so for any
		}
		marginals, err := narrower.marginals(ctx, t)
		if err != nil {
			return pairs, err
		}
		for b, j := range items[:a] {
			pairs.Set(a, b, p*marginals[j])
		}
	}
	return pairs, nil
}
