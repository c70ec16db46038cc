package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/internal/safefile"
	"github.com/dppfit/dppfit/model"
)

// loadModel reads a model, or the model that a checkpoint has reached.
func (a *app) loadModel(path string) (*model.Model, error) {
	m, err := model.Load(path)
	if err == nil && archive.KindOf(path) == archive.Checkpoint {
		a.notice("%s is a checkpoint: this is the model that its fit has reached so far.", path)
	}
	return m, err
}

// componentFlag is --component, for a command that works on one kernel.
type componentFlag struct{ number int }

func (f *componentFlag) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.number, "component", 0, "the kernel of a mixture, by its `number` from 1")
}

// index returns the chosen component, counted from 0. Only a mixture needs the flag.
func (f *componentFlag) index(m *model.Model) (int, error) {
	switch n := len(m.Components); {
	case n == 0:
		return 0, fmt.Errorf("the model is %s, and has no one kernel of all its items", m.Describe().Words)
	case f.number == 0 && n == 1:
		return 0, nil
	case f.number < 1 || f.number > n:
		return 0, usagef("the model has %s: choose one with --component, from 1 to %d", counted(n, "kernel"), n)
	}
	return f.number - 1, nil
}

// outputFlags are -o and --overwrite. Call check before the work, and app.write after it.
type outputFlags struct {
	path      string
	overwrite bool
}

func (o *outputFlags) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVarP(&o.path, "output", "o", "", usage)
	cmd.Flags().BoolVar(&o.overwrite, "overwrite", false, "replace the output if it exists")
}

// check refuses an output that is one of the inputs, that exists without
// --overwrite, or that cannot be written. No output at all is fine.
func (o *outputFlags) check(inputs ...string) error {
	if o.path == "" {
		return nil
	}
	if err := checkNotInput(o.path, inputs); err != nil {
		return err
	}
	if err := safefile.Check(o.path); err != nil {
		return err
	}
	if exists(o.path) && !o.overwrite {
		return fmt.Errorf("%s exists: add --overwrite to replace it, or choose another name with -o", o.path)
	}
	return nil
}

// checkNotInput refuses a file that is among the inputs, under any name, or in a folder that is.
func checkNotInput(path string, inputs []string) error {
	if file, err := filepath.EvalSymlinks(path); err == nil {
		for _, input := range inputs {
			if covers(input, file) {
				return fmt.Errorf("%s is an input, which is never replaced: choose another name with -o", path)
			}
		}
	}
	return nil
}

// covers reports whether an input is the file at path, or a folder above it.
func covers(input, path string) bool {
	in, err := os.Stat(input)
	if input == "-" {
		in, err = os.Stdin.Stat()
	}
	if err != nil {
		return false
	}
	path, _ = filepath.Abs(path)
	for below := ""; path != below; below, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(in, info) {
			return true
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// write makes a file that appears whole or not at all. The writer is buffered,
// and fails once the context is cancelled.
func (a *app) write(ctx context.Context, path string, write func(io.Writer) error) error {
	defer a.hold()()
	return safefile.Write(path, func(w io.Writer) error { return write(stoppable{ctx, w}) })
}

// stoppable is a writer that heeds a context.
type stoppable struct {
	ctx context.Context
	out io.Writer
}

func (s stoppable) Write(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.out.Write(p)
}
