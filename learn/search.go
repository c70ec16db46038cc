package learn

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dppfit/dppfit/model"
)

// The walk for the prior starts at defaultPrior and goes by factors of priorStep.
const (
	defaultPrior = 2.0
	priorStep    = 4.0
	minPrior     = 1e-3
	maxPrior     = 1e9
)

// heldBackShare is the part of the observations that scores the candidates.
const heldBackShare = 0.2

// The search among mixtures stops at maxAutoComponents. It gives them full kernels
// only up to maxAutoEntries parameters for each observation, past which they are slow
// and gain nothing, and up to maxAutoTotal entries in all, which take about 1 GB.
const (
	maxAutoComponents = 64
	maxAutoEntries    = 30
	maxAutoTotal      = 16e6
)

// A kind is a number of components, with or without interactions.
type kind struct {
	components  int
	independent bool
}

// A candidate is a model to try.
type candidate struct {
	kind
	prior float64
}

func (c candidate) trial(heldBack float64) model.Trial {
	return model.Trial{Prior: c.prior, Components: c.components, Independent: c.independent, HeldBack: heldBack}
}

func candidateOf(t model.Trial) candidate {
	return candidate{kind{t.Components, t.Independent}, t.Prior}
}

func (l *learner) firstPrior() float64 {
	if l.Prior != nil {
		return *l.Prior
	}
	return defaultPrior
}

// holdBack splits the data, if there is anything to choose and enough to choose by.
// It splits the counts of the merged subsets, so the order of rows plays no part.
func (l *learner) holdBack() {
	if l.Prior != nil && l.Components != Auto {
		return
	}
	if l.Valid != nil {
		l.train, l.valid = l.all, l.Valid
		return
	}
	rng := l.rng(holdBackStream)
	kept, held := make([]float64, l.all.Len()), make([]float64, l.all.Len())
	for r, w := range l.all.Weights() {
		whole, part := math.Modf(w)
		switch {
		case whole > 1e12: // past the range of the sampler, and of any sampling error
			held[r] = heldBackShare * whole
		case whole > 1:
			held[r] = distuv.Binomial{N: whole, P: heldBackShare, Src: rng}.Rand()
		default:
			part = w
		}
		if part > 0 && rng.Float64() < heldBackShare {
			held[r] += part
		}
		kept[r] = max(0, w-held[r])
	}
	train, valid := l.all.Reweighted(kept).Compact(), l.all.Reweighted(held).Compact()
	if train.MaxSize() > 0 && valid.MaxSize() > 0 {
		l.train, l.valid = train, valid
	}
}

// A search decides what to try next from the trials so far, and from nothing else.
type search struct {
	trials     []model.Trial
	components int // or Auto
	prior      float64
	freePrior  bool
	dense      bool    // whether independent items are a rival to the family
	margin     float64 // the gain in mean log-likelihood that a richer kind must show; +Inf with nothing held back
	noise      float64 // how far two mixtures of equal worth may differ in their scores
	affordable int     // the most full kernels that an automatic mixture may have
	untried    *candidate
}

func (l *learner) search() *search {
	s := &search{
		trials: l.training().Trials, components: l.Components, prior: l.firstPrior(),
		freePrior: l.Prior == nil, dense: l.Family.traits().dense, margin: math.Inf(1),
	}
	if l.valid != nil {
		s.margin = 3 / l.valid.Total() // the held-back subsets must be 20 times as likely
		s.noise = max(s.margin, 1/math.Sqrt(l.valid.Total()), 0.002)
	}
	if full, ok := l.Family.(Full); ok {
		block := full.size(l.all)
		s.affordable = int(min(2*maxAutoEntries*l.all.Total(), maxAutoTotal) / float64(block*block))
	}
	return s
}

// own returns the family's own kind with that many components.
func (s *search) own(components int) kind { return kind{components, components > 1 && !s.dense} }

// next returns the next candidate to try or, once none is left, the best. It goes
// through the whole plan each time, and the first score that it lacks is the answer.
func (s *search) next() (c candidate, searching bool) {
	if math.IsInf(s.margin, 1) {
		return candidate{s.own(max(s.components, 1)), s.prior}, false
	}
	first := candidate{kind{max(s.components, 1), true}, s.prior}
	if s.dense && s.freePrior { // independent items are a rival
		if c := s.walkPrior(first); c.components > 1 {
			first = c
		}
	}
	if c := s.walkPrior(candidate{s.own(first.components), first.prior}); s.dense && s.freePrior {
		// A strong prior may have won by evening out the qualities alone.
		s.walkPrior(candidate{first.kind, c.prior})
	}
	if s.components == Auto {
		// Diagonal components are cheap, so they choose the number.
		c := s.walkComponents(candidate{kind{2, true}, s.prior})
		c = s.walkComponents(s.walkPrior(c))
		if c = s.between(c); c.components <= s.affordable {
			s.walkPrior(candidate{s.own(c.components), c.prior})
		}
	}
	if s.untried != nil {
		return *s.untried, true
	}
	return s.best(), false
}

// score returns a candidate's mean log-likelihood on the held-back subsets, or
// NaN, which ends any walk, if it has yet to be tried.
func (s *search) score(c candidate) float64 {
	for _, t := range s.trials {
		if candidateOf(t) == c {
			return t.HeldBack
		}
	}
	if s.untried == nil {
		s.untried = &c
	}
	return math.NaN()
}

// walkPrior goes up from a candidate's prior while the score improves, or else down.
func (s *search) walkPrior(from candidate) candidate {
	at, score := from, s.score(from)
	// Each fit goes on from the last, and gains a little by that alone.
	enough := max(s.margin/10, searchTolerance/2)
	for _, factor := range []float64{priorStep, 1 / priorStep} {
		for s.freePrior {
			next := candidate{at.kind, at.prior * factor}
			if next.prior < minPrior || next.prior > maxPrior || !(s.score(next) > score+enough) {
				break
			}
			at, score = next, s.score(next)
		}
		if at != from {
			break
		}
	}
	return at
}

// walkComponents doubles the number of components while that pays.
func (s *search) walkComponents(at candidate) candidate {
	for score := s.score(at); 2*at.components <= maxAutoComponents; score = s.score(at) {
		next := candidate{kind{2 * at.components, true}, at.prior}
		if !(s.score(next) > score+s.noise) {
			break
		}
		at = next
	}
	return at
}

// between looks halfway to each side of a small number of components, where one
// more or less changes what the segments mean.
func (s *search) between(c candidate) candidate {
	best := c
	if c.components > 8 {
		return best
	}
	for _, m := range []int{c.components * 3 / 4, c.components * 3 / 2} {
		if other := (candidate{kind{m, true}, c.prior}); m > 1 && s.beats(other, best) {
			best = other
		}
	}
	return best
}

// beats reports whether c is the better choice. The richer of two kinds must lead by the margin.
func (s *search) beats(c, d candidate) bool {
	richer := cmp.Compare(c.components, d.components)
	if richer == 0 && c.independent != d.independent {
		if richer = 1; c.independent {
			richer = -1
		}
	}
	return s.score(c) > s.score(d)+float64(richer)*s.margin
}

// best returns the winner among the trials so far.
func (s *search) best() candidate {
	best := candidateOf(s.trials[0])
	for _, t := range s.trials[1:] {
		if c := candidateOf(t); s.beats(c, best) {
			best = c
		}
	}
	return best
}
