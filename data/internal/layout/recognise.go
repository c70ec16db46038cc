package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

type recogniser struct {
	*Plan
	opts Options
	free []int // the columns that the options leave open, without indices and asides
}

func (r *recogniser) recognise() (err error) {
	r.ID, err = r.find("Options.IDColumn", r.opts.IDColumn)
	if err != nil {
		return err
	}
	r.Weight, err = r.find("Options.WeightColumn", r.opts.WeightColumn)
	if err != nil {
		return err
	}
	named, err := r.itemColumns()
	if err != nil {
		return err
	}
	if r.ID >= 0 && r.ID == r.Weight || slices.Contains(named, r.ID) || slices.Contains(named, r.Weight) {
		return fmt.Errorf("Options.Column, Options.IDColumn and Options.WeightColumn must be different columns, among %s", r.listing(grid.All(r.width)))
	}
	if r.opts.Layout == OneHot || named != nil && r.declared(named[0]).Kind != grid.List {
		if err := r.look(); err != nil {
			return err
		}
	}
	r.free = r.where(grid.All(r.width), func(c int) bool {
		return c != r.ID && c != r.Weight && !r.declared(c).Aside && (r.role(c) != index || r.width == 1)
	})
	lists := r.where(r.free, r.IsList)
	switch {
	case len(r.free) == 0 && named == nil && r.opts.EdgeColumns == nil:
		return r.whichColumns()
	case r.opts.Network || r.opts.EdgeColumns != nil:
		return r.edges(named, lists)
	case r.opts.Layout == OneHot:
		return r.oneHot(named)
	case named != nil:
		return r.inColumns(named)
	case r.opts.Layout == "" && r.hasEdges():
		return r.edges(nil, nil)
	case len(lists) == 1 || len(lists) > 1 && r.Names != nil:
		return r.amongLists(lists)
	case r.opts.Layout == "" && r.isOneHot():
		return r.oneHot(nil)
	case r.Names == nil && r.opts.Layout != Long:
		return r.bareRows()
	}
	return r.scalars()
}

func (r *recogniser) where(columns []int, is func(c int) bool) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(c int) bool { return !is(c) })
}

func (r *recogniser) withRole(roles ...role) []int {
	return r.where(r.free, func(c int) bool { return slices.Contains(roles, r.role(c)) })
}

// named returns the free column with one of the names, or -1.
func (r *recogniser) named(names ...string) int {
	for _, c := range r.free {
		if c < len(r.Names) && slices.Contains(names, letters(r.Names[c])) {
			return c
		}
	}
	return -1
}

