package layout

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// A Doubt is the error for a table that can be read in more than one way.
type Doubt struct {
	Question string
	Readings []Reading
}

func (d *Doubt) Error() string { return d.Question }

// A Reading is the options that would settle a doubt one way.
type Reading struct {
	If                               string // what the user must know to choose it, if that is not plain
	Skip                             int
	Header, Layout, IDColumn, Column string
}

// Apply returns options with those of the reading in their place.
func (r Reading) Apply(o Options) Options {
	o.Header, o.Layout = cmp.Or(r.Header, o.Header), cmp.Or(r.Layout, o.Layout)
	o.IDColumn, o.Column = cmp.Or(r.IDColumn, o.IDColumn), cmp.Or(r.Column, o.Column)
	return o
}

// String names the options.
func (r Reading) String() string {
	var settings []string
	if r.Skip > 0 {
		settings = append(settings, fmt.Sprint("Options.Skip ", r.Skip))
	}
	for _, setting := range [][2]string{{"Header", r.Header}, {"Layout", r.Layout}, {"IDColumn", r.IDColumn}, {"Column", r.Column}} {
		if setting[1] != "" {
			settings = append(settings, fmt.Sprintf("Options.%s %q", setting[0], setting[1]))
		}
	}
	return strings.Join(settings, " ")
}

// offered is how many columns are offered for one purpose, so that a question stays short.
const offered = 2

// whichColumns asks where the subsets are, and offers the readings that the first rows allow.
func (r *recogniser) whichColumns() error {
	open := where(r.free, func(c int) bool { return !r.IsKey(c) })
	doubt := &Doubt{Question: fmt.Sprintf("which columns hold the subsets? It has %s. Name the items with Options.Column and, "+
		"if a subset has several rows, its id with Options.IDColumn", r.listing(grid.All(r.width)))}
	offer := func(reading Reading) { doubt.Readings = append(doubt.Readings, reading) }
	whole := where(open, func(c int) bool { return r.IsList(c) || r.isPacked(c) })
	for _, c := range whole[:min(offered, len(whole))] {
		offer(Reading{Column: r.Name(c)})
	}
	for _, reading := range r.longReadings(where(open, func(c int) bool { return !r.IsList(c) && !r.isPacked(c) })) {
		offer(reading)
	}
	namesRows := r.Key == nil && len(open) > 1 && len(r.rows) >= fewTimes && areDistinct(r.Sample(open[0])) && !r.IsList(open[0]) && !r.isPacked(open[0])
	isItem := func(c int) bool { return r.role(c) != weight && r.role(c) != detail && !r.role(c).isID() }
	switch {
	case len(whole) > 0 && namesRows:
		doubt.Question += fmt.Sprintf(". Column %d never repeats, so it seems to name the subsets", open[0]+1)
	case len(whole) > 0 || len(open) < 2:
	case r.areCounts(open):
		offer(Reading{If: "if the columns are items", Layout: OneHot})
	case namesRows && all(open[1:], isItem) && r.hasOwnColumn(open) && !r.hasOwnColumn(open[1:]):
		doubt.Question = fmt.Sprintf("does column %d name the subsets? It starts with %.24q and never repeats", open[0]+1, r.rows[0].At(open[0]).String())
		doubt.Readings = []Reading{{If: "if it does", IDColumn: r.Name(open[0]), Layout: r.listIfNamed()}}
		fallthrough
	case all(open, isItem):
		offer(r.everyCell(open))
	}
	return doubt
}

func (r *recogniser) listIfNamed() string {
	if r.Names == nil || r.opts.Layout == List {
		return ""
	}
	return List
}

// everyCell returns the reading in which the columns all hold items.
func (r *recogniser) everyCell(columns []int) Reading {
	reading := Reading{If: "if every cell is an item", Layout: List}
	if r.Names != nil && r.hasOwnColumn(columns) {
		reading.Column = r.joinedNames(columns...)
	}
	return reading
}

