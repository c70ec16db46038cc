package uncertainty

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/kernel"
)

// defaultTop is how many items and pairs get an estimate where each costs a solve.
const defaultTop = 10

// Estimates are solved for in blocks. A larger one takes fewer steps, and more memory.
const leastAtOnce, mostAtOnce, blockFloats = 8, 256, 12 << 20

// A withheld is a reason that the information gives no standard errors.
type withheld string

func (w withheld) Error() string { return string(w) }

const (
	onBoundary withheld = "the kernel is on the boundary, where the likelihood has no peak to measure; train with a prior above 0"
	impossible withheld = "some of these subsets have a minor that is zero, or zero to rounding; give the data of the fit, or train with a stronger prior"
	flat       withheld = "these sizes cannot identify the kernel, and there is no prior to choose among the equal fits"
	notAPeak   withheld = "the likelihood of these subsets has no peak at this kernel; give the data of the fit, or train to a smaller tolerance"
)

// An estimator finds the errors of a dense block with independent items beside it.
type estimator struct{ *kernel.Spectral }

// Spectral returns the errors of a kernel from the observed information. Links that the fit cut are held at zero.
func Spectral(ctx context.Context, k *kernel.Spectral, s Sample) (Result, error) {
	u := New(s.Subsets.Total(), s.Prior.Strength)
	err := estimator{k}.estimate(ctx, s, &u)
	return u.withholding(err)
}

func (k estimator) estimate(ctx context.Context, s Sample, u *Result) error {
	if s.Subsets.MaxSize() > k.Rank() {
		return onBoundary
	}
	r := rank.Spectral(ctx, k.Spectral, s.Law, s.sizes(), 0, false)
	singles := len(k.Block()) > 0 && slices.Equal(s.sizes(), []int{1})
	u.Identified = r.Null.Further == 0 && !singles
	switch {
	case k.Rank() == 0 || slices.ContainsFunc(k.Block(), func(i int32) bool { return k.Lambda()[i] == 0 }):
		return onBoundary
	case !u.Identified && (s.Prior.Strength == 0 || r.Upper == 0):
		return flat
	}
	engine := s.Work.Engine
	h, err := newHessian(engine, k, s)
	if err != nil {
		return err
	}
	solver, top := newSolver(engine, h), cmp.Or(s.Top, defaultTop)
	if s.Custom != nil {
		solver.operator = &differences{hessian: h, loss: s.Loss(), n: u.Subsets, work: s.Work}
	}
	method, solve := Products, solver.lanczos
	if len(h.unit) <= maxExplicit {
		inverse, ok := solver.inverse()
		if ok {
			method, top = Explicit, cmp.Or(s.Top, math.MaxInt)
			solve = func(ctx context.Context, g dense.Matrix) ([]variance, error) {
				return solver.explicit(inverse, g), ctx.Err()
			}
		}
	}
	items, pairs := k.mostFrequent(s.Subsets.Frequencies(), top), k.strongest(top)
	var variances []variance
	most := min(mostAtOnce, max(leastAtOnce, blockFloats/len(h.unit)))
	for left := len(items) + len(pairs); left > 0; left -= most {
		g := dense.New(min(most, left), len(h.unit))
		for row := range g.Rows {
			if q := len(variances) + row; q < len(items) {
				h.logShare(g.Row(row), items[q])
			} else {
				h.squaredCorrelation(g.Row(row), pairs[q-len(items)])
			}
		}
		some, err := solve(ctx, g)
		if err != nil {
			return err
		}
		variances = append(variances, some...)
	}
	u.Method = method
	k.fill(u, s, items, pairs, variances)
	return nil
}

// fill makes estimates of the variances, which are the items' and then the pairs'.
func (k estimator) fill(u *Result, s Sample, items []int, pairs [][2]int, variances []variance) {
	trace := k.trace()
	labels := s.Subsets.Catalogue()
	for q, i := range items {
		u.Qualities = append(u.Qualities, Quality{i, labels.Label(i), shareEstimate(k.At(i, i)/trace, variances[q].value), variances[q].unsettled})
	}
	// Bonferroni's bound, on one side, with half of 1 − level as for an interval.
	u.Threshold = math.Sqrt2 * math.Erfcinv((1-Level)/float64(max(1, score.Triangle(len(k.Block())-1))))
	for q, pair := range pairs {
		v := variances[len(items)+q]
		p := Pair{Items: pair, Unsettled: v.unsettled, Labels: [2]string{labels.Label(pair[0]), labels.Label(pair[1])}}
		c := kernel.Correlation(k, pair[0], pair[1])
		p.Estimate, p.Z = repulsionEstimate(c*c, v.value)
		u.Pairs = append(u.Pairs, p)
	}
	// Z alone is not enough. With many parameters and a weak prior, a fit to noise has narrow intervals too.
	if len(u.Pairs) > 0 {
		countPairs(u.Pairs, s)
	}
	for q, p := range u.Pairs {
		u.Pairs[q].Supported = u.Identified && min(p.Z, shortfall(p.Together, p.Expected)) > u.Threshold
	}
}

func (k estimator) trace() (sum float64) {
	for i := range k.Len() {
		sum += k.At(i, i)
	}
	return sum
}

// shareEstimate makes its interval on the log-odds, from the variance of the share's logarithm.
func shareEstimate(share, logVariance float64) Estimate {
	if share >= 1 {
		return Estimate{1, 0, 1, 1}
	}
	against, spread := (1-share)/share, math.Exp(quantile*math.Sqrt(logVariance)/(1-share))
	return Estimate{share, share * math.Sqrt(logVariance), 1 / (1 + against*spread), 1 / (1 + against/spread)}
}

// repulsionEstimate works on √(1 − c²). A pair's count is in proportion to 1 − c²,
// so there its spread is about the same whatever the truth. An interval on c
// itself would halve the error near zero, where the likelihood is even in c.
func repulsionEstimate(squared, variance float64) (e Estimate, z float64) {
	sine := math.Sqrt(1 - squared)
	spread := math.Sqrt(variance) / (2 * sine)
	back := func(s float64) float64 { return 1 - math.Pow(min(1, max(0, s)), 2) }
	if spread > 0 {
		z = squared / (1 + sine) / spread
	}
	return Estimate{squared, math.Sqrt(variance), back(sine + quantile*spread), back(sine - quantile*spread)}, z
}

// mostFrequent returns up to that many items of positive quality.
func (k estimator) mostFrequent(frequencies []float64, most int) []int {
	items := slices.DeleteFunc(score.UpTo(k.Len()), func(i int) bool { return k.At(i, i) == 0 })
	slices.SortStableFunc(items, func(i, j int) int { return cmp.Compare(frequencies[j], frequencies[i]) })
	return items[:min(most, len(items))]
}

// strongest returns up to that many linked pairs, by their squared correlation.
func (k estimator) strongest(most int) (pairs [][2]int) {
	links, c, block := highest.List[[2]int]{Count: most}, score.Correlations(k.Spectral), k.Block()
	for b := range block {
		for a, v := range c.Row(b)[:b] {
			if v*v > links.Floor {
				links.Offer([2]int{int(block[a]), int(block[b])}, v*v)
			}
		}
	}
	for _, link := range links.Sorted() {
		pairs = append(pairs, link.Value)
	}
	return pairs
}