// itemColumns returns what Options.Column names: a column, or several with commas between.
func (r *recogniser) itemColumns() ([]int, error) {
	c, err := r.find("Options.Column", r.opts.Column)
	if err == nil && c >= 0 {
		return []int{c}, nil
	} else if err == nil || !strings.Contains(r.opts.Column, ",") {
		return nil, err
	}
	var columns []int
	for name := range strings.SplitSeq(strings.Trim(r.opts.Column, ","), ",") {
		c, err := r.find("Options.Column", name)
		if err != nil {
			return nil, err
		} else if c >= 0 {
			columns = append(columns, c)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns), nil
}

func (r *recogniser) amongLists(lists []int) error {
	if len(lists) > 1 {
		c := r.named("items")
		if !slices.Contains(lists, c) {
			return fmt.Errorf("the columns %s all hold lists; name the one with the items by Options.Column", r.listing(lists))
		}
		r.note("the other lists among %s were not used; Options.Column chooses", r.listing(lists))
		lists = []int{c}
	}
	// A long table may have a list beside it, of tags or of an embedding.
	others := r.where(r.withRole(item), func(c int) bool { return !r.IsList(c) })
	if len(others) > 0 && len(r.withRole(someID, subsetID)) > 0 && letters(r.Name(lists[0])) != "items" && r.opts.Layout != List {
		return r.whichColumns()
	}
	return r.inColumns(lists)
}

// inColumns completes the plan, given the columns of the items.
func (r *recogniser) inColumns(columns []int) error {
	r.Items = columns
	first := columns[0]
	r.Printed = r.IsList(first)
	if r.opts.Layout != Long && (r.Printed || len(columns) > 1) {
		return nil
	}
	others := r.where(r.free, func(c int) bool { return !r.Holds(c) })
	if r.ID < 0 && r.opts.Layout != List {
		if err := r.findID(others); err != nil {
			return err
		}
	}
	long := r.opts.Layout == Long || r.opts.Layout == "" && r.ID >= 0
	if r.opts.Layout != Long && (!long || areDistinct(r.Sample(r.ID)) || isPlural(r.Name(first)) && packing(r.Sample(first), false) != 0) {
		r.Packed = r.packing(first)
		if r.Packed != 0 {
			return nil
		}
	}
	if long {
		r.Layout, r.Grouped = Long, true
	}
	// A header may name only the first of a row's items.
	if r.Separator != 0 && first == len(r.Names)-1 && r.width > len(r.Names) && (!long || r.opts.Layout == "" && areDistinct(r.Sample(r.ID))) {
		r.Layout, r.Grouped, r.Spill = List, false, true
	}
	return nil
}

func (r *recogniser) packing(c int) byte {
	if r.opts.Separator != 0 && r.Separator == 0 {
		return r.opts.Separator // a format without cells to divide
	} else if r.opts.Separator != 0 && r.width == 1 {
		return 0
	}
	return packing(r.Sample(c), isPlural(r.Name(c)) || r.role(c) == subsetID || r.opts.Layout == List && r.width > 1)
}

// findID looks for the column that groups single items.
func (r *recogniser) findID(others []int) error {
	if r.Names != nil {
		others = r.where(others, func(c int) bool { return c < len(r.Names) })
	}
	ids := r.where(others, func(c int) bool { return r.role(c).isID() })
	switch {
	case len(ids) == 1 && (len(others) == 1 || r.role(ids[0]) == subsetID):
		r.ID = ids[0]
	case len(others) == 1 && (r.opts.Layout == Long || r.opts.Column != "" && r.role(others[0]) == unknown):
		r.ID = others[0]
	case len(others) > 0 && (r.opts.Layout == Long || r.packing(r.Items[0]) == 0):
		return r.whichColumns()
	case len(others) == 0:
		// What is left is the index of a frame that was exploded, or the key of a partition.
		for c := range r.width {
			ids := r.Sample(c)
			if c == r.Weight || r.Holds(c) || c >= len(r.Names) || r.opts.Layout != Long && areDistinct(ids) && !r.declared(c).Aside {
				continue
			}
			r.ID = c
			if r.opts.Layout != Long && (!inRuns(ids) || r.declared(c).Aside && !r.role(c).isID()) && r.packing(r.Items[0]) == 0 {
				return r.whichColumns()
			} else if r.opts.Layout != Long && r.packing(r.Items[0]) != 0 {
				r.ID = -1
			}
		}
	}
	if r.ID < 0 && r.opts.Layout == Long {
		return r.whichColumns()
	}
	return nil
}

// scalars recognises named columns that are neither lists nor one-hot.
func (r *recogniser) scalars() error {
	named := r.free
	if r.Names != nil {
		named = r.where(r.free, func(c int) bool { return c < len(r.Names) })
	}
	rest := r.where(named, func(c int) bool { return !r.role(c).isID() })
	stem, run := series(r.Names)
	items := r.withRole(item)
	switch {
	case r.opts.Layout != Long && run != nil && (isSlot(stem) || len(run) == len(rest)) && (r.opts.Layout == List || !r.areCounts(run)):
		r.Items, r.Spill = run, r.Separator != 0 && run[len(run)-1] == len(r.Names)-1
		return nil
	case len(named) == 1:
		return r.inColumns(named)
	case r.opts.Layout == List && len(items) == 1:
		return r.inColumns(items)
	case r.opts.Layout == List && len(rest) > 0:
		r.Spill = r.Separator != 0 && len(rest) > 1 && rest[len(rest)-1] == len(r.Names)-1
		return r.inColumns(rest)
	case len(items) == 1 && isPlural(r.Name(items[0])) && r.packing(items[0]) != 0:
		return r.inColumns(items)
	case len(items) == 1 && r.ID >= 0:
		return r.inColumns(items)
	case len(named) != 2 || r.ID >= 0:
		return r.whichColumns()
	}
	for _, pair := range [][]int{named, {named[1], named[0]}} {
		id, items := r.role(pair[0]), r.role(pair[1])
		if id.isID() && (items == item || items == unknown) || id == subsetID && items == someID ||
			r.opts.Layout == Long && (items == item || id != item && !items.isID()) {
			r.ID = pair[0]
			return r.inColumns(pair[1:])
		}
	}
	return r.whichColumns()
}

// whichColumns asks where the subsets are, with a guess if the names allow one.
func (r *recogniser) whichColumns() error {
	id, items := "ID", "ITEM"
	if ids := append(r.withRole(subsetID), r.withRole(someID)...); r.ID >= 0 {
		id = r.Name(r.ID)
	} else if len(ids) > 0 {
		id = r.Name(ids[0])
	}
	if columns := append(slices.Clone(r.Items), r.withRole(item)...); len(columns) > 0 {
		items = r.Name(columns[0])
	}
	return fmt.Errorf("which columns hold the subsets? It has %s. For a row for each item of a subset, pass Options.IDColumn %q Options.Column %q; "+
		`if each row is a whole subset, pass Options.Layout "list" or Options.Layout "onehot"`, r.listing(grid.All(r.width)), id, items)
}
