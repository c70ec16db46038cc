package rank

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/internal/score"
)

const (
	spareItems = 5 // by how many an anchor is larger than its subsets
	maxAnchors = 8
)

// A proof shows, a few entries at a time, that a null direction H is zero once
// the scale is taken away. Each step is a small system of subsets whose other
// entries are known to be zero already, so errors do not build up. The choice
// of subsets decides how far it gets, but never whether it is right.
type proof struct {
	*system
	proved int // entries
	work   *budget
	random *rand.Rand
}

// certify returns a lower bound on the rank.
func (p *problem) certify(work *budget) int {
	size := p.sizeFrom(3)
	if size < 0 {
		return 0
	}
	f := proof{system: newSystem(p), work: work, random: rand.New(rand.NewPCG(1, 2))}
	for try := 0; try < maxAnchors && !f.done(); try++ {
		anchor := f.anchor(try, min(p.N, size+spareItems))
		if len(anchor) <= size {
			continue
		}
		proved := f.proveAnchor(anchor, size)
		if !proved {
			continue
		}
		f.proveByDistance()
		if f.done() {
			break
		}
		f.proveItems(anchor, size)
		f.proveByDistance()
		f.provePairs(anchor, size)
		f.provePaths(anchor)
	}
	return f.proved - p.scale
}

func (f *proof) done() bool { return f.proved == f.live }

func (f *proof) knows(i, j int) bool { return f.known[f.entry(i, j)] }

// pinned reports whether the size occurs, with a constant known to be zero.
func (f *proof) pinned(size int) bool {
	s := f.stratumOf(size)
	return s >= 0 && f.known[f.constant(s)]
}

func (f *proof) learn(unknown int) {
	if !f.known[unknown] && unknown < f.constant(0) {
		f.proved++
	}
	f.known[unknown] = true
}

// prove learns all the unknowns of the subsets, if their equations force them to zero.
func (f *proof) prove(subsets ...[]int) bool {
	f.reset()
	for _, items := range subsets {
		if !f.work.affords(minorCost(len(items))) {
			return false
		}
		f.work.spend(minorCost(len(items)))
		f.add(items)
	}
	cost := float64(f.rows * len(f.unknowns) * len(f.unknowns))
	if f.rows == 0 || !f.work.affords(cost) {
		return false
	}
	f.work.spend(cost)
	if len(f.unknowns) > 0 && !f.onlyZero() {
		return false
	}
	for _, u := range f.unknowns {
		f.learn(u)
	}
	return true
}

// anchor returns up to count items to start from. Items without links are best,
// for their equations hold the diagonal alone. Otherwise it grows one cluster
// of strong correlations, or two, which breaks the symmetry of equal ones.
func (f *proof) anchor(try, count int) (items []int) {
	if try == 0 {
		for i := 0; i < f.N && len(items) < count; i++ {
			if !slices.ContainsFunc(items, func(j int) bool { return f.Linked(i, j) }) {
				items = append(items, i)
			}
		}
		return items
	}
	pulls := make([][]float64, 2-try%2) // of each cluster on each item
	for c := range pulls {
		pulls[c] = make([]float64, f.N)
	}
	for len(items) < count {
		pull, best, bestMerit := pulls[len(items)%len(pulls)], 0, math.Inf(-1)
		for i := range f.N {
			merit := pull[i]
			switch {
			case len(items) == 0 && try == 1:
				merit = score.Dot(f.C.Row(i), f.C.Row(i))
			case len(items) == 0:
				merit = f.random.Float64()
			case len(items) < len(pulls):
				merit = -pulls[0][i]
			}
			if merit > bestMerit && !slices.Contains(items, i) {
				best, bestMerit = i, merit
			}
		}
		items = append(items, best)
		for i, c := range f.C.Row(best) {
			pull[i] += math.Abs(c)
		}
	}
	return items
}

// choose returns the subsets of a size of some items: all of them, or a sample of most.
func (f *proof) choose(items []int, size, most int) (subsets [][]int) {
	take := func(places []int) {
		subset := make([]int, size, size+1)
		for a := range subset {
			subset[a] = items[places[a]]
		}
		subsets = append(subsets, subset)
	}
	if score.Binomial(len(items), size) <= float64(most) {
		for places := range score.Combinations(len(items), size) {
			take(places)
		}
		return subsets
	}
	for range most {
		take(f.random.Perm(len(items)))
	}
	return subsets
}

