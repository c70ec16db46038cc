package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/pairs"
)

type pairsFlags struct {
	options pairs.Options
	top     int
	output  outputFlags
	data    dataFlags
}

func (a *app) pairsCommand() *cobra.Command {
	var f pairsFlags
	cmd := &cobra.Command{
		Use:   "pairs DATA...",
		Short: "Find substitutes and complements in subsets",
		Long: `Find the pairs of items that meet too seldom (substitutes) or too often (complements) for
chance, net of the kinds of subset in the data and of their sizes. It needs no model.`,
		Example: `  dppfit pairs baskets.parquet
  dppfit pairs baskets.parquet --fdr 0.01 -o pairs.csv`,
		Args: needs("DATA..."),
		RunE: func(cmd *cobra.Command, args []string) error { return a.pairs(cmd.Context(), &f, args) },
	}
	cmd.Flags().Float64Var(&f.options.FDR, "fdr", pairs.DefaultFDR, "the `share` of each list that may be false discoveries")
	cmd.Flags().IntVar(&f.top, "top", 20, "print the `N` strongest of each list, or all for 0")
	cmd.Flags().Uint64Var(&f.options.Seed, "seed", 1, "the `number` that decides the starts of the segments")
	f.output.register(cmd, "write all the pairs to a `file`"+tableFormats)
	f.data.register(cmd)
	return cmd
}

type pairsResult struct {
	*pairs.Findings
	Output string `json:"output,omitempty"`
}

func (a *app) pairs(ctx context.Context, f *pairsFlags, paths []string) error {
	switch {
	case f.top < 0:
		return usagef("--top cannot be negative")
	case f.options.FDR == 0 || f.options.Check() != nil:
		return usagef("--fdr is %g, and must be above 0 and below 1, as in 0.05", f.options.FDR)
	}
	format, err := f.output.checkTable(paths...)
	if err != nil {
		return err
	}
	table, err := a.readSubsets(ctx, &f.data, paths, false)
	if err != nil {
		return err
	}
	a.nameItems(table.Catalogue(), nil)
	f.options.Threads = a.threads
	f.options.Progress = a.showFit
	a.phase("counting pairs")
	found, err := pairs.Find(ctx, table, f.options)
	if err != nil {
		return err
	}
	if f.output.path != "" {
		if err := a.write(ctx, f.output.path, func(w io.Writer) error { return a.writePairs(w, format, found) }); err != nil {
			return err
		}
	}
	return a.print(pairsResult{found, f.output.path}, func(p *page) {
		p.field("Data", "%s of %s", counted(table.Total(), "subset"), counted(table.Catalogue().Len(), "item"))
		if found.Subsets != table.Total() {
			p.field("Evidence", "%s, in which all counts are given: the rows were copied or weighted", counted(found.Subsets, "independent draw"))
		}
		p.findings(found)
		if f.output.path != "" {
			p.field("Saved", "%s", f.output.path)
		}
		p.pairs("Substitutes", found.Substitutes, f.top)
		p.groups(found.Groups, f.top)
		p.pairs("Complements", found.Complements, f.top)
	})
}

func (p *page) findings(f *pairs.Findings) {
	if f.Segments == 0 {
		p.field("Found", "nothing: no subset holds two items that occur often enough to judge")
		return
	}
	p.field("Allowed for", "%s, and the sizes of the subsets", counted(f.Segments, "segment"))
	p.field("Found", "%s and %s, at a false discovery rate of %.3g%%",
		counted(len(f.Substitutes), "substitute"), counted(len(f.Complements), "complement"), 100*f.FDR)
}

func (p *page) pairs(heading string, all []pairs.Pair, top int) {
	if len(all) == 0 {
		return
	}
	p.row()
	p.row(heading, "", "Together", "Expected", "Lift", "Interval", "q-value")
	for _, pair := range first(all, top) {
		p.row(p.label(pair.Items[0]), p.label(pair.Items[1]), count(pair.Together), prose.Estimate(pair.Expected),
			prose.Ratio(pair.Lift), prose.Ratio(pair.Lower)+" to "+prose.Ratio(pair.Upper), qValue(pair.QValue))
	}
	p.more(len(all), top)
}

func (p *page) groups(all []pairs.Group, top int) {
	if len(all) == 0 {
		return
	}
	p.row()
	p.row("Lift", "Groups in which any two are substitutes")
	for _, group := range first(all, top) {
		p.field(prose.Ratio(group.Lift), "%s", strings.Join(p.labels(group.Items), ", "))
	}
	p.more(len(all), top)
}

// leastPrintedQ is where a q-value stops telling a reader anything more.
const leastPrintedQ = 0.0001

func qValue(q float64) string {
	if q < leastPrintedQ {
		return fmt.Sprint("<", leastPrintedQ)
	}
	return fmt.Sprintf("%.4f", q)
}

func (a *app) writePairs(w io.Writer, format records.Format, f *pairs.Findings) error {
	fields := []records.Field{{Name: "kind", Type: records.Label}, {Name: "item", Type: records.Label}, {Name: "other", Type: records.Label}}
	for _, name := range []string{"together", "expected", "lift", "lower", "upper", "q_value"} {
		fields = append(fields, records.Field{Name: name, Type: records.Number})
	}
	out := records.NewNamedWriter(w, format, a.names, fields...)
	for _, list := range []struct {
		kind  string
		pairs []pairs.Pair
	}{{"substitute", f.Substitutes}, {"complement", f.Complements}} {
		for _, p := range list.pairs {
			if err := out.Write(list.kind, p.Items[0], p.Items[1], p.Together, p.Expected, p.Lift, p.Lower, p.Upper, p.QValue); err != nil {
				return err
			}
		}
	}
	return out.Close()
}
