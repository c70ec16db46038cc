package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/subset"
)

// generate writes an input whose name says what it holds, such as
// baskets_100_10000_2_8.parquet for 10,000 subsets of 2 to 8 out of 100 items.
func generate(args []string) error {
	name := args[0]
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	out, rng := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	var items, count, least, most int
	switch kind, numbers, _ := strings.Cut(strings.NewReplacer("_", " ", ".", " ").Replace(name), " "); kind {
	case "baskets":
		_, _ = fmt.Sscan(numbers, &items, &count, &least, &most)
		format, _ := records.FormatOf(name, records.Parquet, records.JSONLines, records.CSV)
		err = baskets(records.NewSubsetWriter(out, format, false), rng, items, count, least, most)
	case "graphs":
		_, _ = fmt.Sscan(numbers, &items, &count, &most)
		graphs(out, rng, items, count, most)
	case "features":
		_, _ = fmt.Sscan(numbers, &items, &count)
		features(out, rng, items, count)
	}
	return errors.Join(err, out.Flush(), file.Close())
}

// baskets are like a shop's, and come from no DPP: popularity falls with an item's
// number, each of four segments favours a part of the catalogue, and the items of
// each group of three are seldom bought together.
func baskets(w *records.SubsetWriter, rng *rand.Rand, items, count, least, most int) error {
	var groups []int
	var labels []string
	for range count {
		segment, size := rng.IntN(4), least+int(float64(most-least+1)*math.Pow(rng.Float64(), 2))
		groups, labels = groups[:0], labels[:0]
		for len(labels) < size {
			item := int(float64(items) * math.Pow(rng.Float64(), 2))
			label := strconv.Itoa(item)
			if item/3%4 != segment && rng.Float64() < 0.6 || slices.Contains(groups, item/3) && (rng.Float64() < 0.8 || slices.Contains(labels, label)) {
				continue
			}
			groups, labels = append(groups, item/3), append(labels, label)
		}
		if err := w.Write(labels); err != nil {
			return err
		}
	}
	return w.Close()
}

// graphs avoid, most of the time, a node that already has an edge.
func graphs(out *bufio.Writer, rng *rand.Rand, nodes, count, edges int) {
	fmt.Fprintln(out, "graph,source,target")
	for graph := range count {
		used := make([]bool, nodes)
		for made := 0; made < edges; {
			if u, v := subset.Ends(rng.IntN(nodes * (nodes - 1) / 2)); !used[u] && !used[v] || rng.Float64() < 0.85 {
				used[u], used[v] = true, true
				fmt.Fprintf(out, "%d,%d,%d\n", graph, u, v)
				made++
			}
		}
	}
}

// features are alike within each group of three items.
func features(out *bufio.Writer, rng *rand.Rand, items, dim int) {
	centre := make([]float64, dim)
	for item := range items {
		fmt.Fprint(out, item)
		for d := range centre {
			if item%3 == 0 {
				centre[d] = rng.NormFloat64()
			}
			fmt.Fprintf(out, ",%.4f", centre[d]+0.3*rng.NormFloat64())
		}
		fmt.Fprintln(out)
	}
}
