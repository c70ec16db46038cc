package full

import (
	"cmp"
	"slices"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/subset"
)

const (
	// Up to cheapBlock items all interact, since a fit of so few is quick whatever the data.
	cheapBlock = 200
	// Otherwise the default block takes an item only if it is beside others in so many
	// subsets. With fewer, no pair of it could be missed often enough to show.
	leastPaired = 5
	// From costlyBlock items on, or with subsets so large that they cost as much, a fit takes minutes
	// to converge. If it also has more than parametersEach parameters for each subset, most of that time fits noise.
	costlyBlock, parametersEach = 450, 2
	// pilotBlock is the block of a pilot, which is 64 times as quick as one of 1,000.
	pilotBlock = 250
)

func (f Family) size(d family.Data) int {
	return min(cmp.Or(f.Interacting, DefaultInteracting), d.Catalogue().Len())
}

// block returns the items that interact in a fit to any part of the data, in increasing
// order. It also reports whether any was left out for want of evidence, and not of room.
func (f Family) block(all family.Data) (block []int32, pruned bool) {
	t := family.Subsets(all)
	frequency := t.Frequencies()
	for i, count := range frequency {
		if count > 0 {
			block = append(block, int32(i))
		}
	}
	room := min(f.size(t), len(block))
	if f.Interacting == 0 && len(block) > cheapBlock {
		paired := pairedCounts(t.Draws())
		block = slices.DeleteFunc(block, func(i int32) bool { return paired[i] < leastPaired })
	}
	slices.SortStableFunc(block, func(i, j int32) int { return cmp.Compare(frequency[j], frequency[i]) })
	block = block[:min(room, len(block))]
	slices.Sort(block)
	return block, len(block) < room
}

// blockOf returns the block of a problem's candidate.
func (f Family) blockOf(p family.Problem) []int32 {
	block, _ := f.block(p.All)
	if p.Pilot && isUnderdetermined(block, p.All) {
		block, _ = Family{Interacting: pilotBlock}.block(p.All)
	}
	return block
}

func isUnderdetermined(block []int32, d family.Data) bool {
	t, n := family.Subsets(d), float64(len(block))
	if n <= pilotBlock || n*n/2 <= parametersEach*t.Draws().Total() {
		return false
	}
	return n*n*n+minorsCost(block, t) >= costlyBlock*costlyBlock*costlyBlock
}

// startsOnSample reports whether a sample makes an evaluation several times as quick, and is needed:
// where the pairs clearly repel, the triples of all the subsets give a better start.
func startsOnSample(block []int32, t *subset.Table) bool {
	const cubesPerSubset = 20 // the minors then take four times as long as the chart
	n := len(block)
	return t.Len() >= max(family.ManySubsets, n*n*n/cubesPerSubset) && !t.IsLaw() && !newMoments(t, block).repels()
}

// minorsCost returns the time that large subsets add to an evaluation, where a block of B items takes B³.
func minorsCost(block []int32, t *subset.Table) (cost float64) {
	const (
		perCube = 0.1 // a minor's k³/2 multiplications, against the chart's 5B³
		small   = 20  // items, up to which the few subsets of such a fit cost little
	)
	for r := range t.Len() {
		if len(t.At(r)) <= small {
			continue
		}
		var k float64
		for _, i := range t.At(r) {
			if _, found := slices.BinarySearch(block, i); found {
				k++
			}
		}
		cost += perCube * k * k * k
	}
	return cost
}

// pairedCounts returns how many subsets hold each item beside another.
func pairedCounts(t *subset.Table) []float64 {
	counts := make([]float64, t.Catalogue().Len())
	for r, w := range t.Weights() {
		if len(t.At(r)) < 2 || w == 0 {
			continue
		}
		for _, i := range t.At(r) {
			counts[i] += max(w, 1) // a law's weights are less
		}
	}
	return counts
}

// eachInBlock calls use for every stride-th subset, with the places of its items in the block.
func eachInBlock(t *subset.Table, block []int32, stride int, use func(places []int32, weight float64)) {
	place := slices.Repeat([]int32{-1}, t.Catalogue().Len())
	for a, i := range block {
		place[i] = int32(a)
	}
	var places []int32
	for r := 0; r < t.Len(); r += stride {
		places = places[:0]
		for _, i := range t.At(r) {
			if place[i] >= 0 {
				places = append(places, place[i])
			}
		}
		use(places, t.Weights()[r])
	}
}
