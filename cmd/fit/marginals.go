package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/model"
)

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
	a.phase("finding the marginals")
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
