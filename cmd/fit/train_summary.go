package main

import (
	"context"
	"strings"
	"time"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

type trainResult struct {
	Output                   string            `json:"output"`
	Items                    int               `json:"items"`
	Subsets                  number            `json:"subsets"`
	Model                    likelihood.Law    `json:"model"`
	Prior                    *number           `json:"prior"`
	LogLikelihood            number            `json:"log_likelihood"`
	IndependentLogLikelihood number            `json:"independent_log_likelihood"`
	HeldBackGain             *number           `json:"held_back_gain"`
	Converged                bool              `json:"converged"`
	StoppedEarly             bool              `json:"stopped_early"`
	Iterations               int               `json:"iterations"`
	Evaluations              int               `json:"evaluations"`
	Seconds                  float64           `json:"seconds"`
	Fisher                   *labelledRank     `json:"fisher,omitempty"`
	Components               []componentResult `json:"components,omitempty"`
	Attraction               *model.PairCount  `json:"attraction,omitempty"`
	structuredResult
}

// A labelledRank names its component if the model is a mixture, whose own rank it is not.
type labelledRank struct {
	Component int `json:"component,omitempty"`
	fisher.Result
}

type componentResult struct {
	Weight number        `json:"weight"`
	Fisher fisher.Result `json:"fisher"`
}

func (a *app) printTraining(ctx context.Context, f *trainFlags, m *model.Model, table *subset.Table, ranks []fisher.Result, parameters structuredResult, took time.Duration) error {
	t := m.Training
	result := trainResult{
		Output: f.output.path, Items: m.Catalogue.Len(), Subsets: number(table.Total()), Model: m.Law,
		LogLikelihood:            number(t.LogLikelihood),
		IndependentLogLikelihood: number(t.IndependentLogLikelihood),
		Converged:                t.Converged, StoppedEarly: t.StoppedEarly, Iterations: t.Iterations, Evaluations: t.Evaluations, Seconds: took.Seconds(),
		structuredResult: parameters,
	}
	if !t.Independent {
		result.Prior = new(number(t.Prior))
	}
	if gain, ok := t.HeldBackGain(); ok {
		result.HeldBackGain = new(number(gain))
	}
	if len(ranks) > 0 {
		result.Fisher = &labelledRank{Result: ranks[0]}
	}
	if len(ranks) > 1 {
		result.Fisher.Component = 1
	}
	if f.components != "1" && len(m.Components) > 0 || len(m.Components) > 1 {
		weights := weightsOf(m)
		for c, rank := range ranks {
			result.Components = append(result.Components, componentResult{number(weights[c]), rank})
		}
	}
	var err error
	if result.Attraction, err = f.clearestAttraction(ctx, m, table); err != nil {
		return err
	}
	return a.print(result, func(p *page) {
		p.field("Data", "%s", dataInWords(m, table.Total()))
		p.field("Model", "%s, %s", m.Law, m.Describe().Words)
		parameters.describe(p)
		p.field("Prior", "%s", priorInWords(f, t))
		if len(ranks) > 1 || m.Fitted().Interacting > 0 {
			p.field("Gain", "%s", gainInWords(t))
		}
		p.field("Log-likelihood", "%s, in training", nats(t.LogLikelihood, m.Law))
		p.field("Converged", "%s (%s in all, %s)", convergenceInWords(t), counted(t.Evaluations, "evaluation"), rounded(took))
		printRanks(p, m, ranks)
		if result.Attraction != nil {
			p.field("Attraction", "%s", attractionInWords(result.Attraction, p.names))
		}
		p.field("Saved", "%s", f.output.path)
	})
}

// weightsOf returns each component's share of the subsets under the law of sizes, as inspect gives it.
func weightsOf(m *model.Model) []float64 {
	weights := make([]float64, len(m.Components))
	for size, p := range m.SizeLaw() {
		for c, component := range m.Components {
			weights[c] += p * component.WeightAt(size)
		}
	}
	return weights
}

func printRanks(p *page, m *model.Model, ranks []fisher.Result) {
	if len(ranks) == 0 {
		return
	}
	if len(ranks) == 1 {
		p.field("Fisher rank", "%s. %s", ranks[0], strings.Join(ranks[0].Summary(), " "))
		return
	}
	p.field("Fisher ranks", "of each component by itself, not of the mixture")
	for c, rank := range ranks {
		p.field("", "component %d, of weight %.3f: %s", c+1, weightsOf(m)[c], rank)
	}
}

// rounded returns a duration to the digits that a person wants.
func rounded(d time.Duration) time.Duration {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond)
	case d < time.Minute:
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}
