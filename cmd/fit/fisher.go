package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// shownEstimates is how many items and pairs a page shows without --top.
const shownEstimates = 10

type fisherFlags struct {
	sizes     []int
	paths     []string
	top       int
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
	f.component.register(cmd)
	f.output.register(cmd, "write a basis of the null space to this `file`, as JSON Lines")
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
	if err := f.output.check(append(f.paths, path)...); err != nil {
		return err
	}
	m, err := a.loadModel(path)
	if err != nil {
		return err
	}
	k, err := f.component.kernel(m)
	if err != nil {
		return err
	}
	var result fisherResult
	if len(m.Components) > 1 {
		result.Component = f.component.number
	}
	law, sizes := m.Law, m.SeenSizes()
	if f.sizes != nil {
		law, sizes = likelihood.KDPP, f.sizes
	}
	if result.Result, err = fisher.Rank(ctx, k, law, sizes, fisher.Interacting(m.Interacting()), fisher.Thorough()); err != nil {
		return err
	}
	result.Notes = result.Summary()
	if f.paths != nil {
		table, err := a.readSubsets(ctx, &f.data, f.paths, m.Catalogue.IsNetwork())
		if err != nil {
			return err
		}
		u, notes, err := standardErrors(ctx, m, max(0, result.Component-1), table, f.top)
		if err != nil {
			return fmt.Errorf("%s: %w", strings.Join(f.paths, ", "), err)
		}
		result.Errors, result.Notes = &u, append(result.Notes, notes...)
	}
	if f.output.path != "" {
		var written int
		if err := a.write(ctx, f.output.path, func(w io.Writer) (err error) {
			written, err = writeBasis(w, result.Result, m.Catalogue)
			return err
		}); err != nil {
			return err
		}
		if most := result.Dimension - result.Lower; written < most {
			result.Notes = append(result.Notes, fmt.Sprintf("%s holds %s, and the null space may have up to %s.",
				f.output.path, counted(written, "direction"), count(most)))
		}
	}
	return a.print(result, func(p *page) { result.describe(p, max(f.top, shownEstimates)) })
}

// standardErrors returns what some subsets determine of a model's component, from 0, and how to read it.
func standardErrors(ctx context.Context, m *model.Model, component int, table *subset.Table, top int) (u fisher.Uncertainty, notes []string, err error) {
	table, skipped := table.In(m.Catalogue)
	if table.Total() == 0 && skipped > 0 {
		return u, nil, errors.New("each subset holds an item that the model does not know")
	}
	if skipped > 0 {
		notes = append(notes, fmt.Sprintf("Left out, for an item that the model does not know: %s.", counted(skipped, "subset")))
	}
	sample := fisher.Sample{Subsets: table, Law: m.Law, Top: top}
	switch t := m.Training; {
	case t == nil:
		notes = append(notes, "This kernel was imported. The intervals hold only if it is the maximum-likelihood fit to these subsets.")
	case t.Data != table.Fingerprint():
		notes = append(notes, "These are not the subsets that the model was fitted to, so the intervals need not hold.")
	case !t.Converged:
		notes = append(notes, "The fit stopped before it converged, so the intervals need not hold.")
	}
	if m.Training != nil {
		sample.Prior = m.Training.Prior
	}
	if len(m.Components) > 1 {
		sample.Subsets = shareOf(m, component, table)
		notes = append(notes, "The intervals take each subset's share in this component as known, so they are too narrow.")
	}
	u, err = fisher.Errors(ctx, m.Components[component].Kernel, sample)
	return u, append(notes, u.Summary()...), err
}

// shareOf weights each subset by the chance that it came from a component.
func shareOf(m *model.Model, component int, table *subset.Table) *subset.Table {
	work := kernel.NewWorkspace(0)
	defer work.Close()
	logP, terms := m.LogTerms(work, table)
	weights := slices.Clone(table.Weights())
	for r, term := range terms[component] {
		if !math.IsInf(logP[r], -1) {
			weights[r] *= math.Exp(term - logP[r])
		}
	}
	return table.Reweighted(weights)
}

// writeBasis writes a line for each direction: its kind, and its entries as [item, item, value].
func writeBasis(w io.Writer, r fisher.Result, labels subset.Catalogue) (lines int, err error) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for d := range r.Basis() {
		line := struct {
			Kind    fisher.Kind `json:"kind"`
			Entries [][3]any    `json:"entries,omitempty"`
			// A structured kernel has its own parameters instead.
			Qualities [][2]any `json:"log_diagonal,omitempty"`
			Strength  float64  `json:"strength,omitempty"`
		}{Kind: d.Kind, Strength: d.Strength}
		for _, e := range d.Qualities {
			label := "every edge"
			if !labels.IsNetwork() || len(d.Qualities) > 1 {
				label = labels.Label(e.I)
			}
			line.Qualities = append(line.Qualities, [2]any{label, number(e.Value)})
		}
		for _, e := range d.Entries {
			line.Entries = append(line.Entries, [3]any{labels.Label(e.I), labels.Label(e.J), number(e.Value)})
		}
		if err := encoder.Encode(line); err != nil {
			return lines, err
		}
		lines++
	}
	return lines, nil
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
			return fmt.Sprintf("%#.4g\t%s%#.2g\t%#.4g to %#.4g", e.Value, rough, e.StandardError, e.Lower, e.Upper)
		}
		p.paragraph("Relative quality, L_ii / tr L, of the most frequent items, from %s:", counted(u.Subsets, "subset"))
		p.row("  item", "estimate", "error", interval)
		for _, q := range u.Qualities[:min(top, len(u.Qualities))] {
			p.row("  "+shown(q.Label), cells(q.Estimate, q.Unsettled))
		}
		if len(u.Pairs) > 0 {
			p.paragraph("Squared correlation of the strongest repulsions:")
			p.row("  pair", "estimate", "error", interval, "together", "if independent", "supported")
		}
		for _, pair := range u.Pairs[:min(top, len(u.Pairs))] {
			supported := "no"
			if pair.Supported {
				supported = "yes"
			}
			p.row("  "+shown(pair.Labels[0])+", "+shown(pair.Labels[1]), cells(pair.Estimate, pair.Unsettled),
				count(pair.Together), count(math.Round(pair.Expected)), supported)
		}
	}
	p.paragraph("%s", strings.Join(r.Notes, " "))
}
