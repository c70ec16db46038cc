package layout

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/text"
)

const (
	maxTitles     = 12 // rows of text that are looked for above a header
	titleCells    = 3  // a title may hold separators, as in "Sales, March, 2026"
	rowsPerGap    = 5  // where blank lines are more common, they set nothing apart
	rowsPerHeader = 3  // files that were joined have some rows under each header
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
	for h := range min(len(rows), maxTitles+1) {
		if t.hasNamed(h) {
			return h, true, nil
		}
	}
	for h := 0; h < min(len(rows), maxTitles+1) && (h == 0 || t.mayBeTitle(h-1)); h++ {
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
	if o.Layout == OneHot && !all(filled(rows[0]), func(v grid.Value) bool { _, ok := Count(v); return ok || IsMissing(v) }) && o.IDColumn != "1" {
		return 0, true, nil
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
		if name != "" && !isNumber(grid.TextOf(name)) {
			found = count(names, func(n string) bool { return sameName(n, name) }) > 0
			if !found {
				return false
			}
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
	return copies == 1 || rowsPerHeader*copies <= len(t.rows) && len(own) > 1 && t.knownNames(h) > 0
}

func (t top) mayBeTitle(h int) bool {
	line := strings.Join(texts(t.rows[h]), "")
	return t.rows[h].Filled() <= max(titleCells, widest(t.rows)/2) && (strings.ContainsFunc(line, unicode.IsLetter) || isMeasure(grid.TextOf(line))) && t.isNew(h) || isComment(t.rows[h])
}

func isComment(r *grid.Row) bool {
	first := r.At(0).String()
	return first == "#" || strings.HasPrefix(first, "# ")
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
		if isSlot(stem) || stem == "node" || len(names) >= widest(below) && t.chance(h) < unlikelyWithForm {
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

// chance estimates the probability that a row of data would be as new as row
// h, from the share of cells below it that occur once.
func (t top) chance(h int) float64 {
	share := func(values []grid.Value) float64 {
		once := 0
		for _, v := range values {
			if t.counts[v.String()] == 1 {
				once++
			}
		}
		return float64(once+1) / float64(len(values)+1)
	}
	below := t.rows[h+1:]
	if width := extent(t.rows[h]); width == widest(below) && isRectangular(below) {
		chance := 1.0
		for c := range width {
			chance *= share(column(below, c))
		}
		return chance
	}
	var values []grid.Value
	for _, r := range below {
		values = append(values, filled(r)...)
	}
	return math.Pow(share(values), float64(t.rows[h].Filled()))
}

// withoutHeader finds titles directly above the data, and asks about a first
// row that is unlike the others.
func (t top) withoutHeader() (titles int, header bool, err error) {
	for titles < len(t.rows)-1 && isComment(t.rows[titles]) {
		titles++
	}
	isPhrase := func(h int) bool { return strings.Contains(strings.Join(texts(t.rows[h]), " "), " ") }
	gapAfter := func(h int) bool { return t.rows[h+1].Number > t.rows[h].Number+1 }
	gaps := 0
	for h := range len(t.rows) - 1 {
		if gapAfter(h) {
			gaps++
		}
	}
	for h := titles; h < min(len(t.rows)-1, maxTitles) && t.mayBeTitle(h) && isPhrase(h); h++ {
		if gapAfter(h) && rowsPerGap*gaps < len(t.rows) && t.chance(h) < unlikelyWithHint && t.rows[h].Filled() <= 2 {
			return h + 1, false, nil
		}
	}
	first := t.rows[titles]
	if titles == len(t.rows)-1 || !t.isNew(titles) || slices.ContainsFunc(filled(first), isNumber) {
		return titles, false, nil
	}
	words, longest := len(strings.Fields(strings.Join(texts(first), " "))), 0
	for _, r := range t.rows[titles+1:] {
		for _, v := range filled(r) {
			longest = max(longest, len(strings.Fields(v.Text)))
		}
	}
	chance, setApart := t.chance(titles), gapAfter(titles) && rowsPerGap*gaps < len(t.rows)
	likeTitle := first.Filled() == 1 && (words > max(2, longest) && (chance < unlikelyWithNames || setApart) || words > 1 && chance < unlikelyWithForm || setApart && chance < unlikelyWithHint)
	likeHeader := first.Filled() > 1 && extent(first) >= widest(t.rows) && (chance < unlikelyAlone || chance < unlikelyWithHint && (t.opts.Layout == Long || t.opts.IDColumn != ""))
	if likeTitle || likeHeader {
		return 0, false, fmt.Errorf(`line %d, %.60q, is unlike the lines below it. Pass Options.Header "yes" if it is a header, Options.Skip %[1]d if it is a title, or Options.Header "no" if it is data`,
			first.Number, strings.Join(texts(first), ", "))
	}
	return titles, false, nil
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
