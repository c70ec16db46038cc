package layout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// bareRows plans text without a header: a subset a line, unless its columns mean something.
func (r *recogniser) bareRows() error {
	asked := r.opts.Layout == List
	switch {
	case len(r.free) == 1 && r.ID >= 0 && !asked:
		return r.inColumns(r.free)
	case r.width == 1:
		if !asked && r.opts.Separator == 0 && all(r.Sample(0), func(v grid.Value) bool { return strings.Count(v.Text, "::") > 1 }) {
			return errors.New(`is it divided by "::"? Pass Options.Separator ":" and count the empty columns too, or Options.Layout "list" if each line is one label`)
		}
		r.Packed = r.packing(0)
		if r.Packed != 0 {
			r.Items = r.free
			return nil
		}
	case asked:
	case r.areCounts(r.free):
		return errors.New(`many rows hold 0 or -1 several times. Pass Options.Layout "onehot" if the columns are items, or Options.Layout "list" if that is an item; if it is padding, leave those cells empty`)
	case r.ID >= 0 && !areDistinct(r.Sample(r.ID)), r.hasOwnColumn():
		return r.whichColumns()
	case r.ID < 0 && r.Weight != 0 && r.startsWithID():
		return fmt.Errorf(`does column 1 name the subsets? It starts with %.24q and never repeats. Pass Options.IDColumn "1" if it does, or Options.Layout "list" if it holds items`, r.Sample(0)[0].String())
	}
	r.Spill = true
	return nil
}

// hasOwnColumn reports whether a column holds values of its own kind, as a
// table's do. The items of a list turn up in any column.
func (r *recogniser) hasOwnColumn() bool {
	if !isRectangular(r.rows) && !r.isPadded() {
		return all(r.Sample(0), isMeasure) && !all(r.Sample(1), isMeasure) && len(r.rows) >= fewTimes
	}
	rows, sorted := r.distinctRows()
	everywhere := map[string]int{}
	for _, c := range r.free {
		for _, v := range column(rows, c) {
			everywhere[v.String()]++
		}
	}
	for _, c := range r.free {
		if values := column(rows, c); reaches(len(values), len(rows), nearlyAll) && (all(values, isMeasure) || keepsApart(values, everywhere, sorted)) {
			return true
		}
	}
	return isRectangular(r.rows) && (r.countsUp() || r.idsBesideWords())
}

