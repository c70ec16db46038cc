package conditional

import (
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
)

// A similarity gives an offer its S, and takes a derivative in S back to its own parameters.
type similarity interface {
	fill(o *offer)
	// size returns the length of the derivative.
	size() int
	// pull adds to the derivative. It may overwrite o.dS.
	pull(derivative []float64, o *offer)
}

func (o *offer) loadEmbeddings() {
	shape(&o.phi, o.n, o.log.design.Dimension)
	for i, row := range o.rows {
		copy(o.phi.Row(i), o.log.embedding(row))
	}
}

// cosine is the weight w. Its derivative is in w.
type cosine float64

func (w cosine) fill(o *offer) {
	o.loadEmbeddings()
	o.engine.MulLower(o.s, float64(w), o.phi, dense.N, o.phi, dense.T, 0)
	o.engine.Mirror(o.s, 1)
	for i := range o.n {
		o.s.Set(i, i, 1)
	}
}

func (cosine) size() int { return 1 }

func (w cosine) pull(derivative []float64, o *offer) { derivative[0] += o.strengthSlope() / float64(w) }

// metric holds R, with M = RRᵀ. Its derivative is the symmetric G of tr(G dM), row by row.
type metric struct{ root dense.Matrix }

func (m metric) fill(o *offer) {
	o.loadEmbeddings()
	shape(&o.product, o.n, m.root.Cols)
	o.engine.Mul(o.product, 1, o.phi, dense.N, m.root, dense.N, 0)
	o.engine.Mul(o.s, 1, o.product, dense.N, o.product, dense.T, 0)
	o.scales = dense.Resized(o.scales, o.n)
	for i := range o.n {
		o.scales[i] = 1 / math.Sqrt(1+o.s.At(i, i))
	}
	for i, scale := range o.scales {
		dense.MulTo(o.s.Row(i), o.s.Row(i), o.scales)
		dense.Scale(scale, o.s.Row(i))
		o.s.Set(i, i, 1)
	}
}

func (m metric) size() int { return m.root.Rows * m.root.Rows }

func (m metric) pull(derivative []float64, o *offer) {
	for i, scale := range o.scales { // to the derivative in I + ΦMΦᵀ, whose diagonal acts only through the scales
		row := o.dS.Row(i)
		row[i] = 0
		row[i] = -dense.Dot(row, o.s.Row(i))
		dense.MulTo(row, row, o.scales)
		dense.Scale(scale, row)
	}
	d := m.root.Rows
	shape(&o.product, o.n, d)
	o.engine.Mul(o.product, 1, o.dS, dense.N, o.phi, dense.N, 0)
	o.engine.Mul(dense.FromSlice(d, d, derivative), 1, o.phi, dense.T, o.product, dense.N, 1)
}

// restricted is a kernel K of all the items, whose diagonal holds their effects. Its
// derivative is in each K_ii, and then in each entry below the diagonal of K's block.
type restricted struct{ *spectral.Kernel }

func (k restricted) fill(o *offer) {
	for a, i := range o.items {
		for b, j := range o.items[:a] {
			var entry float64
			if i >= 0 && j >= 0 {
				entry = k.At(int(i), int(j))
			}
			o.s.Set(a, b, entry)
			o.s.Set(b, a, entry)
		}
		o.s.Set(a, a, 1)
		if i >= 0 {
			o.s.Set(a, a, k.At(int(i), int(i)))
		}
	}
}

// below numbers the entries below a diagonal, for b < a.
func below(a, b int) int { return a*(a-1)/2 + b }

func (k restricted) size() int { return k.Len() + below(len(k.Block()), 0) }

func (k restricted) pull(derivative []float64, o *offer) {
	entries := derivative[k.Len():]
	for a, i := range o.items { // they increase, and a fit knows them all
		derivative[i] += o.dS.At(a, a)
		for b, j := range o.items[:a] {
			if first, second := k.Slot(int(i)), k.Slot(int(j)); min(first, second) >= 0 {
				entries[below(first, second)] += 2 * o.dS.At(a, b)
			}
		}
	}
}

// addEntries passes a derivative on to the kernel's own chart.
func (k restricted) addEntries(g kernel.Gradient, derivative []float64) {
	for i, slope := range derivative[:k.Len()] {
		g.AddEntry(i, i, slope)
	}
	for a, i := range k.Block() {
		for b, j := range k.Block()[:a] {
			g.AddEntry(int(i), int(j), derivative[k.Len()+below(a, b)])
		}
	}
}
