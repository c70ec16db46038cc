package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// The lengths of inspect's lists: in its JSON and its tables, and on a segment's line.
const (
	inspectTop = 10
	segmentTop = 5
)

type modelResult struct {
	Kind       string            `json:"kind"`
	Items      int               `json:"items"`
	Model      likelihood.Law    `json:"model"`
	Rank       int               `json:"rank"`
	Training   *trainingResult   `json:"training"`
	MeanSize   number            `json:"mean_size"`
	SizeLaw    []number          `json:"size_law"`
	Likeliest  []model.Item      `json:"likeliest"`
	Repulsions []model.Repulsion `json:"repulsions,omitzero"`
	Components []model.Segment   `json:"components,omitempty"`
	structuredResult
}

type trainingResult struct {
	LogLikelihood            number         `json:"log_likelihood"`
	IndependentLogLikelihood number         `json:"independent_log_likelihood"`
	Prior                    number         `json:"prior"`
	Converged                bool           `json:"converged"`
	Data                     string         `json:"data"`
	Settings                 model.Settings `json:"settings"`
}

func (a *app) inspectModel(ctx context.Context, path string) error {
	m, err := a.loadModel(path)
	if err != nil {
		return err
	}
	a.phase("describing the model")
	r, law := modelResult{Kind: "model", Items: m.Catalogue.Len(), Model: m.Law, Rank: m.Rank(), structuredResult: parametersOf(m)}, m.SizeLaw()
	if t := m.Training; t != nil {
		r.Training = &trainingResult{number(t.LogLikelihood), number(t.IndependentLogLikelihood), number(t.Prior), t.Converged, t.Data, t.Settings}
		if !t.Scored() {
			r.Training.LogLikelihood, r.Training.IndependentLogLikelihood = number(math.NaN()), number(math.NaN())
		}
	}
	for size, p := range law {
		r.SizeLaw, r.MeanSize = append(r.SizeLaw, number(p)), r.MeanSize+number(p*float64(size))
	}
	if err := r.describe(ctx, m); errors.Is(err, model.ErrTooLarge) {
		a.notice("No items are listed: %v.", err)
	} else if err != nil {
		return err
	}
	return a.print(r, func(p *page) {
		p.field("Model", "%s over %s, %s", m.Law, counted(r.Items, "item"), m.Describe().Words)
		p.parameters(r.named)
		if r.Rank < r.Items {
			p.field("Rank", "%s, the size of the largest possible subset", count(r.Rank))
		}
		if m.Training.Scored() {
			p.field("Log-likelihood", "%s", nats(m.Training.LogLikelihood, m.Law))
		}
		if t := m.Training; t != nil {
			p.field("Converged", "%s", convergenceInWords(t))
			p.field("Settings", "%s", settingsInWords(t.Settings))
		}
		p.field("Sizes", "%.2f on average. Likeliest: %s", r.MeanSize, sizesInWords(law))
		r.printLists(p)
	})
}

func (r *modelResult) describe(ctx context.Context, m *model.Model) (err error) {
	if len(m.Components) == 1 {
		if r.Repulsions, err = m.Repulsions(ctx, 0, inspectTop); err != nil {
			return err
		}
	}
	d, err := m.Distribution(ctx)
	if err != nil {
		return err
	}
	if r.Likeliest, err = d.Likeliest(ctx, inspectTop); err == nil && len(m.Components) > 1 {
		r.Components, err = d.Segments(ctx, inspectTop)
	}
	return err
}

func (r *modelResult) printLists(p *page) {
	if len(r.Likeliest) > 0 {
		p.row()
		p.items("Likeliest items", r.Likeliest)
	}
	if len(r.Repulsions) > 0 {
		p.row()
		p.row("Pairs that repel most", "", "Similarity")
		for _, pair := range r.Repulsions {
			p.row(p.label(pair.Items[0]), p.label(pair.Items[1]), chance(pair.Similarity))
		}
	} else if r.Repulsions != nil {
		p.paragraph("No pair repels: the items are independent.")
	}
	for _, s := range r.Components {
		var typical, pairs []string
		for _, item := range s.Typical[:min(segmentTop, len(s.Typical))] {
			typical = append(typical, fmt.Sprintf("%s (%.1f×)", p.label(item.Label), item.Probability/item.Overall))
		}
		for _, pair := range s.Repulsions[:min(segmentTop, len(s.Repulsions))] {
			pairs = append(pairs, fmt.Sprintf("%s / %s (%.2f)", p.label(pair.Items[0]), p.label(pair.Items[1]), pair.Similarity))
		}
		p.paragraph("Component %d, with %.1f%% of the subsets", s.Component+1, 100*s.Weight)
		if len(typical) > 0 {
			p.field("  Typical", "%s", strings.Join(typical, ", "))
		}
		if len(pairs) > 0 {
			p.field("  Repel", "%s", strings.Join(pairs, ", "))
		}
	}
}

// sizesInWords lists the likeliest sizes, as in "2 (60.0%), 3 (40.0%)".
func sizesInWords(law []float64) string {
	sizes := highest.Of(law, 8)
	slices.SortFunc(sizes, func(x, y highest.Scored[int32]) int { return int(x.Value - y.Value) })
	var words []string
	for _, s := range sizes {
		if s.Score >= 0.0005 {
			words = append(words, fmt.Sprintf("%d (%.1f%%)", s.Value, 100*s.Score))
		}
	}
	return strings.Join(words, ", ")
}
