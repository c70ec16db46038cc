package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

type logModelResult struct {
	Kind     string          `json:"kind"`
	Items    int             `json:"items"`
	Model    likelihood.Law  `json:"model"`
	Columns  choice.Schema   `json:"columns"`
	Training *trainingResult `json:"training"`
	Fisher   *fisher.Result  `json:"fisher"`
	findingsResult
}

func (a *app) inspectLogModel(ctx context.Context, m *model.Model) error {
	ranks, err := fisher.ModelRanks(ctx, m)
	if err != nil {
		return err
	}
	r := logModelResult{Kind: "model", Items: m.Catalogue.Len(), Model: m.Law, Training: trainingOf(m.Training), findingsResult: findingsOf(m)}
	r.Columns, _ = m.Schema()
	if len(ranks) > 0 {
		r.Fisher = &ranks[0]
	}
	return a.print(r, func(p *page) {
		p.field("Model", "%s, %s", m.Law, m.Describe().Words)
		p.field("Columns", "%s", columnsInWords(r.Columns))
		r.printWeight(p, m.Training)
		if m.Training.Scored() {
			p.field("Log-likelihood", "%s", requestNats(m.Training.LogLikelihood, m.Law))
		}
		if t := m.Training; t != nil {
			p.field("Converged", "%s", convergenceInWords(t))
			p.field("Settings", "%s", settingsInWords(t.Settings))
		}
		printLogRank(p, r.Fisher)
		r.printCoefficients(p)
	})
}

func columnsInWords(s choice.Schema) string {
	var words []string
	for _, column := range [][2]string{
		{"request", s.ID}, {"item", s.Item}, {"choice", s.Chosen},
		{"quality", strings.Join(slices.Concat(s.Numbers, s.Categories), ", ")}, {"embedding", s.Embedding},
	} {
		if column[1] != "" {
			words = append(words, fmt.Sprintf("%s (%s)", shown(column[1]), column[0]))
		}
	}
	return strings.Join(words, "; ")
}

func printLogRank(p *page, rank *fisher.Result) {
	if rank != nil {
		p.field("Fisher rank", "%s. %s", rank, strings.Join(rank.Summary(), " "))
	}
}
