// Network builds the DPP over the six edges between four nodes, and prints how
// the similarity ρ of edges that meet moves probability between shapes of graph.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// On four nodes, the sorted degrees tell the eleven shapes apart.
var shapes = []struct {
	name    string
	degrees [4]int
}{
	{"empty", [4]int{0, 0, 0, 0}},
	{"one edge", [4]int{0, 0, 1, 1}},
	{"two edges apart", [4]int{1, 1, 1, 1}},
	{"two edges that meet", [4]int{0, 1, 1, 2}},
	{"path", [4]int{1, 1, 2, 2}},
	{"star", [4]int{1, 1, 1, 3}},
	{"triangle", [4]int{0, 2, 2, 2}},
	{"square", [4]int{2, 2, 2, 2}},
	{"triangle with a tail", [4]int{1, 2, 2, 3}},
	{"all but one edge", [4]int{2, 2, 3, 3}},
	{"complete", [4]int{3, 3, 3, 3}},
}

func main() {
	nu := flag.Float64("nu", 1, "the quality ν of each edge")
	rho := flag.Float64("rho", 0.5, "the largest similarity ρ to show, at most 0.5")
	flag.Parse()
	log.SetFlags(0)
	if err := run(os.Stdout, *nu, *rho); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, nu, largest float64) error {
	if _, err := kernel.NewNetwork(4, nu, largest); err != nil {
		return err
	}
	lines := make([]string, 1+len(shapes))
	lines[0] = "Shape\tEdges"
	for s, shape := range shapes {
		d := shape.degrees
		lines[1+s] = fmt.Sprintf("%s\t%d", shape.name, (d[0]+d[1]+d[2]+d[3])/2)
	}
	for step := range 6 {
		rho := largest * float64(step) / 5
		chances, err := chancesByDegrees(nu, rho)
		if err != nil {
			return err
		}
		lines[0] += fmt.Sprintf("\tρ = %.2g", rho)
		for s, shape := range shapes {
			lines[1+s] += fmt.Sprintf("\t%.4f", chances[shape.degrees])
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "The probability of each shape of graph on four nodes, with ν = %g:\n\n", nu)
	for _, line := range lines {
		fmt.Fprintln(table, line)
	}
	return table.Flush()
}

// chancesByDegrees scores all 64 graphs, and adds up those of each shape.
func chancesByDegrees(nu, rho float64) (map[[4]int]float64, error) {
	edges, err := subset.NewNetwork([]string{"a", "b", "c", "d"})
	if err != nil {
		return nil, err
	}
	k, err := kernel.NewNetwork(4, nu, rho)
	if err != nil {
		return nil, err
	}
	m, err := model.New(edges, likelihood.DPP, k)
	if err != nil {
		return nil, err
	}
	graphs := allSubsets(edges)
	logP, _, err := m.LogProbabilities(graphs)
	if err != nil {
		return nil, err
	}
	chances := map[[4]int]float64{}
	for r := range graphs.Len() {
		var degrees [4]int
		for _, edge := range graphs.At(r) {
			u, v := subset.Ends(int(edge))
			degrees[u]++
			degrees[v]++
		}
		slices.Sort(degrees[:])
		chances[degrees] += math.Exp(logP[r])
	}
	return chances, nil
}

func allSubsets(c subset.Catalogue) *subset.Table {
	b := subset.NewBuilder(c)
	for mask := range 1 << c.Len() {
		var items []int32
		for i := range int32(c.Len()) {
			if mask>>i&1 == 1 {
				items = append(items, i)
			}
		}
		b.Add(items, 1)
	}
	return b.Table()
}
