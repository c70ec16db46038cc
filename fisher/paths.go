package fisher

import (
	"cmp"
	"slices"
)

// provePaths takes the entries that are left one at a time, the nearest pairs
// first. Each gets a subset made of a shortest path between its ends, and of
// other items that bring in no unknown. It stops after two rounds without progress.
func (f *proof) provePaths(anchor []int) {
	if f.done() {
		return
	}
	var left []int
	for i := range f.n {
		for j := range i + 1 {
			if !f.knows(i, j) {
				left = append(left, f.entry(i, j))
			}
		}
	}
	slices.SortStableFunc(left, func(u, v int) int { return cmp.Compare(f.distances[u], f.distances[v]) })
	order := slices.Concat(anchor, upTo(f.n))
	for idle := 0; idle < 2 && len(left) > 0; {
		before, size, distance := len(left), 0, -1
		left = slices.DeleteFunc(left, func(u int) bool {
			if d := int(f.distances[u]); d != distance {
				distance, size = d, f.pinnedFrom(d+1)
			}
			if size < 0 || !f.work.spend(float64(4*f.n*size)) {
				return false
			}
			if items := f.pad(f.path(u/f.n, u%f.n), size, order); items != nil {
				f.prove(items)
			}
			return f.known[u]
		})
		if idle++; len(left) < before {
			idle = 0
		}
		f.random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	}
}

// pinnedFrom returns the smallest size from least on whose constant can be shown to be zero, or −1.
func (f *proof) pinnedFrom(least int) int {
	size := f.sizeFrom(least)
	for size >= 0 && !f.pin(size) {
		size = f.sizeFrom(size + 1)
	}
	return size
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
			if f.linked(x, i) && !slices.Contains(joined, part[a]) {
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
