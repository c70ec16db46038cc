// Package layout decides how a table holds its subsets, from its names and its
// first rows. Where they leave doubt, its error lists the columns and asks.
package layout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// The layouts.
const (
	List   = "list"   // a subset a row, in one cell or several
	Long   = "long"   // a row for each item of each subset
	OneHot = "onehot" // a subset a row, and a column for each item
	Edges  = "edges"  // a row for each edge of each graph
)

// Options are what the user has said about a table.
type Options struct {
	Layout, Column, IDColumn, WeightColumn string
	EdgeColumns                            []string
	Network                                bool
	Header                                 string   // "yes", "no", or "" to find out
	Separator                              byte     // as given, or 0
	Known                                  []string // the labels that one-hot columns without a header may stand for
}

// A Plan says where a sheet's subsets are.
type Plan struct {
	*Sheet
	Layout string
	// Items are the columns of items, or an edge's two, in order. With Spill, every
	// column after the last holds an item too.
	Items     []int
	Spill     bool
	Key       []int    // the columns that together are the id, or nil
	Weight    int      // -1 for none
	Grouped   bool     // rows with the same id are one subset
	Printed   bool     // text in brackets is a list
	Packed    byte     // divides the items within a cell, or 0
	Numeric   bool     // labels are whole numbers as text, so 7.0 is 7 and NA is missing
	Counts    bool     // a one-hot cell may be above 1
	NumericID []bool   // for each column of the key: nearly all its values are numbers as text
	Labels    []string // of the one-hot columns
	Notes     []string
}

// Recognise returns the plan for a table.
func Recognise(t *grid.Table, opts Options) (_ *Plan, err error) {
	if opts.Column == "" {
		t, err = ByKey(t)
		if err != nil {
			return nil, err
		}
	}
	sheet, err := NewSheet(t, opts.findHeader)
	if err != nil {
		return nil, err
	}
	r := recogniser{Plan: &Plan{Sheet: sheet, Layout: List, Weight: -1}, opts: opts}
	if sheet.width == 0 {
		r.Spill = true // nothing but blank lines so far
		return r.Plan, nil
	}
	err = r.recognise()
	if opts.Layout == "" && !opts.Network && (err != nil || r.Layout == Long) {
		err = cmp.Or(r.checkNotLog(), err)
	}
	if err != nil {
		return nil, err
	}
	if err := r.checkLabels(); err != nil {
		return nil, err
	}
	for _, c := range r.free {
		if r.role(c) == weight && r.Weight < 0 && !r.Holds(c) && r.Layout != Long {
			r.note("column %q was not used; if it says how often a row occurs, pass Options.WeightColumn %q", r.Name(c), r.Name(c))
		}
	}
	return r.Plan, nil
}

// Check reports options that no table could satisfy.
func (o Options) Check() error {
	switch {
	case !slices.Contains([]string{"", List, Long, OneHot}, o.Layout):
		return fmt.Errorf("Options.Layout %q is not list, long or onehot", o.Layout)
	case !slices.Contains([]string{"", "yes", "no"}, o.Header):
		return fmt.Errorf("Options.Header %q is not yes or no", o.Header)
	case len(o.EdgeColumns) != 0 && len(o.EdgeColumns) != 2:
		return errors.New("Options.EdgeColumns takes two columns, as in source,target")
	case len(o.EdgeColumns) != 0 && o.Column != "":
		return errors.New("Options.Column and Options.EdgeColumns both say where the items are; pass one")
	}
	return nil
}

// Holds reports whether a column holds items.
func (p *Plan) Holds(c int) bool {
	_, listed := slices.BinarySearch(p.Items, c)
	return listed || p.Spill && c >= p.SpillFrom() && !p.IsKey(c) && c != p.Weight
}

// IsKey reports whether a column is the id, or a part of it.
func (p *Plan) IsKey(c int) bool { return slices.Contains(p.Key, c) }

func (p *Plan) keyNames() string {
	names := make([]string, len(p.Key))
	for n, c := range p.Key {
		names[n] = strconv.Quote(p.Name(c))
	}
	return strings.Join(names, " and ")
}

// SpillFrom returns the first column that Spill adds.
func (p *Plan) SpillFrom() int {
	if len(p.Items) == 0 {
		return 0
	}
	return p.Items[len(p.Items)-1] + 1
}

// Wanted returns the columns that must be read.
func (p *Plan) Wanted() []int {
	wanted := slices.Concat(p.Items, p.Key, []int{p.Weight})
	slices.Sort(wanted)
	return slices.DeleteFunc(slices.Compact(wanted), func(c int) bool { return c < 0 })
}

// String says in words what was recognised.
func (p *Plan) String() string {
	var s string
	switch {
	case p.Layout == Edges && len(p.Items) == 2:
		s = fmt.Sprintf("an edge a row, between %q and %q", p.Name(p.Items[0]), p.Name(p.Items[1]))
	case p.Layout == Edges:
		s = "a list of edges a row"
	case p.Layout == Long:
		s = fmt.Sprintf("an item a row, in column %q", p.Name(p.Items[0]))
	case p.Layout == OneHot:
		s = fmt.Sprintf("a subset a row, in %d one-hot columns", len(p.Items))
	case p.Spill || p.Lines && len(p.Names) == 1 && p.Separator == 0:
		s = "a subset a line"
	case len(p.Items) == 1:
		s = fmt.Sprintf("a subset a row, in column %q", p.Name(p.Items[0]))
	default:
		s = fmt.Sprintf("a subset a row, in %d columns from %q", len(p.Items), p.Name(p.Items[0]))
	}
	if p.Packed != 0 {
		s += fmt.Sprintf(", divided at %q", p.Packed)
	}
	if p.Grouped {
		s += ", grouped by " + p.keyNames()
	}
	if p.Weight >= 0 {
		s += fmt.Sprintf(", weighted by %q", p.Name(p.Weight))
	}
	if p.Spill && p.header != nil {
		s += ", under a header"
	}
	return s
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}
