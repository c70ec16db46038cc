package pooled

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/internal/parallel"
)

// A completion implements infer.Completion and infer.Ranker. A pass up each member weighs a subset in each
// state, and a pass down shares those weights among the next items. One pass down serves several subsets.
type completion struct {
	pool  *Pool
	team  *team
	items []int32

	scores dense.Matrix // by subset and item
	ratios dense.Matrix // one member's mean of f(A ∪ i)/f(A), by subset and place

	scoreSpace, ratioSpace, ownSpace space
	depths                           [maxDepth + 1]depthScratch
}

type depthScratch struct {
	chances, slopes space
	below           []*meeting
	next            []int
}

func (p *Pool) completion() *completion { return &completion{pool: p, team: newTeam(nil)} }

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
	c.score([][]int32{c.items})
	return c.scores.Data
}

// rankedAtOnce is how many items are left out for one pass down. Its matrices stay in the cache.
const rankedAtOnce = 16

// Places implements infer.Ranker.
func (c *completion) Places(ctx context.Context, items []int32) ([]infer.Place, error) {
	places := make([]infer.Place, len(items))
	for first := 0; first < len(items); first += rankedAtOnce {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		var rests [][]int32
		for j := first; j < min(first+rankedAtOnce, len(items)); j++ {
			rests = append(rests, slices.Concat(items[:j], items[j+1:]))
		}
		c.score(rests)
		for at := range rests {
			places[first+at] = infer.PlaceOf(items[first+at], c.scores.Row(at))
		}
	}
	return places, nil
}

// negligible is a share that rounding would lose, even if all the others' scores were tiny.
const negligible = 1e-25

// score sets the scores of the next item of some subsets, which have one size.
func (c *completion) score(subsets [][]int32) {
	c.scores, c.ratios = c.scoreSpace.matrix(len(subsets), c.pool.Rank()), c.ratioSpace.matrix(len(subsets), c.pool.Rank())
	clear(c.scores.Data)
	size, members := len(subsets[0])+1, c.pool.members
	if size > c.pool.Rank() {
		return
	}
	roots, shares := make([][]*meeting, len(members)), dense.New(len(subsets), len(members))
	for j, m := range members {
		for at, items := range subsets {
			logs := slices.Clone(m.logBase(c.team, size))
			root, logScale := meet(m.root, m.places(nil, items), logs)
			shares.Set(at, j, math.Log(c.pool.shares[j])+logScale+dense.Softmax(logs))
			root.value = logs
			roots[j] = append(roots[j], root)
		}
	}
	for at := range subsets {
		dense.Softmax(shares.Row(at))
	}
	for j, m := range members {
		chances, largest := c.depths[0].chances.matrix(m.segments(), len(subsets)), 0.0
		for at, root := range roots[j] {
			largest = max(largest, shares.At(at, j))
			for s, v := range root.value {
				chances.Set(s, at, flushed(v*shares.At(at, j)))
			}
		}
		if largest > negligible {
			c.addMember(m, chances, roots[j])
		}
	}
	for at, items := range subsets {
		for _, i := range items {
			c.scores.Set(at, int(i), 0)
		}
	}
}

// addMember adds to the scores. Most bundles are not met, and their ratios are a mean of those of the empty subset.
func (c *completion) addMember(m *member, chances dense.Matrix, roots []*meeting) {
	singles := m.singles()
	if len(roots) > 1 {
		c.team.workers[0].engine.Mul(c.ratios, 1, chances, dense.T, singles, dense.N, 0)
	} else {
		clear(c.ratios.Data)
		for s, chance := range chances.Data {
			if chance > 0 {
				dense.Axpy(chance, singles.Row(s), c.ratios.Data)
			}
		}
	}
	c.repel(m.root, roots)
	c.downBundles(m.root, 0, chances, roots, false)
	for at := range roots {
		scores := c.scores.Row(at)
		for place, ratio := range c.ratios.Row(at) {
			scores[m.order[place]] += ratio
		}
	}
}

// singles returns f({i} | s), by segment and place.
func (m *member) singles() dense.Matrix {
	m.findSingles.Do(func() {
		c, each := &completion{team: newTeam(nil), ratios: dense.New(m.segments(), len(m.order))}, new(space).matrix(m.segments(), m.segments())
		for s := range each.Rows {
			each.Set(s, s, 1)
		}
		c.team.workers[0].engine.Transpose(c.ratios.View(0, 0, m.segments(), m.root.own()), m.root.odds)
		c.downBundles(m.root, 0, each, make([]*meeting, m.segments()), true)
		m.foundSingles = c.ratios
	})
	return m.foundSingles
}

func flushed(chance float64) float64 {
	if chance < leastCoefficient {
		return 0
	}
	return chance
}

// A meeting is the part B of a subset that lies in a node.
type meeting struct {
	bundle  int       // the node's index in its parent
	own     []int32   // the places of its own items
	value   []float64 // f(B | state), scaled
	term    []float64 // a bundle's Σ_z mix[z][c] value[z]
	bundles []*meeting
}