func (r *recogniser) joinedNames(columns ...int) string {
	names := make([]string, len(columns))
	for n, c := range columns {
		names[n] = r.Name(c)
	}
	return strings.Join(names, ",")
}

// longReadings pairs the likeliest columns of ids with those of items.
func (r *recogniser) longReadings(columns []int) (readings []Reading) {
	if r.areCounts(columns) && r.withRole(item) == nil && r.Items == nil {
		return nil
	}
	labels := where(columns, func(c int) bool { return r.role(c) != weight && r.role(c) != detail && !all(r.Sample(c), isMeasure) })
	items := firstOf(r.Items, where(r.withRole(item), func(c int) bool { return !r.IsList(c) }), where(labels, func(c int) bool { return !r.role(c).isID() }))
	if r.Key != nil {
		for _, c := range items[:min(offered, len(items))] {
			if !areDistinct(r.keys()) {
				readings = append(readings, Reading{Column: r.Name(c)})
			}
		}
		return readings
	}
	repeating := where(labels, func(c int) bool { return r.role(c) != item && !areDistinct(r.Sample(c)) })
	ids := firstOf(r.withRole(subsetID), r.withRole(someID), where(repeating, func(c int) bool { return inRuns(r.Sample(c)) }), repeating)
	if r.Names != nil && len(ids) > 1 && !r.role(ids[0]).isID() {
		ids = ids[:1] // with no name to go by, a second guess is mostly noise
	}
	dates := where(columns, func(c int) bool { return all(r.Sample(c), isDate) })
	for n, id := range ids[:min(offered, len(ids))] {
		others := where(items, func(c int) bool { return c != id })
		if len(others) == 0 {
			continue
		}
		readings = append(readings, Reading{IDColumn: r.Name(id), Column: r.Name(others[0])})
		if n == 0 && len(dates) > 0 && len(tally(r.joined([]int{id, dates[0]}))) > len(tally(r.Sample(id))) {
			readings = append(readings, Reading{If: "if each date starts a new subset", IDColumn: r.joinedNames(id, dates[0]), Column: r.Name(others[0])})
		}
	}
	return readings
}

// firstOf returns the first choice that has any columns.
func firstOf(choices ...[]int) []int {
	for _, columns := range choices {
		if len(columns) > 0 {
			return columns
		}
	}
	return nil
}

// checkLabels looks at the first labels and ids of delimited text, where numbers are text too.
func (r *recogniser) checkLabels() error {
	for _, c := range r.Key {
		ids := where(r.Sample(c), func(v grid.Value) bool { return !IsMissing(v) })
		numbers := count(ids, isNumber)
		numeric := numbers > 0 && reaches(numbers, len(ids), nearlyAll) || numbers >= fewTimes && numbers == len(ids)-1
		r.NumericID = append(r.NumericID, r.Columns() == nil && numeric)
	}
	if r.Columns() != nil || r.Layout == OneHot {
		return nil
	}
	labels := cellsBeside(r.rows, where(grid.All(r.width), r.Holds), -1)
	isMarked := func(v grid.Value) bool { return strings.IndexAny(v.Text, "#%") == 0 } // among numbers, perhaps a comment
	known, missing := where(labels, func(v grid.Value) bool { return !IsMissing(v) && !isMarked(v) }), where(labels, IsMissing)
	if !all(known, isNumber) || count(labels, isMarked) > count(r.Sample(0), isMarked) {
		if len(missing) > 0 {
			r.note("%q was read as a label; if it stands for a missing value, leave those cells empty", missing[0].String())
		}
		return nil
	}
	fractions := where(known, isMeasure)
	r.Numeric = len(fractions) == 0
	if !r.Numeric && r.opts.Layout == "" && r.opts.Column == "" && r.Layout != Edges {
		return fmt.Errorf("it holds %s, and fractions are not labels; if they are codes, pass Options.Layout %q", fractions[0].String(), r.Layout)
	}
	return nil
}
