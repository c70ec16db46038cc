package layout

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/text"
)

// MaxTitles is the most rows of text that are looked for above a header.
const MaxTitles = 12

const (
	titleCells = 3 // a title may hold separators, as in "Sales, March, 2026"
	rowsPerGap = 5 // where blank lines are more common, they set nothing apart
)

// A top is the first filled rows of delimited text.
type top struct {
	rows   []*grid.Row
	counts map[string]int // of each cell, but for copies of the first rows
	opts   Options
}

// findHeader is NewSheet's find for a file of subsets.
func (o Options) findHeader(rows []*grid.Row) (titles int, header bool, err error) {
	if o.Header == "no" {
		return 0, false, nil
	}
	t := top{rows: rows, counts: map[string]int{}, opts: o}
	for _, r := range rows {
		for c := range r.Cells {
			if cell := &r.Cells[c]; !cell.Empty() {
				t.counts[cell.String()]++
			}
		}
	}
	for h := range min(len(rows), MaxTitles+1) {
		if t.hasNamed(h) {
			return h, true, nil
		}
	}
	for h := 0; h < min(len(rows), MaxTitles+1) && (h == 0 || t.mayBeTitle(h-1)); h++ {
		// A title can pass for a header, so one below it wins if it is wider or better named.
		wins := !header || extent(rows[h]) >= extent(rows[titles]) && t.knownNames(titles) < min(extent(rows[h]), 2) &&
			(extent(rows[h]) > extent(rows[titles]) || t.knownNames(h) > 0)
		if wins && t.isHeader(h) {
			titles, header = h, true
		}
	}
	if header && o.Header == "" && t.isNarrow(titles) {
		return titles + 1, false, nil
	} else if header || o.Header == "yes" {
		return titles, true, nil
	}
	for c := 0; o.Layout == OneHot && c < extent(rows[0]); c++ {
		if below := column(rows[1:], c); !isCount(rows[0].Cells[c].Value) && (below == nil || all(below, isCount)) {
			return 0, true, nil
		}
	}
	return t.withoutHeader()
}

// isNarrow reports whether row h, which is no data, is a title: it has too few names for the rows below.
func (t top) isNarrow(h int) bool {
	row, below := t.rows[h], t.rows[h+1:]
	return extent(row) < widest(below) && (extent(row) == 1 || t.knownNames(h) < 2 && !headsFlags(row, below))
}

// hasNamed reports whether row h holds the columns that the options name.
func (t top) hasNamed(h int) bool {
	names, found := texts(t.rows[h]), false
	for _, name := range append([]string{t.opts.Column, t.opts.IDColumn, t.opts.WeightColumn}, t.opts.EdgeColumns...) {
		parts := where(strings.Split(name, ","), func(part string) bool { return part != "" && !isNumber(grid.TextOf(part)) })
		if len(parts) == 0 {
			continue
		}
		found = count(append(parts, name), func(part string) bool { return count(names, func(n string) bool { return sameName(n, part) }) > 0 }) > 0
		if !found {
			return false
		}
	}
	return found
}

// isNew reports whether no word of row h comes again, unless in a copy of the row.
// Beside a new name for an id, an item may well be called as a column is.
func (t top) isNew(h int) bool {
	own, copies := tally(filled(t.rows[h])), 0
	for _, r := range t.rows {
		if (&Sheet{header: t.rows[h]}).isHeader(r) {
			copies++
		}
	}
	recurs := func(cell string) bool { return t.counts[cell] > own[cell]*copies && !isNumber(grid.TextOf(cell)) }
	names := texts(t.rows[h])
	hasID := slices.ContainsFunc(names, func(name string) bool { return IsIDName(name) && !recurs(name) })
	if slices.ContainsFunc(names, recurs) && (!hasID || t.knownNames(h) < 2) {
		return false
	}
	// Files that were joined have a row or more under each header.
	_, numbered := series(names)
	return copies == 1 || 2*copies <= len(t.rows) && (len(own) > 1 && t.knownNames(h) > 0 || numbered != nil || isPlural(names[0]))
}

func (t top) mayBeTitle(h int) bool {
	line := strings.Join(texts(t.rows[h]), "")
	return len(tally(filled(t.rows[h]))) <= max(titleCells, widest(t.rows)/2) && (strings.ContainsFunc(line, unicode.IsLetter) || isMeasure(grid.TextOf(line))) && t.isNew(h) || isComment(t.rows[h])
}

