package rank

import (
	"cmp"
	"slices"

	"github.com/dppfit/dppfit/internal/score"
)

// provePaths takes the entries that are left one at a time, the nearest pairs
// first. Each gets a subset made of a shortest path between its ends, and of
// other items that bring in no unknown. It stops after two rounds without progress.
func (f *proof) provePaths(anchor []int) {
	if f.done() {
		return
	}
	var left []int
	for i := range f.N {
		for j := range i + 1 {
			if !f.knows(i, j) {
				left = append(left, f.entry(i, j))
			}
		}
	}
	slices.SortStableFunc(left, func(u, v int) int { return cmp.Compare(f.Distances[u], f.Distances[v]) })
	order := slices.Concat(anchor, score.UpTo(f.N))
	for idle := 0; idle < 2 && len(left) > 0; {
		before, size, distance := len(left), 0, -1
		for _, u := range left {
			if d := int(f.Distances[u]); d != distance {
				distance, size = d, f.pinnedFrom(d+1)
			}
			cost := float64(4 * f.N * size)
			if size < 0 || !f.work.affords(cost) {
				continue
			}
			f.work.spend(cost)
			if items := f.pad(f.Path(u/f.N, u%f.N), size, order); items != nil {
				f.prove(items)
			}
		}
		left = slices.DeleteFunc(left, func(u int) bool { return f.known[u] })
		idle++
		if len(left) < before {
			idle = 0
		}
		f.random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	}
}

// pinnedFrom returns the smallest size from least on whose constant can be shown to be zero, or −1.
func (f *proof) pinnedFrom(least int) int {
	for size := f.sizeFrom(least); size >= 0; size = f.sizeFrom(size + 1) {
		pinned := f.pin(size)
		if pinned {
			return size
		}
	}
	return -1
}

// pad fills a connected set up to a size from the candidates, or returns nil.
// An entry enters a subset's score only if a path within the subset joins its
// ends, so an item may come in if all that it newly joins is known.
func (f *proof) pad(items []int, size int, candidates []int) []int {
	part := make([]int, len(items), size) // the connected part of each item
	var joined []int
	for _, x := range candidates {
		if len(items) == size {
			break
		}
		if !f.knows(x, x) || slices.Contains(items, x) {
			continue
		}
		joined = joined[:0]
		for a, i := range items {
			if f.Linked(x, i) && !slices.Contains(joined, part[a]) {
				joined = append(joined, part[a])
			}
		}
		if !f.mayJoin(x, items, part, joined) {
			continue
		}
		for a := range items {
			if slices.Contains(joined, part[a]) {
				part[a] = len(items)
			}
		}
		items, part = append(items, x), append(part, len(items))
	}
	if len(items) < size {
		return nil
	}
	return items
}

// mayJoin reports whether the entries are known between x and the joined parts, and across those parts.
func (f *proof) mayJoin(x int, items, part, joined []int) bool {
	for a, i := range items {
		if !slices.Contains(joined, part[a]) {
			continue
		}
		if !f.knows(x, i) {
			return false
		}
		for b, j := range items[:a] {
			if part[b] != part[a] && slices.Contains(joined, part[b]) && !f.knows(i, j) {
				return false
			}
		}
	}
	return true
}
