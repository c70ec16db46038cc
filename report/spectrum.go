package report

import (
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/model"
)

// mostDecomposed is the most items of a kernel that does not know its eigenvalues.
const mostDecomposed = 300

// mostSpectra is as many components as have a colour of their own.
const mostSpectra = 8

// mostLinear is the most eigenvalues whose ranks are on a linear axis.
const mostLinear = 500

// A spectrum is the figure of the kernels' eigenvalues.
type spectrum struct {
	SVG   template.HTML
	Of    int // if not 0, the eigenvalues are those of so many items of the highest quality
	Zeros int // eigenvalues that a logarithmic axis cannot show
}

func spectrumOf(m *model.Model) (s spectrum, err error) {
	f := newFigure("Eigenvalues, largest first", "λ")
	f.grid(false, true)
	var drawn, long bool
	for c, component := range slices.Backward(m.Components[:min(mostSpectra, len(m.Components))]) { // the heaviest on top
		points, err := s.eigenvalues(component.Kernel)
		if err != nil {
			return s, err
		}
		if len(points) == 0 {
			continue
		}
		long = m.Catalogue.Len() > mostLinear && s.Of == 0
		if long { // the few that matter would hug the axis
			for i := range points {
				points[i].X = math.Log10(points[i].X)
			}
		}
		f.line(points, seriesColour(c))
		if len(points) <= 40 {
			f.dots(points, seriesColour(c), 2.2)
		}
		drawn = true
	}
	if drawn {
		f.X.Min, f.X.Tick.Marker = 0, decades{}
		if !long {
			f.X.Max, f.X.Tick.Marker = f.X.Max+0.5, roundTicks{least: 1}
		}
		f.Y.Min, f.Y.Max, f.Y.Tick.Marker = math.Floor(f.Y.Min-1e-9), math.Ceil(f.Y.Max+1e-9), decades{}
		s.SVG = f.svg(figureWidth, figureHeight)
	}
	return s, nil
}

// eigenvalues returns log₁₀ λ against its rank, at enough ranks to draw the curve.
func (s *spectrum) eigenvalues(k kernel.Kernel) (points plotter.XYs, err error) {
	if repeated, ok := k.(repeatedSpectrum); ok {
		s.Zeros += k.Len() - k.Rank()
		return repeatedEigenvalues(repeated), nil
	}
	known, ok := k.(kernel.Spectrum)
	if !ok {
		items := bestItems(k, nil, mostDecomposed)
		if len(items) == 0 {
			return nil, nil
		}
		known, err = kernel.FromMatrix(entries(items, k.At))
		if err != nil {
			return nil, err
		}
		if len(items) < k.Len() {
			s.Of = len(items)
		}
	}
	theta := slices.Sorted(slices.Values(known.Theta()))
	next := 1
	for a := range theta {
		switch value, rank := theta[len(theta)-1-a], a+1; {
		case math.IsInf(value, -1):
			s.Zeros++
		case rank >= next || rank == len(theta):
			next = rank + 1 + rank/50
			points = append(points, plotter.XY{X: float64(rank), Y: value / math.Ln10})
		}
	}
	return points, nil
}

// A repeatedSpectrum is that of a kernel so symmetric that it has three distinct eigenvalues.
type repeatedSpectrum interface {
	kernel.Kernel
	Eigenvalues() (values [3]float64, counts [3]int)
}

// repeatedEigenvalues returns the ends of the three runs of equal eigenvalues.
func repeatedEigenvalues(k repeatedSpectrum) (points plotter.XYs) {
	values, counts := k.Eigenvalues()
	first := 1
	for run, lambda := range values {
		last := first + counts[run] - 1
		if lambda > 0 && first <= last {
			points = append(points, plotter.XY{X: float64(first), Y: math.Log10(lambda)}, plotter.XY{X: float64(last), Y: math.Log10(lambda)})
		}
		first = last + 1
	}
	return points
}

// bestItems returns at most n items with the highest scores or, without scores, qualities.
func bestItems(k kernel.Kernel, scores []float64, n int) (items []int32) {
	if scores == nil {
		scores = make([]float64, k.Len())
		for i := range scores {
			scores[i] = k.At(i, i)
		}
	}
	for _, best := range highest.Of(scores, n) {
		items = append(items, best.Value)
	}
	return items
}

// entries returns a symmetric function of some items as a matrix.
func entries(items []int32, at func(i, j int) float64) *mat.SymDense {
	m := mat.NewSymDense(len(items), nil)
	for a, i := range items {
		for b, j := range items[:a+1] {
			m.SetSym(a, b, at(int(i), int(j)))
		}
	}
	return m
}
