package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// The items of a list turn up in any column. A column of a table holds values
// of its own, which shows in one of three ways: it differs from the others in
// kind, its values keep apart from theirs, or it counts the rows.

// comparedColumns is enough to meet one of a table's own, and bounds the work on long lists.
const comparedColumns = 12

// hasOwnColumn reports whether some columns cannot all be places for items.
func (r *recogniser) hasOwnColumn(columns []int) bool {
	rows, sorted := distinctRows(r.rows, columns)
	if len(columns) < 2 || len(rows) < fewTimes {
		return false
	}
	isTable := isRectangular(r.rows) || r.isPadded()
	var groups [][]grid.Value // each full column, and then the rest together
	var rest []grid.Value
	for n, c := range columns {
		own := column(rows, c)
		if n >= comparedColumns || !reaches(len(own), len(rows), nearlyAll) {
			rest = append(rest, own...)
			continue
		}
		groups = append(groups, own)
		others := cellsBeside(rows, columns, c)
		if isTable && keepsApart(own, others, sorted) || n == 0 && (isOneOfAKind(own, others) || countsRows(own, others, sorted, isTable)) {
			return true
		}
	}
	return differInKind(groups, rest)
}

// differInKind reports whether one of the full columns holds numbers, measures
// or several items a cell, where another or the rest never does.
func differInKind(full [][]grid.Value, rest []grid.Value) bool {
	isPacked := func(v grid.Value) bool {
		at := strings.IndexAny(v.Text, "|;,")
		return at > 0 && !strings.HasPrefix(v.Text[at+1:], " ")
	}
	for _, kind := range []struct {
		is    func(grid.Value) bool
		share float64
	}{{isNumber, 1}, {isMeasure, 1}, {isPacked, 0.5}} { // many packed cells hold one item
		has, lacks := false, len(rest) >= fewTimes && count(rest, kind.is) == 0
		for _, values := range full {
			n := count(values, kind.is)
			has = has || n >= fewTimes && reaches(n, len(values), kind.share) && len(tally(values)) > 1
			lacks = lacks || n == 0
		}
		if has && lacks {
			return true
		}
	}
	return false
}

// shared returns how many of the distinct values are among the others.
func shared(own, others []grid.Value) (n int) {
	elsewhere := tally(others)
	for value := range tally(own) {
		n += min(1, elsewhere[value])
	}
	return n
}

// keepsApart reports whether values recur in their own column far more than in
// others. In a list, even a sorted one, they do both about as often.
func keepsApart(own, others []grid.Value, sorted bool) bool {
	counts, repeated := tally(own), 0
	for _, n := range counts {
		repeated += min(1, n-1)
	}
	if n := shared(own, others); n > 0 {
		return !sorted && repeated >= 2*n+manyTimes
	}
	surplus := len(own) - len(counts)
	return repeated > 1 && (surplus >= manyTimes || surplus >= fewTimes && inRuns(own))
}

// isOneOfAKind reports whether values never recur, although items such as the others would.
func isOneOfAKind(own, others []grid.Value) bool {
	fresh := len(own) - shared(own, others)
	return areDistinct(own) && reaches(fresh, len(own), nearlyAll) && chanceOfNew(fresh, others, tally(others)) < unlikelyAlone
}

// countsRows reports whether values rise as ids do: by one at each row or, in
// a table, in runs. The first items of sorted subsets rise too, if the rows are sorted.
func countsRows(own, others []grid.Value, sorted, isTable bool) bool {
	distinct, steps := len(tally(own)), 0
	for n := 1; n < len(own); n++ {
		before, last, _ := numbered(own[n-1].String())
		if stem, number, ok := numbered(own[n].String()); ok && stem == before && number == last+1 {
			steps++
		}
	}
	if distinct == len(own) {
		return distinct > fewTimes && steps == distinct-1 && (!sorted || 2*shared(own, others) < distinct || distinct > 2*manyTimes && !areDistinct(others))
	}
	return isTable && !sorted && distinct > fewTimes && (len(own) >= 2*distinct || len(own) > manyTimes && !reaches(distinct, len(own), nearlyAll)) && all(own, isNumber) && inRuns(own)
}

// distinctRows returns rows without their copies, and whether the columns of each are in increasing order.
func distinctRows(all []*grid.Row, columns []int) (rows []*grid.Row, sorted bool) {
	seen, byText, byNumber := map[string]bool{}, true, true
	for _, row := range all {
		key := strings.Join(texts(row), "\n")
		if !seen[key] {
			seen[key], rows = true, append(rows, row)
		}
		cells := cellsBeside([]*grid.Row{row}, columns, -1)
		for c := 1; c < len(cells); c++ {
			a, b := cells[c-1].String(), cells[c].String()
			byText, byNumber = byText && a < b, byNumber && isBefore(a, b)
		}
	}
	return rows, byText || byNumber
}

// isBefore orders numbers, and codes such as p9 and p10.
func isBefore(a, b string) bool {
	x, isNumber := grid.TextOf(a).Number()
	if y, both := grid.TextOf(b).Number(); isNumber && both {
		return x < y
	}
	return cmp.Or(len(a)-len(b), strings.Compare(a, b)) < 0
}

// cellsBeside returns what rows hold in all of some columns but one.
func cellsBeside(rows []*grid.Row, columns []int, but int) (values []grid.Value) {
	for _, row := range rows {
		within, _ := slices.BinarySearch(columns, len(row.Cells))
		for _, c := range columns[:within] {
			if c != but && !row.Cells[c].Empty() {
				values = append(values, row.Cells[c].Value)
			}
		}
	}
	return values
}

// isPadded reports whether every row has the same cells, and some have gaps: a table with missing values.
func (r *recogniser) isPadded() bool {
	return all(r.rows, func(row *grid.Row) bool { return len(row.Cells) == len(r.rows[0].Cells) }) && len(r.Sample(1)) == len(r.rows)
}