func isComment(r *grid.Row) bool {
	first := r.At(0).String()
	return first == "#" || first == "%" && r.Filled() > 1 || text.IsComment(first)
}

func (t top) knownNames(h int) (n int) {
	for _, name := range texts(t.rows[h]) {
		if stem, _, _ := numbered(name); name != "" && (roleOf(name) != unknown || isSlot(stem)) {
			n++
		}
	}
	return n
}

func (t top) isHeader(h int) bool {
	row := t.rows[h]
	sheet := Sheet{header: row}
	below := slices.DeleteFunc(slices.Clone(t.rows[h+1:]), sheet.isHeader)
	if isComment(row) {
		return false
	}
	return headsFlags(row, below) || isRange(row, below) || t.isNew(h) && (t.hasNames(h, below) || contrasts(row, below))
}

// hasNames reports whether row h is in the words that headers use.
func (t top) hasNames(h int, below []*grid.Row) bool {
	names := texts(t.rows[h])
	if stem, columns := series(names); columns != nil && stem != "" {
		own := tally(filled(t.rows[h]))
		for cell := range t.counts { // the items themselves may be item1, item2
			if s, _, ok := numbered(cell); ok && s == stem && own[cell] == 0 {
				return false
			}
		}
		if isSlot(stem) || stem == "node" || len(names) >= widest(below) {
			return true
		}
	}
	known, key := 0, false
	for _, name := range names {
		if role := roleOf(name); role != unknown && name != "" {
			known, key = known+1, key || role == item || role.isID() || role == node
		}
	}
	if len(names) == 1 {
		return isPlural(names[0]) || key && (among(" item product basket transaction subset sku ", letters(strings.TrimSuffix(strings.ToLower(names[0]), "s"))) || t.chance(h) < unlikelyWithNames)
	}
	if t.opts.Network && len(names) <= 3 && letters(strings.Join(names[len(names)-2:], "")) == "uv" {
		return true
	}
	return key && (known >= 2 && 2*known >= len(names) || isRectangular(below) && len(names) == widest(below) && (known >= 2 || names[0] == "" || t.chance(h) < unlikelyWithNames))
}

// headsFlags reports whether the row names columns of true and false.
func headsFlags(row *grid.Row, below []*grid.Row) bool {
	names := filled(row)
	if len(names) < 2 || areFlags(names) || 2*len(tally(names)) <= len(names) || extent(row)+1 < widest(below) {
		return false
	}
	below = where(below, func(r *grid.Row) bool { return !IsTotal(r) })
	flags, named, gaps := 0, 0, false
	for c := range extent(row) {
		values := column(below, c)
		if _, ok := mostlyFlags(values); ok && len(values) > 0 {
			flags++
			if !areFlags([]grid.Value{row.Cells[c].Value}) {
				named++
			}
		} else if len(values) > 0 && c > 1 {
			flags--
		}
	}
	for _, r := range below {
		// A list has no gaps, and no item twice.
		gaps = gaps || r.Filled() < extent(r) || !areDistinct(filled(r))
	}
	return flags > 0 && 2*named >= flags && (gaps || named == len(names) && !slices.ContainsFunc(names, isNumber) && isRectangular(below) && widest(below) == len(names))
}

// isRange reports whether the row is pandas' default header, 0, 1, 2, over
// rows that it cannot be one of.
func isRange(row *grid.Row, below []*grid.Row) bool {
	names := texts(row)
	indexed := names[0] == ""
	if indexed {
		names = names[1:]
	}
	for c, name := range names {
		if name != fmt.Sprint(c) {
			return false
		}
	}
	padded, worded := false, 0
	for _, r := range below {
		if len(r.Cells) != len(row.Cells) {
			return false
		}
		padded = padded || r.Filled() < len(r.Cells)
		if slices.ContainsFunc(filled(r), func(v grid.Value) bool { return strings.Trim(v.String(), "0123456789") != "" }) {
			worded++
		}
	}
	return len(below) > 0 && (indexed || padded || reaches(worded, len(below), nearlyAll)) && (len(names) > 1 || row.Number == 1)
}

