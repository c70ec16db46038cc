package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/safefile"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
)

// patience is how long a fit gets to notice a signal. One evaluation can take minutes,
// so after that the state before it is saved, and the fit is left to end with the program.
const patience = 500 * time.Millisecond

// A fitJob is a fit to subsets or to a log. Its functions read the settings that control is a part of.
type fitJob struct {
	data     fisher.Data
	control  *learn.Control
	describe func() (model.Settings, error)
	fit      func() (*model.Model, error)
}

// fitAndSave fits the model and saves it. A signal waits until the model or the checkpoint is safe.
func (a *app) fitAndSave(ctx context.Context, f *trainFlags, job fitJob) (*model.Model, error) {
	names := a.nameItems(job.data.Catalogue(), a.names).In(job.data.Catalogue()) // with those of any model to start from
	old, err := f.modelToReplace(job, names)
	if err != nil {
		return nil, err
	}
	defer a.hold()()
	store, err := f.openCheckpoint()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	job.control.Checkpoint = store
	if !a.quiet {
		job.control.Progress = a.showFit
	}
	a.phase("starting the fit")
	m, err := fitOrAbandon(ctx, store, job.fit)
	if err != nil {
		return nil, a.explainStop(err, store)
	}
	if err := f.checkNoWorse(old, m.Training); err != nil {
		return nil, errors.Join(err, store.Remove())
	}
	return m, a.saveFit(m, &f.output, store)
}

// fitOrAbandon returns what fit does or, if that is slow to notice the end of the context, saves its last state.
func fitOrAbandon(ctx context.Context, store *checkpoints.Store, fit func() (*model.Model, error)) (*model.Model, error) {
	var m *model.Model
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("internal error: %v", p)
			}
			done <- err
		}()
		m, err = fit()
	}()
	select {
	case err := <-done:
		return m, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return m, err
	case <-time.After(patience):
		return nil, errors.Join(ctx.Err(), store.Flush())
	}
}

// explainStop tells how to go on with a fit that a signal stopped, and returns the error to report.
func (a *app) explainStop(err error, store *checkpoints.Store) error {
	if !errors.Is(err, context.Canceled) {
		return withWayOut(err)
	}
	if unsaved, ok := errors.AsType[*safefile.Error](err); ok {
		return unsaved // it must not pass for a clean stop
	}
	if exists(store.Path()) {
		a.notice("Stopped. To go on from %s:\n  %s", store.Path(), resumeCommand(a.args, 0))
	}
	return err
}

func (a *app) showFit(p learn.Progress) {
	a.progress.set(status{
		phase: p.Phase, fraction: p.Fraction, more: !p.Last,
		detail: fmt.Sprintf("penalised likelihood %.4f, iteration %d", p.Objective, p.Iteration),
	})
}