// proveAnchor shows that the anchor's own subsets leave nothing of H within it.
func (f *proof) proveAnchor(anchor []int, size int) bool {
	most := 2*score.Triangle(len(anchor)) + 16
	if cube(most)/4 > f.work.left {
		return false
	}
	var subsets [][]int
	for _, s := range slices.Compact([]int{0, 1, 2, size}) {
		if f.stratumOf(s) >= 0 {
			subsets = append(subsets, f.choose(anchor, s, most)...)
		}
	}
	if size+1 <= len(anchor) && f.stratumOf(size+1) == f.stratumOf(size) {
		subsets = append(subsets, f.choose(anchor, size+1, len(anchor))...)
	}
	return f.prove(subsets...)
}

// proveByDistance needs no arithmetic. A shortest path has a tridiagonal minor,
// whose inverse is nonzero in the corner. So while each size from 1 on occurs,
// the pairs at each distance follow from the nearer ones.
func (f *proof) proveByDistance() {
	for d := 0; d < f.largest && !f.done(); d++ {
		pinned := f.pin(d + 1)
		for i := range f.N {
			for j, distance := range f.Distances[i*f.N : i*f.N+i+1] {
				if int(distance) == d && !f.known[i*f.N+j] {
					if !pinned {
						return
					}
					f.learn(i*f.N + j)
				}
			}
		}
	}
}

// pin tries to show that the constant of a size is zero, from one subset of known entries.
func (f *proof) pin(size int) bool {
	if f.stratumOf(size) >= 0 && !f.pinned(size) {
		if items := f.pad(nil, size, score.UpTo(f.N)); items != nil {
			f.prove(items)
		}
	}
	return f.pinned(size)
}

// proveItems joins each other item i to the anchor, by the subsets B ∪ {i} with B in the anchor.
func (f *proof) proveItems(anchor []int, size int) {
	subsets := f.choose(anchor, size-1, 3*len(anchor)+8)
	for s := range subsets {
		subsets[s] = subsets[s][:size]
	}
	for i := range f.N {
		if slices.Contains(anchor, i) || f.knowsAll(i, anchor) {
			continue
		}
		for _, subset := range subsets {
			subset[size-1] = i
		}
		f.prove(subsets...)
	}
}

// knowsAll reports whether H_ii is known, and the entries between i and the items.
func (f *proof) knowsAll(i int, items []int) bool {
	return f.knows(i, i) && !slices.ContainsFunc(items, func(j int) bool { return !f.knows(i, j) })
}

// provePairs takes the subsets B ∪ {i, j} for one B in the anchor. There H_ij
// enters unless the partial correlation of i and j is zero, which costs O(|B|) to see.
func (f *proof) provePairs(anchor []int, size int) {
	base := anchor[:size-2]
	if f.done() || slices.ContainsFunc(base, func(i int) bool { return !f.knowsAll(i, base) }) {
		return
	}
	ok := f.minor.Invert(f.C, base)
	if !ok {
		return
	}
	type item struct {
		index        int
		c, w         []float64 // C_Bi and C_B⁻¹ C_Bi
		cNorm, wNorm float64
	}
	var ready []item
	tolerance := noiseMargin * (nonzeroAbove + noiseMargin*f.minor.Accuracy)
	for i := range f.N {
		if slices.Contains(base, i) || !f.knowsAll(i, base) {
			continue
		}
		x := item{index: i, c: make([]float64, len(base)), w: make([]float64, len(base))}
		for a, b := range base {
			x.c[a] = f.C.At(i, b)
		}
		for a := range base {
			x.w[a] = score.Dot(x.c, f.minor.Inverse.Row(a))
		}
		x.cNorm, x.wNorm = math.Sqrt(score.Dot(x.c, x.c)), math.Sqrt(score.Dot(x.w, x.w))
		for _, y := range ready {
			if c := f.C.At(i, y.index); math.Abs(c-score.Dot(x.w, y.c)) > tolerance*(math.Abs(c)+x.wNorm*y.cNorm) {
				f.learn(f.entry(i, y.index))
			}
		}
		ready = append(ready, x)
	}
}
