package pooled

import (
	"cmp"
	"container/heap"
	"maps"
	"slices"
)

// A link is the evidence that two things belong together. Things are numbered, and a < b.
type link struct {
	a, b  int32
	score float64
}

// cluster joins the two clusters with the highest mean score between their things, for as long
// as that is above least and they fit within a total size. A pair with no link scores zero.
// It returns the clusters in the order of their first things.
func cluster(sizes []int, links []link, largest int, least float64) [][]int32 {
	clusters := make([]growing, len(sizes))
	for i := range clusters {
		clusters[i] = growing{things: []int32{int32(i)}, size: sizes[i], sums: map[int32]float64{}}
	}
	for _, l := range links {
		clusters[l.a].sums[l.b], clusters[l.b].sums[l.a] = l.score, l.score
	}
	mean := func(a, b int32) float64 {
		return clusters[a].sums[b] / float64(len(clusters[a].things)*len(clusters[b].things))
	}
	queue := linkQueue(slices.DeleteFunc(slices.Clone(links), func(l link) bool { return l.score <= least }))
	heap.Init(&queue)
	for len(queue) > 0 {
		l := heap.Pop(&queue).(link)
		a, b := &clusters[l.a], &clusters[l.b]
		if a.things == nil || b.things == nil || a.size+b.size > largest || l.score != mean(l.a, l.b) {
			continue
		}
		a.things, a.size = append(a.things, b.things...), a.size+b.size
		for other, sum := range b.sums {
			delete(clusters[other].sums, l.b)
			if other != l.a {
				a.sums[other] += sum
				clusters[other].sums[l.a] = a.sums[other]
			}
		}
		*b = growing{}
		for _, other := range slices.Sorted(maps.Keys(a.sums)) {
			if score := mean(l.a, other); score > least && a.size+clusters[other].size <= largest {
				heap.Push(&queue, link{min(l.a, other), max(l.a, other), score})
			}
		}
	}
	var found [][]int32
	for _, c := range clusters {
		if c.things != nil {
			found = append(found, c.things)
		}
	}
	return found
}

type growing struct {
	things []int32
	size   int
	sums   map[int32]float64 // of the scores between its things and each other cluster's
}

// A linkQueue is a heap with the highest score first.
type linkQueue []link

func (q linkQueue) Len() int      { return len(q) }
func (q linkQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *linkQueue) Push(l any)   { *q = append(*q, l.(link)) }

func (q linkQueue) Less(i, j int) bool {
	if q[i].score != q[j].score {
		return q[i].score > q[j].score
	}
	return cmp.Or(cmp.Compare(q[i].a, q[j].a), cmp.Compare(q[i].b, q[j].b)) < 0
}

func (q *linkQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
