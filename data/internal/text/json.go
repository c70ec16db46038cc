package text

import (
	"errors"
	"io"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// records reads JSON: an array or an object a line, or one array of them.
type records struct {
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
		p.take("{")
		return p.peek() == '"' || p.peek() == '}'
	case '[':
		_, err := p.list(nil)
		if after, _, _ := strings.Cut(strings.ReplaceAll(p.rest[:min(len(p.rest), 80)], "\r", "\n"), "\n"); err == nil {
			return strings.Trim(after, " \t,") == ""
		}
		return true
	}
	return false
}

// afterNulls returns a parser at the first line that shows what the records are.
func afterNulls(text string) parser {
	for p := (parser{rest: text}); ; {
		if !p.take("null\n") && !p.take("null\r") {
			return p
		}
	}
}

func openJSON(in *lines) (*grid.Table, error) {
	r := &records{in: in, index: map[string]int{}}
	p := parser{rest: in.rest}
	if r.enclosed = p.take("[") && (p.peek() == '[' || p.peek() == '{'); r.enclosed {
		if err := r.skipSpace(); err != nil {
			return nil, err
		}
		r.p.take("[")
	} else {
		p = afterNulls(in.rest)
	}
	if r.objects = p.peek() == '{'; !r.objects {
		r.columns = []grid.Column{{Name: "items", Kind: grid.List}}
	}
	if r.enclosed {
		return &grid.Table{Reader: r, Format: "JSON", Lines: true}, nil
	}
	return &grid.Table{Reader: r, Format: "JSON Lines", Lines: true}, nil
}

func (r *records) Columns() []grid.Column {
	if r.columns == nil {
		return []grid.Column{}
	}
	return r.columns
}

// skipSpace moves to the next text, on whichever line it is.
func (r *records) skipSpace() (err error) {
	for r.p.peek() == 0 && err == nil {
		r.p.rest, err = r.in.next()
	}
	return err
}

func (r *records) Next([]int) (*grid.Row, error) {
	var err error
	if r.enclosed {
		err = r.nextElement()
	} else if r.p.rest, err = r.in.next(); err == nil && r.p.peek() == 0 {
		return &grid.Row{Number: r.in.number}, nil
	}
	if err != nil {
		return nil, err
	}
	r.row.Number = r.in.number
	if err := r.gather(); err != nil {
		return nil, err
	}
	if err = r.record(); err == nil && !r.enclosed {
		if r.p.take(","); r.p.peek() != 0 {
			err = r.p.unexpected()
		}
	}
	if err != nil {
		return nil, lineError(r.row.Number, err)
	}
	return &r.row, nil
}

// nextElement moves to the next element of the enclosing array, or returns io.EOF after the last.
func (r *records) nextElement() error {
	for {
		if err := r.skipSpace(); errors.Is(err, io.EOF) {
			return lineError(r.in.number, errCut)
		} else if err != nil {
			return err
		}
		if r.p.take("]") {
			if err := r.skipSpace(); err != nil {
				return err
			}
			return lineError(r.in.number, errors.New("the lists hold lists or objects, where a subset is a list of labels"))
		}
		if !r.p.take(",") {
			return nil
		}
	}
}

// gather joins the lines of a record that was printed over several.
func (r *records) gather() error {
	var joined []string
	size, depth := 0, 0
	for line := r.p.rest; ; {
		var quote byte
		for at := 0; at < len(line); at++ {
			switch c := line[at]; {
			case quote != 0 && c == '\\':
				at++
			case c == quote:
				quote = 0
			case quote != 0:
			case c == '"' || c == '\'' && at > 0 && strings.IndexByte("[(, ", line[at-1]) >= 0:
				quote = c
			case c == '[' || c == '{':
				depth++
			case c == ']' || c == '}':
				if depth--; depth <= 0 {
					at = len(line)
				}
			case depth == 0:
				at = len(line)
			}
		}
		if depth <= 0 {
			if joined != nil {
				r.p.rest = strings.Join(append(joined, line), "\n")
			}
			return nil
		}
		joined, size = append(joined, line), size+len(line)+16
		var err error
		if line, err = r.in.next(); errors.Is(err, io.EOF) || size > grid.MaxLine {
			if depth > grid.MaxNesting {
				return lineError(r.row.Number, errDeep)
			}
			return lineError(r.row.Number, errCut)
		} else if err != nil {
			return err
		}
	}
}

func (r *records) record() error {
	for len(r.row.Cells) < len(r.columns) {
		r.row.Cells = append(r.row.Cells, grid.Cell{})
	}
	for c := range r.row.Cells {
		r.row.Cells[c].Value, r.row.Cells[c].Items = grid.Value{}, r.row.Cells[c].Items[:0]
	}
	switch c := r.p.peek(); {
	case r.p.take("null"):
		return nil
	case c == '{' && r.objects:
		return r.members("")
	case c == '[' && !r.objects:
		return r.cell(0)
	case r.objects:
		return errors.New("it is not a JSON object, as the first line is")
	}
	return errors.New("it is not a JSON array, as the first line is")
}

// members reads an object. The columns of an inner one are named by their paths.
func (r *records) members(path string) error {
	return r.p.object(func(key string) error {
		if r.p.peek() == '{' {
			return r.members(path + key + ".")
		}
		c, known := r.index[path+key]
		if !known {
			if c = len(r.columns); c >= grid.MaxCells {
				return grid.ErrTooWide
			}
			name := strings.Clone(path + key)
			r.index[name], r.columns = c, append(r.columns, grid.Column{Name: name})
			r.row.Cells = append(r.row.Cells, grid.Cell{})
		}
		return r.cell(c)
	})
}

func (r *records) cell(c int) (err error) {
	cell := &r.row.Cells[c]
	if r.p.peek() == '[' {
		cell.Kind = grid.List
		cell.Items, err = r.p.list(cell.Items[:0])
	} else {
		cell.Value, err = r.p.value('}')
	}
	return err
}
