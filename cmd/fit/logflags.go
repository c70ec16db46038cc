package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/model"
)

// errNoChosenColumn is for a model that was fitted to requests made in Go.
var errNoChosenColumn = usagef("the model does not know which column says what was chosen: pass --chosen-column")

// logFlags are the flags of the commands that read a log of candidates.
type logFlags struct {
	opts     data.LogOptions
	features string
}

func (f *logFlags) registerChosen(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.opts.ChosenColumn, "chosen-column", "", "the `column` that says whether a candidate was chosen, in a log with a row for each")
}

func (f *logFlags) registerEmbeddingColumn(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.opts.EmbeddingColumn, "embedding-column", "", "the `column` of a log that holds each candidate's embedding")
}

// registerEmbeddings is for a command that has a model.
func (f *logFlags) registerEmbeddings(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.features, "features", "", "a `file` with the embeddings of items that are new to a model of candidates")
	f.registerEmbeddingColumn(cmd)
}

func (f *logFlags) given() bool {
	return f.opts.ChosenColumn != "" || f.opts.EmbeddingColumn != "" || f.features != ""
}

func (f *logFlags) options(d *dataFlags) data.LogOptions {
	opts := f.opts
	opts.Options = d.opts
	return opts
}

func readEmbeddings(ctx context.Context, d *dataFlags, path string) ([]string, mat.Matrix, error) {
	features, err := data.ReadFeatures(ctx, d.opts, path)
	if err != nil {
		return nil, nil, err
	}
	return features.Labels, mat.NewDense(len(features.Labels), features.Dim, features.Values), nil
}

// addEmbeddings returns the model with those of --features, if there are any.
func (f *logFlags) addEmbeddings(ctx context.Context, m *model.Model, d *dataFlags) (*model.Model, error) {
	if f.features == "" {
		return m, nil
	}
	labels, vectors, err := readEmbeddings(ctx, d, f.features)
	if err != nil {
		return nil, err
	}
	m, err = m.WithEmbeddings(labels, vectors)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.features, err)
	}
	return m, nil
}

func withEmbeddingHint(err error) error {
	if errors.Is(err, model.ErrNoEmbedding) {
		return fmt.Errorf("%w: give it a row in --features FILE", err)
	}
	return err
}

// readLog reads the files as one log, and says how.
func (a *app) readLog(ctx context.Context, opts data.LogOptions, paths []string) (*choice.Log, error) {
	if err := opts.Check(); err != nil {
		return nil, usageError{err}
	}
	defer a.within("reading %s", filesInWords(paths))()
	debug.SetGCPercent(tightGarbage)
	opts.Threads = a.threads
	log, summary, err := data.ReadLog(ctx, opts, paths...)
	if err == nil {
		a.noticeRead(summary)
	}
	return log, err
}
