package rank

import (
	"context"
	"iter"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/score"
)

// A stratum is a range of sizes. A direction H is null if tr(C_A⁻¹H_A) is one
// constant over the subsets A of each stratum.
type stratum struct{ lo, hi int }

// A problem asks for the rank of those conditions, for a correlation matrix C.
type problem struct {
	score.Graph
	strata  []stratum // disjoint, and in increasing order
	scale   int       // 1 if H = C is null
	largest int       // size
	live    int       // the number of entries that enter some score
}

func newProblem(c dense.Matrix, strata []stratum, scale bool) *problem {
	p := &problem{Graph: score.NewGraph(c), strata: strata}
	if scale {
		p.scale = 1
	}
	if len(strata) > 0 {
		p.largest = strata[len(strata)-1].hi
	}
	for i := range p.N {
		for j := range i + 1 {
			if p.enters(i, j) {
				p.live++
			}
		}
	}
	return p
}

// enters reports whether some subset holds a path from i to j. If none does,
// (C_A⁻¹)_ij is zero in all of them.
func (p *problem) enters(i, j int) bool { return p.Distance(i, j) < p.largest }

// stratumOf returns the index of the stratum with that size, or −1.
func (p *problem) stratumOf(size int) int {
	return slices.IndexFunc(p.strata, func(s stratum) bool { return s.lo <= size && size <= s.hi })
}

// sizeFrom returns the smallest size that occurs, from least on, or −1.
func (p *problem) sizeFrom(least int) int {
	for _, s := range p.strata {
		if s.hi >= least {
			return max(s.lo, least)
		}
	}
	return -1
}

// subsets returns the number of subsets in all strata.
func (p *problem) subsets() (count float64) {
	for _, s := range p.strata {
		for size := s.lo; size <= s.hi; size++ {
			count += score.Binomial(p.N, size)
		}
	}
	return count
}

// A solution is what is known of a problem's rank.
type solution struct {
	lower, upper int
	method       Method
	gap          *Gap
	further      iter.Seq[[]Entry] // null directions other than the scale and the entries that do not enter
}

// solve tries the methods in order of cost.
func (p *problem) solve(work *budget) solution {
	if s, ok := p.closedForm(); ok {
		return s
	}
	// The qualities are always identified, and there is at most one condition for each subset.
	s := solution{lower: p.N - p.scale, method: Bounds}
	s.upper = int(min(float64(p.live-p.scale), p.subsets()-float64(len(p.strata))))
	if p.listingCost() <= cheapListing {
		return p.list(s, work)
	}
	s.lower = max(s.lower, p.upToPairs().lower)
	if s.lower == s.upper && s.upper == p.live-p.scale {
		s.method = Exact
		return s
	}
	d := p.dual(work)
	if d != nil {
		if t, ok := d.closedForm(); ok {
			return p.fromDual(d, t)
		}
		s.lower = max(s.lower, d.certify(work))
		if s.lower == d.live-d.scale {
			return p.fromDual(d, solution{lower: s.lower, upper: s.lower, method: Certified})
		}
	}
	if s.lower < p.live-p.scale {
		s.lower = max(s.lower, p.certify(work))
	}
	switch {
	case s.lower == p.live-p.scale:
		s.method = Certified
	case work.affords(p.listingCost()):
		return p.list(s, work)
	}
	return s
}

// A budget counts arithmetic, so that where the search gives up does not depend on the machine.
type budget struct {
	ctx  context.Context
	left float64
}

// The operations that a search may take: a blink beside a few evaluations of a fit, or some seconds.
const quickOperations, thoroughOperations = 4e8, 4e10

func newBudget(ctx context.Context, n int, thorough bool) *budget {
	if thorough {
		return &budget{ctx, thoroughOperations}
	}
	return &budget{ctx, quickOperations + 2*cube(n)}
}

// affords reports whether that many operations are left.
func (b *budget) affords(operations float64) bool { return operations <= b.left && b.ctx.Err() == nil }

func (b *budget) spend(operations float64) { b.left -= operations }

func cube(n int) float64 { return float64(n) * float64(n) * float64(n) }
