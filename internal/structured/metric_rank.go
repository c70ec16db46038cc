package structured

import (
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

const (
	// mostRankedAxes is the largest metric whose directions are counted, which takes time in the sixth power of that.
	mostRankedAxes = 40
	// contrastsEach is the number of random contrasts for each entry of M. One would do if all subsets were generic.
	contrastsEach = 4
)

// Directions returns how many directions of M surely change the probabilities of subsets of
// a size, whatever the qualities do, and how many change L at all: those that the features span.
//
// For a subset B and four other items, the log minors of B+ik, B+jl, B+il and B+jk have a
// contrast, with the signs + + − −, that holds no quality and no normaliser. The
// derivatives of some random contrasts span the directions that are surely seen.
func (k *Metric) Directions(e *dense.Engine, size int) (seen, spanned int) {
	d, r := k.m.Len(), k.features.rank()
	entries := d * (d + 1) / 2
	if size < 2 || size+2 > k.Len() || d > mostRankedAxes {
		return 0, r * (r + 1) / 2
	}
	rng, m, g := rand.New(rand.NewPCG(1, 1)), newMinor(k, size), dense.New(d, d)
	slopes := dense.New(contrastsEach*entries, entries)
	for row := range slopes.Rows {
		var items []int32
		for len(items) < size+2 {
			if i := rng.Int32N(int32(k.Len())); !slices.Contains(items, i) {
				items = append(items, i)
			}
		}
		g.Zero()
		for term, sign := range []float64{1, -1, -1, 1} {
			set := append([]int32{items[term/2], items[2+term%2]}, items[4:]...)
			m.invert(set)
			m.addSlope(g, set, sign)
		}
		for a := range d {
			copy(slopes.Row(row)[a*(a+1)/2:], g.Row(a)[:a+1])
		}
	}
	values := e.Eigenvalues(smallerGram(e, slopes))
	for seen < len(values) && values[seen] > clearContrast*max(values[0], 1) {
		seen++
	}
	return seen, r * (r + 1) / 2
}

// clearContrast is the share of the contrasts' largest squared singular value that is clear of rounding.
const clearContrast = 1e-12
