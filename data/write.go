package data

import (
	"errors"
	"io"

	"github.com/dppfit/dppfit/data/internal/collect"
	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/subset"
)

// A Writer streams subsets in a form that Read takes back with no options: an
// array a line in JSON Lines, a list column called items in Parquet and Arrow,
// and a long table of subset and item in CSV. Graphs are a table of graph,
// source and target in every format. Subsets and graphs are numbered from 1.
type Writer struct {
	records       *RecordWriter
	network, long bool
	weighted      bool
	weight        float64
	written       int64
	edges         [][2]string
	labels        []string
}

// NewWriter returns a Writer. An error shows when it writes or closes.
func NewWriter(w io.Writer, format Format, network bool) *Writer {
	return newWriter(w, format, network, false)
}

func newWriter(w io.Writer, format Format, network, weighted bool) *Writer {
	fields := []Field{{"items", Labels}}
	if network {
		fields = []Field{{"graph", Integer}, {"source", Label}, {"target", Label}}
	} else if format == CSV {
		fields = []Field{{"subset", Integer}, {"item", Label}}
	}
	if weighted {
		fields = append(fields, Field{"count", Number})
	}
	return &Writer{records: NewRecordWriter(w, format, fields...), network: network, long: format == CSV, weighted: weighted}
}

// Write adds a subset. The labels of a graph are edges, as in "a--b"; where a
// node's own name may hold "--", use WriteEdges or WriteItems.
func (w *Writer) Write(labels []string) error {
	switch {
	case w.network:
		w.edges = w.edges[:0]
		for _, label := range labels {
			source, target, err := collect.Nodes(label)
			if err != nil {
				return err
			}
			w.edges = append(w.edges, [2]string{source, target})
		}
		return w.WriteEdges(w.edges)
	case w.long:
		return w.spread(len(labels), func(a int) [2]string { return [2]string{labels[a]} })
	}
	w.records.setLabels(0, labels)
	return w.writeRow()
}

// WriteEdges adds a graph, given the two nodes of each edge.
func (w *Writer) WriteEdges(edges [][2]string) error {
	if !w.network {
		return errors.New("edges cannot be written among subsets of items")
	}
	return w.spread(len(edges), func(a int) [2]string { return edges[a] })
}

// WriteItems adds a subset of a catalogue, which may be a network's.
func (w *Writer) WriteItems(c subset.Catalogue, items []int32) error {
	if c.IsNetwork() {
		w.edges = w.edges[:0]
		for _, i := range items {
			u, v := subset.Ends(int(i))
			w.edges = append(w.edges, [2]string{c.Names()[u], c.Names()[v]})
		}
		return w.WriteEdges(w.edges)
	}
	w.labels = w.labels[:0]
	for _, i := range items {
		w.labels = append(w.labels, c.Label(int(i)))
	}
	return w.Write(w.labels)
}

// spread writes a row for each of n members, or one row of nulls for none.
func (w *Writer) spread(n int, member func(a int) [2]string) error {
	w.written++
	row := w.records.row
	row[0].Value = grid.IntOf(w.written)
	for a := range max(n, 1) {
		var labels [2]string
		if n > 0 {
			labels = member(a)
		}
		if row[1].Value = labelOf(labels[0]); w.network {
			row[2].Value = labelOf(labels[1])
		}
		if err := w.writeRow(); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) writeRow() error {
	if w.weighted {
		w.records.row[len(w.records.row)-1].Value = grid.FloatOf(w.weight)
	}
	return w.records.writeRow()
}

// Close ends the file. It does not close the underlying writer.
func (w *Writer) Close() error { return w.records.Close() }

// WriteTable writes each distinct subset once, as a Writer would, with its
// weight in a column called count. Read it back with that as the WeightColumn.
func WriteTable(w io.Writer, format Format, t *subset.Table) error {
	out := newWriter(w, format, t.Catalogue().IsNetwork(), true)
	for r, weight := range t.Weights() {
		out.weight = weight
		if err := out.WriteItems(t.Catalogue(), t.At(r)); err != nil {
			return err
		}
	}
	return out.Close()
}
