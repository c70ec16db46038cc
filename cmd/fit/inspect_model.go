package main

import (
	"context"

	"github.com/dppfit/dppfit/likelihood"
)

type modelResult struct {
	Kind  string         `json:"kind"`
	Items int            `json:"items"`
	Model likelihood.Law `json:"model"`
}

func (a *app) inspectModel(_ context.Context, path string) error {
	m, err := a.loadModel(path)
	if err != nil {
		return err
	}
	return a.print(modelResult{"model", m.Catalogue.Len(), m.Law}, func(p *page) {
		p.field("Model", "%s over %s", m.Law, counted(m.Catalogue.Len(), "item"))
		if m.Training != nil {
			p.field("Log-likelihood", "%s", nats(m.Training.LogLikelihood, m.Law))
			p.field("Settings", "%s", settingsInWords(m.Training.Settings))
		}
	})
}
