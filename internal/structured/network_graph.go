package structured

import (
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/machine"
	"github.com/dppfit/dppfit/subset"
)

// maxConnectedNodes is the most nodes in one connected part of a graph that a
// Network scores. Each part takes one dense eigendecomposition.
const maxConnectedNodes = 10_000

// Up to smallGraph edges, a graph needs too little memory to be worth a check.
const smallGraph = 1000

// CheckSubsets returns an error if a subset is too large to score:
// a graph with too large a connected part.
func (*Network) CheckSubsets(t *subset.Table) error {
	largest := 0
	for r := t.Len() - 1; r >= 0 && len(t.At(r)) > max(largest-1, smallGraph); r-- {
		for part := range newGraph(t.At(r)).parts {
			largest = max(largest, len(part.nodes))
		}
	}
	if largest > maxConnectedNodes {
		return fmt.Errorf("a graph has %d nodes that are connected to each other, and the limit is %d", largest, maxConnectedNodes)
	}
	if largest == 0 {
		return nil
	}
	const entryBytes = 16 // the Laplacian, and the copy that is factorised
	return machine.Require(fmt.Sprintf("a graph of %d connected nodes", largest), entryBytes*float64(largest)*float64(largest))
}

// A graph lists the neighbours of the nodes that have any, numbered from 0.
type graph struct {
	starts, neighbours []int32
	place              []int32 // of each node in its part, once parts has reached it
}

func newGraph(edges []int32) *graph {
	arcs := make([]uint32, 0, 2*len(edges)) // a node fits in 16 bits
	for _, edge := range edges {
		u, v := subset.Ends(int(edge))
		arcs = append(arcs, uint32(u<<16|v), uint32(v<<16|u))
	}
	slices.Sort(arcs)
	g := &graph{neighbours: make([]int32, len(arcs))}
	var nodes []uint32
	for a, arc := range arcs {
		if a == 0 || arc>>16 != arcs[a-1]>>16 {
			nodes, g.starts = append(nodes, arc>>16), append(g.starts, int32(a))
		}
	}
	g.starts = append(g.starts, int32(len(arcs)))
	for a, arc := range arcs {
		node, _ := slices.BinarySearch(nodes, arc&0xffff)
		g.neighbours[a] = int32(node)
	}
	g.place = make([]int32, len(nodes))
	return g
}

func (g *graph) around(node int32) []int32 { return g.neighbours[g.starts[node]:g.starts[node+1]] }

// A part is a connected component of a graph.
type part struct {
	nodes     []int32
	edges     int
	bipartite bool
}

// parts yields the connected parts, by breadth-first search.
func (g *graph) parts(yield func(part) bool) {
	side := make([]int8, len(g.place))
	var queue []int32
	for first := range side {
		if side[first] != 0 {
			continue
		}
		side[first], queue = 1, append(queue[:0], int32(first))
		arcs, bipartite := 0, true
		for a := 0; a < len(queue); a++ {
			u := queue[a]
			g.place[u] = int32(a)
			arcs += len(g.around(u))
			for _, v := range g.around(u) {
				if side[v] == 0 {
					side[v], queue = -side[u], append(queue, v)
				}
				bipartite = bipartite && side[v] != side[u]
			}
		}
		if !yield(part{queue, arcs / 2, bipartite}) {
			return
		}
	}
}

// solve is the solver for a graph's edges. With the incidence matrix N,
// B + 2I = NᵀN has the same non-zero eigenvalues as the signless Laplacian NNᵀ.
// A connected part has as many of those as nodes, less one if it is bipartite,
// so the eigenvalues that make a minor singular at ρ = 1/2 are exact.
func (*Network) solve(space *solverSpace, dst []float64, edges []int32) {
	g := newGraph(edges)
	for part := range g.parts {
		values := dst[:part.edges]
		dst = dst[part.edges:]
		if part.edges <= 2 { // most parts of a sparse graph: one edge, or a path of two
			values[0], values[part.edges-1] = float64(part.edges-1), float64(1-part.edges)
			continue
		}
		if len(part.nodes) == 3 { // a triangle, which is singular at the ρ = 1 of three nodes
			copy(values, []float64{2, -1, -1})
			continue
		}
		rank := len(part.nodes)
		laplacian := dense.New(rank, rank)
		for a, u := range part.nodes {
			laplacian.Set(a, a, float64(len(g.around(u))))
			for _, v := range g.around(u) {
				laplacian.Set(a, int(g.place[v]), 1)
			}
		}
		if part.bipartite {
			rank--
		}
		clear(values)
		copy(values, space.Values(laplacian)[:rank])
		for a := range values {
			values[a] -= 2
		}
	}
}
