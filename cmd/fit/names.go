package main

import (
	"io"
	"maps"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/naming"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/subset"
)

// nameFlags are --names and --name-column, with the names that they give.
type nameFlags struct {
	path, column string
	read         naming.Names
}

// named gives a command --names. Its JSON and its tables then have names with no
// more ado, and its text has them wherever it calls page.label.
func (a *app) named(cmd *cobra.Command) *cobra.Command {
	f, run := &a.nameFlags, cmd.RunE
	cmd.Flags().StringVar(&f.path, "names", "", "a `file` with a column of labels and one of names, to show beside them")
	cmd.Flags().StringVar(&f.column, "name-column", "", "the `column` of the names in that file (default recognised)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.load(cmd); err != nil {
			return err
		}
		a.names = f.read
		return run(cmd, args)
	}
	return cmd
}

func (f *nameFlags) load(cmd *cobra.Command) (err error) {
	switch {
	case f.path == "" && f.column != "":
		return usagef("--name-column is a column of the file that --names gives: add that, even if it is the file of the data")
	case f.path == "":
		return nil
	case f.path == "-":
		return usagef("--names takes a file, and not standard input")
	}
	// Not every command has these flags, and then they are empty.
	output, _ := cmd.Flags().GetString("output")
	encoding, _ := cmd.Flags().GetString("encoding")
	if err := checkNotInput(output, []string{f.path}); err != nil {
		return err
	}
	f.read, err = data.ReadNames(cmd.Context(), data.NameOptions{Column: f.column, Encoding: encoding}, f.path)
	return err
}

// nameItems returns the names to show: those of --names, and otherwise the stored ones.
// They are not cut down to the catalogue, since a request may bring new items.
func (a *app) nameItems(c subset.Catalogue, stored naming.Names) naming.Names {
	if a.nameFlags.path != "" && a.nameFlags.read.In(c) == nil && c.Len() > 0 {
		a.notice("%s names none of the items, such as %s: check which of its columns holds the labels.", a.nameFlags.path, shown(c.Label(0)))
	}
	names := naming.Names{}
	maps.Copy(names, stored)
	maps.Copy(names, a.nameFlags.read)
	a.names = names
	return names
}

// label returns a label as a page shows it, with its name if it has one.
func (p *page) label(label string) string { return shown(p.names.Show(label)) }

// labels returns some labels as a page shows them.
func (p *page) labels(labels []string) []string {
	all := make([]string, len(labels))
	for a, label := range labels {
		all[a] = p.label(label)
	}
	return all
}

// A sampleWriter writes subsets of a catalogue.
type sampleWriter interface {
	WriteItems(c subset.Catalogue, items []int32) error
	Close() error
}

// newSampleWriter adds a column of names only if --names asks for it, since samples are data for programs.
func (a *app) newSampleWriter(w io.Writer, format records.Format, network bool) sampleWriter {
	if a.nameFlags.path == "" {
		return records.NewSubsetWriter(w, format, network)
	}
	return namedSamples{records.NewNamedWriter(w, format, a.names, records.Field{Name: "items", Type: records.Labels})}
}

type namedSamples struct{ *records.Writer }

func (w namedSamples) WriteItems(c subset.Catalogue, items []int32) error {
	return w.Write(c.Labels(items))
}
