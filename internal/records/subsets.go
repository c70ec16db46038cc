package records

import (
	"io"

	"github.com/dppfit/dppfit/subset"
)

// A SubsetWriter streams subsets in a form that data.Read takes back with no options:
// an array a line in JSON Lines, a list column called items in Parquet and Arrow,
// and a long table of subset and item in CSV. Graphs are a table of graph,
// source and target in every format. Subsets and graphs are numbered from 1.
type SubsetWriter struct {
	out    *Writer
	long   bool
	labels []string
}

// NewSubsetWriter returns a SubsetWriter. An error shows when it writes or closes.
func NewSubsetWriter(w io.Writer, format Format, network bool) *SubsetWriter {
	return newSubsetWriter(w, format, network)
}

func newSubsetWriter(w io.Writer, format Format, network bool, more ...Field) *SubsetWriter {
	fields := []Field{{"items", Labels}}
	if network {
		fields = []Field{{"graph", Integer}, {"source", Label}, {"target", Label}}
	} else if format == CSV {
		fields = []Field{{"subset", Integer}, {"item", Label}}
	}
	return &SubsetWriter{out: NewWriter(w, format, append(fields, more...)...), long: format == CSV}
}

// Write adds a subset that is no graph.
func (w *SubsetWriter) Write(labels []string) error {
	row := w.out.row
	if !w.long {
		row[0].labels = labels
		w.out.writeRow()
		return w.out.err
	}
	row[0].integer++
	if len(labels) == 0 {
		labels = []string{""} // a row with a null keeps the empty subset
	}
	for _, label := range labels {
		row[1].label = label
		w.out.writeRow()
	}
	return w.out.err
}

// WriteEdges adds a graph, given the two nodes of each edge.
func (w *SubsetWriter) WriteEdges(edges [][2]string) error {
	row := w.out.row
	row[0].integer++
	if len(edges) == 0 {
		edges = [][2]string{{}}
	}
	for _, edge := range edges {
		row[1].label, row[2].label = edge[0], edge[1]
		w.out.writeRow()
	}
	return w.out.err
}

// WriteItems adds a subset of a catalogue, which may be a network's.
func (w *SubsetWriter) WriteItems(c subset.Catalogue, items []int32) error {
	if c.IsNetwork() {
		edges := make([][2]string, len(items))
		for a, i := range items {
			u, v := subset.Ends(int(i))
			edges[a] = [2]string{c.Names()[u], c.Names()[v]}
		}
		return w.WriteEdges(edges)
	}
	w.labels = w.labels[:0]
	for _, i := range items {
		w.labels = append(w.labels, c.Label(int(i)))
	}
	return w.Write(w.labels)
}

// Close ends the file. It does not close the underlying writer.
func (w *SubsetWriter) Close() error { return w.out.Close() }

// WriteTable writes each distinct subset once, as a SubsetWriter would, with its weight in a column called count.
func WriteTable(to io.Writer, format Format, t *subset.Table) error {
	w := newSubsetWriter(to, format, t.Catalogue().IsNetwork(), Field{"count", Number})
	for r, weight := range t.Weights() {
		w.out.row[len(w.out.row)-1].number = weight
		if err := w.WriteItems(t.Catalogue(), t.At(r)); err != nil {
			return err
		}
	}
	return w.Close()
}
