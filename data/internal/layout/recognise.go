package layout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/data/internal/grid"
)

type recogniser struct {
	*Plan
	opts Options
	free []int // the columns that the options leave open, without indices and asides
}

func (r *recogniser) recognise() error {
	var weightErr, keyErr error
	r.Key, keyErr = r.findAll("Options.IDColumn", r.opts.IDColumn)
	r.Weight, weightErr = r.find("Options.WeightColumn", r.opts.WeightColumn)
	named, err := r.findAll("Options.Column", r.opts.Column)
	if err := cmp.Or(keyErr, weightErr, err); err != nil {
		return err
	}
	if r.IsKey(r.Weight) || slices.Contains(named, r.Weight) || count(named, r.IsKey) > 0 {
		return fmt.Errorf("Options.Column, Options.IDColumn and Options.WeightColumn must be different columns, among %s", r.listing(grid.All(r.width)))
	}
	slices.Sort(named)
	if r.opts.Layout == OneHot || named != nil && r.declared(named[0]).Kind != grid.List {
		if err := r.look(); err != nil {
			return err
		}
	}
	r.free = where(grid.All(r.width), func(c int) bool {
		return !r.IsKey(c) && c != r.Weight && !r.declared(c).Aside && (r.role(c) != index || r.width == 1)
	})
	lists := where(r.free, r.IsList)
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

func (r *recogniser) withRole(roles ...role) []int {
	return where(r.free, func(c int) bool { return slices.Contains(roles, r.role(c)) })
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

// keys returns the id of each of the first rows.
func (r *recogniser) keys() []grid.Value { return r.joined(r.Key) }

// bareRows plans text without a header: a subset a line, unless its columns mean something.
func (r *recogniser) bareRows() error {
	asked := r.opts.Layout == List
	switch {
	case len(r.free) == 1 && r.Key != nil && !asked:
		return r.inColumns(r.free)
	case r.width == 1:
		r.Packed = r.packing(0)
		if r.Packed != 0 {
			r.Items = r.free
			return nil
		}
	case asked:
	case r.areCounts(r.free):
		return &Doubt{"many rows hold the same 0, -1 or mark several times. If that is padding, leave those cells empty", []Reading{
			{If: "if the columns are items", Layout: OneHot}, r.everyCell(r.free),
		}}
	case r.Key != nil && !areDistinct(r.keys()), r.hasOwnColumn(r.free):
		return r.whichColumns()
	}
	r.Spill = true
	return nil
}

func (r *recogniser) amongLists(lists []int) error {
	if len(lists) > 1 {
		c := r.named("items")
		if !slices.Contains(lists, c) {
			return r.whichColumns()
		}
		r.note("the other lists among %s were not used; Options.Column chooses", r.listing(lists))
		lists = []int{c}
	}
	// A long table may have a list beside it, of tags or of an embedding.
	others := where(r.withRole(item), func(c int) bool { return !r.IsList(c) })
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
	others := where(r.free, func(c int) bool { return !r.Holds(c) })
	if r.Key == nil && r.opts.Layout != List {
		if err := r.findID(others); err != nil {
			return err
		}
	}
	long := r.opts.Layout == Long || r.opts.Layout == "" && r.Key != nil
	if r.opts.Layout != Long && (!long || areDistinct(r.keys()) || isPlural(r.Name(first)) && packing(r.Sample(first), false) != 0) {
		r.Packed = r.packing(first)
		if r.Packed != 0 {
			return nil
		}
	}
	if long {
		r.Layout, r.Grouped = Long, true
	}
	// A header may name only the first of a row's items.
	if r.Separator != 0 && first == len(r.Names)-1 && r.width > len(r.Names) && (!long || r.opts.Layout == "" && areDistinct(r.keys())) {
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

// isPacked reports whether the cells of a column hold several items each. Spaces alone do not show it.
func (r *recogniser) isPacked(c int) bool {
	separator := packing(r.Sample(c), false)
	return separator != 0 && separator != ' ' && !all(r.Sample(c), isMeasure)
}

// findID looks for the column that groups single items.
func (r *recogniser) findID(others []int) error {
	if r.Names != nil {
		others = where(others, func(c int) bool { return c < len(r.Names) })
	}
	ids := where(others, func(c int) bool { return r.role(c).isID() })
	switch {
	case len(ids) == 1 && (len(others) == 1 || r.role(ids[0]) == subsetID):
		r.Key = []int{ids[0]}
	case len(others) == 1 && (r.opts.Layout == Long || r.opts.Column != "" && r.role(others[0]) == unknown):
		r.Key = []int{others[0]}
	case len(others) > 0 && (r.opts.Layout == Long || r.packing(r.Items[0]) == 0):
		return r.whichColumns()
	case len(others) == 0:
		// What is left is the index of a frame that was exploded, or the key of a partition.
		for c := range r.width {
			ids := r.Sample(c)
			if c == r.Weight || r.Holds(c) || c >= len(r.Names) || r.opts.Layout != Long && areDistinct(ids) && !r.declared(c).Aside {
				continue
			}
			r.Key = []int{c}
			if r.opts.Layout != Long && (!inRuns(ids) || r.declared(c).Aside && !r.role(c).isID()) && r.packing(r.Items[0]) == 0 {
				return r.whichColumns()
			} else if r.opts.Layout != Long && r.packing(r.Items[0]) != 0 {
				r.Key = nil
			}
		}
	}
	if r.Key == nil && r.opts.Layout == Long {
		return r.whichColumns()
	}
	return nil
}

// scalars recognises named columns that are neither lists nor one-hot.
func (r *recogniser) scalars() error {
	named := r.free
	if r.Names != nil {
		named = where(r.free, func(c int) bool { return c < len(r.Names) })
	}
	rest := where(named, func(c int) bool { return !r.role(c).isID() })
	stem, run := series(r.Names)
	items := r.withRole(item)
	if plural := where(items, func(c int) bool { return isPlural(r.Name(c)) }); r.opts.Layout == List && len(plural) == 1 {
		items = plural
	}
	switch {
	case r.opts.Layout != Long && run != nil && (isSlot(stem) || len(run) == len(rest) || r.opts.Layout == List && len(run)+1 == len(rest) && areDistinct(r.Sample(rest[0])) && rest[0] != run[0]) && (r.opts.Layout == List || !r.areCounts(run)):
		r.Items, r.Spill = run, r.Separator != 0 && run[len(run)-1] == len(r.Names)-1
		return nil
	case len(named) == 1:
		return r.inColumns(named)
	case r.opts.Layout == List && len(rest) > 1 && len(items) == 1 && (r.isPacked(items[0]) || !areDistinct(r.Sample(items[0])) || isPlural(r.Name(items[0]))):
		return r.inColumns(items)
	case r.opts.Layout == List && r.hasOwnColumn(rest):
		return r.whichColumns()
	case r.opts.Layout == List && len(rest) > 0:
		r.Spill = r.Separator != 0 && len(rest) > 1 && rest[len(rest)-1] == len(r.Names)-1
		return r.inColumns(rest)
	case len(items) == 1 && isPlural(r.Name(items[0])) && r.packing(items[0]) != 0:
		return r.inColumns(items)
	case len(items) == 1 && r.Key != nil:
		return r.inColumns(items)
	case len(named) != 2 || r.Key != nil:
		return r.whichColumns()
	}
	for _, pair := range [][]int{named, {named[1], named[0]}} {
		id, items := r.role(pair[0]), r.role(pair[1])
		if id.isID() && (items == item || items == unknown) || id == subsetID && items == someID ||
			r.opts.Layout == Long && (items == item || id != item && !items.isID()) {
			r.Key = []int{pair[0]}
			return r.inColumns(pair[1:])
		}
	}
	return r.whichColumns()
}
