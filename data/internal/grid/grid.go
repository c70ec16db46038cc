// Package grid is what every file format is read into: rows of cells. The rules
// of each layout are written against it, and so only once.
package grid

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Limits on what a file may hold.
const (
	MaxLine    = 64 << 20 // bytes in a line or a record of text
	MaxCells   = 1 << 20  // cells in a row, or values in a list
	MaxNesting = 64       // levels of brackets, or of a schema
)

// ErrTooWide reports a row beyond MaxCells.
var ErrTooWide = fmt.Errorf("it holds more than %d values, which is the limit", MaxCells)

// A Column is a column that a file declares.
type Column struct {
	Name string
	// Kind is List or Other if every cell is, and otherwise says nothing.
	Kind Kind
	// Aside marks a column that is used only when it is asked for, or when
	// nothing else would serve: a part of a map, or a partition's key.
	Aside bool
}

// A Row is the cells of a row, by column. A blank line has none.
type Row struct {
	Number int // the line of a text file, or the row of another, from 1
	Cells  []Cell
}

var null Cell

// At returns the cell of a column, which is null beyond the row's end.
func (r *Row) At(column int) *Cell {
	if uint(column) < uint(len(r.Cells)) {
		return &r.Cells[column]
	}
	return &null
}

// Filled returns the number of cells that are not empty.
func (r *Row) Filled() int {
	n := 0
	for c := range r.Cells {
		if !r.Cells[c].Empty() {
			n++
		}
	}
	return n
}

func (r *Row) clone() *Row {
	cells := slices.Clone(r.Cells)
	for c := range cells {
		cell := &cells[c]
		cell.Text, cell.Items = strings.Clone(cell.Text), slices.Clone(cell.Items)
		for a := range cell.Items {
			cell.Items[a].Text = strings.Clone(cell.Items[a].Text)
		}
	}
	return &Row{r.Number, cells}
}

// A Reader reads one format.
type Reader interface {
	// Columns returns the columns met so far, or nil for delimited text,
	// whose header is a row like any other.
	Columns() []Column
	// Next returns the next row, valid until the next call, or io.EOF. It need
	// only fill the wanted columns, and no call wants more than the one before.
	Next(wanted []int) (*Row, error)
}

// A Table is an open file whose first rows can be looked at before it is read.
type Table struct {
	Reader
	Format string // in words, such as "Parquet"
	Lines  bool   // rows are numbered by their lines
	// Separator is what divides the cells of delimited text, and otherwise 0.
	Separator byte
	head      []*Row
	ended     bool
}

// The head of a table ends at whichever of these comes first.
const (
	headRows   = 1000
	headCells  = 1 << 20
	valueBytes = 32 // text counts as the values that would take its memory
)

// Head returns the first rows, which Next will return again.
func (t *Table) Head(wanted []int) ([]*Row, error) {
	for cells := 0; !t.ended && len(t.head) < headRows && cells < headCells; {
		row, err := t.Next(wanted)
		t.ended = errors.Is(err, io.EOF)
		if t.ended {
			break
		} else if err != nil {
			return nil, err
		}
		t.head = append(t.head, row.clone())
		for _, cell := range row.Cells {
			cells += 1 + len(cell.Items) + len(cell.Text)/valueBytes
		}
	}
	return t.head, nil
}

// Start returns a table of the first rows alone, without those up to a number. It leaves t as it is.
func (t *Table) Start(after int) (*Table, error) {
	head, err := t.Head(All(len(t.Columns())))
	start := *t
	start.head, start.ended = slices.DeleteFunc(slices.Clone(head), func(r *Row) bool { return r.Number <= after }), true
	return &start, err
}

// Each calls visit with every row, and adds the row's place to its error.
func (t *Table) Each(wanted []int, visit func(*Row) error) error {
	for {
		var row *Row
		var err error
		switch {
		case len(t.head) > 0:
			row, t.head = t.head[0], t.head[1:]
		case t.ended:
			return nil
		default:
			row, err = t.Next(wanted)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
		if err := visit(row); err != nil {
			return fmt.Errorf("%s: %w", t.Place(row.Number), err)
		}
	}
}

// Place names a row in a message.
func (t *Table) Place(number int) string {
	if t.Lines {
		return fmt.Sprint("line ", number)
	}
	return fmt.Sprint("row ", number)
}

// All returns the numbers of n columns.
func All(n int) []int {
	all := make([]int, n)
	for c := range all {
		all[c] = c
	}
	return all
}