// meet is the pass up. It also returns the log of the value's scale.
// If logs is not nil, the log of the value is added to that instead.
func meet(n *node, places []int32, logs []float64) (m *meeting, logScale float64) {
	m = &meeting{value: make([]float64, n.states())}
	fill(m.value, 1)
	terms := 0
	fold := func() {
		dense.Log(m.value, m.value)
		dense.Axpy(1, m.value, logs)
		fill(m.value, 1)
	}
	times := func(term []float64) {
		dense.MulTo(m.value, m.value, term)
		terms++
		if terms%safeTerms == 0 {
			logScale += normalise(m.value)
		}
		if logs != nil && terms%(2*safeTerms) == 0 {
			fold()
		}
	}
	m.own, places = cut(places, n.first+n.own())
	for _, place := range m.own {
		times(n.odds.Row(int(place) - n.first))
	}
	n.eachPart(m.own, func(block int, part uint) { logScale += math.Log(n.blocks[block].minors[part]) })
	for len(places) > 0 {
		b := n.bundleAt(places[0])
		var inside []int32
		inside, places = cut(places, n.bundles[b].end)
		below, log := meet(n.bundles[b], inside, nil)
		below.bundle, below.term = b, make([]float64, n.states())
		for z, v := range below.value {
			dense.Axpy(v, n.bundles[b].mix.Row(z), below.term)
		}
		m.bundles, logScale = append(m.bundles, below), logScale+log
		times(below.term)
	}
	if logs != nil {
		fold()
		return m, logScale
	}
	return m, logScale + normalise(m.value)
}

// downBundles is the pass down. It sets the ratios in all a node's bundles, or only in those that are met, given
// the chances by state and subset. A subset that does not meet the node has a nil meeting.
func (c *completion) downBundles(n *node, depth int, chances dense.Matrix, meetings []*meeting, all bool) {
	if len(n.bundles) == 0 {
		return
	}
	s := &c.depths[depth+1]
	s.below, s.next = slices.Grow(s.below[:0], len(meetings))[:len(meetings)], slices.Grow(s.next[:0], len(meetings))[:len(meetings)]
	clear(s.next)
	for b, bundle := range n.bundles {
		met := false
		for at, m := range meetings {
			s.below[at] = nil
			if m != nil && s.next[at] < len(m.bundles) && m.bundles[s.next[at]].bundle == b {
				s.below[at], met = m.bundles[s.next[at]], true
				s.next[at]++
			}
		}
		if !met && !all {
			continue
		}
		slopes := chances
		if met {
			slopes = s.slopes.matrix(chances.Rows, chances.Cols)
			copy(slopes.Data, chances.Data)
			eachMet(s.below, slopes, func(m *meeting, c int) float64 { return 1 / max(m.term[c], leastNormal) })
		}
		levels := s.chances.matrix(bundle.states(), len(meetings))
		c.multiply(levels, bundle.mix, slopes)
		eachMet(s.below, levels, func(m *meeting, z int) float64 { return m.value[z] })
		c.setOwn(bundle, levels)
		c.repel(bundle, s.below)
		c.downBundles(bundle, depth+1, levels, s.below, true)
	}
}

// eachMet multiplies the column of each subset that has a meeting by a factor for each state.
func eachMet(meetings []*meeting, x dense.Matrix, factor func(m *meeting, state int) float64) {
	for at, m := range meetings {
		for state := 0; m != nil && state < x.Rows; state++ {
			x.Data[state*x.Stride+at] *= factor(m, state)
		}
	}
}

// setOwn sets the ratios of a bundle's own items, as if no subset met its blocks.
func (c *completion) setOwn(n *node, chances dense.Matrix) {
	own := c.ownSpace.matrix(n.own(), chances.Cols)
	c.multiply(own, n.odds, chances)
	for at := range own.Cols {
		ratios := c.ratios.Row(at)[n.first:]
		for i := range own.Rows {
			ratios[i] = own.Data[i*own.Cols+at]
		}
	}
}

// repel multiplies the ratios in each block that a subset meets by those of its minors.
func (c *completion) repel(n *node, meetings []*meeting) {
	for at, m := range meetings {
		if m == nil {
			continue
		}
		n.eachPart(m.own, func(block int, part uint) {
			b := n.blocks[block]
			for i := range b.len() {
				c.ratios.Row(at)[n.first+b.first+i] *= b.minors[part|1<<i] / b.minors[part]
			}
		})
	}
}

// multiply sets dst = a x. For one subset, dot products waste no lanes.
func (c *completion) multiply(dst, a, x dense.Matrix) {
	if x.Cols > 1 {
		c.team.workers[0].engine.Mul(dst, 1, a, dense.N, x, dense.N, 0)
		return
	}
	for i := range dst.Data {
		dst.Data[i] = dense.Dot(a.Row(i), x.Data)
	}
}
