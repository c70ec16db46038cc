package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// labelsFlag is a flag that names items, with commas between them or by being repeated.
type labelsFlag []string

func (f *labelsFlag) register(cmd *cobra.Command, name, usage string) {
	cmd.Flags().StringArrayVar((*[]string)(f), name, nil, usage)
}

// labels splits the flag's values as lines of CSV, but for one that is a label as it stands.
func (f labelsFlag) labels(c subset.Catalogue) (labels []string) {
	for _, value := range f {
		reader := csv.NewReader(strings.NewReader(value))
		reader.LazyQuotes, reader.TrimLeadingSpace, reader.FieldsPerRecord = true, true, -1
		lines, err := reader.ReadAll()
		if _, whole := c.Index(subset.Clean(value)); whole || err != nil {
			lines = [][]string{{value}}
		}
		labels = append(labels, slices.Concat(lines...)...)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return subset.Clean(label) == "" })
}

// conditionFlags are --given and --size.
type conditionFlags struct {
	cmd   *cobra.Command
	given labelsFlag
	size  int
}

func (f *conditionFlags) register(cmd *cobra.Command, sizeUsage string) {
	f.cmd = cmd
	f.given.register(cmd, "given", "the `items` that the subset is known to hold, as in a,b")
	cmd.Flags().IntVar(&f.size, "size", 0, sizeUsage)
}

func (f *conditionFlags) sized() bool { return f.cmd.Flags().Changed("size") }

func (f *conditionFlags) check() error {
	if f.size < 0 {
		return usagef("--size cannot be negative")
	}
	return nil
}

func (f *conditionFlags) distribution(ctx context.Context, m *model.Model) (*model.Distribution, error) {
	where := []model.Condition{model.Given(f.given.labels(m.Catalogue)...)}
	if f.sized() {
		where = append(where, model.Size(f.size))
	}
	return m.Distribution(ctx, where...)
}

const sizeUsage = "keep to subsets of `K` items, the given ones among them (default the model's law of sizes)"

type marginalsFlags struct {
	where conditionFlags
	of    labelsFlag
	top   int
}

func (a *app) marginalsCommand() *cobra.Command {
	var f marginalsFlags
	cmd := &cobra.Command{
		Use:   "marginals MODEL",
		Short: "Tell how likely a subset is to hold each item, or a set of items",
		Long:  "Tell how likely a subset is to hold each item, likeliest first, or all the items of --of. The probabilities are exact.",
		Example: `  dppfit marginals baskets.dpp --top 10
  dppfit marginals baskets.dpp --of bread,butter
  dppfit marginals baskets.dpp --given bread --size 5`,
		Args: needs("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.marginals(cmd.Context(), &f, args[0]) },
	}
	f.of.register(cmd, "of", "the `items` that must all be in the subset, as in a,b (default each item alone)")
	f.where.register(cmd, sizeUsage)
	cmd.Flags().IntVar(&f.top, "top", 0, "list only the `N` likeliest items (default all)")
	cmd.MarkFlagsMutuallyExclusive("of", "top")
	return cmd
}

func (a *app) marginals(ctx context.Context, f *marginalsFlags, path string) error {
	if f.top < 0 {
		return usagef("--top cannot be negative")
	}
	if err := f.where.check(); err != nil {
		return err
	}
	m, err := a.loadModel(path)
	if err != nil {
		return err
	}
	d, err := f.where.distribution(ctx, m)
	if err != nil {
		return err
	}
	if f.of != nil {
		p, err := d.Probability(ctx, f.of.labels(m.Catalogue)...)
		if err != nil {
			return err
		}
		return a.print(map[string]number{"probability": number(p)}, func(page *page) { page.field("Probability", "%s", chance(p)) })
	}
	items, err := d.Likeliest(ctx, f.top)
	if err != nil {
		return err
	}
	return a.print(map[string][]model.Item{"marginals": items}, func(p *page) { p.items("Item", items) })
}

// items adds a table of items and their probabilities.
func (p *page) items(heading string, items []model.Item) {
	p.row(heading, "Probability")
	for _, item := range items {
		p.row(shown(item.Label), chance(item.Probability))
	}
}

// chance words a probability, so that a small one does not look like zero.
func chance(p float64) string {
	if p > 0 && p < 0.001 {
		return fmt.Sprintf("%.2e", p)
	}
	return fmt.Sprintf("%.4f", p)
}
