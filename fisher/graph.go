package fisher

import (
	"math"
	"math/bits"

	"github.com/dppfit/dppfit/internal/dense"
)

// apart is the distance between items that no path joins.
const apart = math.MaxUint16

// A graph joins the items with a nonzero correlation.
type graph struct {
	n          int
	c          dense.Matrix
	distances  []uint16
	components int
}

// newGraph finds all distances, by a breadth-first search on bit sets from each item.
func newGraph(c dense.Matrix) graph {
	n := c.Rows
	g := graph{n: n, c: c, distances: make([]uint16, n*n)}
	words := (n + 63) / 64
	neighbours := make([]uint64, n*words)
	for i := range n {
		for j, v := range c.Row(i) {
			g.distances[i*n+j] = apart
			if v != 0 {
				neighbours[i*words+j/64] |= 1 << (j % 64)
			}
		}
	}
	seen, queue := make([]uint64, words), make([]int, 0, n)
	for i := range n {
		distance, lowest := g.distances[i*n:(i+1)*n], i
		clear(seen)
		seen[i/64], distance[i], queue = 1<<(i%64), 0, append(queue[:0], i)
		for head := 0; head < len(queue) && len(queue) < n; head++ {
			from := queue[head]
			for w, near := range neighbours[from*words : (from+1)*words] {
				for fresh := near &^ seen[w]; fresh != 0; fresh &= fresh - 1 {
					j := w*64 + bits.TrailingZeros64(fresh)
					distance[j], queue, lowest = distance[from]+1, append(queue, j), min(lowest, j)
				}
				seen[w] |= near
			}
		}
		if lowest == i {
			g.components++
		}
	}
	return g
}

func (g *graph) distance(i, j int) int { return int(g.distances[i*g.n+j]) }

func (g *graph) linked(i, j int) bool { return g.distance(i, j) == 1 }

// path returns a shortest path from i to j, by the strongest link at each step.
func (g *graph) path(i, j int) []int {
	path := []int{i}
	for i != j {
		next, strongest := j, 0.0
		if left := g.distance(j, i) - 1; left > 0 {
			for x, c := range g.c.Row(i) {
				if g.distance(j, x) == left && math.Abs(c) > strongest {
					next, strongest = x, math.Abs(c)
				}
			}
		}
		i, path = next, append(path, next)
	}
	return path
}
