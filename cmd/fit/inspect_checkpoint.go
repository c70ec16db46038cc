package main

import (
	"fmt"
	"math"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

type checkpointResult struct {
	Kind        string            `json:"kind"`
	Items       int               `json:"items"`
	Model       likelihood.Law    `json:"model"`
	Phase       checkpoints.Phase `json:"phase"`
	Stage       checkpoints.Stage `json:"stage"`
	Prior       number            `json:"prior"`
	Trials      int               `json:"trials"`
	Iterations  int               `json:"iterations"`
	Evaluations int               `json:"evaluations"`
	Objective   number            `json:"objective"`
	Data        string            `json:"data"`
	Settings    model.Settings    `json:"settings"`
}

func (a *app) inspectCheckpoint(path string) error {
	s, err := checkpoints.Load(path)
	if err != nil {
		return err
	}
	if s.Model == nil {
		return fmt.Errorf("%s is the checkpoint of a minimisation in Go, and holds no model", path)
	}
	t, objective := s.Training, math.NaN()
	if len(t.Objective) > 0 {
		objective = t.Objective[len(t.Objective)-1]
	}
	result := checkpointResult{
		Kind: "checkpoint", Items: s.Model.Catalogue.Len(), Model: s.Model.Law,
		Phase: s.Phase, Stage: s.Stage, Prior: number(t.Prior), Trials: len(t.Trials),
		Iterations: t.Iterations, Evaluations: t.Evaluations, Objective: number(objective),
		Data: t.Data, Settings: t.Settings,
	}
	return a.print(result, func(p *page) {
		p.field("Checkpoint", "%s over %s", result.Model, counted(result.Items, "item"))
		p.field("Phase", "%s (%s), with prior %g", phaseInWords(s.Phase), s.Stage, t.Prior)
		p.field("Progress", "%s of this fit, %s in all", counted(t.Iterations, "iteration"), counted(t.Evaluations, "evaluation"))
		if len(t.Trials) > 0 {
			p.field("Tried", "%s on held-back subsets", counted(len(t.Trials), "candidate"))
		}
		if len(t.Objective) > 0 {
			p.field("Objective", "%.4f nats a subset, with the prior", objective)
		}
		p.field("Settings", "%s", settingsInWords(t.Settings))
		p.paragraph("To go on, repeat the train command with --resume.")
	})
}

func phaseInWords(phase checkpoints.Phase) string {
	switch phase {
	case checkpoints.Baseline:
		return "fitting independent items"
	case checkpoints.Search:
		return "choosing settings on held-back subsets"
	case checkpoints.Sample:
		return "fitting a sample, as the start of the final fit"
	case checkpoints.Final:
		return "the final fit"
	}
	return string(phase)
}
