package layout

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/text"
	"github.com/dppfit/dppfit/internal/lazy"
)

// Tables of numbers: features, and matrices.

func isNumeric(v grid.Value) bool {
	word := strings.ToLower(strings.TrimLeft(v.String(), "+-"))
	return IsMissing(v) || word == "inf" || word == "infinity" || v.Kind == grid.Bool || isNumber(grid.TextOf(strings.Replace(word, ",", ".", 1)))
}

var complexNumber = lazy.Regexp(`^\(?([-+]?[\d.]+([eE][-+]?\d+)?){1,2}[ij]\)?$`)

// IsComplex reports whether text is a complex number, as Python, R or MATLAB prints it.
func IsComplex(v grid.Value) bool {
	s := strings.TrimRight(v.Text, ") ")
	return (strings.HasSuffix(s, "i") || strings.HasSuffix(s, "j")) && complexNumber().MatchString(v.String())
}

// NumbersHeader is NewSheet's find for rows of numbers, each perhaps after a
// label. A header of numbers is found only if its first cell gives it away.
func NumbersHeader(rows []*grid.Row) (titles int, header bool, err error) {
	width := extent(rows[len(rows)-1])
	isData := func(v grid.Value) bool {
		return isNumeric(v) || IsComplex(v) || text.IsList(v) && strings.ContainsAny(v.Text, "0123456789")
	}
	isTitle := func(r *grid.Row) bool {
		return extent(r) < min(titleCells+1, width) && !all(filled(r), isData) && (r.Filled() == 1 || !isData(r.At(1).Value) && extent(r) < width-1)
	}
	for titles < min(len(rows)-1, MaxTitles) && isTitle(rows[titles]) {
		titles++
	}
	first := rows[titles]
	cells := filled(first)
	corner := first.At(0).String()
	switch {
	case len(cells) == 1 && width == 1, corner == "" && len(cells) < extent(first):
		return titles, !isNumber(cells[0]) || corner == "", nil
	case !all(cells[min(1, len(cells)-1):], isData):
		return titles, true, nil
	}
	// A word above a column of numbers, or a name beside 0, 1, 2.
	return titles, !isNumeric(cells[0]) && (all(column(rows[titles+1:], 0), isNumeric) || roleOf(corner) == index || IsItemName(corner) && all(cells[1:], isWhole)), nil
}

// AreDefaultNames reports whether names only number their columns, as 0, 1, 2 and V1, V2, V3 do.
func AreDefaultNames(names []string) bool {
	for _, from := range []string{"0", "V1", "column_0"} {
		stem, same := from[:len(from)-1], true
		for c, name := range names {
			same = same && name == stem+strconv.Itoa(c+int(from[len(stem)]-'0'))
		}
		if same {
			return true
		}
	}
	return false
}

// KeyColumn returns the column of a matrix that labels its rows, or -1.
func (s *Sheet) KeyColumn() int {
	for c := range s.width {
		values := s.Sample(c)
		if s.IsList(c) || c > 0 && s.Columns() == nil {
			continue
		}
		isIndex := s.role(c) == index && !sameName(s.Name(c), "index")
		isText := len(values) > 0 && values[0].Kind == grid.Text && !s.Lines
		isWords := !all(values, isNumeric) && !slices.ContainsFunc(values, func(v grid.Value) bool { return isNumeric(v) && !isWhole(v) })
		if isIndex || isText || isWords && len(values) > 0 || s.width == 2 && s.IsList(1-c) {
			return c
		}
		// Labels that are numbers show by matching the header.
		others := slices.Delete(slices.Clone(s.Names), min(c, len(s.Names)), min(c+1, len(s.Names)))
		if n := len(values); n > 0 && n <= len(others) && (n > 1 || s.width == 2 && len(s.rows) == 1) && slices.EqualFunc(values, others[:n], func(v grid.Value, name string) bool { return v.String() == name }) {
			return c
		}
	}
	return -1
}

func isWhole(v grid.Value) bool {
	return v.Kind == grid.Int || strings.Trim(v.String(), "0123456789") == ""
}

// FeatureColumns returns the column of the labels, and those of the numbers.
func (s *Sheet) FeatureColumns() (label int, numbers []int, err error) {
	lists := where(grid.All(s.width), s.IsList)
	scalars := where(grid.All(s.width), func(c int) bool { return !s.IsList(c) })
	plain := where(scalars, func(c int) bool { return s.role(c) != index })
	indices := where(scalars, func(c int) bool { return s.role(c) == index })
	if s.width < 2 || len(scalars) == 0 {
		return 0, nil, errors.New("features need a label and numbers in each row")
	} else if len(lists) > 1 {
		return 0, nil, fmt.Errorf("the columns %s all hold lists; keep only the one with the features", s.listing(lists))
	}
	whole := func(c int) bool { return all(s.Sample(c), isWhole) && areDistinct(s.Sample(c)) }
	label = slices.Concat(
		where(plain, func(c int) bool { return s.role(c) == item && !slices.ContainsFunc(s.Sample(c), isMeasure) }),
		where(plain, func(c int) bool { return s.role(c) == someID }),
		where(scalars, func(c int) bool { return s.Sample(c) != nil && !isNumeric(s.Sample(c)[0]) }),
		where(plain[:min(1, len(plain))], func(c int) bool { return len(lists) > 0 || whole(c) }),
		indices, scalars)[0]
	if len(lists) == 1 {
		return label, lists, nil
	}
	numbers = where(plain, func(c int) bool { return c != label })
	if len(indices) == 0 && slices.ContainsFunc(s.Sample(label), func(v grid.Value) bool { return isNumber(v) && isMeasure(v) }) && all(s.Sample(label), isNumber) {
		return 0, nil, errors.New("no column holds labels; put each item's label before its numbers")
	}
	return label, numbers, nil
}

var (
	pointGrouped = lazy.Regexp(`^ *-?[1-9]\d{0,2}\.\d{3} *$`)
	decimalComma = lazy.Regexp(`^ *-?\d+,\d+ *$`)
)

// mayGroupWithPoints reports whether text is divided by semicolons or tabs, as where
// decimals have commas, and its first rows hold no point that must be a decimal one.
func (s *Sheet) mayGroupWithPoints() bool {
	if s.Separator != ';' && s.Separator != '\t' {
		return false
	}
	commas := s.Separator == ';'
	for _, v := range cellsBeside(s.rows, grid.All(s.width), -1) {
		if strings.Contains(v.Text, ".") && isNumber(v) && !pointGrouped().MatchString(v.Text) {
			return false
		}
		commas = commas || strings.Contains(v.Text, ",") && decimalComma().MatchString(v.Text)
	}
	return commas
}

// CheckPoint refuses a number such as 1.200, where the file may mean 1200 by it.
func (s *Sheet) CheckPoint(v grid.Value) error {
	if s.pointGroups && pointGrouped().MatchString(v.Text) {
		return fmt.Errorf("%s could have a decimal point or a separator of thousands; write it with a decimal comma, or without the point", v.String())
	}
	return nil
}
