package pooled

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

const (
	// A bundle has levelsPerItem levels for each item, up to mostLevels.
	levelsPerItem, mostLevels = 0.75, 32
	// They start at lowestLevel times the usual rates, and then in equal ratios up to highestLevel.
	lowestLevel, highestLevel = 0.15, 20.0
	// The spreads of the logarithms at a start, which break the symmetry in a few rounds: of the odds,
	// of how far a segment leans towards a bundle, and of its chance of each level.
	oddsNoise, leanNoise, levelNoise = 0.7, 1.3, 0.8
	// bundlesPerNest is how many full bundles fit in a bundle of bundles.
	bundlesPerNest = 8
)

// A layout is the shape of a node, in items.
type layout struct {
	blocks  []substitution
	loose   []int32
	bundles []layout
}

func (l layout) items() (items []int32) {
	for _, b := range l.blocks {
		items = append(items, b.items...)
	}
	items = append(items, l.loose...)
	for _, b := range l.bundles {
		items = append(items, b.items()...)
	}
	return items
}

// node returns one with the layout's own items, whose odds are still zero, and no bundles yet.
func (l layout) node(first, states int) *node {
	n, own := &node{first: first}, 0
	for _, b := range l.blocks {
		n.blocks = append(n.blocks, newBlock(own, b.similarity))
		own += len(b.items)
	}
	n.odds, n.end = dense.New(own+len(l.loose), states), first+own+len(l.loose)
	return n
}

// arrange returns the layout of a member, with bundles of at most so many items.
func (s *survey) arrange(t *team, blocks []substitution, largest int, nested bool, rng *rand.Rand) layout {
	if largest < 2 {
		return s.flat(blocks)
	}
	l := s.bundled(t, s.flat(blocks), largest, rng)
	if nested {
		l = s.bundled(t, l, min(maxBundled, len(s.counts)/2, bundlesPerNest*largest), rng)
	}
	return l
}

// flat returns the layout with no bundles.
func (s *survey) flat(blocks []substitution) layout {
	l, taken := layout{blocks: blocks}, make([]bool, len(s.counts))
	for _, i := range l.items() {
		taken[i] = true
	}
	for i := range taken {
		if !taken[i] {
			l.loose = append(l.loose, int32(i))
		}
	}
	return l
}

// bundled gathers a layout's parts into bundles of at most so many items. A part that joins no other stays.
func (s *survey) bundled(t *team, l layout, largest int, rng *rand.Rand) layout {
	var parts []layout
	for _, b := range l.blocks {
		parts = append(parts, layout{blocks: []substitution{b}})
	}
	for _, i := range l.loose {
		parts = append(parts, layout{loose: []int32{i}})
	}
	for _, b := range l.bundles {
		parts = append(parts, layout{bundles: []layout{b}})
	}
	groups := make([][]int32, len(parts))
	for g, part := range parts {
		groups[g] = part.items()
	}
	var root layout
	for _, joined := range s.gather(t, groups, largest, rng) {
		var bundle layout
		for _, g := range joined {
			bundle.add(parts[g])
		}
		if len(bundle.blocks)+len(bundle.loose)+len(bundle.bundles) <= 1 {
			root.add(bundle)
		} else {
			root.bundles = append(root.bundles, bundle)
		}
	}
	return root
}

func (l *layout) add(other layout) {
	l.blocks, l.loose, l.bundles = append(l.blocks, other.blocks...), append(l.loose, other.loose...), append(l.bundles, other.bundles...)
}

// start returns a member of a layout, whose states differ by chance.
func (s *survey) start(l layout, segments int, rng *rand.Rand) *member {
	order := l.items()
	root := s.startNode(l, order, 0, slices.Repeat([]float64{1}, segments), rng)
	weights := dense.New(1, segments)
	fill(weights.Row(0), 1/float64(segments))
	return newMember(order, root, weights)
}

// startNode returns a node whose states have about some multiples of the usual rates.
func (s *survey) startNode(l layout, order []int32, first int, multiples []float64, rng *rand.Rand) *node {
	n := l.node(first, len(multiples))
	for i := range n.own() {
		for c, multiple := range multiples {
			n.odds.Set(i, c, bounded(s.rates[order[first+i]]*multiple*math.Exp(oddsNoise*rng.NormFloat64()-oddsNoise*oddsNoise/2)))
		}
	}
	for _, inner := range l.bundles {
		levels := inner.startLevels()
		b := s.startNode(inner, order, n.end, levels, rng)
		b.levels = dense.New(len(levels), len(multiples))
		for c, multiple := range multiples {
			lean := multiple * math.Exp(leanNoise*rng.NormFloat64())
			b.levels.Set(0, c, 1)
			for z := 1; z < len(levels); z++ {
				b.levels.Set(z, c, lean/levels[z]/float64(len(levels))*math.Exp(levelNoise*rng.NormFloat64()))
			}
		}
		normaliseColumns(b.levels)
		n.bundles, n.end = append(n.bundles, b), b.end
	}
	return n
}

// startLevels returns the multiple of the usual rates at each level of a bundle.
func (l layout) startLevels() []float64 {
	levels := make([]float64, min(mostLevels, int(math.Ceil(levelsPerItem*float64(len(l.items()))))))
	levels[0] = lowestLevel
	for z := 1; z < len(levels); z++ {
		levels[z] = math.Pow(highestLevel, float64(z)/float64(len(levels)-1))
	}
	return levels
}
