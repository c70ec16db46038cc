package main

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/records"
)

type convertFlags struct {
	data   dataFlags
	output outputFlags
	merge  bool
}

func (a *app) convertCommand() *cobra.Command {
	var f convertFlags
	cmd := &cobra.Command{
		Use:   "convert DATA...",
		Short: "Print subsets as they were read, or write them in another format",
		Long: `Print subsets as they were read, as JSON Lines, or write them in another format.
A subset with a count is repeated, unless --merge is set. The file - is standard input.`,
		Example: `  dppfit convert baskets.csv
  dppfit convert sales.csv --id-column InvoiceNo --column StockCode -o baskets.parquet`,
		Args: needs("DATA..."),
		RunE: func(cmd *cobra.Command, args []string) error { return a.convert(cmd.Context(), &f, args) },
	}
	f.output.register(cmd, "write a .parquet, .arrow, .jsonl or .csv `file`")
	cmd.Flags().BoolVar(&f.merge, "merge", false, "write each distinct subset once, with a column called count")
	cmd.Flags().StringVar(&f.data.items, "items", "", "a `file` with the whole catalogue, a label a line, to check the subsets against")
	f.data.register(cmd)
	return cmd
}

func (a *app) convert(ctx context.Context, f *convertFlags, paths []string) (err error) {
	format, written := records.JSONLines, 0
	write := func(w io.Writer) (err error) {
		if !f.merge {
			written, err = a.copySubsets(ctx, &f.data, paths, w, format)
			return err
		}
		table, err := a.readSubsets(ctx, &f.data, paths, false)
		if err != nil {
			return err
		}
		written = table.Len()
		return records.WriteTable(w, format, table)
	}
	if f.output.path == "" {
		return write(stoppable{ctx, a.stdout})
	}
	format, err = records.FormatOf(f.output.path)
	if err != nil {
		return usageError{err}
	}
	if err := f.output.check(append([]string{f.data.items}, paths...)...); err != nil {
		return err
	}
	if err := a.write(ctx, f.output.path, write); err != nil {
		return err
	}
	result := struct {
		Output  string `json:"output"`
		Subsets int    `json:"subsets"`
	}{f.output.path, written}
	return a.print(result, func(p *page) { p.field("Wrote", "%s to %s", counted(written, "subset"), f.output.path) })
}

// maxRepeats is the largest count that is written out as that many subsets.
const maxRepeats = 10_000_000

func (a *app) copySubsets(ctx context.Context, f *dataFlags, paths []string, w io.Writer, format records.Format) (written int, err error) {
	var out *records.SubsetWriter
	err = a.scanSubsets(ctx, f, paths, false, func(row data.Row) (err error) {
		if out == nil {
			out = records.NewSubsetWriter(w, format, row.Edges != nil)
		}
		if row.Weight != math.Trunc(row.Weight) || row.Weight > maxRepeats {
			return fmt.Errorf("%s: row %d has the weight %v, which is no count to repeat it by: add --merge to write weights", row.Path, row.Number, row.Weight)
		}
		for n := 0; n < int(row.Weight) && err == nil; n, written = n+1, written+1 {
			if row.Edges != nil {
				err = out.WriteEdges(row.Edges)
			} else {
				err = out.Write(row.Labels)
			}
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return written, out.Close()
}
