package score

import (
	"math"
	"math/bits"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
)

// Apart is the distance between items that no path joins.
const Apart = math.MaxUint16

// A Graph joins the items with a nonzero correlation.
type Graph struct {
	N          int
	C          dense.Matrix // the correlations
	Distances  []uint16     // by rows
	Components int
}

// NewGraph finds all distances, by a breadth-first search on bit sets from each item.
func NewGraph(c dense.Matrix) Graph {
	n := c.Rows
	g := Graph{N: n, C: c, Distances: make([]uint16, n*n)}
	words := (n + 63) / 64
	neighbours := make([]uint64, n*words)
	for i := range n {
		for j, v := range c.Row(i) {
			g.Distances[i*n+j] = Apart
			if v != 0 {
				neighbours[i*words+j/64] |= 1 << (j % 64)
			}
		}
	}
	seen, queue := make([]uint64, words), make([]int, 0, n)
	for i := range n {
		distance, lowest := g.Distances[i*n:(i+1)*n], i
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
			g.Components++
		}
	}
	return g
}

// Distance returns the number of links on a shortest path, or Apart.
func (g *Graph) Distance(i, j int) int { return int(g.Distances[i*g.N+j]) }

// Linked reports whether two items are correlated.
func (g *Graph) Linked(i, j int) bool { return g.Distance(i, j) == 1 }

// Path returns a shortest path from i to j, by the strongest link at each step.
func (g *Graph) Path(i, j int) []int {
	path := []int{i}
	for i != j {
		next, strongest := j, 0.0
		if left := g.Distance(j, i) - 1; left > 0 {
			for x, c := range g.C.Row(i) {
				if g.Distance(j, x) == left && math.Abs(c) > strongest {
					next, strongest = x, math.Abs(c)
				}
			}
		}
		i, path = next, append(path, next)
	}
	return path
}

// Correlations returns corr(L) on the block. No rank depends on the qualities.
func Correlations(k *kernel.Spectral) dense.Matrix {
	root := Roots(k)
	c := dense.New(len(root), len(root))
	for a := range root {
		row := c.Row(a)
		for b, l := range k.Entries().Row(a) {
			row[b] = l / (root[a] * root[b])
		}
		row[a] = 1
	}
	return c
}

// Roots returns √L_ii for the items of the block.
func Roots(k *kernel.Spectral) []float64 {
	root := make([]float64, len(k.Block()))
	for a := range root {
		root[a] = math.Sqrt(k.Entries().At(a, a))
	}
	return root
}
