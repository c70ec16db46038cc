package infer

import (
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/highest"
)

// maxCompared is the most items whose pairs are searched in a kernel without a dense block.
const maxCompared = 4096

// A Repulsion is what the marginal kernel K = L(L + I)⁻¹ says of two items: they
// are together with the probability K_ii K_jj − K_ij².
type Repulsion struct {
	Items [2]int32
	// Effect is the deficit K_ij² over √(K_ii K_jj). Rare items can have
	// any correlation at little cost in likelihood, but not a large effect.
	Effect float64
	Lift   float64 // 1 − K_ij²/(K_ii K_jj)
}

// Repulsions returns at most count pairs of the largest effect, largest first. If size is
// positive, L is scaled so that its subsets have that mean size. Without a dense block,
// it looks among the items of the highest quality, and takes each pair as if it stood alone.
func Repulsions(ctx context.Context, e *dense.Engine, k core.Kernel, size float64, count int) ([]Repulsion, error) {
	if count < 1 {
		return nil, nil
	}
	v, err := newView(k)
	if err != nil {
		return nil, err
	}
	var items []int32
	var marginal func(a, b int, entry float64) (kaa, kbb, kab float64)
	if v.spectral != nil {
		items, marginal = v.spectral.Block(), marginalOfBlock(e, v.spectral, size)
	} else {
		for _, s := range highest.Of(v.diagonal, maxCompared) {
			items = append(items, s.Value)
		}
		slices.Sort(items)
		marginal = marginalOfPair(v.diagonal, items, size)
	}
	best, row := highest.List[Repulsion]{Count: count}, make([]float64, len(items))
	for a, i := range items {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		v.row(row[:a], i, items[:a])
		for b, entry := range row[:a] {
			kaa, kbb, kab := marginal(a, b, entry)
			if effect := kab * kab / math.Sqrt(kaa*kbb); entry != 0 && kaa*kbb > 0 && effect > best.Floor {
				best.Offer(Repulsion{[2]int32{items[b], i}, effect, max(0, 1-kab*kab/(kaa*kbb))}, effect)
			}
		}
	}
	var found []Repulsion
	for _, s := range best.Sorted() {
		found = append(found, s.Value)
	}
	return found, nil
}

// marginalOfBlock returns the entries of K = U diag(cλ/(1 + cλ)) Uᵀ.
func marginalOfBlock(e *dense.Engine, k core.Decomposed, size float64) func(a, b int, _ float64) (kaa, kbb, kab float64) {
	block, c := k.Block(), scaleFor(k.Lambda(), size)
	if len(block) == 0 {
		return nil
	}
	roots, y := make([]float64, len(block)), k.Vectors().Clone()
	for a, i := range block {
		roots[a] = math.Sqrt(chance(c * k.Lambda()[i]))
	}
	for a := range block {
		dense.MulTo(y.Row(a), y.Row(a), roots)
	}
	m := dense.New(len(block), len(block))
	e.MulLower(m, 1, y, dense.N, y, dense.T, 0)
	return func(a, b int, _ float64) (kaa, kbb, kab float64) { return m.At(a, a), m.At(b, b), m.At(a, b) }
}

// marginalOfPair returns the K of two items alone, given their entry of L.
func marginalOfPair(diagonal []float64, items []int32, size float64) func(a, b int, entry float64) (kaa, kbb, kab float64) {
	c := scaleFor(diagonal, size)
	return func(a, b int, entry float64) (kaa, kbb, kab float64) {
		x, y, z := c*diagonal[items[a]], c*diagonal[items[b]], c*entry
		both := max(0, x*y-z*z)
		normaliser := 1 + x + y + both
		return (x + both) / normaliser, (y + both) / normaliser, z / normaliser
	}
}

func chance(odds float64) float64 { return odds / (1 + odds) }

// scaleFor returns the c with Σ cλ/(1 + cλ) = size, or 1 if the size is not positive.
func scaleFor(lambda []float64, size float64) float64 {
	// The bisection is in log c, over more than the ratio of eigenvalues that a float64 resolves.
	const reach, steps = 45.0, 50
	largest := slices.Max(lambda)
	if !(size > 0 && largest > 0) {
		return 1
	}
	low, high := -reach, reach
	for range steps {
		middle := (low + high) / 2
		c, mean := math.Exp(middle)/largest, 0.0
		for _, l := range lambda {
			mean += chance(c * l)
		}
		if mean < size {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Exp(low) / largest
}
