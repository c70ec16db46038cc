package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/internal/safefile"
	"github.com/dppfit/dppfit/model"
)

// loadModel reads a model, or the model that a checkpoint has reached.
func (a *app) loadModel(path string) (*model.Model, error) {
	defer a.within("reading %s", path)()
	m, err := model.Load(path)
	if err == nil {
		m.Names = a.nameItems(m.Catalogue, m.Names)
		a.known = m.Catalogue.Names()
	}
	if err == nil && archive.KindOf(path) == archive.Checkpoint {
		a.notice("%s is a checkpoint: this is the model that its fit has reached so far.", path)
	}
	return m, err
}

// saveModel saves a model to an output that was checked. A signal waits for it.
func (a *app) saveModel(m *model.Model, output *outputFlags) error {
	defer a.hold()()
	defer a.within("writing %s", output.path)()
	if err := output.checkStillFree(); err != nil {
		return &safefile.Error{Path: output.path, Err: err}
	}
	return m.Save(output.path)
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
