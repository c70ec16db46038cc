package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/kernel"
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
	if err := PackComponents(file, "component", m.Components); err != nil {
		return err
	}
	if m.Training != nil {
		text, err := json.Marshal(storeTraining(*m.Training))
		if err != nil {
			return err
		}
		file.Texts["training"] = string(text)
	}
	return nil
}

// Unpack is the inverse of Pack. It serves package checkpoints; use Load.
func Unpack(file *archive.Contents) (m *Model, err error) {
	m = &Model{Law: likelihood.Law(file.Texts["model"]), Sizes: file.Arrays["sizes"]}
	if file.Texts["labelled"] != "nodes" {
		m.Catalogue = subset.NewCatalogue(file.Labels)
	} else if m.Catalogue, err = subset.NewNetwork(file.Labels); err != nil {
		return nil, err
	}
	if !slices.Equal(m.Catalogue.Names(), file.Labels) {
		return nil, errors.New("the labels are not distinct and in order")
	}
	if m.Components, err = UnpackComponents(file, "component"); err != nil {
		return nil, err
	}
	if text, ok := file.Texts["training"]; ok {
		var stored storedTraining
		if err := json.Unmarshal([]byte(text), &stored); err != nil {
			return nil, fmt.Errorf("the account of the training: %w", err)
		}
		m.Training = stored.restore()
	}
	if err := m.Check(); err != nil {
		return nil, err
	}
	return m, nil
}

// PackComponents adds columns such as "NAME1.weight" and "NAME1.kernel.entries"
// to a file. It serves package checkpoints.
func PackComponents(file *archive.Contents, name string, components []Component) error {
	for i, c := range components {
		prefix, record := name+strconv.Itoa(i+1), c.Kernel.Record()
		file.Texts[prefix+".family"] = record.Family
		file.Arrays[prefix+".weight"] = []float64{c.Weight}
		file.Arrays[prefix+".weight_by_size"] = c.BySize
		for key, values := range record.Arrays {
			// A file that cannot be loaded must not replace one that can.
			if slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }) {
				return fmt.Errorf("the kernel's %s are not all finite", key)
			}
			file.Arrays[prefix+".kernel."+key] = values
		}
	}
	return nil
}

// UnpackComponents is the inverse of PackComponents.
func UnpackComponents(file *archive.Contents, name string) ([]Component, error) {
	var components []Component
	for {
		prefix := name + strconv.Itoa(len(components)+1)
		family, ok := file.Texts[prefix+".family"]
		if !ok {
			return components, nil
		}
		record := kernel.Record{Family: family, Arrays: map[string][]float64{}}
		for column, values := range file.Arrays {
			if key, ok := strings.CutPrefix(column, prefix+".kernel."); ok {
				record.Arrays[key] = values
			}
		}
		k, err := kernel.FromRecord(record)
		if err != nil {
			return nil, err
		}
		weight := file.Arrays[prefix+".weight"]
		if len(weight) != 1 {
			return nil, fmt.Errorf("%s has no weight", prefix)
		}
		components = append(components, Component{Kernel: k, Weight: weight[0], BySize: file.Arrays[prefix+".weight_by_size"]})
	}
}
