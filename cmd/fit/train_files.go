package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/internal/safefile"
	"github.com/dppfit/dppfit/model"
)

// checkOutput refuses what can be refused before the data is read.
func (f *trainFlags) checkOutput(inputs []string) error {
	check := f.output.check
	if archive.KindOf(f.output.path) == archive.Model {
		check = f.output.claim // modelToReplace decides
	}
	if err := check(inputs...); err != nil {
		return err
	}
	if err := f.output.checkName("a model", ".dpp"); err != nil {
		return err
	}
	if err := checkNotInput(f.output.path+checkpoints.Suffix, inputs); err != nil {
		return err
	}
	// The lock is let go again, so that a signal can end a long read without leaving its file.
	store, err := f.openCheckpoint()
	return errors.Join(err, store.Close())
}

// modelToReplace lets a model be replaced without --overwrite only by the same fit,
// taken at least as far. It returns the training of that model, or nil if there is none to protect.
func (f *trainFlags) modelToReplace(job fitJob, names map[string]string) (*model.Training, error) {
	if f.output.overwrite || !f.output.existed {
		return nil, nil
	}
	described, err := job.describe()
	if err != nil {
		return nil, err
	}
	old, err := model.Load(f.output.path)
	if err != nil {
		return nil, fmt.Errorf("%w; add --overwrite to replace it", err)
	}
	if err := old.Training.Match(job.data.Fingerprint(), described); err != nil {
		return nil, fmt.Errorf("%s holds another model (%w): %s", f.output.path, err, replaceAdvice)
	}
	if old.Names != nil && !maps.Equal(old.Names, names) {
		return nil, fmt.Errorf("%s holds names of items that would be lost: give the same --names, or %s", f.output.path, replaceAdvice)
	}
	if f.maxIterations > 0 && f.maxIterations < old.Training.Iterations {
		return nil, fmt.Errorf("%s holds this fit after %s, which --max-iterations %d would undo: %s",
			f.output.path, counted(old.Training.Iterations, "iteration"), f.maxIterations, replaceAdvice)
	}
	return old.Training, nil
}

// checkNoWorse refuses to replace a finished fit by one that the limit of iterations has cut short, if only in its search.
func (f *trainFlags) checkNoWorse(old, fitted *model.Training) error {
	if old == nil || old.Unfinished() {
		return nil
	}
	if fitted.Unfinished() || f.maxIterations > 0 && !slices.Equal(fitted.Trials, old.Trials) {
		return fmt.Errorf("%s holds this fit finished, and is kept, since the limit of iterations cut the new one short: %s", f.output.path, replaceAdvice)
	}
	return nil
}

// saveFit saves the model. The checkpoint goes only once a finished model is safe.
func (a *app) saveFit(m *model.Model, output *outputFlags, store *checkpoints.Store) error {
	m.Names = a.names.In(m.Catalogue)
	if err := a.saveModel(m, output); err != nil {
		flushErr := store.Flush()
		if flushErr == nil {
			a.notice("The fit is kept in %s. To save its model:\n  %s", store.Path(), resumeCommand(a.args, 0))
		}
		return err
	}
	if m.Training.Unfinished() {
		return nil
	}
	err := store.Remove()
	if errors.Is(err, safefile.ErrBusy) {
		a.notice("The checkpoint is no longer needed, but dppfit %v.", err)
		return nil
	}
	return err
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
