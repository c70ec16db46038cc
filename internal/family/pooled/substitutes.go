package pooled

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/highest"
)

const (
	// Substitutes are sought among the pairedItems most frequent items. Rarer ones meet too seldom to show a deficit.
	pairedItems = 600
	// A pair is linked if it meets at most greatestLift times as often as expected, and
	// if explaining that gains leastGain nats, which few pairs would by chance.
	greatestLift, leastGain = 0.8, 6.0
	// A group needs a mean gain of leastMeanGain over its pairs.
	leastMeanGain = 2.0
	// gainNoise is the spread of the factors on the gains, which set the members apart.
	gainNoise = 0.3
	// leastOverlap keeps a start's squared similarities off zero, where they have no slope.
	leastOverlap = 0.01
)

// A substitution is a group of items that repel, with a first guess at their similarity.
type substitution struct {
	items      []int32
	similarity dense.Matrix
}

// deficits compare how often frequent items meet with what a fit of segments expects.
type deficits struct {
	items              []int32
	together, expected dense.Matrix
}

func (s *survey) newDeficits(segments *em) *deficits {
	var items []int32
	for _, item := range highest.Of(s.counts, pairedItems) {
		items = append(items, item.Value)
	}
	return &deficits{items, s.together(items), segments.pairs(items)}
}

// substitutes finds groups of items that meet too seldom.
func (d *deficits) substitutes(rng *rand.Rand) (found []substitution) {
	var links []link
	for a := range d.items {
		for b := range a {
			count, mean := d.together.At(a, b), d.expected.At(a, b)
			gain := mean - count + count*math.Log(max(count, leastOdds)/mean)
			if count < greatestLift*mean && gain > leastGain {
				links = append(links, link{int32(b), int32(a), gain * math.Exp(gainNoise*rng.NormFloat64())})
			}
		}
	}
	for _, group := range cluster(slices.Repeat([]int{1}, len(d.items)), links, maxBlock, leastMeanGain) {
		if len(group) > 1 {
			found = append(found, d.substitution(group))
		}
	}
	return found
}

// substitution gives each pair of a group about the similarity s whose lift is 1 − s².
func (d *deficits) substitution(group []int32) substitution {
	sub := substitution{similarity: dense.New(len(group), len(group))}
	for i, a := range group {
		sub.items = append(sub.items, d.items[a])
		for j, b := range group[:i] {
			lift := (d.together.At(int(a), int(b)) + 1) / (d.expected.At(int(a), int(b)) + 1)
			sub.similarity.Set(i, j, math.Sqrt(max(1-lift, leastOverlap)))
			sub.similarity.Set(j, i, sub.similarity.At(i, j))
		}
		sub.similarity.Set(i, i, 1)
	}
	for !newBlock(0, sub.similarity).definite() {
		weaken(sub.similarity)
	}
	weaken(sub.similarity)
	return sub
}

// weaken moves a similarity a little towards independence.
func weaken(similarity dense.Matrix) {
	for i := range similarity.Rows {
		const kept = 0.9
		dense.Scale(kept, similarity.Row(i))
		similarity.Set(i, i, 1)
	}
}

// together returns how many subsets hold each two of some items.
func (s *survey) together(items []int32) dense.Matrix {
	index := make([]int32, len(s.counts))
	for a, i := range items {
		index[i] = int32(a + 1)
	}
	counts := dense.New(len(items), len(items))
	var held []int32
	for row, w := range s.subsets.Weights() {
		held = held[:0]
		for _, i := range s.subsets.At(row) {
			if index[i] > 0 {
				held = append(held, index[i]-1)
			}
		}
		for _, a := range held {
			for _, b := range held {
				counts.Row(int(a))[b] += w
			}
		}
	}
	return counts
}

// pairs returns about how many subsets the segments expect to hold each two of some items, which
// are the root's own. In a segment, the others that an item meets are shared out by their counts.
func (e *em) pairs(items []int32) dense.Matrix {
	held, scaled := dense.New(len(items), e.bySize.Cols), dense.New(len(items), e.bySize.Cols)
	for s := range e.bySize.Cols {
		var pairs, members, squares float64
		for k := range e.bySize.Rows {
			pairs, members = pairs+e.bySize.At(k, s)*float64(k*(k-1)), members+e.bySize.At(k, s)*float64(k)
		}
		for a, i := range items {
			count := e.observed.items.At(int(e.member.place[i]), s)
			held.Set(a, s, count)
			squares += count * count
		}
		for a := range items {
			scaled.Set(a, s, held.At(a, s)*pairs/max(members*members-squares, leastOdds))
		}
	}
	expected := dense.New(len(items), len(items))
	e.team.workers[0].engine.Mul(expected, 1, held, dense.N, scaled, dense.T, 0)
	return expected
}
