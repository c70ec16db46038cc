package text

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// jsonReader reads JSON: an array or an object a line, or one array of them. It shares
// the parser of printed lists, since encoding/json would take several times as long.
type jsonReader struct {
	in       *lines
	p        parser
	enclosed bool // the records are the elements of one array
	objects  bool
	columns  []grid.Column
	index    map[string]int
	row      grid.Row
}

// isJSON reports whether the first line opens a record, and is not a row whose
// first label merely starts with a bracket.
func isJSON(in *lines) bool {
	p := afterNulls(in.rest)
	switch p.peek() {
	case '{':
		p.skip("{")
		return p.peek() == '"' || p.peek() == '}'
	case '[':
		_, err := p.list(nil)
		after := strings.TrimLeft(p.rest, " \t,")
		return err != nil || after == "" || after[0] == '\r' || after[0] == '\n'
	}
	return false
}

// afterNulls returns a parser at the first line that shows what the records are.
func afterNulls(text string) *parser {
	p := &parser{rest: text}
	for p.at("null\n") || p.at("null\r") {
		p.skip("null")
	}
	return p
}

func openJSON(in *lines) *grid.Table {
	r := &jsonReader{in: in, columns: []grid.Column{}, index: map[string]int{}}
	table := &grid.Table{Reader: r, Format: "JSON Lines", Lines: true}
	first := afterNulls(in.rest)
	if inner := (parser{rest: in.rest}); inner.at("[") {
		inner.skip("[")
		if inner.at("[") || inner.at("{") {
			first, r.enclosed, table.Format = &inner, true, "JSON"
			r.p.more = in
			r.p.skip("[")
		}
	}
	r.objects = first.at("{")
	if !r.objects {
		r.columns = []grid.Column{{Name: "items", Kind: grid.List}}
		r.row.Cells = make([]grid.Cell, 1)
	}
	return table
}

func (r *jsonReader) Columns() []grid.Column { return r.columns }

func (r *jsonReader) Next([]int) (*grid.Row, error) {
	next := r.nextLine
	if r.enclosed {
		next = r.nextElement
	}
	for c := range r.row.Cells {
		r.row.Cells[c].Value, r.row.Cells[c].Items = grid.Value{}, r.row.Cells[c].Items[:0]
	}
	r.p.pulled = 0
	row, err := next()
	return row, cmp.Or(r.p.failed, err)
}

// nextLine reads the record that starts on the next line.
func (r *jsonReader) nextLine() (*grid.Row, error) {
	line, err := r.in.next()
	if err != nil {
		return nil, err
	}
	r.p = parser{rest: line}
	if r.p.peek() == 0 {
		return &grid.Row{Number: r.in.number}, nil
	}
	r.p.more = r.in
	row, err := r.record()
	r.p.more = nil
	r.p.skip(",")
	if err == nil && r.p.peek() != 0 {
		err = lineError(row.Number, r.p.unexpected())
	}
	return row, err
}

// nextElement reads the next record of the enclosing array.
func (r *jsonReader) nextElement() (*grid.Row, error) {
	r.p.skip(",")
	if !r.p.at("]") {
		return r.record()
	}
	r.p.skip("]")
	if r.p.peek() != 0 {
		return nil, lineError(r.in.number, errors.New("the lists hold lists or objects, where a subset is a list of labels"))
	}
	return nil, io.EOF
}

func (r *jsonReader) record() (_ *grid.Row, err error) {
	first := r.p.peek()
	r.row.Number = r.in.number
	switch {
	case first == '{' && r.objects:
		err = r.members("")
	case first == '[' && !r.objects:
		err = r.cell(0)
	case first == 0:
		err = errCut
	case r.p.at("null"):
		r.p.skip("null")
	case r.objects:
		err = errors.New("it is not a JSON object, as the first line is")
	default:
		err = errors.New("it is not a JSON array, as the first line is")
	}
	if err != nil {
		return nil, lineError(r.row.Number, err)
	}
	return &r.row, nil
}

// members reads an object. The columns of an inner one are named by their paths.
func (r *jsonReader) members(path string) error {
	return r.p.object(func(key string) error {
		if r.p.peek() == '{' {
			return r.members(path + key + ".")
		}
		c, known := r.index[path+key]
		if !known {
			c = len(r.columns)
			if c >= grid.MaxCells {
				return grid.ErrTooWide
			}
			name := strings.Clone(path + key)
			r.index[name], r.columns = c, append(r.columns, grid.Column{Name: name})
			r.row.Cells = append(r.row.Cells, grid.Cell{})
		}
		return r.cell(c)
	})
}

func (r *jsonReader) cell(c int) (err error) {
	cell := &r.row.Cells[c]
	if r.p.peek() == '[' {
		cell.Kind = grid.List
		cell.Items, err = r.p.list(cell.Items[:0])
	} else {
		cell.Value, err = r.p.value('}')
	}
	return err
}
