package rank

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

// tie is the relative distance within which two eigenvalues count as one.
const tie = 1e-10

// spectral is the family of a dense block with independent items beside it.
type spectral struct{ *kernel.Spectral }

// Spectral returns the rank at a kernel, in the family whose block has so many items,
// or as many as the kernel's own. The sizes are possible and in order. It gives
// bounds once ctx is done, or its arithmetic is spent, of which thorough allows more.
func Spectral(ctx context.Context, kernel *kernel.Spectral, law likelihood.Law, sizes []int, interacting int, thorough bool) Result {
	k := spectral{kernel}
	n, b := k.Len(), len(k.Block())
	interacting = min(n, max(interacting, b))
	r := Result{Dimension: score.Triangle(interacting) + n - interacting}
	if law == likelihood.KDPP && k.Rank() > 0 {
		r.Null.Scale = 1
	}
	// The empty subset and the whole catalogue are alone in their sizes, and tell nothing.
	sizes = slices.DeleteFunc(slices.Clone(sizes), func(s int) bool { return s == 0 || s == n })
	free := freeProbabilities(n, law, sizes)
	r.Null.Counting = int(max(0, float64(r.Dimension)-free))

	p := newProblem(score.Correlations(k.Spectral), blockStrata(b, n-b, law, sizes), law == likelihood.KDPP && b == n)
	r.Null.SignFlips = b - p.Components
	r.Null.Rotations = k.rotations(interacting)
	if free == 0 {
		r.Method, r.Null.Further = Exact, r.Dimension-r.Null.Scale
		r.Directions = k.everything(interacting, r.Null.Scale > 0)
		return r
	}
	r.Null.Unlinked = r.Dimension - (n - b) - p.live

	var further iter.Seq[[]Entry]
	if k.Rank() < n {
		r.Method = Bounds
		r.Lower = k.boundaryLower(law, sizes)
		r.Upper = int(min(float64(r.Dimension-r.Null.Unlinked-r.Null.Scale), free))
		r.Boundary = k.boundary(interacting)
	} else {
		outside := n - b
		if law == likelihood.KDPP {
			outside = max(0, outside-1)
		}
		s := p.solve(newBudget(ctx, b, thorough))
		r.Lower, r.Upper, r.Method, r.Gap = outside+s.lower, outside+s.upper, s.method, s.gap
		further = s.further
		if r.Method == Bounds && r.Lower == r.Upper {
			r.Method = Exact
		}
	}
	r.Null.Further = r.Dimension - r.Upper - r.Null.Unlinked - r.Null.Scale
	r.Directions = k.basis(p, interacting, r.Null.Scale > 0, further)
	return r
}

// blockStrata reduces a model to its block of b items. Under kdpp, swapping two
// independent items shows that a null direction moves all their qualities
// alike, and the scale takes that move away. What is left of a size k is one
// constant for the block's subsets of sizes k − independent to k.
func blockStrata(b, independent int, law likelihood.Law, sizes []int) []stratum {
	switch {
	case law == likelihood.NonEmpty && b == 2 && independent == 0:
		return []stratum{{1, 2}}
	case law != likelihood.KDPP:
		return []stratum{{0, b}} // from three items on, the empty subset adds nothing
	}
	var strata []stratum
	for _, size := range sizes {
		s := stratum{max(0, size-independent), min(size, b)}
		if last := len(strata) - 1; last >= 0 && s.lo <= strata[last].hi {
			strata[last].hi = s.hi
		} else {
			strata = append(strata, s)
		}
	}
	return strata
}

// freeProbabilities returns the number of subsets less the number of sums that are fixed at one.
func freeProbabilities(n int, law likelihood.Law, sizes []int) (free float64) {
	switch law {
	case likelihood.DPP:
		return math.Ldexp(1, n) - 1
	case likelihood.NonEmpty:
		return max(0, math.Ldexp(1, n)-2)
	}
	for _, size := range sizes {
		free += score.Binomial(n, size) - 1
	}
	return free
}

// boundaryLower counts directions among the qualities, which keep the kernel's
// rank. Their scores are the indicators of the possible subsets, which are the
// independent sets of a matroid. Those of one size span all but the scale,
// except that the bases may lose one direction for each of their elements.
func (k spectral) boundaryLower(law likelihood.Law, sizes []int) int {
	possible := 0
	for i := range k.Len() {
		if k.At(i, i) > 0 {
			possible++
		}
	}
	switch {
	case law == likelihood.DPP:
		return possible
	case law == likelihood.NonEmpty || sizes[0] < k.Rank():
		return max(0, possible-1)
	}
	return possible - k.Rank()
}

func (k spectral) boundary(interacting int) *Boundary {
	n, r := 0, 0
	for _, i := range k.members(interacting) {
		n++
		if k.Lambda()[i] > 0 {
			r++
		}
	}
	return &Boundary{Items: k.Len(), KernelRank: k.Rank(), Dimension: n*r - r*(r-1)/2 + k.Rank() - r}
}

// members returns the items of the family's block. Those that were cut loose
// are taken to be the independent items of highest quality.
func (k spectral) members(interacting int) []int32 {
	items := slices.Clone(k.Block())
	if len(items) == interacting {
		return items
	}
	for i := range k.Len() {
		if k.Slot(i) < 0 {
			items = append(items, int32(i))
		}
	}
	if interacting < len(items) {
		slices.SortStableFunc(items[len(k.Block()):], func(i, j int32) int { return cmp.Compare(k.Lambda()[j], k.Lambda()[i]) })
	}
	return items[:interacting]
}

// rotations counts the pairs of tied eigenvalues in the family's block.
func (k spectral) rotations(interacting int) (pairs int) {
	lambda := make([]float64, interacting)
	for a, i := range k.members(interacting) {
		lambda[a] = k.Lambda()[i]
	}
	slices.Sort(lambda)
	first := 0
	for a, l := range lambda {
		if l-lambda[first] > tie*l {
			first = a
		}
		pairs += a - first
	}
	return pairs
}
