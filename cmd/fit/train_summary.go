package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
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
		Converged:                t.Converged, Iterations: t.Iterations, Evaluations: t.Evaluations, Seconds: took.Seconds(),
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
	if f.components != "1" && len(m.Components) > 0 {
		for c, rank := range ranks {
			result.Components = append(result.Components, componentResult{number(m.Components[c].Weight), rank})
		}
	}
	var err error
	if result.Attraction, err = f.clearestAttraction(ctx, m, table); err != nil {
		return err
	}
	return a.print(result, func(p *page) {
		p.field("Data", "%s of %s", counted(table.Total(), "subset"), counted(result.Items, "item"))
		p.field("Model", "%s, %s", m.Law, m.Describe().Words)
		parameters.describe(p)
		p.field("Prior", "%s", priorInWords(f, t))
		p.field("Log-likelihood", "%s", nats(t.LogLikelihood, m.Law))
		if len(ranks) > 1 || m.Fitted().Interacting > 0 {
			p.field("Gain", "%s", gainInWords(t))
		}
		p.field("Converged", "%s (%s in all, %s)", convergenceInWords(t), counted(t.Evaluations, "evaluation"), rounded(took))
		printRanks(p, m, ranks)
		if result.Attraction != nil {
			p.field("Attraction", "%s", attractionInWords(result.Attraction, p.names))
		}
		p.field("Saved", "%s", f.output.path)
	})
}

func priorInWords(f *trainFlags, t *model.Training) string {
	judge := "held-back subsets"
	if f.valid != "" {
		judge = f.valid
	}
	var tried []string
	for _, trial := range slices.SortedFunc(slices.Values(t.Trials), func(a, b model.Trial) int { return cmp.Compare(a.Prior, b.Prior) }) {
		if !trial.Independent {
			tried = append(tried, fmt.Sprint(trial.Prior))
		}
	}
	switch tried = slices.Compact(tried); {
	case t.Independent && len(tried) > 0:
		return fmt.Sprintf("none of %s predicted %s clearly better than independent items: any repulsion is too weak for this much data to show", strings.Join(tried, ", "), judge)
	case f.prior == auto && len(tried) > 0:
		return fmt.Sprintf("%g, which predicted %s best of %s", t.Prior, judge, strings.Join(tried, ", "))
	case t.Prior == 0:
		return "0, for exact maximum likelihood"
	}
	return fmt.Sprint(t.Prior)
}

// gainInWords compares the fit with independent items: on the training subsets,
// which flatter it, and on the held-back ones if both were tried there.
func gainInWords(t *model.Training) string {
	gain := t.LogLikelihood - t.IndependentLogLikelihood
	if !(gain >= 5e-5) {
		return "none over independent items"
	}
	by := fmt.Sprintf("%.1f%% more likely", 100*math.Expm1(gain))
	if gain > math.Ln2 {
		by = fmt.Sprintf("%.3g times more likely", math.Exp(gain))
	}
	text := fmt.Sprintf("%.4f nats a subset: a typical training subset is %s than under independent items.", gain, by)
	if heldBack, ok := t.HeldBackGain(); ok {
		text += fmt.Sprintf(" On held-back subsets the gain was %.4f.", heldBack)
	}
	return text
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
		p.field("", "component %d, of weight %.3f: %s", c+1, m.Components[c].Weight, rank)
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
