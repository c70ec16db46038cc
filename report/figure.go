package report

import (
	"html/template"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The size of a figure that takes half the page's width, in points.
const (
	figureWidth  = 372
	figureHeight = 250
)

// An rgb is an opaque colour that can be a constant.
type rgb uint32

// The colours, which page.html shares.
const (
	blue   rgb = 0x1f5fa8 // the model
	orange rgb = 0xd9631e // attraction, and what stands out
	sand   rgb = 0xc5ccd6 // the data
	ink    rgb = 0x3b4552
	faint  rgb = 0xe9ecf0
)

func (c rgb) RGBA() (r, g, b, a uint32) { return c.with(255).RGBA() }

func (c rgb) with(alpha uint8) color.NRGBA {
	return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: alpha}
}

// seriesColour returns the colour of a component. The light ones share a grey.
func seriesColour(component int) color.NRGBA {
	colours := [...]rgb{blue, orange, 0x2a9476, 0x9256b0, 0xc9a016, 0xc2456b, 0x4fadd6, 0x7c5a3c, 0xaab2bd}
	return colours[min(component, len(colours)-1)].with(255)
}

// A figure is a plot in the page's style.
type figure struct{ *plot.Plot }

func newFigure(x, y string) figure {
	f := figure{plot.New()}
	restyle := func(s *text.Style, size vg.Length) {
		s.Font, s.Color = font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, ink
	}
	f.BackgroundColor, f.X.Label.Text, f.Y.Label.Text = nil, x, y
	for _, axis := range []*plot.Axis{&f.X, &f.Y} {
		restyle(&axis.Label.TextStyle, 9.5)
		restyle(&axis.Tick.Label, 9)
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 5, 3, 3
		axis.Color, axis.Tick.Color, axis.Tick.Marker = sand, sand, roundTicks{}
	}
	restyle(&f.Legend.TextStyle, 9)
	f.Legend.Top, f.Legend.Padding, f.Legend.ThumbnailWidth = true, 3, 12
	return f
}

// grid adds faint lines at the ticks of the chosen axes.
func (f figure) grid(x, y bool) {
	g := &plotter.Grid{}
	if x {
		g.Vertical = draw.LineStyle{Color: faint, Width: 0.6}
	}
	if y {
		g.Horizontal = draw.LineStyle{Color: faint, Width: 0.6}
	}
	f.Add(g)
}

func (f figure) line(points plotter.XYs, c color.Color) *plotter.Line {
	l := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: c, Width: 1.4}}
	f.Add(l)
	return l
}

func (f figure) dots(points plotter.XYs, c color.Color, radius vg.Length) *plotter.Scatter {
	s := &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: c, Radius: radius, Shape: draw.CircleGlyph{}}}
	f.Add(s)
	return s
}

// rows names the places 0, −1, −2, … of the vertical axis, so that the first is on top.
func (f figure) rows(labels []string) {
	nameTicks(&f.Y, labels, -1)
	f.Y.Min, f.Y.Max = 0.4-float64(len(labels)), 0.6
}

func nameTicks(axis *plot.Axis, labels []string, step float64) {
	ticks := make(plot.ConstantTicks, len(labels))
	for i, label := range labels {
		for _, r := range label {
			// The font that measures labels lacks these, and takes each to be a space too narrow.
			if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
				label += " "
			}
		}
		ticks[i] = plot.Tick{Value: step * float64(i), Label: label}
	}
	axis.Tick.Marker, axis.Tick.Length, axis.Tick.Width, axis.Width = ticks, 0, 0, 0
}

// svg draws the figure. The canvas escapes all text, so the result is safe in a page.
func (f figure) svg(width, height vg.Length) template.HTML {
	canvas := vgsvg.New(width, height)
	f.Draw(draw.Crop(draw.New(canvas), 2, -4, 2, -4))
	var out strings.Builder
	_, _ = canvas.WriteTo(&out) // a Builder cannot fail
	_, element, _ := strings.Cut(out.String(), "<svg ")
	// The page's style sheet sets the font, once for all the text.
	element = strings.ReplaceAll(element, `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `style="`)
	return template.HTML(`<svg role="img" ` + element)
}

// widen leaves a margin around an axis's data, which also gives a single value a range.
func widen(axis *plot.Axis) {
	margin := max(0.06*(axis.Max-axis.Min), 5e-5, 1e-9*math.Abs(axis.Max))
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
}

// roundTicks are about five multiples of 1, 2 or 5 times a power of ten.
type roundTicks struct {
	least  float64 // the smallest step
	suffix string
}

func (t roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	rough := max((high-low)/6, t.least)
	power := math.Floor(math.Log10(rough))
	steps := []float64{1, 2, 5, 10}
	step := steps[slices.IndexFunc(steps, func(s float64) bool { return s == 10 || s*math.Pow(10, power) >= rough })] * math.Pow(10, power)
	decimals := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	for i := math.Ceil(low / step); i*step <= high; i++ {
		label := strings.Replace(strconv.FormatFloat(math.Copysign(i*step, i+0.5), 'f', decimals, 64), "-", "−", 1)
		ticks = append(ticks, plot.Tick{Value: i * step, Label: label + t.suffix})
	}
	return ticks
}

// decades are the ticks of an axis that holds base-10 logarithms.
type decades struct{}

func (decades) Ticks(low, high float64) []plot.Tick {
	ticks := roundTicks{least: 1}.Ticks(low, high)
	for i, tick := range ticks {
		ticks[i].Label = "1e" + tick.Label
		if math.Abs(tick.Value) <= 4 {
			ticks[i].Label = strconv.FormatFloat(math.Pow10(int(tick.Value)), 'f', -1, 64)
		}
	}
	return ticks
}

// thinned keeps one point in each cell of a grid of that step, which looks the
// same as all of them, and bounds the size of a figure.
func thinned(points plotter.XYs, step float64) plotter.XYs {
	seen := map[[2]int]bool{}
	return slices.DeleteFunc(points, func(p plotter.XY) bool {
		cell := [2]int{int(p.X / step), int(p.Y / step)}
		repeat := seen[cell]
		seen[cell] = true
		return repeat
	})
}
