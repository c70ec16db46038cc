// Package data reads subsets from the files that people have.
//
// It knows Parquet, Arrow, CSV and its kin, and JSON, compressed or not, and in
// each a list a row, a long table, one-hot columns and a table of edges. Where
// a file leaves doubt, the error lists its columns and names the field of
// Options that settles it.
package data

import (
	"cmp"
	"io"

	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/data/internal/source"
	"github.com/dppfit/dppfit/data/internal/text"
)

// Options describe data. The zero value serves any file that leaves no doubt.
// A column is given by its name, in any case, or by its number from 1.
type Options struct {
	Layout       string   // "list", "long" or "onehot"
	Column       string   // the items; several columns have commas between them
	IDColumn     string   // the subset in a long table, or the graph in a table of edges; several columns likewise
	WeightColumn string   // how often the row occurs
	EdgeColumns  []string // the two nodes of an edge; implies Network
	Network      bool     // the subsets are graphs

	Separator string // one character, "::", or comma, semicolon, tab, space, pipe or none
	Encoding  string // of text, if it is not UTF-8 and has no byte order mark
	Header    string // "yes" or "no": whether delimited text has one
	Skip      int    // lines to pass over at the top of text
	Comment   string // starts the lines of text to pass over; "none" says that every line is data
	KeepEmpty bool   // a blank line is an empty subset

	// Items is the whole catalogue or, for a network, the nodes. A subset that
	// holds anything else is an error. Nil stands for the labels that are seen.
	Items []string

	// Known is the labels of a model that the subsets are meant for. It allows others.
	// Where it or Items is 0, 1, 2 and so on, one-hot columns without a header are numbered so too.
	Known []string

	Stdin   io.Reader // what the path "-" reads; nil is os.Stdin
	Threads int       // 1 keeps all work on the calling goroutine
}

// Check reports an option that is wrong whatever the file. Reading checks it too.
func (o Options) Check() error {
	return cmp.Or(o.source().Text.Check(), o.layout().Check())
}

func (o Options) source() source.Options {
	return source.Options{Stdin: o.Stdin, Text: text.Options{Encoding: o.Encoding, Separator: o.Separator, Skip: o.Skip, Comment: o.Comment}}
}

func (o Options) layout() layout.Options {
	separator, _ := text.SeparatorNamed(o.Separator) // Check reports a bad one
	l := layout.Options{
		Layout: o.Layout, Column: o.Column, IDColumn: o.IDColumn, WeightColumn: o.WeightColumn,
		Network: o.Network, Header: o.Header, Separator: separator, Known: o.Known,
	}
	if o.Items != nil {
		l.Known = o.Items
	}
	if len(o.EdgeColumns) > 0 {
		l.EdgeColumns = o.EdgeColumns
	}
	return l
}

// A Summary says what was read, and what was skipped or merged on the way.
type Summary struct {
	Files   []File
	Rows    int // of data, without titles and headers
	Subsets int // before equal ones are merged, and whatever their weights

	Blank      int // rows that hold no subset: blank lines, null lists, rows of empty cells
	ZeroWeight int // rows skipped for their weight
	EmptyItems int // null or empty items, which were dropped
	Repeats    int // items that their subset already held

	// Notes are sentences about choices that the user may want to check.
	Notes []string
}

// A File says how one file was read.
type File struct {
	Path        string
	Format      string // such as "Parquet" or "text separated by commas"
	Layout      string // "list", "long", "onehot" or "edges"
	Description string // the layout in words, with its columns
}
