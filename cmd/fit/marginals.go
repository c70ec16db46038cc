package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/query"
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
	request := query.Marginals{Top: f.top}
	request.Conditions, err = a.conditions(ctx, &f.where, m)
	if err != nil {
		return err
	}
	if f.of != nil {
		request.Of = append(query.Labels{}, f.of.labels(m.Catalogue)...)
	}
	reply, err := query.New(m).Marginals(ctx, request)
	if err != nil {
		return err
	}
	return a.print(reply, func(p *page) {
		if reply.Probability != nil {
			p.field("Probability", "%s", chance(*reply.Probability))
		} else {
			p.items("Item", reply.Marginals)
		}
	})
}
