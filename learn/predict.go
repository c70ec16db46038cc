package learn

import (
	"errors"
	"fmt"

	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/likelihood"
)

// checkPredict refuses the settings that decide what a fit to predict must choose for itself.
func (s Settings) checkPredict() error {
	traits := s.Family.Traits()
	predicts := traits == families.Predictor.Traits()
	switch {
	case !s.Predict && !predicts:
		return nil
	case s.Law != likelihood.KDPP:
		return fmt.Errorf(`Settings.Predict needs Settings.Law "kdpp", not %s`, s.Law)
	case s.Loss != nil:
		return errors.New("Settings.Predict fits by EM, which needs the likelihood: it takes no custom loss")
	case s.Start != nil:
		// An ordinary kernel may have been what predicted best.
		if t := s.Start.Training; !predicts && (t == nil || t.Settings["predict"] == "") {
			return errors.New("the model of Settings.Start was not fitted with Settings.Predict, and would keep its own kind: leave out one of them")
		}
	case !predicts:
		return fmt.Errorf("Settings.Predict chooses the kind of model itself, and cannot go with the %s kernel", traits.Name)
	case s.Components != 1:
		return errors.New("Settings.Predict chooses the number of components itself: leave out Settings.Components")
	}
	return nil
}