// contrasts reports whether the row is words over a column of numbers, dates or lists.
func contrasts(row *grid.Row, below []*grid.Row) bool {
	names := filled(row)
	isWords := func(v grid.Value) bool {
		return !strings.ContainsAny(v.Text, "0123456789") || strings.ContainsAny(v.String(), " _")
	}
	if slices.ContainsFunc(names, func(v grid.Value) bool { return isNumber(v) || isMeasure(v) || text.IsList(v) || IsMissing(v) }) || !slices.ContainsFunc(names, isWords) {
		return false
	}
	for c := range extent(row) {
		values := column(below, c)
		typed := all(values, func(v grid.Value) bool { return isNumber(v) || isMeasure(v) })
		if reaches(len(values), len(below), nearlyAll) && len(values) >= fewTimes && typed || all(values, text.IsList) {
			return true
		}
	}
	return false
}

// chance estimates the probability that a row of data would be as new as row h.
func (t top) chance(h int) float64 {
	below, width := t.rows[h+1:], extent(t.rows[h])
	if width != widest(below) || !isRectangular(below) {
		return chanceOfNew(t.rows[h].Filled(), t.cellsBelow(h), t.counts)
	}
	chance := 1.0
	for c := range width {
		chance *= chanceOfNew(1, column(below, c), t.counts)
	}
	return chance
}

// withoutHeader finds titles directly above the data, and asks about a first
// row that is unlike the others.
func (t top) withoutHeader() (titles int, header bool, err error) {
	last := len(t.rows) - 1
	for titles < last && isComment(t.rows[titles]) {
		titles++
	}
	for h := titles; h < min(last, MaxTitles) && t.mayBeTitle(h) && t.words(h) > 1; h++ {
		if t.isSetApart(h) && t.rows[h].Filled() <= 2 && (t.chance(h) < unlikelyWithHint || t.rows[h].Filled() == 1 && t.words(h) > t.longestBelow(h)) {
			return h + 1, false, nil
		}
	}
	first, below := t.rows[titles], t.rows[titles+1:]
	isWord := func(v grid.Value) bool { return !strings.ContainsAny(v.Text, "0123456789") && !IsMissing(v) }
	if count(filled(first), isWord) > 1 && len(below) >= fewTimes && t.opts.Layout != OneHot && all(t.cellsBelow(titles), isNumber) {
		return titles + 1, false, nil
	}
	if titles == last || !t.isNew(titles) || count(filled(first), isNumber) > 0 {
		return titles, false, nil
	}
	// The more speaks for a title or a header, the less unlikely the row need be as data.
	doubtful := 0.0
	switch alone, wide := first.Filled() == 1, extent(first) >= widest(t.rows); {
	case alone && t.words(titles) > max(2, t.longestBelow(titles)):
		doubtful = unlikelyWithNames
	case alone && t.isSetApart(titles), !alone && wide && (t.opts.Layout == Long || t.opts.IDColumn != ""):
		doubtful = unlikelyWithHint
	case alone && t.words(titles) > 1:
		doubtful = unlikelyWithForm
	case !alone && wide:
		doubtful = unlikelyAlone
	}
	if t.chance(titles) >= doubtful {
		return titles, false, nil
	}
	return 0, false, &Doubt{fmt.Sprintf("line %d, %.60q, is unlike the lines below it", first.Number, strings.Join(texts(first), ", ")), []Reading{
		{If: "if it is a header", Header: "yes"}, {If: "if it is a title", Skip: first.Number}, {If: "if it is data", Header: "no"},
	}}
}

// isSetApart reports whether a blank line follows row h, and few others.
func (t top) isSetApart(h int) bool {
	gapAfter := func(h int) bool { return t.rows[h+1].Number > t.rows[h].Number+1 }
	return gapAfter(h) && rowsPerGap*(count(grid.All(len(t.rows)-1), gapAfter)-1) < len(t.rows)-1
}

func (t top) words(h int) int { return len(strings.Fields(strings.Join(texts(t.rows[h]), " "))) }

// longestBelow returns the most words in any cell below row h.
func (t top) longestBelow(h int) (words int) {
	for _, v := range t.cellsBelow(h) {
		words = max(words, len(strings.Fields(v.Text)))
	}
	return words
}

func (t top) cellsBelow(h int) []grid.Value {
	return cellsBeside(t.rows[h+1:], grid.All(widest(t.rows)), -1)
}

// isRectangular reports whether nearly all rows reach the same column.
func isRectangular(rows []*grid.Row) bool {
	extents, most := map[int]int{}, 0
	for _, r := range rows {
		extents[extent(r)]++
		most = max(most, extents[extent(r)])
	}
	return reaches(most, len(rows), nearlyAll)
}
