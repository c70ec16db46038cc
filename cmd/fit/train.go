package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/internal/safefile"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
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
  dppfit train baskets.parquet --model dpp --prior 0 -o exact.dpp
  dppfit train baskets.parquet --components auto -o mixture.dpp --resume
  dppfit train baskets.parquet --kernel features --features embeddings.parquet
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
	if kind := archive.KindOf(paths[0]); kind != archive.Foreign {
		return usagef("%s is a %s, and train takes data: to go on with a fit, give its data and --resume", paths[0], kind)
	}
	if f.output.path == "" {
		f.output.path = modelName(paths[0])
	}
	if err := f.checkOutput(append([]string{f.valid, f.data.items, f.features}, paths...)); err != nil {
		return err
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
			a.notice("Skipped %s of %s, for items that the data lacks. --items would keep them.", counted(skipped, "subset"), f.valid)
		}
	}
	if err := f.readFeatures(ctx, table, &settings); err != nil {
		return err
	}

	defer a.hold()()
	store, err := f.openCheckpoint()
	if err != nil {
		return err
	}
	defer store.Close()
	settings.Checkpoint = store
	if err := f.checkSameFit(table, settings); err != nil {
		return err
	}
	m, err := a.fit(ctx, table, settings)
	if err != nil {
		return err
	}
	ranks, err := saveAndRank(ctx, m, f.output.path, store, fisher.On(table), fisher.Threads(settings.Threads))
	if err != nil {
		return err
	}
	parameters, err := estimateParameters(ctx, m, table, settings.Threads)
	if err != nil {
		return err
	}
	if err := a.printTraining(ctx, f, m, table, ranks, parameters, time.Since(start)); err != nil {
		return err
	}
	if m.Training.Unfinished() {
		limit := max(4*cmp.Or(f.maxIterations, learn.DefaultMaxIterations), learn.DefaultMaxIterations)
		a.notice("The fit stopped before it had converged. To go on from %s:\n  %s", store.Path(), resumeCommand(a.args, limit))
	}
	return nil
}

// checkOutput refuses what can be refused before the data is read.
func (f *trainFlags) checkOutput(inputs []string) error {
	output := f.output
	output.overwrite = output.overwrite || archive.KindOf(output.path) == archive.Model // checkSameFit decides
	if err := output.check(inputs...); err != nil {
		return err
	}
	if err := checkNotInput(output.path+checkpoints.Suffix, inputs); err != nil {
		return err
	}
	// The lock is let go again, so that a signal can end a long read without leaving its file.
	store, err := f.openCheckpoint()
	return errors.Join(err, store.Close())
}

// checkSameFit lets a model be replaced without --overwrite only by the same fit.
func (f *trainFlags) checkSameFit(table *subset.Table, settings learn.Settings) error {
	if f.output.overwrite || !exists(f.output.path) {
		return nil
	}
	described, err := learn.Describe(table, settings)
	if err != nil {
		return err
	}
	old, err := model.Load(f.output.path)
	if err != nil {
		return fmt.Errorf("%w; add --overwrite to replace it", err)
	}
	if err := old.Training.Match(table.Fingerprint(), described); err != nil {
		return fmt.Errorf("%s holds another model (%w): add --overwrite to replace it, or choose another name with -o", f.output.path, err)
	}
	return nil
}

// fit runs the learner with its progress on show, and tells how to go on if it is stopped.
func (a *app) fit(ctx context.Context, table *subset.Table, settings learn.Settings) (*model.Model, error) {
	checkpoint := settings.Checkpoint.Path()
	var done func()
	settings.Progress, done = a.newProgress()
	m, err := learn.Fit(ctx, table, settings)
	done()
	if !errors.Is(err, context.Canceled) {
		return m, withWayOut(err)
	}
	if unsaved, ok := errors.AsType[*safefile.Error](err); ok {
		return nil, unsaved // it must not pass for a clean stop
	}
	a.notice("Stopped. To go on from %s:\n  %s", checkpoint, resumeCommand(a.args, 0))
	return nil, err
}

// withWayOut adds the flags that settle a refusal of the checkpoint.
func withWayOut(err error) error {
	switch {
	case errors.Is(err, checkpoints.ErrExists):
		return fmt.Errorf("%w: add --resume to go on from it, or --overwrite to start afresh", err)
	case errors.Is(err, checkpoints.ErrLocked):
		return fmt.Errorf("%w: wait for that run to end, or choose another name with -o", err)
	case errors.Is(err, checkpoints.ErrMismatch), errors.Is(err, archive.ErrDamaged), errors.Is(err, archive.ErrForeign):
		return fmt.Errorf("%w. To start afresh, use --overwrite in place of --resume, or choose another name with -o", err)
	}
	return err
}

// saveAndRank saves the model and, while the disk is at work, finds the Fisher
// rank of each kernel. The checkpoint goes only once a finished model is safe.
func saveAndRank(ctx context.Context, m *model.Model, path string, store *checkpoints.Store, opts ...fisher.Option) ([]fisher.Result, error) {
	var saving errgroup.Group
	saving.Go(func() error {
		if err := m.Save(path); err != nil || m.Training.Unfinished() {
			return err
		}
		return store.Remove()
	})
	ranks, err := fisher.ModelRanks(ctx, m, opts...)
	if err := saving.Wait(); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%s is saved, but its Fisher rank was not found: %w", path, err)
	}
	return ranks, nil
}
