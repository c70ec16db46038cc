package collect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/subset"
)

func (r *rowReader) edge(source, target grid.Value) error {
	source, sourceErr := asWritten(source, r.plan.Numeric)
	target, targetErr := asWritten(target, r.plan.Numeric)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	u, err := r.labels.of(&source)
	if err != nil {
		return err
	}
	v, err := r.labels.of(&target)
	switch {
	case err != nil:
		return err
	case u == none || v == none:
		return errors.New("the edge has only one node; list nodes without edges in Options.Items")
	case u == v:
		return fmt.Errorf("the edge from %q to itself is a loop, and a graph here has none; drop such rows", r.Name(int(u)))
	case max(u, v) >= subset.MaxNodes:
		return fmt.Errorf("the network has more than %d nodes, which is the limit", subset.MaxNodes)
	}
	r.subset.Items = append(r.subset.Items, int32(subset.Edge(int(u), int(v))))
	return nil
}

// labelledEdges adds edges that are written as "a--b".
func (r *rowReader) labelledEdges(labels []grid.Value) error {
	for _, label := range labels {
		if label.Empty() {
			r.EmptyItems++
			continue
		}
		source, target, err := nodes(label.String())
		if err == nil {
			err = r.edge(grid.TextOf(source), grid.TextOf(target))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// nodes splits the label of an edge, if there is only one way to.
func nodes(label string) (source, target string, err error) {
	at := strings.Index(label, subset.EdgeMark)
	if at < 0 || at != strings.LastIndex(label, subset.EdgeMark) {
		return "", "", fmt.Errorf("%q is not two nodes with one %s between them; use a table with the columns graph, source and target", label, subset.EdgeMark)
	}
	return label[:at], label[at+len(subset.EdgeMark):], nil
}

func distinctEdges(edges []int32) []int32 {
	slices.Sort(edges)
	return slices.Compact(edges)
}
