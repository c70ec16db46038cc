package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/subset"
)

// dataFlags are the flags of every command that reads subsets.
type dataFlags struct {
	opts data.Options

	// items is the file of the whole catalogue. Not every command has a flag for it.
	items string
}

func (f *dataFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.opts
	flags.StringVar(&o.Layout, "layout", "", "how the table holds subsets: `list`, long or onehot (default recognised)")
	flags.Var((*columnsFlag)(&o.Column), "column", "the `column` of the items, by name or by number from 1")
	flags.Var((*columnsFlag)(&o.IDColumn), "id-column", "the `column` that names the subset in a long table, or several, as in member,date")
	flags.StringVar(&o.WeightColumn, "weight-column", "", "the `column` that says how often a row occurs")
	flags.StringSliceVar(&o.EdgeColumns, "edge-columns", nil, "the two `columns` of a table of edges, as in source,target")
	flags.StringVar(&o.Separator, "separator", "", "the `character` between the cells of a text file (default recognised)")
	flags.StringVar(&o.Encoding, "encoding", "", "the `name` of a text file's encoding (default UTF-8)")
	flags.StringVar(&o.Header, "header", "", "whether a text file has a header: `yes` or no (default recognised)")
	flags.IntVar(&o.Skip, "skip", 0, "pass over the first `N` lines of a text file")
	flags.StringVar(&o.Comment, "comment", "", "pass over the lines of a text file that start with this `mark`")
	flags.BoolVar(&o.KeepEmpty, "keep-empty", false, "take a blank line for an empty subset")
}

// A columnsFlag names columns, with commas between them or by being repeated.
type columnsFlag string

func (f *columnsFlag) Set(columns string) error {
	if *f != "" {
		*f += ","
	}
	*f += columnsFlag(columns)
	return nil
}

func (f *columnsFlag) String() string { return string(*f) }

func (*columnsFlag) Type() string { return "stringSlice" }

// dataOptions returns the flags as the data package takes them, with the
// catalogue read. The subsets are a network's edges if network is set.
func (a *app) dataOptions(ctx context.Context, f *dataFlags, network bool) (opts data.Options, err error) {
	if err := f.opts.Check(); err != nil {
		return opts, usageError{err}
	}
	if f.items != "" && f.opts.Items == nil {
		f.opts.Items, err = data.ReadItems(ctx, f.opts, f.items)
		if err != nil {
			return opts, err
		}
	}
	opts = f.opts
	opts.Network, opts.Threads, opts.Known = network, a.threads, a.known
	return opts, nil
}

// readSubsets reads the files as one table, and says how.
func (a *app) readSubsets(ctx context.Context, f *dataFlags, paths []string, network bool) (*subset.Table, error) {
	opts, err := a.dataOptions(ctx, f, network)
	if err != nil {
		return nil, err
	}
	defer a.within("reading %s", filesInWords(paths))()
	table, summary, err := data.Read(ctx, opts, paths...)
	if err != nil {
		return nil, err
	}
	a.noticeRead(summary)
	if table.Len() >= vastTable {
		debug.SetGCPercent(tightGarbage)
	}
	return table, nil
}

// tightGarbage is the percentage by which the heap may grow between collections, once it holds a log or
// vastTable subsets. Go's default would double their memory. They hold few pointers, so collecting is cheap.
const tightGarbage, vastTable = 15, 1_000_000

// scanSubsets visits each subset of the files in turn, and says how they were read.
func (a *app) scanSubsets(ctx context.Context, f *dataFlags, paths []string, network bool, visit func(data.Row) error) error {
	opts, err := a.dataOptions(ctx, f, network)
	if err != nil {
		return err
	}
	defer a.within("going through %s", filesInWords(paths))()
	summary, err := data.Scan(ctx, opts, visit, paths...)
	if err == nil {
		a.noticeRead(summary)
	}
	return err
}

func filesInWords(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return counted(len(paths), "file")
}

func (a *app) noticeRead(s data.Summary) {
	for _, how := range readings(s) {
		a.notice("Read %s.", how)
	}
	if skipped := leftOut(s); skipped != "" {
		a.notice("Left out %s.", skipped)
	}
	for _, note := range s.Notes {
		a.notice("%s.", note)
	}
}

// readings says how the files were read, once for each run of them that is alike.
func readings(s data.Summary) (lines []string) {
	for files := s.Files; len(files) > 0; {
		first, alike := files[0], 1
		for alike < len(files) && files[alike].Format == first.Format && files[alike].Description == first.Description {
			alike++
		}
		if alike > 1 {
			first.Path += " and " + counted(alike-1, "more file")
		}
		lines, files = append(lines, fmt.Sprintf("%s as %s: %s", first.Path, first.Format, first.Description)), files[alike:]
	}
	return lines
}

// leftOut lists what was skipped, or returns "".
func leftOut(s data.Summary) string {
	var parts []string
	for _, part := range []struct {
		n    int
		noun string
	}{{s.Blank, "blank row"}, {s.ZeroWeight, "zero-weight row"}, {s.EmptyItems, "empty item"}, {s.Repeats, "repeated item"}} {
		if part.n > 0 {
			parts = append(parts, counted(part.n, part.noun))
		}
	}
	return strings.Join(parts, ", ")
}
