package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/query"
)

type sampleFlags struct {
	where  conditionFlags
	count  int
	seed   uint64
	output outputFlags
}

func (a *app) sampleCommand() *cobra.Command {
	var f sampleFlags
	cmd := &cobra.Command{
		Use:   "sample MODEL",
		Short: "Draw subsets from a model",
		Long: `Draw subsets from a model, exactly. Each line is a JSON array or, for a network, an edge of a graph.
The same seed gives the same subsets on any number of threads.`,
		Example: `  dppfit sample baskets.dpp --count 5 --given bread --size 4
  dppfit sample baskets.dpp --count 1000000 -o simulated.parquet`,
		Args: needs("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.sample(cmd.Context(), &f, args[0]) },
	}
	cmd.Flags().IntVarP(&f.count, "count", "n", query.DefaultCount, "draw `N` subsets")
	f.where.register(cmd, sizeUsage)
	cmd.Flags().Uint64Var(&f.seed, "seed", query.DefaultSeed, "the `number` that decides the draws")
	f.output.register(cmd, "write the subsets to a `file`"+tableFormats)
	return cmd
}

func (a *app) sample(ctx context.Context, f *sampleFlags, path string) error {
	if f.count < 0 {
		return usagef("--count cannot be negative")
	}
	if err := f.where.check(); err != nil {
		return err
	}
	format, err := f.output.checkTable(f.where.inputs(path)...)
	if err != nil {
		return err
	}
	m, err := a.loadModel(path)
	if err != nil {
		return err
	}
	a.phase("preparing to sample")
	conditions, err := a.conditions(ctx, &f.where, m)
	if err != nil {
		return err
	}
	d, err := query.New(m).Distribution(ctx, conditions)
	if err != nil {
		return f.where.withDropAdvice(err)
	}
	err = a.stream(ctx, f.output.path, func(w io.Writer) error {
		out := a.newSampleWriter(w, format, m.Catalogue.IsNetwork())
		drawn := 0
		for items, err := range d.Draws(ctx, f.seed, f.count) {
			a.advance("sampling", drawn, f.count)
			drawn++
			if err == nil {
				err = out.WriteItems(m.Catalogue, items)
			}
			if err != nil {
				return err
			}
		}
		return out.Close()
	})
	if err != nil {
		return err
	}
	return a.printWritten(f.output.path, f.count)
}
