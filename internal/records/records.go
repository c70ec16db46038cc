// Package records writes tables of results as CSV, JSON Lines, Parquet or Arrow.
package records

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/dppfit/dppfit/internal/naming"
)

// A Format is a kind of file that can be written, named by its extension.
type Format string

// The formats. NumPy holds only a Matrix.
const (
	JSONLines Format = ".jsonl"
	CSV       Format = ".csv"
	Parquet   Format = ".parquet"
	Arrow     Format = ".arrow"
	NumPy     Format = ".npy"
)

// FormatOf returns the format that a path's extension names, which must be one
// of those allowed. The default allows all but NumPy.
func FormatOf(path string, allowed ...Format) (Format, error) {
	if allowed == nil {
		allowed = []Format{Parquet, Arrow, JSONLines, CSV}
	}
	extension := strings.NewReplacer(".feather", ".arrow", ".ndjson", ".jsonl").Replace(strings.ToLower(filepath.Ext(path)))
	names := make([]string, len(allowed))
	for a, format := range allowed {
		names[a] = string(format)
		if extension == names[a] {
			return format, nil
		}
	}
	return "", fmt.Errorf("%s: its name must end in one of %s", path, strings.Join(names, ", "))
}

// A Type is what a Field holds.
type Type int

// The types of field, with the Go values that they take.
const (
	Label   Type = iota + 1 // a string; the empty one is null
	Labels                  // a []string
	Integer                 // an int
	Number                  // a float64; JSON has null for one that is not finite
)

// A Field is a column of results.
type Field struct {
	Name string
	Type Type
}

// A cell holds a value in the field for its type.
type cell struct {
	Type
	label   string
	labels  []string
	integer int
	number  float64
}

// An encoder writes one format to a buffer, which the Writer flushes.
type encoder interface {
	write(row []cell) error
	close() error
}

// A Writer streams a table of results. In CSV, a label that a spreadsheet
// would run as a formula gets an apostrophe before it, which the readers remove.
type Writer struct {
	out     *bufio.Writer
	encoder encoder
	row     []cell
	err     error // the first

	names naming.Names
	named []bool // whether names follow each given field
}

// NewWriter returns a writer of rows with these fields. An error shows in Write and Close.
func NewWriter(to io.Writer, format Format, fields ...Field) *Writer {
	w := &Writer{out: bufio.NewWriterSize(to, 64<<10), row: make([]cell, len(fields))}
	for c, field := range fields {
		w.row[c].Type = field.Type
	}
	switch format {
	case JSONLines:
		w.encoder = newJSONLines(w.out, fields)
	case CSV:
		w.encoder, w.err = newCSV(w.out, fields)
	case Parquet:
		w.encoder = newParquet(w.out, fields)
	case Arrow:
		w.encoder, w.err = newArrow(w.out, fields)
	default:
		w.err = fmt.Errorf("a table cannot be written as %q", format)
	}
	return w
}

// Write adds a row, with a value for each field.
func (w *Writer) Write(values ...any) error {
	values = w.withNames(values)
	if len(values) != len(w.row) {
		return fmt.Errorf("there are %d values for %d fields", len(values), len(w.row))
	}
	for c, value := range values {
		var given cell
		switch v := value.(type) {
		case string:
			given = cell{Type: Label, label: v}
		case []string:
			given = cell{Type: Labels, labels: v}
		case int:
			given = cell{Type: Integer, integer: v}
		case float64:
			given = cell{Type: Number, number: v}
		}
		if given.Type != w.row[c].Type {
			return fmt.Errorf("field %d cannot hold a %T", c+1, value)
		}
		w.row[c] = given
	}
	w.writeRow()
	return w.err
}

func (w *Writer) writeRow() {
	if w.err == nil {
		w.err = w.encoder.write(w.row)
	}
}

// Flush passes on the rows of text that have been written.
func (w *Writer) Flush() error {
	if b, isColumnar := w.encoder.(*batcher); isColumnar {
		b.writing.Wait()
	}
	if w.err == nil {
		w.err = w.out.Flush()
	}
	return w.err
}

// Close ends the file. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.err == nil {
		w.err = w.encoder.close()
	}
	return w.Flush()
}
