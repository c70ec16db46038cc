package learn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// spanningTrees returns the law of a graph's uniform spanning trees, whose items are its edges.
func spanningTrees(nodes int, edges [][2]int) *model.Model {
	incidence := mat.NewDense(len(edges), nodes, nil)
	for e, ends := range edges {
		incidence.Set(e, ends[0], 1)
		incidence.Set(e, ends[1], -1)
	}
	var l mat.Dense
	l.Mul(incidence, incidence.T())
	return kdpp(enumerate.Must(kernel.FromMatrix(&l)), nodes-1)
}

// randomGraph is a cycle, which connects it, with more edges at random.
func randomGraph(nodes, count int, rng *rand.Rand) *model.Model {
	var edges, others [][2]int
	for v := range nodes {
		for u := range v {
			if v-u == 1 || v-u == nodes-1 {
				edges = append(edges, [2]int{u, v})
			} else {
				others = append(others, [2]int{u, v})
			}
		}
	}
	rng.Shuffle(len(others), func(a, b int) { others[a], others[b] = others[b], others[a] })
	return spanningTrees(nodes, append(edges, others...)[:count])
}

func gridGraph(rows, columns int) *model.Model {
	var edges [][2]int
	for v := range rows * columns {
		if v%columns > 0 {
			edges = append(edges, [2]int{v - 1, v})
		}
		if v >= columns {
			edges = append(edges, [2]int{v - columns, v})
		}
	}
	return spanningTrees(rows*columns, edges)
}

// nearlyLowRank is of rank r plus a little diagonal. With no sizes it is the full DPP.
func nearlyLowRank(n, r int, diagonal float64, rng *rand.Rand, sizes ...int) *model.Model {
	f := mat.NewDense(n, r, nil)
	f.Apply(func(int, int, float64) float64 { return rng.NormFloat64() / math.Sqrt(float64(r)) }, f)
	var l mat.Dense
	l.Mul(f, f.T())
	for i := range n {
		l.Set(i, i, l.At(i, i)+diagonal)
	}
	k := enumerate.Must(kernel.FromMatrix(&l))
	if sizes == nil {
		return enumerate.Must(model.New(subset.Numbered(n), likelihood.DPP, k))
	}
	return kdpp(k, sizes...)
}

// Where repulsion is strong, a start with wrong signs ends far from the maximum.
func TestTheDefaultFitReachesTheTruth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	truths := map[string]*model.Model{
		"K6": randomGraph(6, 15, rng), "grid 3x4": gridGraph(3, 4), "rank 4 of 16": nearlyLowRank(16, 4, 0.01, rng, 4),
	}
	if os.Getenv("DPPFIT_LONG") != "" {
		for _, nodes := range []int{7, 8, 9, 10, 11} {
			truths[fmt.Sprint("K", nodes)] = randomGraph(nodes, nodes*(nodes-1)/2, rng)
		}
		for _, g := range [][2]int{{8, 18}, {10, 25}, {12, 30}, {12, 50}, {15, 40}, {20, 45}, {16, 60}} {
			truths[fmt.Sprint("graph ", g)] = randomGraph(g[0], g[1], rng)
		}
		for _, g := range [][2]int{{4, 4}, {3, 6}, {4, 5}, {5, 5}, {2, 8}} {
			truths[fmt.Sprint("grid ", g)] = gridGraph(g[0], g[1])
		}
		for _, c := range [][2]int{{20, 5}, {30, 4}, {40, 8}, {60, 6}} {
			truths[fmt.Sprint("low rank, one size ", c)] = nearlyLowRank(c[0], c[1], 0.02, rng, c[1])
			truths[fmt.Sprint("low rank, full DPP ", c)] = nearlyLowRank(c[0], c[1], 0.01, rng)
		}
		for _, c := range [][2]int{{24, 6}, {50, 5}} {
			truths[fmt.Sprint("low rank, three sizes ", c)] = nearlyLowRank(c[0], c[1], 0.02, rng, c[1]-2, c[1]-1, c[1])
		}
	}
	for name, truth := range truths {
		t.Run(name, func(t *testing.T) {
			table := samples(truth, 1, 40_000)
			m := fit(t, table, learn.Settings{})
			gap := m.Training.LogLikelihood - heldOut(kdpp(truth.Kernel(), m.SeenSizes()...), table)
			t.Logf("%.4f above the truth, with prior %g and %d evaluations", gap, m.Training.Prior, m.Training.Evaluations)
			if m.Training.Draws != table.Total() {
				t.Errorf("the draws count as %g", m.Training.Draws)
			}
			if gap < -0.01 {
				t.Error("the fit is at a lesser optimum")
			}
		})
	}
}
