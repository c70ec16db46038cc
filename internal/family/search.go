package family

import "cmp"

// The walk for the prior starts at DefaultPrior and goes by factors of priorStep,
// between bounds past which a prior is as good as none, or as independent items.
const (
	DefaultPrior = 2.0
	priorStep    = 4.0
	minPrior     = 1e-3
	MaxPrior     = 1e9
)

// clearEvidence is the gain over all the held-back subsets, in nats, that makes them 20 times as likely.
const clearEvidence = 3

// A Search lets a family try candidates.
type Search struct {
	// Score fits a candidate, and returns its mean log-likelihood on the held-back
	// data. It remembers, so a second call is free, even after a resumption.
	Score       func(Candidate) (float64, error)
	Prior       float64 // the given one, or the first to try
	FreePrior   bool
	All         Data
	Interacting int     // as the Shape gives it
	HeldBack    float64 // the number of observations that judge
}

// Margin returns the gain in the score that a richer candidate must show.
func (s Search) Margin() float64 { return clearEvidence / s.HeldBack }

// Handicap returns by how much c must lead d to be the better choice. It is
// negative if c is the simpler of the two.
func (s Search) Handicap(c, d Candidate) float64 {
	richer := cmp.Compare(c.Components, d.Components)
	switch {
	case richer != 0 || c.Independent == d.Independent:
		return float64(richer) * s.Margin()
	case c.Independent:
		return -s.Margin()
	}
	return s.Margin()
}

// Leads reports whether c scores higher than d by more than some gain.
func (s Search) Leads(c, d Candidate, gain float64) (bool, error) {
	old, err := s.Score(d)
	if err != nil {
		return false, err
	}
	score, err := s.Score(c)
	return score > old+gain, err
}

// WalkPrior goes up from a candidate's prior while the score improves, or else down.
func (s Search) WalkPrior(from Candidate) (Candidate, error) {
	if _, err := s.Score(from); err != nil || !s.FreePrior {
		return from, err
	}
	up, err := s.walk(from, priorStep)
	if err != nil || up != from {
		return up, err
	}
	return s.walk(from, 1/priorStep)
}

func (s Search) walk(at Candidate, factor float64) (Candidate, error) {
	// Each fit goes on from the last, and gains a little by that alone.
	enough := max(s.Margin()/10, searchTolerance/2)
	for {
		next := at
		next.Prior *= factor
		if next.Prior < minPrior || next.Prior > MaxPrior {
			return at, nil
		}
		better, err := s.Leads(next, at, enough)
		if err != nil || !better {
			return at, err
		}
		at = next
	}
}

// Priors is the search of a family that has only its prior to choose, for so many components.
func (s Search) Priors(t Traits, components int) error {
	own := Candidate{Prior: s.Prior, Components: components, Independent: t.Independent}
	if !t.Nests || !s.FreePrior {
		_, err := s.WalkPrior(own)
		return err
	}
	rival, err := s.WalkPrior(Candidate{Prior: s.Prior, Components: components, Independent: true})
	if err != nil {
		return err
	}
	if components > 1 { // the segments take much of the prior that their kernels will
		own.Prior = rival.Prior
	}
	if own, err = s.WalkPrior(own); err != nil {
		return err
	}
	// A strong prior may have won by evening out the qualities alone.
	rival.Prior = own.Prior
	_, err = s.WalkPrior(rival)
	return err
}
