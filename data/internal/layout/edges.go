package layout

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/subset"
)

// hasEdges reports whether there are columns called source and target, and no others that could be the items.
func (r *recogniser) hasEdges() bool {
	source, target := r.named("source"), r.named("target")
	return source >= 0 && target >= 0 && !r.IsList(source) && len(r.withRole(item)) == 0 && (len(r.free) <= 3 || !r.isOneHot())
}

// edges plans a table of edges, or lists of labels such as "a--b".
func (r *recogniser) edges(named, lists []int) error {
	r.Layout = Edges
	for _, name := range r.opts.EdgeColumns {
		c, err := r.find("Options.EdgeColumns", name)
		if err != nil {
			return err
		}
		if c < 0 || r.IsKey(c) || c == r.Weight || r.Holds(c) {
			return errors.New("Options.EdgeColumns takes two different columns, apart from the id and the weight")
		}
		r.Items = append(r.Items, c)
		slices.Sort(r.Items)
	}
	for _, pair := range [][2]string{{"source", "target"}, {"from", "to"}, {"src", "dst"}, {"u", "v"}, {"node1", "node2"}} {
		if u, v := r.named(pair[0]), r.named(pair[1]); r.Items == nil && named == nil && u >= 0 && v >= 0 {
			r.Items = []int{min(u, v), max(u, v)}
		}
	}
	if r.Items == nil && (len(named) == 1 || named == nil && len(lists) == 1) {
		r.Items, r.Printed = append(named, lists...)[:1], true
		r.Grouped = r.Key != nil
		return nil
	}
	if graph := r.named("graph", "graphid", "network", "networkid"); graph >= 0 && r.Key == nil && !r.Holds(graph) {
		r.Key = []int{graph}
	}
	for c, column := range r.Columns() {
		if r.Key == nil && column.Aside && sameName(column.Name, "graph") {
			r.Key = []int{c}
		}
	}
	r.Grouped = r.Key != nil
	rest := where(r.free, func(c int) bool { return !r.IsKey(c) && !r.Holds(c) })
	isEdge := func(v grid.Value) bool { return strings.Contains(v.Text, subset.EdgeMark) }
	switch {
	case r.Items == nil && r.Names == nil && all(r.Sample(0), isEdge):
		r.Spill = true
	case r.Items == nil && len(rest) == 2:
		r.Items = rest
	case r.Items == nil:
		return fmt.Errorf("which columns hold the edges? It has %s. Name the two nodes with Options.EdgeColumns, and the graph with Options.IDColumn", r.listing(grid.All(r.width)))
	case r.Key == nil && r.opts.EdgeColumns == nil && slices.ContainsFunc(rest, func(c int) bool { return r.role(c) != weight }):
		return fmt.Errorf("does one of %s tell graphs apart? Name it with Options.IDColumn or, if this is one graph, pass Options.EdgeColumns %q",
			r.listing(rest), r.Name(r.Items[0])+","+r.Name(r.Items[1]))
	case r.Key == nil && len(rest) > 0:
		r.note("it was read as one graph, without %s; Options.IDColumn tells graphs apart", r.listing(rest))
	}
	return nil
}
