package pooled

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// The usual strengths of the prior. Held-back subsets choose one factor for all but the first.
const (
	segmentSubsets = 2.0  // subsets in each segment, at each class of sizes
	rootCounts     = 0.25 // sightings of each of the root's own items, on average, in each segment
	bundleSubsets  = 8.0  // subsets at each level of a bundle, for its items
	// Subsets in each of the parent's states, for the levels of a bundle of items, and of a bundle of bundles.
	levelSubsets, nestSubsets = 6.0, 3.0
)

const (
	// classGrowth is the ratio of the first sizes of two classes in a row.
	classGrowth = 1.4
	// surest is the highest chance that an item of a bundle is pulled towards.
	surest = 0.95
)

// A prior pulls each chance in a member towards a centre, as so many more subsets would.
// Its log is minus the strength times the Kullback–Leibler divergence from the centre.
type prior struct {
	root    *nodePrior
	shares  []float64 // the centre of the segments' weights, at every size
	classes []int     // the sizes from classes[j] up to classes[j+1] share their weights
}

type nodePrior struct {
	items         dense.Matrix // by own item and state, or with one column for all states
	strength      float64
	entropy       float64 // of those centres
	levels        []float64
	levelStrength float64
	bundles       []*nodePrior
}

// sizeClasses returns classes that widen with the size, since large sizes are rare and alike.
func sizeClasses(sizes int) []int {
	classes := []int{0}
	for k := 1; k < sizes; k = max(k+1, int(float64(k)*classGrowth)) {
		classes = append(classes, k)
	}
	return append(classes, sizes)
}

func (p *prior) weightStrength() float64 { return segmentSubsets * float64(len(p.shares)) }

// weights is the M step of w(s | k), given the count of each size in each segment.
func (p *prior) weights(bySize dense.Matrix) dense.Matrix {
	weights := dense.New(bySize.Rows, bySize.Cols)
	for j, low := range p.classes[:len(p.classes)-1] {
		w := weights.Row(low)
		dense.Axpy(p.weightStrength(), p.shares, w)
		for k := low; k < p.classes[j+1]; k++ {
			dense.Axpy(1, bySize.Row(k), w)
		}
		normalise(w)
		for k := low + 1; k < p.classes[j+1]; k++ {
			copy(weights.Row(k), w)
		}
	}
	return weights
}

func (p *prior) log(t *team, m *member) (sum float64) {
	for _, k := range p.classes[:len(p.classes)-1] {
		for s, w := range m.weightsAt(k) {
			sum += p.weightStrength() * p.shares[s] * math.Log(w/p.shares[s])
		}
	}
	return sum + p.root.log(t, m.root)
}

func (p *nodePrior) log(t *team, n *node) float64 {
	pieces := (n.own() + pieceRows - 1) / pieceRows
	sums := make([]float64, pieces+len(n.bundles))
	t.each(len(sums), func(piece int, w *worker) {
		if b := piece - pieces; b >= 0 {
			sums[piece] = p.bundles[b].log(w.alone, n.bundles[b])
			return
		}
		var outcomes logProduct
		for i := piece * pieceRows; i < min((piece+1)*pieceRows, n.own()); i++ {
			sums[piece] += p.strength * weightedLogs(p.items.Row(i), n.odds.Row(i))
			for _, q := range n.odds.Row(i) {
				outcomes.times(1 + q)
			}
		}
		sums[piece] -= p.strength * outcomes.log()
	})
	sum := dense.Sum(sums) + p.strength*p.entropy
	for z, centre := range p.levels {
		sum += p.levelStrength * (weightedLogs(p.levels[z:z+1], n.levels.Row(z)) - float64(n.levels.Cols)*centre*math.Log(centre))
	}
	for _, b := range n.blocks {
		sum += similarityPrior * math.Log(b.minors[len(b.minors)-1])
	}
	return sum
}

// weightedLogs returns Σ weights[c] log x[c]. One weight may stand for all.
func weightedLogs(weights, x []float64) float64 {
	if len(weights) == 1 {
		var all logProduct
		for _, v := range x {
			all.times(v)
		}
		return weights[0] * all.log()
	}
	logs := make([]float64, len(x))
	dense.Log(logs, x)
	return dense.Dot(weights, logs)
}

func (p *nodePrior) setItems(centres dense.Matrix, states int, strength float64) {
	p.items, p.strength, p.entropy = centres, strength, 0
	for i := range centres.Rows {
		for _, m := range centres.Row(i) {
			p.entropy -= (m*math.Log(m) + (1-m)*math.Log1p(-m)) * float64(states/centres.Cols)
		}
	}
}

// chance turns odds into a probability.
func chance(odds float64) float64 { return odds / (1 + odds) }

// centre returns the prior that suits a member as it stands. An item is pulled towards its
// rate in all the data, times the level that its bundle is at. Levels and
// weights are pulled towards their means. Counts may be nil.
func (s *survey) centre(m *member, strength float64, observed *counts) *prior {
	p := &prior{shares: slices.Repeat([]float64{1}, m.segments()), classes: sizeClasses(len(s.sizes))}
	if observed != nil {
		dense.Axpy(1, observed.states, p.shares)
	}
	normalise(p.shares)
	p.root = centreBelow(m, m.root, s, strength, p.shares)
	centres := dense.New(m.root.own(), 1)
	for i := range centres.Rows {
		centres.Set(i, 0, chance(s.evened[m.order[i]]))
	}
	p.root.setItems(centres, m.segments(), strength*rootCounts*float64(len(m.order))/s.meanSize)
	return p
}

// centreBelow returns a prior with those of a node's bundles, given the shares of its states.
func centreBelow(m *member, n *node, s *survey, strength float64, shares []float64) *nodePrior {
	p := &nodePrior{}
	for _, b := range n.bundles {
		levels := b.levelShares(shares)
		below := centreBelow(m, b, s, strength, levels)
		below.levels, below.levelStrength = levels, strength*levelSubsets
		if len(b.bundles) > 0 {
			below.levelStrength = strength * nestSubsets
		}
		centres := dense.New(b.own(), b.states())
		for z := range levels {
			var found, usual float64
			for i := range b.own() {
				found, usual = found+chance(b.odds.At(i, z)), usual+s.rates[m.order[b.first+i]]
			}
			for i := range b.own() {
				centres.Set(i, z, min(surest, s.rates[m.order[b.first+i]]*found/usual))
			}
		}
		below.setItems(centres, b.states(), strength*bundleSubsets)
		p.bundles = append(p.bundles, below)
	}
	return p
}
