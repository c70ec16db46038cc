package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// Save writes the model to a file, which appears whole or not at all and
// replaces any that is there. Equal models give equal bytes.
func (m *Model) Save(path string) error {
	file := archive.New(archive.Model)
	if err := m.Pack(file); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return file.Save(path)
}

// Load reads a model, bit for bit as it was saved. Given a checkpoint, it
// returns the model that the fit had reached.
func Load(path string) (*Model, error) {
	file, err := archive.Load(path)
	if err != nil {
		return nil, err
	}
	m, err := Unpack(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Pack adds the model's columns to a file. It serves package checkpoints; use Save.
func (m *Model) Pack(file *archive.Contents) error {
	if err := m.Check(); err != nil {
		return err
	}
	file.Labels = m.Catalogue.Names()
	file.Texts["labelled"] = "items"
	if m.Catalogue.IsNetwork() {
		file.Texts["labelled"] = "nodes"
	}
	file.Texts["model"] = string(m.Law)
	file.Arrays["sizes"] = m.Sizes
	if err := families.Pack(file, "component", m.Fitted().Params); err != nil {
		return err
	}
	if len(m.Names) > 0 {
		text, _ := json.Marshal(m.Names) // text always can be, and its keys are sorted
		file.Texts["names"] = string(text)
	}
	if m.Training != nil {
		text, err := json.Marshal(m.Training)
		if err != nil {
			return err
		}
		file.Texts["training"] = string(text)
	}
	return nil
}

// Unpack is the inverse of Pack. It serves package checkpoints; use Load.
func Unpack(file *archive.Contents) (m *Model, err error) {
	if file.Texts["model"] == "" {
		return nil, errors.New("it holds a kernel, and no model of subsets: open it with checkpoints.Load")
	}
	m = &Model{Law: likelihood.Law(file.Texts["model"]), Sizes: file.Arrays["sizes"]}
	if file.Texts["labelled"] != "nodes" {
		m.Catalogue = subset.NewCatalogue(file.Labels)
	} else if m.Catalogue, err = subset.NewNetwork(file.Labels); err != nil {
		return nil, err
	}
	if !slices.Equal(m.Catalogue.Names(), file.Labels) {
		return nil, errors.New("the labels are not distinct and in order")
	}
	params, err := families.Unpack(file, "component")
	if err != nil {
		return nil, err
	}
	m.SetParams(params)
	if text, ok := file.Texts["names"]; ok {
		if err := json.Unmarshal([]byte(text), &m.Names); err != nil {
			return nil, fmt.Errorf("its names: %w", err)
		}
	}
	if text, ok := file.Texts["training"]; ok {
		m.Training = new(Training)
		if err := json.Unmarshal([]byte(text), m.Training); err != nil {
			return nil, err
		}
		m.Training.complete(m.Catalogue.Len(), len(m.Components))
	}
	if err := m.Check(); err != nil {
		return nil, err
	}
	return m, nil
}
