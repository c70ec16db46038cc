package report

import (
	"context"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"

	"gonum.org/v1/plot/plotter"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/model"
)

// A choicesPage is the page of a model of candidates. Such a model holds its own intervals, so it needs no data.
type choicesPage struct {
	*page
	model.Findings
	Identified []fisher.Result // its rank, if it has one
	Pair       template.HTML
}

func (p *page) writeChoices(ctx context.Context, w io.Writer, o Options) (err error) {
	if o.Subsets != nil {
		return errors.New("a model of candidates holds its own intervals, and its report takes no subsets")
	}
	c := choicesPage{page: p, Findings: p.Model.Findings()}
	c.Identified, err = fisher.ModelRanks(ctx, p.Model)
	if err != nil {
		return err
	}
	if c.Repels() {
		c.Pair = pairFigure(*c.Weight)
	}
	if t := p.Model.Training; t != nil {
		p.Course, p.Trials = courseFigure(t.Objective), trialsFigure(t.Trials)
	}
	return parseTemplates(p.Model).ExecuteTemplate(w, "choices.html", c)
}

// Repels reports whether the model has a weight that the data tells from zero.
func (c choicesPage) Repels() bool { return c.Weight != nil && c.Weight.Repels() }

// Odds words the factor by which one more unit of a feature multiplies a candidate's odds.
func (choicesPage) Odds(e model.Estimate) string {
	if e.Status != fisher.Interior {
		return ""
	}
	return fmt.Sprintf("%.3g×", math.Exp(e.Value))
}

// pairFigure plots 1 − (w s)², the factor on the odds of choosing both of two candidates, against their similarity s.
func pairFigure(weight model.Estimate) template.HTML {
	const steps = 40
	curve := func(w float64) (points plotter.XYs) {
		for step := range steps + 1 {
			s := float64(step) / steps
			points = append(points, plotter.XY{X: s, Y: 1 - w*w*s*s})
		}
		return points
	}
	f := newFigure("Cosine between the two embeddings", "Odds of choosing both")
	f.grid(false, true)
	if weight.Lower != nil {
		f.line(curve(*weight.Lower), sand)
		f.line(curve(*weight.Upper), sand)
	}
	f.line(curve(weight.Value), blue)
	f.Y.Min, f.Y.Max = 0, 1.05
	return f.svg(figureWidth, figureHeight)
}
