package layout

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// A Sheet is a table whose header, if it has one, has been found.
type Sheet struct {
	*grid.Table
	Names       []string // nil without a header
	Title       string   // the text above the header, or above the data
	header      *grid.Row
	repeats     bool        // a row that equals the header is one too
	start       int         // the number of the first row that may hold data
	rows        []*grid.Row // the first rows of data that are not empty
	pointGroups bool        // a point in a number may mark thousands
	width       int
}

// NewSheet names the columns of a table. For delimited text, find returns how
// many of the first filled rows are titles, and whether a header follows them.
func NewSheet(t *grid.Table, find func(rows []*grid.Row) (titles int, header bool, err error)) (*Sheet, error) {
	if t.Columns() != nil && len(t.Columns()) == 0 && !t.Lines {
		return nil, errors.New("it has no columns") // and nothing would bound its rows
	}
	s := &Sheet{Table: t}
	// Beside a list, the other columns are rarely needed, and can be large.
	if t.Lines || !slices.ContainsFunc(t.Columns(), func(c grid.Column) bool { return c.Kind == grid.List && !c.Aside }) {
		if err := s.look(); err != nil {
			return nil, err
		}
	}
	for _, column := range t.Columns() {
		s.Names = append(s.Names, column.Name)
	}
	if t.Columns() == nil && len(s.rows) > 0 {
		titles, header, err := find(s.rows)
		if err != nil {
			return nil, err
		}
		s.take(titles, header)
	}
	s.width = max(len(s.Names), widest(s.rows))
	s.pointGroups = s.mayGroupWithPoints()
	return s, nil
}

// look reads the first rows, once.
func (s *Sheet) look() error {
	if s.rows != nil {
		return nil
	}
	head, err := s.Head(grid.All(len(s.Columns())))
	s.rows = slices.DeleteFunc(append([]*grid.Row{}, head...), func(r *grid.Row) bool { return r.Filled() == 0 })
	return err
}

func (s *Sheet) take(titles int, header bool) {
	for _, r := range s.rows[:titles] {
		s.Title = strings.TrimSpace(s.Title + " " + strings.Join(texts(r), " "))
	}
	s.rows = s.rows[titles:]
	if titles > 0 {
		s.start = s.rows[0].Number
	}
	if !header {
		return
	}
	s.header, s.start = s.rows[0], s.rows[0].Number+1
	s.repeats = !s.mayBeData()
	s.rows = slices.DeleteFunc(s.rows[1:], func(r *grid.Row) bool { return s.repeats && s.isHeader(r) })
	s.Names = texts(s.header)
	// R's write.table gives its row names no column in the header.
	if n := len(s.Names); n > 1 && len(s.rows) > 1 && !isPlural(s.Names[n-1]) && areDistinct(column(s.rows, 0)) &&
		all(s.rows, func(r *grid.Row) bool { return extent(r) == n+1 }) {
		s.Names = append([]string{""}, s.Names...)
	}
}

// mayBeData reports whether a row that equals the header could be a subset.
func (s *Sheet) mayBeData() bool {
	below := where(s.rows, func(r *grid.Row) bool { return !s.isHeader(r) })
	seen := tally(cellsBeside(below, grid.All(widest(below)), -1))
	return isNumber(s.header.At(extent(s.header)-1).Value) && all(texts(s.header), func(name string) bool { return seen[name] > 0 })
}

func (s *Sheet) isHeader(r *grid.Row) bool {
	if len(r.Cells) != len(s.header.Cells) {
		return false
	}
	for c := range r.Cells {
		if r.Cells[c].Text != s.header.Cells[c].Text {
			return false
		}
	}
	return true
}

// Each visits the rows of data: not titles, and not the header, which files that were joined repeat.
func (s *Sheet) Each(wanted []int, visit func(*grid.Row) error) error {
	if s.start == 0 {
		return s.Table.Each(wanted, visit)
	}
	return s.Table.Each(wanted, func(r *grid.Row) error {
		if r.Number < s.start || s.repeats && s.isHeader(r) {
			return nil
		}
		return visit(r)
	})
}

// Width returns the number of columns in the header or the first rows.
func (s *Sheet) Width() int { return s.width }

// Sample returns the values that the first rows hold in a column.
func (s *Sheet) Sample(c int) []grid.Value { return column(s.rows, c) }

// IsList reports whether a column holds lists, or lists printed as text.
func (s *Sheet) IsList(c int) bool {
	return s.declared(c).Kind == grid.List || areLists(s.Sample(c))
}

func (s *Sheet) declared(c int) grid.Column {
	if c < len(s.Columns()) {
		return s.Columns()[c]
	}
	return grid.Column{}
}

