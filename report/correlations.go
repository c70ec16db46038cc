package report

import (
	"html/template"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/model"
)

const (
	mappedItems    = 36 // as many as can be named
	mappedEdges    = 28 // those between 8 nodes
	mappedSegments = 4
	segmentMapped  = 20 // items of each of those
)

// A correlationMap is the figure of the squared correlations, since their signs are a gauge.
type correlationMap struct {
	SVG       template.HTML
	Items     int
	Component int
	Top       float64 // the value of the darkest shade
}

// mapsOf maps the heaviest components in which some items interact. Marginals may be nil.
func mapsOf(m *model.Model, marginals []float64) (maps []correlationMap) {
	most := mappedItems
	if len(m.Components) > 1 {
		most, marginals = segmentMapped, nil // each has its own likely items
	}
	for c, component := range m.Components {
		k := component.Kernel
		items := itemsToMap(k, marginals, most)
		if len(items) < 2 || len(maps) == mappedSegments {
			continue
		}
		var top float64
		similarity := entries(items, func(i, j int) float64 {
			if i == j {
				return 0
			}
			s := kernel.Correlation(k, i, j)
			top = max(top, min(1, s*s))
			return min(1, s*s)
		})
		if top > 1e-100 {
			unit := math.Pow(10, math.Floor(math.Log10(top)))
			top = max(top, math.Ceil(top/unit)*unit) // one digit, for the key
			maps = append(maps, correlationMap{mapFigure(similarity, m, items, top), len(items), c, top})
		}
	}
	return maps
}

// itemsToMap returns the likeliest items that interact or, without marginals, those of the highest quality.
func itemsToMap(k kernel.Kernel, marginals []float64, most int) (items []int32) {
	switch k := k.(type) {
	case repeatedSpectrum: // any few nodes show it all
		for edge := range min(k.Len(), mappedEdges) {
			items = append(items, int32(edge))
		}
		return items
	case core.Decomposed:
		scores := make([]float64, k.Len())
		for _, i := range k.Block() {
			scores[i] = k.At(int(i), int(i))
			if marginals != nil {
				scores[i] = marginals[i]
			}
		}
		return bestItems(k, scores, most)
	}
	return bestItems(k, marginals, most)
}

func mapFigure(similarity *mat.SymDense, m *model.Model, items []int32, top float64) template.HTML {
	order := clustered(similarity)
	names := make([]string, len(order))
	for place, a := range order {
		names[place] = inFigure(m, items[a])
	}
	f := newFigure("", "")
	f.Add(&plotter.HeatMap{GridXYZ: cells{similarity, order}, Palette: shades{}, Max: top, Underflow: sand})
	f.rows(names)
	nameTicks(&f.X, names, 1)
	f.X.Min, f.X.Max = -0.6, float64(len(names))-0.4
	f.X.Tick.Label.Rotation, f.X.Tick.Label.XAlign, f.X.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
	var margin vg.Length
	for _, name := range names {
		margin = max(margin, f.Y.Tick.Label.Width(name))
	}
	side := margin + min(vg.Length(60*len(names)), vg.Length(max(14*len(names), 280)), 375) + 16
	return f.svg(side, side)
}

// clustered orders items by average linkage. Two clusters join at their most similar ends.
func clustered(similarity mat.Symmetric) []int {
	clusters := make([][]int, similarity.SymmetricDim())
	for a := range clusters {
		clusters[a] = []int{a}
	}
	for len(clusters) > 1 {
		first, second, best := 0, 1, -1.0
		for b := range clusters {
			for a := range b {
				var sum float64
				for _, i := range clusters[a] {
					for _, j := range clusters[b] {
						sum += similarity.At(i, j)
					}
				}
				if mean := sum / float64(len(clusters[a])*len(clusters[b])); mean > best {
					first, second, best = a, b, mean
				}
			}
		}
		x, y := clusters[first], clusters[second]
		toY := func(i int) float64 { return max(similarity.At(i, y[0]), similarity.At(i, y[len(y)-1])) }
		if toY(x[0]) > toY(x[len(x)-1]) {
			slices.Reverse(x)
		}
		if end := x[len(x)-1]; similarity.At(end, y[len(y)-1]) > similarity.At(end, y[0]) {
			slices.Reverse(y)
		}
		clusters[first] = append(x, y...)
		clusters = slices.Delete(clusters, second, second+1)
	}
	return clusters[0]
}

// cells is a matrix in some order as a [plotter.GridXYZ], whose rows run upwards.
type cells struct {
	similarity *mat.SymDense
	order      []int
}

func (g cells) Dims() (c, r int) { return len(g.order), len(g.order) }
func (g cells) X(c int) float64  { return float64(c) }
func (g cells) Y(r int) float64  { return float64(r + 1 - len(g.order)) }

func (g cells) Z(c, r int) float64 {
	r = len(g.order) - 1 - r
	if r == c {
		return -1 // the diagonal has a colour of its own
	}
	return g.similarity.At(g.order[r], g.order[c])
}

// shades run from nearly white through blue to navy, as does the key in page.html.
type shades struct{}

func (shades) Colors() []color.Color {
	stops := []rgb{0xf5f8fc, 0xd3e2f3, 0x86b2de, 0x2f74bb, 0x0c2f5e}
	const steps = 8
	var colours []color.Color
	for s := range len(stops) - 1 {
		from, to := stops[s].with(255), stops[s+1].with(255)
		for step := range steps {
			mix := func(x, y uint8) uint8 { return uint8((int(x)*(steps-step) + int(y)*step) / steps) }
			colours = append(colours, color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255})
		}
	}
	return append(colours, stops[len(stops)-1])
}
