package report

import (
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// sizesFigure plots the share of each size in the counts, which may be nil, and under the model's law.
func sizesFigure(counts, law []float64) template.HTML {
	const mostBars = 50
	low, high := bulk(law)
	if counts != nil {
		l, h := bulk(counts)
		low, high = min(low, l), max(high, h)
	}
	width := (high-low)/mostBars + 1
	percent := func(weights []float64, from int) float64 {
		return 100 * floats.Sum(weights[min(from, len(weights)):min(from+width, len(weights))]) / floats.Sum(weights)
	}
	bars := &plotter.Histogram{FillColor: sand, Width: float64(width)}
	var fitted plotter.XYs
	for from := low; from <= high; from += width {
		centre, half := float64(from)+float64(width-1)/2, 0.42*float64(width)
		fitted = append(fitted, plotter.XY{X: centre, Y: percent(law, from)})
		if counts != nil {
			bars.Bins = append(bars.Bins, plotter.HistogramBin{Min: centre - half, Max: centre + half, Weight: percent(counts, from)})
		}
	}
	f := newFigure("Items in a subset", "Share of subsets")
	if width > 1 {
		f.X.Label.Text += ", in bins of " + count(width)
	}
	f.grid(false, true)
	if counts != nil {
		f.Add(bars)
		f.Legend.Add("Observed", bars)
	}
	f.Legend.Add("Model", f.line(fitted, blue), f.dots(fitted, blue, 2.2))
	f.X.Min, f.X.Max, f.X.Tick.Marker = fitted[0].X-0.9*float64(width), fitted[len(fitted)-1].X+0.9*float64(width), roundTicks{least: 1}
	f.Y.Min, f.Y.Max, f.Y.Tick.Marker = 0, 1.18*f.Y.Max, roundTicks{suffix: "%"} // with room for the legend
	return f.svg(figureWidth, figureHeight)
}

// bulk returns the range of sizes that leaves out a thousandth of the weight at each end.
func bulk(weights []float64) (low, high int) {
	sums := floats.CumSum(make([]float64, len(weights)), weights)
	total := sums[len(sums)-1]
	for size, sum := range sums {
		if sum < 0.001*total {
			low = size + 1
		}
		if sum < 0.999*total {
			high = size + 1
		}
	}
	return low, high
}

// likeliestFigure names the likeliest items or, with subsets, the most frequent.
func likeliestFigure(m *model.Model, marginals []float64, t *subset.Table) template.HTML {
	scores := marginals
	if t != nil {
		scores = t.Frequencies()
	}
	var labels []string
	var fitted plotter.XYs
	bars := &plotter.BarChart{Horizontal: true, Color: sand, Width: 9}
	for row, best := range highest.Of(scores, 16) {
		labels = append(labels, inFigure(m, best.Value))
		fitted = append(fitted, plotter.XY{X: 100 * marginals[best.Value], Y: -float64(row)})
		if t != nil {
			bars.Values = append(plotter.Values{100 * best.Score / t.Total()}, bars.Values...) // bars run upwards
		}
	}
	if labels == nil {
		return ""
	}
	f := newFigure("Share of subsets that hold the item", "")
	f.grid(true, t == nil)
	f.Legend.Top = false
	if t != nil {
		bars.XMin = float64(1 - len(labels))
		f.Add(bars)
	}
	dots := f.dots(fitted, blue, 2.8)
	if t != nil && len(labels) > 4 {
		f.Legend.Add("Observed", bars)
		f.Legend.Add("Model", dots)
	}
	f.rows(labels)
	f.X.Max *= 1.04
	if fitted[len(fitted)-1].X > 0.6*f.X.Max {
		f.X.Max *= 1.4 // room for the legend
	}
	f.X.Min, f.X.Tick.Marker = 0, roundTicks{suffix: "%"}
	return f.svg(figureWidth, figureHeight)
}

// itemsFigure plots each item's count against the model's.
func itemsFigure(marginals []float64, t *subset.Table) template.HTML {
	points := make(plotter.XYs, len(marginals))
	for i, observed := range t.Frequencies() {
		points[i] = countPoint(t.Total()*marginals[i], observed)
	}
	return countsFigure(points, nil)
}

// pairsFigure plots each pair's count against the model's, and marks those that attract.
func pairsFigure(pairs []model.PairCount) template.HTML {
	var calm, attracting plotter.XYs
	for _, p := range pairs {
		if point := countPoint(p.Expected, p.Together); p.Attracts {
			attracting = append(attracting, point)
		} else {
			calm = append(calm, point)
		}
	}
	return countsFigure(calm, attracting)
}

// countPoint places counts on the scale log(1 + x), which has room for zero.
func countPoint(expected, observed float64) plotter.XY {
	return plotter.XY{X: math.Log1p(expected), Y: math.Log1p(observed)}
}

func countsFigure(points, marked plotter.XYs) template.HTML {
	bottom, top := math.Inf(1), 0.0
	for _, all := range []plotter.XYs{points, marked} {
		for _, p := range all {
			bottom, top = min(bottom, p.X, p.Y), max(top, p.X, p.Y)
		}
	}
	if top == 0 {
		return ""
	}
	margin := max(0.04*(top-bottom), 0.01*top)
	bottom, top = max(0, bottom-margin), top+margin
	cell := (top - bottom) / 90
	f := newFigure("Count that the model expects", "Observed count")
	f.grid(true, true)
	f.line(plotter.XYs{{X: bottom, Y: bottom}, {X: top, Y: top}}, ink.with(140)).Width = 0.7
	radius := vg.Length(2.6)
	if len(points) > 200 {
		radius = 1.9
	}
	f.dots(thinned(points, cell), blue.with(130), radius)
	f.dots(thinned(marked, cell), orange.with(220), 2.4)
	f.X.Tick.Marker, f.Y.Tick.Marker = countTicks{}, countTicks{}
	return f.svg(figureWidth, figureHeight)
}

// countTicks are the ticks of countPoint's scale.
type countTicks struct{}

func (countTicks) Ticks(low, high float64) []plot.Tick {
	bottom, top := math.Expm1(low), math.Expm1(high)
	if high-low < 2 { // the scale is nearly linear
		ticks := roundTicks{}.Ticks(bottom, top)
		for i := range ticks {
			ticks[i].Value = math.Log1p(ticks[i].Value)
		}
		return ticks
	}
	ticks := []plot.Tick{{Label: "0"}}
	multiples := []float64{1}
	if high-low < 6 {
		multiples = []float64{1, 3}
	}
	for _, tick := range (roundTicks{least: 1}).Ticks(math.Floor(math.Log10(max(1, bottom))), math.Log10(top)) {
		for _, multiple := range multiples {
			x := multiple * math.Pow(10, tick.Value)
			ticks = append(ticks, plot.Tick{Value: math.Log1p(x), Label: count(x)})
		}
	}
	return slices.DeleteFunc(ticks, func(t plot.Tick) bool { return t.Value < low || t.Value > high })
}
