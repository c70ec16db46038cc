package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
)

func (a *app) trainCommand() *cobra.Command {
	var f trainFlags
	cmd := &cobra.Command{
		Use:   "train DATA...",
		Short: "Fit a kernel to subsets and save the model",
		Long: `Fit a kernel to subsets by maximum likelihood, save the model, and report its Fisher rank.
With no flags, held-back subsets choose the strength of the prior.

A checkpoint, named as the model + .ckpt, is saved on a timer and on Ctrl-C. A fit that
is resumed ends with the very model that an unbroken one would.`,
		Example: `  dppfit train baskets.parquet
  dppfit train baskets.parquet --predict -o best.dpp
  dppfit train baskets.parquet --model dpp --prior 0 -o exact.dpp
  dppfit train baskets.parquet --components auto -o mixture.dpp --resume
  dppfit train baskets.parquet --features embeddings.parquet
  dppfit train clicks.parquet --chosen-column clicked --quality-columns score,price --features embeddings.parquet
  dppfit train edges.csv --kernel network`,
		Args: needs("DATA..."),
		RunE: func(cmd *cobra.Command, args []string) error { return a.train(cmd.Context(), &f, args) },
	}
	f.register(cmd)
	return cmd
}

func (a *app) train(ctx context.Context, f *trainFlags, paths []string) error {
	start := time.Now()
	settings, err := f.settings()
	if err != nil {
		return err
	}
	isLog, err := f.isLog(settings.Start)
	if err != nil {
		return err
	}
	if kind := archive.KindOf(paths[0]); kind != archive.Foreign {
		return usagef("%s is a %s, and train takes data: to go on with a fit, give its data and --resume", paths[0], kind)
	}
	if f.output.path == "" {
		f.output.path = modelName(paths[0])
	}
	if err := f.checkOutput(append([]string{f.valid, f.start, f.data.items, f.features}, paths...)); err != nil {
		return err
	}
	if isLog {
		return a.trainLog(ctx, f, settings, paths)
	}
	graphs := settings.Family.Traits().Graphs
	table, err := a.readSubsets(ctx, &f.data, paths, graphs)
	if err != nil {
		return err
	}
	if f.valid != "" {
		valid, err := a.readSubsets(ctx, &f.data, []string{f.valid}, graphs)
		if err != nil {
			return err
		}
		var skipped float64
		settings.Valid, skipped = valid.In(table.Catalogue())
		if skipped > 0 {
			a.notice("Skipped %s of %s, for items that the data lacks. --items would keep them.", prose.Share(skipped, valid.Total(), "subset"), f.valid)
		}
	}
	if err := f.readFeatures(ctx, table, &settings); err != nil {
		return err
	}

	a.noticeAttraction(f, table, settings)
	m, err := a.fitAndSave(ctx, f, fitJob{
		data: table, control: &settings.Control,
		describe: func() (model.Settings, error) { return learn.Describe(table, settings) },
		fit:      func() (*model.Model, error) { return learn.Fit(ctx, table, settings) },
	})
	if err != nil {
		return err
	}
	a.phase("finding the Fisher rank")
	ranks, err := fisher.ModelRanks(ctx, m, fisher.On(table), fisher.Threads(settings.Threads))
	if err != nil {
		return fmt.Errorf("%s is saved, but its Fisher rank was not found: %w", f.output.path, err)
	}
	a.phase("summarising the fit")
	parameters, err := estimateParameters(ctx, m, table, settings.Threads)
	if err != nil {
		return err
	}
	if err := a.printTraining(ctx, f, m, table, ranks, parameters, time.Since(start)); err != nil {
		return err
	}
	a.noticeUnfinished(f, m)
	return nil
}

func (a *app) noticeUnfinished(f *trainFlags, m *model.Model) {
	if m.Training.Unfinished() {
		limit := max(4*cmp.Or(f.maxIterations, learn.DefaultMaxIterations), learn.DefaultMaxIterations)
		a.notice("The fit stopped before it had converged. To go on from %s:\n  %s", f.output.path+checkpoints.Suffix, resumeCommand(a.args, limit))
	}
}
