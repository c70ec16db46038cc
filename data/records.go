package data

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/dppfit/dppfit/data/internal/encode"
	"github.com/dppfit/dppfit/data/internal/grid"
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
		if names[a] = string(format); extension == names[a] {
			return format, nil
		}
	}
	return "", fmt.Errorf("%s: its name must end in one of %s", path, strings.Join(names, ", "))
}

// A Type is what a Field holds.
type Type = grid.Kind

// The types of field, with the Go values that they take.
const (
	Label   Type = grid.Text  // a string; the empty one is null
	Labels  Type = grid.List  // a []string
	Integer Type = grid.Int   // an int
	Number  Type = grid.Float // a float64; JSON has null for one that is not finite
)

// A Field is a column of results.
type Field struct {
	Name string
	Type Type
}

// A RecordWriter streams a table of results. In CSV, a label that a spreadsheet
// would run as a formula gets an apostrophe before it, which the readers remove.
type RecordWriter struct {
	out     *bufio.Writer
	encoder encode.Encoder
	fields  []Field
	row     []grid.Cell
	err     error // the first
}

// NewRecordWriter returns a writer of rows with these fields. An error shows in Write and Close.
func NewRecordWriter(w io.Writer, format Format, fields ...Field) *RecordWriter {
	r := &RecordWriter{out: bufio.NewWriterSize(w, 64<<10), fields: fields, row: make([]grid.Cell, len(fields))}
	columns := make([]grid.Column, len(fields))
	for c, field := range fields {
		columns[c] = grid.Column{Name: field.Name, Kind: field.Type}
	}
	switch format {
	case JSONLines:
		r.encoder = encode.JSONLines(r.out, columns)
	case CSV:
		r.encoder = encode.CSV(r.out, columns)
	case Parquet:
		r.encoder = encode.Parquet(r.out, columns)
	case Arrow:
		r.encoder, r.err = encode.Arrow(r.out, columns)
	default:
		r.err = fmt.Errorf("a table cannot be written as %q", format)
	}
	return r
}

// Write adds a row, with a value for each field.
func (r *RecordWriter) Write(values ...any) error {
	if len(values) != len(r.fields) {
		return fmt.Errorf("there are %d values for %d fields", len(values), len(r.fields))
	}
	for c, value := range values {
		var given Type
		switch v := value.(type) {
		case string:
			given, r.row[c].Value = Label, labelOf(v)
		case []string:
			given = Labels
			r.setLabels(c, v)
		case int:
			given, r.row[c].Value = Integer, grid.IntOf(int64(v))
		case float64:
			given, r.row[c].Value = Number, grid.FloatOf(v)
		}
		if given != r.fields[c].Type {
			return fmt.Errorf("the field %q cannot hold a %T", r.fields[c].Name, value)
		}
	}
	return r.writeRow()
}

func labelOf(s string) grid.Value {
	if s == "" {
		return grid.Value{}
	}
	return grid.TextOf(s)
}

func (r *RecordWriter) setLabels(c int, labels []string) {
	cell := &r.row[c]
	cell.Kind, cell.Items = grid.List, cell.Items[:0]
	for _, label := range labels {
		cell.Items = append(cell.Items, grid.TextOf(label))
	}
}

func (r *RecordWriter) writeRow() error {
	if r.err == nil {
		r.err = r.encoder.Write(r.row)
	}
	return r.err
}

// Close ends the file. It does not close the underlying writer.
func (r *RecordWriter) Close() error {
	if r.err == nil {
		r.err = r.encoder.Close()
	}
	if r.err == nil {
		r.err = r.out.Flush()
	}
	return r.err
}
