package learn

import (
	"cmp"
	"fmt"

	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/prose"
)

// withChoices fills what the settings leave open with the choices of the model to start from.
func (s Settings) withChoices() Settings {
	was := s.Start.Fitted()
	if s.Family == nil {
		s.Family = families.Like(was)
	}
	s.Law = cmp.Or(s.Law, was.Law)
	if s.Components == 0 || s.Components == Auto {
		s.Components = len(s.Start.Components)
	}
	if s.Prior == nil && s.Start.Training != nil {
		s.Prior = &was.Candidate.Prior
	} else if s.Prior == nil && s.Family.Traits().Prior {
		s.Prior = new(family.DefaultPrior)
	}
	return s
}

// checkStart refuses a model to start from that is of another kind than the settings ask for.
func (s Settings) checkStart() error {
	if s.Start == nil {
		return nil
	}
	was, is := families.Like(s.Start.Fitted()).Traits(), s.Family.Traits()
	switch components := max(1, len(s.Start.Components)); {
	case was.Stored != is.Stored:
		return fmt.Errorf("the model of Settings.Start has the %s kernel, and cannot go on with the %s one", was.Name, is.Name)
	case s.Components != components:
		return fmt.Errorf("the model of Settings.Start has %s, and cannot go on with %d", prose.Counted(components, "component"), s.Components)
	}
	return nil
}

// continued returns the candidate that the model to start from was, under the plan's prior.
func (p plan) continued() family.Candidate {
	c := p.Start.Fitted().Candidate
	c.Prior, c.Independent = p.unchosen.Prior, p.unchosen.Independent
	return c
}
