package main

import (
	"context"
	"io"
	"slices"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/records"
)

const tableFormats = ": .parquet, .arrow, .jsonl or .csv"

// checkTable is check for a table, and returns its format. Standard output takes JSON Lines.
func (o *outputFlags) checkTable(inputs ...string) (records.Format, error) {
	if o.path == "" {
		return records.JSONLines, nil
	}
	format, err := records.FormatOf(o.path)
	if err != nil {
		return format, usageError{err}
	}
	return format, o.check(inputs...)
}

// stream is write or, without a path, writes to standard output.
func (a *app) stream(ctx context.Context, path string, write func(io.Writer) error) error {
	if path == "" {
		return write(stoppable{ctx, a.stdout})
	}
	return a.write(ctx, path, write)
}

// printWritten tells of a stream of subsets that went to a file.
func (a *app) printWritten(path string, subsets int) error {
	if path == "" {
		return nil
	}
	return a.print(map[string]any{"output": path, "subsets": subsets}, func(p *page) {
		p.field("Wrote", "%s to %s", counted(subsets, "subset"), path)
	})
}

// A numberedRow is a subset of the data, with its place among them from 1.
type numberedRow struct {
	data.Row
	place int
}

// newNumberedRow keeps a row, whose slices its reader will use again.
func newNumberedRow(row data.Row, place int) numberedRow {
	row.Labels, row.Edges = slices.Clone(row.Labels), nil
	return numberedRow{row, place}
}

// newRowWriter returns a writer of results, whose first fields tell which subset each is about.
func (a *app) newRowWriter(w io.Writer, format records.Format, fields ...records.Field) *records.Writer {
	which := []records.Field{{Name: "subset", Type: records.Integer}, {Name: "row", Type: records.Integer}, {Name: "id", Type: records.Label}}
	return records.NewNamedWriter(w, format, a.names, append(which, fields...)...)
}

func (r numberedRow) write(out *records.Writer, values ...any) error {
	return out.Write(append([]any{r.place, r.Number, r.ID}, values...)...)
}

// note returns the text of a reason why a subset has no result, if there is one.
func note(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// scanBatches reads subsets in the order of their files, and hands them on that many at a time.
func (a *app) scanBatches(ctx context.Context, f *dataFlags, paths []string, network bool, size int, visit func([]numberedRow) error) error {
	var batch []numberedRow
	places := 0
	err := a.scanSubsets(ctx, f, paths, network, func(row data.Row) error {
		places++
		batch = append(batch, newNumberedRow(row, places))
		if len(batch) < size {
			return nil
		}
		full := batch
		batch = batch[:0]
		return visit(full)
	})
	if err != nil {
		return err
	}
	return visit(batch)
}