// distinctRows returns the first rows without their copies, and whether each is in increasing order.
func (r *recogniser) distinctRows() (rows []*grid.Row, sorted bool) {
	seen, byText, byNumber := map[string]bool{}, true, true
	for _, row := range r.rows {
		cells := texts(row)
		if key := strings.Join(cells, "\n"); !seen[key] {
			seen[key], rows = true, append(rows, row)
			byText = byText && slices.IsSorted(cells)
			byNumber = byNumber && slices.IsSortedFunc(cells, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		}
	}
	return rows, byText || byNumber
}

// keepsApart reports whether values recur in their own column far more than in
// others. In a list, even a sorted one, they do both about as often.
func keepsApart(values []grid.Value, everywhere map[string]int, sorted bool) bool {
	counts := tally(values)
	repeated, shared := 0, 0
	for value, n := range counts {
		repeated, shared = repeated+min(1, n-1), shared+min(1, everywhere[value]-n)
	}
	if surplus := len(values) - len(counts); shared == 0 {
		return repeated >= 2 && (surplus >= manyTimes || surplus >= fewTimes && inRuns(values))
	}
	return !sorted && repeated >= 2*shared+manyTimes
}

// isPadded reports whether every row has the same cells, and some have gaps: a table with missing values.
func (r *recogniser) isPadded() bool {
	return (len(r.rows) == 0 || all(r.rows, func(row *grid.Row) bool { return len(row.Cells) == len(r.rows[0].Cells) })) && len(r.Sample(1)) == len(r.rows)
}

func (r *recogniser) samples(columns []int) (values []grid.Value) {
	for _, c := range columns {
		values = append(values, r.Sample(c)...)
	}
	return values
}

// idsBesideWords reports whether one column is numbers that repeat, and another has no number.
func (r *recogniser) idsBesideWords() bool {
	ids, words := false, false
	for _, c := range r.free {
		values := r.Sample(c)
		ids = ids || all(values, isNumber) && !areDistinct(values) && len(tally(values)) > 1
		words = words || len(values) > 0 && count(values, isNumber) == 0
	}
	return ids && words
}

// countsUp reports whether the first column rises in runs, as ids do, whatever
// the second holds. In a sorted list of sorted subsets it would be the smaller.
func (r *recogniser) countsUp() bool {
	ids := r.Sample(r.free[0])
	distinct := len(tally(ids))
	if len(r.free) < 2 || distinct <= fewTimes || reaches(distinct, len(ids), nearlyAll) || !all(ids, isNumber) || !inRuns(ids) {
		return false
	}
	byNumber, byText, twice := true, true, false
	for _, row := range r.rows {
		first, second := row.At(r.free[0]), row.At(r.free[1])
		a, _ := first.Number()
		b, _ := second.Number()
		byNumber, byText, twice = byNumber && a < b, byText && first.String() < second.String(), twice || a == b
	}
	return twice || !byNumber && !byText && len(ids) > manyTimes
}

// startsWithID reports whether the first cell of each row is one of a kind, unlike the other cells.
func (r *recogniser) startsWithID() bool {
	ids, others := r.Sample(0), r.samples(r.free[1:])
	if len(ids) <= fewTimes+1 || len(ids) < len(r.rows) || !areDistinct(ids) {
		return false
	}
	elsewhere, shared, steps := tally(others), 0, 0
	for n, id := range ids {
		shared += min(1, elsewhere[id.String()])
		stem, number, ok := numbered(id.String())
		if before, last, _ := numbered(ids[max(0, n-1)].String()); ok && stem == before && number == last+1 {
			steps++
		}
	}
	const usesOfAnItem = 1.5 // on average, even in a short list
	recur := reaches(len(others), len(elsewhere), usesOfAnItem)
	if steps == len(ids)-1 {
		return 2*shared < len(ids) && (recur || len(ids) >= 2*manyTimes) || len(ids) >= 2*manyTimes && recur
	}
	return !reaches(shared, len(ids), 1-nearlyAll) && (recur && len(ids) >= manyTimes || r.width == 2 && packing(others, false) != 0)
}

// checkLabels looks at the first labels of delimited text, where numbers are text too.
func (r *recogniser) checkLabels() error {
	if r.Columns() != nil || r.Layout == OneHot {
		return nil
	}
	labels := r.samples(r.where(grid.All(r.width), r.Holds))
	for _, v := range append(r.Sample(r.ID), labels...) {
		if isRounded(v) {
			return fmt.Errorf("%s is a long number that a spreadsheet has rounded, so different ones now look alike; export the column as text", v.String())
		}
	}
	ids := r.Sample(r.ID)
	r.NumericID = len(ids) > 0 && reaches(count(ids, isNumber), len(ids), nearlyAll)
	known := slices.DeleteFunc(slices.Clone(labels), IsMissing)
	if !all(known, isNumber) {
		if at := slices.IndexFunc(labels, IsMissing); at >= 0 {
			r.note("%q was read as a label; if it stands for a missing value, leave those cells empty", labels[at].String())
		}
		return nil
	}
	at := slices.IndexFunc(known, isMeasure)
	r.Numeric = at < 0
	if at >= 0 && r.opts.Layout == "" && r.opts.Column == "" && r.Layout != Edges {
		return fmt.Errorf("it holds %s, and fractions are not labels; if they are codes, pass Options.Layout %q", known[at].String(), r.Layout)
	}
	return nil
}
