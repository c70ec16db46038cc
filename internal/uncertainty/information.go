package uncertainty

import (
	"context"
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/kernel"
)

// Estimates are solved for in blocks. A larger one takes fewer steps, and more memory.
const leastAtOnce, mostAtOnce, blockFloats = 8, 256, 12 << 20

// An Optimum is a peak of the likelihood under next to no prior, so many nats below the highest.
type Optimum struct {
	Kernel  *kernel.Spectral
	Deficit float64
}

// MaxDeficit is how far below the highest peak another may lie, and still widen an interval.
// It is more than the 1.92 nats of a profile likelihood, since the highest is the luckiest of many.
const MaxDeficit = 5

// fromInformation gives each estimate its standard error, and the hull of its
// intervals at the fit and, if there is a search for them, at the optima.
func (k estimator) fromInformation(ctx context.Context, s Sample, u *Result) error {
	own, method, err := k.variances(ctx, s, u)
	if err != nil {
		return err
	}
	u.Method = method
	items := len(u.Qualities)
	for q, v := range own[:items] {
		e := &u.Qualities[q]
		e.StandardError, e.Unsettled = e.Value*math.Sqrt(v.value), v.unsettled
	}
	for q, v := range own[items:] {
		p := &u.Pairs[q]
		p.StandardError, p.Unsettled = math.Sqrt(v.value), v.unsettled
		if sine := math.Sqrt(1 - p.Value); v.value > 0 {
			p.Z = p.Value / (1 + sine) * 2 * sine / p.StandardError
		}
	}
	picked := picking(s.shown(), contenders(s, u.Pairs))
	k.widen(u, own, 1, s.shown(), picked)
	if s.Optima == nil {
		return nil
	}
	optima, err := s.Optima(ctx)
	if err != nil {
		return err
	}
	for _, o := range optima {
		rival := estimator{o.Kernel}
		theirs, _, err := rival.variances(ctx, s, u)
		if err != nil { // it has no peak to measure, as on the boundary
			theirs = own
		}
		rival.widen(u, theirs, math.Sqrt(1-o.Deficit/MaxDeficit), s.shown(), picked)
	}
	return ctx.Err()
}

// contenders counts the pairs that chance could have put among the shown ones.
func contenders(s Sample, pairs []Pair) (count int) {
	all, frequencies := score.Triangle(s.Interacting-1), s.Subsets.Frequencies()
	if len(pairs) <= s.shown() {
		return all
	}
	last := pairs[s.shown()-1]
	for _, p := range pairs {
		if effect(p.Value+Quantile*p.StandardError, p.Items, frequencies) >= effect(last.Value, last.Items, frequencies) {
			count++
		}
	}
	return count
}

// widen takes in a share of the intervals at this kernel. The first pairs have the quantile picked.
func (k estimator) widen(u *Result, variances []variance, share float64, first int, picked float64) {
	trace := k.trace()
	for q := range u.Qualities {
		e := &u.Qualities[q]
		e.include(shareInterval(k.At(e.Item, e.Item)/trace, share*Quantile*math.Sqrt(variances[q].value)))
	}
	for q, v := range variances[len(u.Qualities):] {
		p, z := &u.Pairs[q], Quantile
		if q < first {
			z = picked
		}
		p.include(repulsionInterval(k.squared(p.Items), share*z*math.Sqrt(v.value)))
	}
}

// shareInterval is symmetric in the log-odds, given its half width in the share's logarithm.
func shareInterval(share, half float64) (lower, upper float64) {
	if share >= 1 {
		return 1, 1
	}
	against, spread := (1-share)/share, math.Exp(half/(1-share))
	return 1 / (1 + against*spread), 1 / (1 + against/spread)
}

// repulsionInterval is symmetric in √(1 − c²). A pair's count is in proportion to 1 − c²,
// so there its spread is about the same whatever the truth. An interval on c
// itself would halve the error near zero, where the likelihood is even in c.
func repulsionInterval(squared, half float64) (lower, upper float64) {
	sine := math.Sqrt(max(0, 1-squared))
	back := func(s float64) float64 { return 1 - math.Pow(min(1, max(0, s)), 2) }
	return back(sine + half/(2*sine)), back(sine - half/(2*sine))
}

// variances returns those of the logarithms of the listed qualities, and then those of the listed pairs.
func (k estimator) variances(ctx context.Context, s Sample, u *Result) (variances []variance, _ Solver, _ error) {
	h, err := newHessian(s.Work.Engine, k, s)
	if err != nil {
		return nil, "", err
	}
	solver := newSolver(s.Work.Engine, h)
	if s.Custom != nil {
		solver.operator = &differences{hessian: h, loss: s.Loss(), n: u.Subsets, work: s.Work}
	}
	method, solve := Products, solver.lanczos
	if len(h.unit) <= maxExplicit {
		inverse, ok := solver.inverse()
		if ok {
			method = Explicit
			solve = func(ctx context.Context, g dense.Matrix) ([]variance, error) {
				return solver.explicit(inverse, g), ctx.Err()
			}
		}
	}
	items, most := len(u.Qualities), min(mostAtOnce, max(leastAtOnce, blockFloats/len(h.unit)))
	for left := items + len(u.Pairs); left > 0; left -= most {
		g := dense.New(min(most, left), len(h.unit))
		for row := range g.Rows {
			if q := len(variances) + row; q < items {
				h.logShare(g.Row(row), u.Qualities[q].Item)
			} else {
				h.squaredCorrelation(g.Row(row), u.Pairs[q-items].Items)
			}
		}
		some, err := solve(ctx, g)
		if err != nil {
			return nil, "", err
		}
		variances = append(variances, some...)
	}
	return variances, method, nil
}
