package mixture

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// The general E step works in logarithms, one component at a time.
func TestTheDiagonalEStepMatchesTheGeneralOne(t *testing.T) {
	const n = 700
	rng, work := rand.New(rand.NewPCG(1, 2)), core.NewWorkspace(1)
	defer work.Close()
	b := subset.NewBuilder(subset.Numbered(n))
	for r := range 400 {
		size := rng.IntN(5)
		if r%20 == 0 { // products of so many underflow
			size = rng.IntN(n)
		}
		var items []int32
		for _, i := range rng.Perm(n)[:size] {
			items = append(items, int32(i))
		}
		slices.Sort(items)
		b.Add(items, 0.5+rng.Float64())
	}
	table := b.Table()
	for _, m := range []int{2, 7, 40} {
		components := make(family.Kernels, m)
		for c := range components {
			lambda := make([]float64, n)
			for i := range lambda {
				lambda[i] = math.Exp(3*rng.NormFloat64() + float64(c))
			}
			components[c] = family.Component{Kernel: kernel.NewDiagonal(lambda), Weight: 1 / float64(m)}
		}
		em := newDiagonalEM(work.Engine, table, newShrinkage(family.Problem{Data: table}), components)
		if got, want := em.expect(), components.LogLikelihood(work, likelihood.KDPP, table); !(math.Abs(got-want) < 1e-9) {
			t.Errorf("%d components: the likelihood is %v, want %v", m, got, want)
		}
		if allocations := testing.AllocsPerRun(5, func() { em.expect() }); allocations > 0 {
			t.Errorf("%d components: the E step allocates %v times", m, allocations)
		}
		_, chances := components.Responsibilities(work, likelihood.KDPP, table)
		for c, own := range chances {
			for r, w := range table.Weights() {
				own[r] *= w
			}
			share, counts := table.Reweighted(own), em.step.pieces[0]
			for i, want := range share.Frequencies() {
				if got := counts.items.At(i, c); !(math.Abs(got-want) < 1e-8) {
					t.Fatalf("component %d of %d has %v of item %d, want %v", c, m, got, i, want)
				}
			}
			for size, want := range share.Sizes() {
				if got := counts.sizes.At(size, c); !(math.Abs(got-want) < 1e-8) {
					t.Fatalf("component %d of %d has %v of size %d, want %v", c, m, got, size, want)
				}
			}
		}
	}
}
