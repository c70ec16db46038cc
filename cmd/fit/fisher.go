package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/fisher"
)

// shownEstimates is how many items and pairs a page shows without --top.
const shownEstimates = 10

type fisherFlags struct {
	sizes     []int
	paths     []string
	top       int
	threads   int
	component componentFlag
	output    outputFlags
	data      dataFlags
}

func (a *app) fisherCommand() *cobra.Command {
	var f fisherFlags
	cmd := &cobra.Command{
		Use:   "fisher MODEL",
		Short: "Tell which parts of a kernel mean anything",
		Long: `Give the rank of a model's Fisher information, and explain the changes to its kernel
that no amount of data would see. With the data of the fit, add standard errors for the
qualities and the strongest repulsions, and mark those that the data supports.`,
		Example: `  dppfit fisher baskets.dpp --data baskets.parquet
  dppfit fisher baskets.dpp --size 2 -o null.jsonl`,
		Args: needs("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.fisher(cmd.Context(), &f, args[0]) },
	}
	flags := cmd.Flags()
	flags.IntSliceVar(&f.sizes, "size", nil, "ask about subsets of these `sizes`, as in 2,3 (default the model's own)")
	flags.StringArrayVar(&f.paths, "data", nil, "add standard errors from the fit's subsets in this `file`; repeat it for more")
	flags.IntVar(&f.top, "top", 0, "estimate the `N` most frequent items and strongest pairs")
	flags.IntVar(&f.threads, "threads", 0, "use at most `N` threads (default all)")
	f.component.register(cmd)
	f.output.register(cmd, "write a basis of the null space to this `file`"+tableFormats)
	f.data.register(cmd)
	return cmd
}

type fisherResult struct {
	fisher.Result
	Component int                 `json:"component,omitempty"` // of a mixture
	Errors    *fisher.Uncertainty `json:"standard_errors,omitempty"`
	Notes     []string            `json:"notes"`
}

func (a *app) fisher(ctx context.Context, f *fisherFlags, path string) error {
	switch {
	case f.top < 0 || f.top > 0 && f.paths == nil:
		return usagef("--top takes a positive number, and needs --data")
	case slices.ContainsFunc(f.sizes, func(size int) bool { return size < 0 }):
		return usagef("--size cannot be negative")
	}
	format, err := f.output.checkBasis(append(f.paths, path)...)
	if err != nil {
		return err
	}
	m, err := a.loadModel(path)
	if err != nil {
		return err
	}
	var component int
	if len(m.Components) > 0 {
		component, err = f.component.index(m)
	}
	if err != nil {
		return err
	}
	var result fisherResult
	if len(m.Components) > 1 {
		result.Component = f.component.number
	}
	var data fisher.Data
	switch schema, ofLog := m.Schema(); {
	case ofLog && (f.sizes != nil || f.output.path != ""):
		err = usagef("the rank of a model of candidates is that of its own log, so it takes no --size and no -o")
	case ofLog && f.paths != nil:
		data, err = a.readLog(ctx, new(logFlags).options(&f.data).Like(schema), f.paths)
	case f.paths != nil:
		data, err = a.readSubsets(ctx, &f.data, f.paths, m.Catalogue.IsNetwork())
	}
	if err != nil {
		return err
	}
	a.phase("finding the Fisher rank")
	result.Result, err = fisher.ModelRank(ctx, m, component, fisher.Sizes(f.sizes...), fisher.On(data), fisher.Thorough(), fisher.Threads(f.threads))
	if err != nil {
		return fmt.Errorf("%s holds %s: %w", path, m.Describe().Words, err)
	}
	result.Notes = result.Summary()
	if data != nil {
		a.phase("finding the standard errors")
		u, err := fisher.ModelErrors(ctx, m, component, data, f.top, fisher.Threads(f.threads))
		if err != nil {
			return fmt.Errorf("%s: %w", strings.Join(f.paths, ", "), err)
		}
		result.Errors, result.Notes = &u, append(result.Notes, u.Summary()...)
	}
	if f.output.path != "" {
		var written int
		err := a.write(ctx, f.output.path, func(w io.Writer) (err error) {
			written, err = writeBasis(w, format, result.Result, m.Catalogue)
			return err
		})
		if err != nil {
			return err
		}
		if most := result.Dimension - result.Lower; written < most {
			result.Notes = append(result.Notes, fmt.Sprintf("%s holds %s, and the null space may have up to %s.",
				f.output.path, counted(written, "direction"), count(most)))
		}
	}
	return a.print(result, func(p *page) { result.describe(p, max(f.top, shownEstimates)) })
}

func (r fisherResult) describe(p *page, top int) {
	if r.Component > 0 {
		p.field("Component", "%d: all below is of this kernel alone, not of the mixture", r.Component)
	}
	p.field("Fisher rank", "%v", r.Result)
	for _, part := range r.Explain() {
		p.field(part.Name, "%s", part.Text)
	}
	if u := r.Errors; u != nil && u.Parameters != nil {
		p.parameters(u.Parameters)
	} else if u != nil && u.Withheld == "" {
		interval := fmt.Sprintf("%g%% interval", 100*u.Level)
		cells := func(e fisher.Estimate, unsettled bool) string {
			rough := ""
			if unsettled {
				rough = "~"
			}
			if e.Withheld != "" {
				return fmt.Sprintf("%#.4g\t\twithheld", e.Value)
			}
			return fmt.Sprintf("%#.4g\t%s%#.2g\t%#.4g to %#.4g", e.Value, rough, e.StandardError, e.Lower, e.Upper)
		}
		p.paragraph("Relative quality, L_ii / tr L, of the most frequent items, from %s:", counted(u.Subsets, "subset"))
		p.row("  item", "estimate", "error", interval)
		for _, q := range u.Qualities[:min(top, len(u.Qualities))] {
			p.row("  "+p.label(q.Label), cells(q.Estimate, q.Unsettled))
		}
		if len(u.Pairs) > 0 {
			p.paragraph("Squared correlation of the repulsions with the greatest effect:")
			p.row("  pair", "estimate", "error", interval, "together", "if independent", "supported")
		}
		for _, pair := range u.Pairs[:min(top, len(u.Pairs))] {
			supported := "no"
			if pair.Supported {
				supported = "yes"
			}
			p.row("  "+p.label(pair.Labels[0])+", "+p.label(pair.Labels[1]), cells(pair.Estimate, pair.Unsettled),
				count(pair.Together), count(math.Round(pair.Expected)), supported)
		}
	}
	p.paragraph("%s", strings.Join(r.Notes, " "))
}
