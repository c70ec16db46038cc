package report

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/dppfit/dppfit/model"
)

// courseFigure plots the objective after each epoch.
func courseFigure(objective []float64) template.HTML {
	const most = 200
	var points plotter.XYs
	for epoch, value := range objective {
		kept := epoch%(len(objective)/most+1) == 0 || epoch == len(objective)-1
		if kept && math.Abs(value) < math.MaxFloat64 {
			points = append(points, plotter.XY{X: float64(epoch + 1), Y: value})
		}
	}
	if points == nil {
		return ""
	}
	f := newFigure("Epoch", "Penalised log-likelihood")
	f.grid(false, true)
	f.line(points, blue)
	if len(points) <= 50 {
		f.dots(points, blue, 2.2)
	}
	widen(&f.Y)
	f.X.Min, f.X.Max, f.X.Tick.Marker = 0.5, f.X.Max+0.5, roundTicks{least: 1}
	return f.svg(figureWidth, figureHeight)
}

// trialsFigure plots the held-back likelihood of each candidate, in the order of the search.
func trialsFigure(trials []model.Trial) template.HTML {
	var labels []string
	var points plotter.XYs
	for row, t := range trials {
		label := fmt.Sprintf("prior %g", t.Prior)
		switch {
		case t.Pool.Members > 0:
			label = fmt.Sprintf("%d × %s, %s", t.Pool.Members, t.Pool, label)
		case t.Components > 1 && t.Independent:
			label = fmt.Sprintf("%d diagonal kernels, %s", t.Components, label)
		case t.Components > 1:
			label = fmt.Sprintf("%d kernels, %s", t.Components, label)
		case t.Independent:
			label = "independent items, " + label
		}
		if t.HeldBack > -math.MaxFloat64 {
			points = append(points, plotter.XY{X: t.HeldBack, Y: -float64(row)})
		} else {
			label += " (impossible)"
		}
		labels = append(labels, label)
	}
	if points == nil {
		return ""
	}
	best := slices.MaxFunc(points, func(p, q plotter.XY) int { return cmp.Compare(p.X, q.X) })
	f := newFigure("Log-likelihood of held-back subsets", "")
	f.grid(false, true)
	f.dots(points, blue, 3.2)
	f.dots(plotter.XYs{best}, orange, 4.2)
	f.rows(labels)
	widen(&f.X)
	f.X.Tick.Marker = roundTicks{least: (f.X.Max - f.X.Min) / 5}
	return f.svg(figureWidth, max(figureHeight, vg.Length(40+13*len(labels))))
}
