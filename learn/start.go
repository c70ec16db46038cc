package learn

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dppfit/dppfit/internal/families"
)

// keepChoices fills what the settings leave open with the choices of the model to start from.
func keepChoices(s Settings) Settings {
	if s.Start == nil {
		return s
	}
	was := s.Start.Fitted()
	s.Law = cmp.Or(s.Law, was.Law)
	s.Components = was.Candidate.Components
	if s.Prior == nil && s.Start.Training != nil {
		s.Prior = &was.Candidate.Prior
	}
	return s
}

// takeStart makes the given model the start of the final fit.
func (p *plan) takeStart() error {
	was := p.Start.Fitted()
	f, err := families.Of(was.Params)
	switch {
	case err != nil:
		return err
	case f.Traits().Stored != p.family.Traits().Stored:
		return fmt.Errorf("Settings.Start has a %s kernel, and this fit a %s one", f.Traits().Name, p.family.Traits().Name)
	case !was.Catalogue.Equal(p.all.Catalogue()):
		return errors.New("Settings.Start has another catalogue than the data")
	}
	p.start, p.unchosen.Independent = was.Params, p.unchosen.Independent || was.Candidate.Independent
	return nil
}
