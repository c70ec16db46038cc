package mixture

import (
	"math"

	"github.com/dppfit/dppfit/internal/family"
)

const (
	// Up to fewComponents, one more or less changes what the segments mean.
	fewComponents = 8
	// seedSpread is how far two starts of one mixture differ in their scores, however much data there is.
	seedSpread = 0.002
)

// Search implements family.Family.
func (f Family) Search(s family.Search) error {
	if f.Components != Auto {
		return s.Priors(f.Traits(), f.Components)
	}
	if err := f.Of.Search(s); err != nil {
		return err
	}
	best, err := chooseSegments(s)
	if err != nil || f.Traits().Independent {
		return err
	}
	entries := float64(best.Components) * float64(s.Interacting) * float64(s.Interacting)
	if entries > family.MaxAutoEntries(s.All) {
		return nil
	}
	best.Independent = false
	_, err = s.WalkPrior(best)
	return err
}

// chooseSegments finds the number and the prior of diagonal components, which are cheap.
func chooseSegments(s family.Search) (family.Candidate, error) {
	best, err := double(s, family.Candidate{Prior: s.Prior, Components: 2, Independent: true})
	if err != nil {
		return best, err
	}
	if best, err = s.WalkPrior(best); err != nil {
		return best, err
	}
	if best, err = double(s, best); err != nil {
		return best, err
	}
	return between(s, best)
}

// double doubles the number of components while the gain exceeds its noise.
func double(s family.Search, at family.Candidate) (family.Candidate, error) {
	noise := max(s.Margin(), 1/math.Sqrt(s.HeldBack), seedSpread)
	for 2*at.Components <= family.MaxAutoComponents {
		next := at
		next.Components *= 2
		better, err := s.Leads(next, at, noise)
		if err != nil || !better {
			return at, err
		}
		at = next
	}
	return at, nil
}

// between looks halfway to each side of a small number of components.
func between(s family.Search, best family.Candidate) (family.Candidate, error) {
	if best.Components > fewComponents {
		return best, nil
	}
	for _, components := range []int{max(2, best.Components*3/4), best.Components * 3 / 2} {
		other := best
		other.Components = components
		better, err := s.Leads(other, best, s.Handicap(other, best))
		if err != nil {
			return best, err
		}
		if better {
			best = other
		}
	}
	return best, nil
}
