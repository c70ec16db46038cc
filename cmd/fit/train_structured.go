package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// readFeatures gives the settings the family of the file of features, if there is one.
func (f *trainFlags) readFeatures(ctx context.Context, table *subset.Table, s *learn.Settings) error {
	if f.features == "" {
		return nil
	}
	labels, vectors, err := readEmbeddings(ctx, &f.data, f.features)
	if err != nil {
		return err
	}
	s.Family = learn.Features{Labels: labels, Vectors: vectors}
	if f.metric == "learned" {
		s.Family = learn.Metric{Labels: labels, Vectors: vectors}
	}
	if _, err = learn.Describe(table, *s); errors.Is(err, learn.ErrFeatures) {
		return fmt.Errorf("%s: %w", f.features, err)
	}
	return err
}

// A structuredResult holds the named parameters of a features or a network kernel.
// It is empty for the others.
type structuredResult struct {
	Parameters map[string]number `json:"parameters,omitempty"`
	// Errors has null for a parameter without a standard error, and its estimate's status says why.
	Errors     map[string]*float64 `json:"standard_errors,omitempty"`
	Estimates  []fisher.Parameter  `json:"estimates,omitempty"`
	SizeMisfit *fisher.SizeMisfit  `json:"size_misfit,omitempty"`

	named    []fisher.Parameter
	withheld string
}

// parametersOf returns a model's named parameters, without their errors.
func parametersOf(m *model.Model) structuredResult {
	r := structuredResult{Parameters: map[string]number{}, named: m.Describe().Estimates()}
	for _, p := range r.named {
		r.Parameters[p.Name] = number(p.Value)
	}
	return r
}

// estimateParameters adds the errors that the subsets of the fit leave in them.
func estimateParameters(ctx context.Context, m *model.Model, data fisher.Data, threads int) (structuredResult, error) {
	r := parametersOf(m)
	if r.named == nil {
		return r, nil
	}
	u, err := fisher.ModelErrors(ctx, m, 0, data, 0, fisher.Threads(threads))
	if err != nil {
		return r, fmt.Errorf("the model is saved, but its standard errors were not found: %w", err)
	}
	r.SizeMisfit = u.SizeMisfit
	r.named, r.Estimates, r.withheld, r.Errors = u.Parameters, u.Parameters, u.Withheld, map[string]*float64{}
	for _, p := range u.Parameters {
		r.Errors[p.Name] = p.StandardError
	}
	return r, nil
}

func (r structuredResult) describe(p *page) {
	p.parameters(r.named)
	if r.SizeMisfit != nil {
		p.field("", "%s", r.SizeMisfit)
	}
	if r.withheld != "" {
		p.field("", "There are no standard errors: %s.", r.withheld)
	}
}
