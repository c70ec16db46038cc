package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/subset"
)

// dataFlags are the flags of every command that reads subsets.
type dataFlags struct {
	layout       string
	column       string
	idColumn     string
	weightColumn string
	edgeColumns  []string
	separator    string
	encoding     string
	keepEmpty    bool

	// items is the file of the whole catalogue. Only train has a flag for it.
	items string
}

func (f *dataFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.layout, "layout", "", "how the table holds subsets: `list`, long or onehot (default recognised)")
	flags.StringVar(&f.column, "column", "", "the `column` of the items, by name or by number from 1")
	flags.StringVar(&f.idColumn, "id-column", "", "the `column` that names the subset, in a long table")
	flags.StringVar(&f.weightColumn, "weight-column", "", "the `column` that says how often a row occurs")
	flags.StringSliceVar(&f.edgeColumns, "edge-columns", nil, "the two `columns` of a table of edges, as in source,target")
	flags.StringVar(&f.separator, "separator", "", "the `character` between the cells of a text file (default recognised)")
	flags.StringVar(&f.encoding, "encoding", "", "the `name` of a text file's encoding (default UTF-8)")
	flags.BoolVar(&f.keepEmpty, "keep-empty", false, "take a blank line for an empty subset")
}

// readSubsets reads the files as one table: of a network's edges, if network is set.
func (a *app) readSubsets(_ context.Context, _ *dataFlags, paths []string, _ bool) (*subset.Table, error) {
	// TODO: call data.Read with the flags.
	var sets [][]string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			sets = append(sets, strings.Fields(strings.ReplaceAll(line, ",", " ")))
		}
	}
	return subset.FromLabels(sets, nil, nil)
}