// Name returns the name of a column, or its number from 1.
func (s *Sheet) Name(c int) string {
	if c < len(s.Names) && s.Names[c] != "" {
		return s.Names[c]
	}
	return strconv.Itoa(c + 1)
}

func (s *Sheet) role(c int) role {
	if c < len(s.Names) {
		return roleOf(s.Names[c])
	}
	return unknown
}

// find returns the column with a name or a number, or -1 if name is empty.
func (s *Sheet) find(setting, name string) (int, error) {
	if name == "" {
		return -1, nil
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, sameName} {
		matches := slices.DeleteFunc(grid.All(len(s.Names)), func(c int) bool { return !same(s.Names[c], name) })
		if len(matches) == 1 {
			return matches[0], nil
		} else if len(matches) > 1 {
			return 0, fmt.Errorf("%s %q: columns %d and %d both have that name; give the number instead", setting, name, matches[0]+1, matches[1]+1)
		}
	}
	if n, err := strconv.Atoi(name); err == nil && 1 <= n && n <= s.width {
		return n - 1, nil
	}
	for c, outer := range s.Names {
		if strings.HasPrefix(name, outer+".") && s.IsList(c) {
			return 0, fmt.Errorf("%s %q: the lists in %q are nested, which is not supported; write each subset as a list on its own line", setting, name, outer)
		}
	}
	if s.Names == nil {
		return 0, fmt.Errorf("%s %q: there is no such column. No header was found, so give a number: %s", setting, name, s.listing(grid.All(s.width)))
	}
	return 0, fmt.Errorf("%s %q: there is no such column among %s", setting, name, s.listing(grid.All(s.width)))
}

// findAll returns the columns in a list with commas between them. A name may itself hold commas.
func (s *Sheet) findAll(setting, list string) (columns []int, err error) {
	parts := strings.Split(list, ",")
	for len(parts) > 0 {
		n := len(parts)
		c, err := s.find(setting, strings.Join(parts, ","))
		for err != nil && n > 1 {
			n--
			c, err = s.find(setting, strings.Join(parts[:n], ","))
		}
		if err != nil {
			return nil, err
		}
		if c >= 0 && !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
		parts = parts[n:]
	}
	return columns, nil
}

// joined returns, for each of the first rows that has any, its cells in some columns as one value.
func (s *Sheet) joined(columns []int) (values []grid.Value) {
	for _, r := range s.rows {
		joined := ""
		for _, c := range columns {
			joined += r.At(c).String() + "\n"
		}
		if v := grid.TextOf(joined); !v.Empty() {
			values = append(values, v)
		}
	}
	return values
}

// listing names columns for a message, by their first values if there is no header.
func (s *Sheet) listing(columns []int) string {
	const most = 12
	var names []string
	for _, c := range columns[:min(most, len(columns))] {
		if values := s.Sample(c); s.Names == nil && len(values) > 0 {
			names = append(names, fmt.Sprintf("%d (%.24q)", c+1, values[0].String()))
		} else {
			names = append(names, fmt.Sprintf("%.40q", s.Name(c)))
		}
	}
	if len(columns) > most {
		names = append(names, fmt.Sprintf("and %d more", len(columns)-most))
	}
	return strings.Join(names, ", ")
}

// CheckWidth refuses a row with more cells than the table has columns.
func (s *Sheet) CheckWidth(r *grid.Row) error {
	width := len(s.Names)
	if s.Names == nil {
		width = s.width
	}
	if len(r.Cells) > width && s.Columns() == nil && extent(r) > width {
		return fmt.Errorf("it has %d cells, and the table has %d columns; %w", extent(r), width, errStray)
	}
	return nil
}

var errStray = errors.New("quote a cell that holds the separator, or check Options.Separator")

func column(rows []*grid.Row, c int) []grid.Value {
	var values []grid.Value
	for _, r := range rows {
		if cell := r.At(c); !cell.Empty() {
			values = append(values, cell.Value)
		}
	}
	return values
}

// extent returns the number of cells up to the last that is filled.
func extent(r *grid.Row) int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].Empty() {
		n--
	}
	return n
}

func widest(rows []*grid.Row) (n int) {
	for _, r := range rows {
		n = max(n, extent(r))
	}
	return n
}

func texts(r *grid.Row) []string {
	names := make([]string, extent(r))
	for c := range names {
		names[c] = r.Cells[c].String()
	}
	return names
}

func filled(r *grid.Row) []grid.Value {
	var values []grid.Value
	for _, cell := range r.Cells {
		if !cell.Empty() {
			values = append(values, cell.Value)
		}
	}
	return values
}
