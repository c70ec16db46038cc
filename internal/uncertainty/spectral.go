package uncertainty

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/kernel"
)

const (
	// smallBlock is the most interacting items whose rival optima can be searched. In a
	// larger block they are too many, and the curvature at one of them says too little.
	smallBlock = 12
	// defaultTop is how many items and pairs are shown, and estimated in a large kernel.
	defaultTop = 10
	// maxListed is the most parameters of a kernel whose items and pairs all get an estimate.
	maxListed = 700
	// uselessWidth is that of an interval which rules out next to nothing of the range from 0 to 1.
	uselessWidth = 0.98
)

const (
	onBoundary withheld = "the kernel is on the boundary, where the likelihood has no peak to measure; train with a prior above 0"
	impossible withheld = "some of these subsets have a minor that is zero, or zero to rounding; give the data of the fit, or train with a stronger prior"
	flat       withheld = "these sizes cannot identify the kernel, so other qualities and correlations fit as well"
	notAPeak   withheld = "the likelihood of these subsets has no peak at this kernel; give the data of the fit, or train to a smaller tolerance"

	// The reasons to withhold one interval.
	tooRare = "the two items are too rare to meet often"
	tooWide = "the data allows nearly any value from 0 to 1"
)

// An estimator finds the errors of a dense block with independent items beside it.
type estimator struct{ *kernel.Spectral }

// Spectral returns the errors of a kernel's qualities and pairs. Those of a small or a
// diagonal kernel come from the information, and those of any other from counts.
// A custom loss need not be a likelihood, so its intervals take in both.
func Spectral(ctx context.Context, k *kernel.Spectral, s Sample) (Result, error) {
	u := New(s.Subsets.Total(), s.Prior.Strength)
	err := estimator{k}.estimate(ctx, s, &u)
	return u.withholding(err)
}

func (k estimator) estimate(ctx context.Context, s Sample, u *Result) error {
	if s.Subsets.MaxSize() > k.Rank() || k.Rank() == 0 {
		return onBoundary
	}
	r := rank.Spectral(ctx, k.Spectral, s.Law, s.sizes(), 0, false)
	singles := len(k.Block()) > 0 && slices.Equal(s.sizes(), []int{1})
	u.Identified = r.Null.Further == 0 && !singles
	switch {
	case slices.ContainsFunc(k.Block(), func(i int32) bool { return k.Lambda()[i] == 0 }):
		return onBoundary
	case !u.Identified:
		return flat
	}
	s.Interacting = max(s.Interacting, len(k.Block()))
	u.Threshold = picking(1, score.Triangle(s.Interacting-1))
	searched := !s.Simplified && s.Custom == nil && (len(k.Block()) == 0 || s.Interacting <= smallBlock)
	k.list(u, s, searched)
	independent := fitIndependent(s, u.Pairs)
	countPairs(u.Pairs, s.Subsets, independent)

	if !searched {
		s.Optima = nil
	}
	if searched || s.Custom != nil {
		if err := k.fromInformation(ctx, s, u); err != nil {
			return err
		}
	}
	// No refit reopens a link that the prior has cut, so only counts show what that hides.
	cut := s.Prior.Strength > 0 && (r.Null.Unlinked > 0 || len(k.Block()) < s.Interacting)
	if !searched || cut {
		k.fromCounts(s, u, independent)
	}
	if s.Top > 0 {
		u.Pairs = u.Pairs[:min(s.Top, len(u.Pairs))]
	}
	for q := range u.Qualities {
		u.Qualities[q].withholdIfUseless()
	}
	for q := range u.Pairs {
		u.Pairs[q].withholdIfUseless()
	}
	return nil
}

// list chooses the items and the pairs, and gives each its fitted value as an interval of no width.
func (k estimator) list(u *Result, s Sample, allPairs bool) {
	top := cmp.Or(s.Top, defaultTop)
	if b := len(k.Block()); s.Top == 0 && score.Triangle(b)+k.Len()-b <= maxListed {
		top = math.MaxInt
	}
	labels, frequencies, trace := s.Subsets.Catalogue(), s.Subsets.Frequencies(), k.trace()
	for _, i := range k.mostFrequent(frequencies, top) {
		u.Qualities = append(u.Qualities, Quality{Item: i, Label: labels.Label(i), Estimate: point(k.At(i, i) / trace)})
	}
	if allPairs { // their errors tell which could have been the strongest
		top = math.MaxInt
	}
	for _, pair := range k.strongest(frequencies, top) {
		names := [2]string{labels.Label(pair[0]), labels.Label(pair[1])}
		u.Pairs = append(u.Pairs, Pair{Items: pair, Labels: names, Estimate: point(k.squared(pair))})
	}
}

func (k estimator) trace() float64 { return floats.Sum(core.Diagonal(k.Spectral)) }

func (k estimator) squared(pair [2]int) float64 {
	c := kernel.Correlation(k, pair[0], pair[1])
	return c * c
}

// mostFrequent returns up to that many items of positive quality.
func (k estimator) mostFrequent(frequencies []float64, most int) []int {
	items := slices.DeleteFunc(score.UpTo(k.Len()), func(i int) bool { return k.At(i, i) == 0 })
	slices.SortStableFunc(items, func(i, j int) int { return cmp.Compare(frequencies[j], frequencies[i]) })
	return items[:min(most, len(items))]
}

// effect is what a squared correlation takes from a pair's count, over the root of its
// expectation. Rare items get any correlation cheaply, so this is what ranks the pairs.
func effect(squared float64, pair [2]int, frequencies []float64) float64 {
	return squared * math.Sqrt(frequencies[pair[0]]*frequencies[pair[1]])
}

// strongest returns up to that many linked pairs, by their effect.
func (k estimator) strongest(frequencies []float64, most int) (pairs [][2]int) {
	links, c, block := highest.List[[2]int]{Count: most}, score.Correlations(k.Spectral), k.Block()
	for b := range block {
		for a, v := range c.Row(b)[:b] {
			pair := [2]int{int(block[a]), int(block[b])}
			if e := effect(v*v, pair, frequencies); e > links.Floor {
				links.Offer(pair, e)
			}
		}
	}
	for _, link := range links.Sorted() {
		pairs = append(pairs, link.Value)
	}
	return pairs
}

// picking returns the normal quantile for intervals that are shown for only the strongest
// few among some candidates. It is Benjamini and Yekutieli's: however those were picked,
// the share of them that miss is then at most 1 − Level on average.
func picking(picked, candidates int) float64 {
	return math.Sqrt2 * math.Erfcinv((1-Level)*float64(picked)/float64(max(picked, candidates)))
}

// shown returns how many pairs a reader takes for the strongest.
func (s Sample) shown() int { return cmp.Or(s.Top, defaultTop) }
