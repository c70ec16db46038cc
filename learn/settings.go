package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

const (
	// Auto is the number of components that lets held-back subsets choose it.
	Auto = -1
	// MaxComponents is the most kernels that a mixture may have.
	MaxComponents = 256
	// DefaultMaxIterations is far more than a fit of real data needs.
	DefaultMaxIterations = 20000
)

// Settings describe a model to fit. The zero value is what `dppfit train` does
// with no flags.
type Settings struct {
	// Law is kdpp by default, and dpp for a structured family.
	Law likelihood.Law
	// Family is the kind of kernel. Nil means Full{}.
	Family Family
	// Prior is the strength α, where 0 is exact maximum likelihood.
	// Nil lets held-back subsets choose it, and means 0 if the weights add up to 1.
	Prior *float64
	// Components is the number of kernels in a mixture, or Auto. Zero means one.
	Components int
	// Valid chooses the prior and the components, in place of a held-back part of the data.
	Valid *subset.Table
	// Seed decides the start and the held-back part. Zero means 1.
	Seed uint64
	// Loss, if set, makes the loss that takes the place of the likelihood of the
	// subsets, which may be all the data or a part. The prior is added to it.
	Loss func(subsets *subset.Table) kernel.Loss

	Control
}

// Control holds the settings that any minimisation has.
type Control struct {
	// Tolerance ends a fit once 20 iterations lower the loss by less. Zero means
	// about 10⁻⁵, and less for few items or very many subsets.
	Tolerance float64
	// MaxIterations limits the optimiser's iterations in each fit.
	// Zero means DefaultMaxIterations.
	MaxIterations int
	// Threads is 0 for all cores. It does not change the result.
	Threads int
	// Progress, if set, is called after each iteration, and should be quick.
	Progress func(Progress)
	// Checkpoint, if set, is where the state is saved and resumed from.
	Checkpoint *checkpoints.Store
}

// Progress is a report on a fit under way.
type Progress struct {
	Phase       string  // in words, such as "trying prior 8"
	Iteration   int     // in this fit
	Evaluations int     // in all fits
	Objective   float64 // the loss negated: the mean log-likelihood with the prior
	Fraction    float64 // a rough share of this phase that is done, from 0 to 1
}

// Describe checks the settings against the subsets, and returns them as a model
// or a checkpoint of that fit would record them.
func Describe(t *subset.Table, s Settings) (model.Settings, error) {
	_, described, err := s.resolve(t)
	return described, err
}

// resolve fills in the defaults.
func (s Settings) resolve(t *subset.Table) (Settings, model.Settings, error) {
	if s.Family == nil {
		s.Family = Full{}
	}
	s.Law = cmp.Or(s.Law, s.Family.traits().law)
	s.Components, s.Seed = cmp.Or(s.Components, 1), cmp.Or(s.Seed, 1)
	if err := s.check(t); err != nil {
		return s, nil, err
	}
	// Weights that add up to 1 are a law. The prior would take them for one observation, and swamp them.
	isLaw := t.Len() > 1 && math.Abs(t.Total()-1) < 1e-3
	if !s.Family.traits().prior || s.Prior == nil && isLaw {
		s.Prior = new(0.0)
	}
	described := s.describe()
	described["model"], described["kernel"] = string(s.Law), s.Family.traits().name
	described["seed"] = strconv.FormatUint(s.Seed, 10)
	described["prior"], described["components"] = "auto", "auto"
	if s.Prior != nil {
		described["prior"] = fmt.Sprint(*s.Prior)
	}
	if s.Components != Auto {
		described["components"] = strconv.Itoa(s.Components)
	}
	if s.Loss != nil {
		described["loss"] = "custom"
	}
	if s.Valid != nil {
		if s.Valid, _ = s.Valid.In(t.Catalogue()); s.Valid.Len() == 0 {
			return s, nil, errors.New("each validation subset holds an item that the data does not have")
		}
		if err := (likelihood.Loss{Law: s.Law, Subsets: s.Valid}).Check(); err != nil {
			return s, nil, fmt.Errorf("the validation subsets: %w", err)
		}
		described["valid"] = s.Valid.Fingerprint()
	}
	return s, described, s.Family.describe(t, s, described)
}

func (s Settings) check(t *subset.Table) error {
	if err := (likelihood.Loss{Law: s.Law, Subsets: t}).Check(); err != nil {
		return err
	}
	family := s.Family.traits()
	switch mixture := s.Components != 1; {
	case t.MaxSize() == 0:
		return errors.New("every subset is empty, so there is nothing to learn")
	case slices.Min(t.Weights()) < 0:
		return errors.New("a subset has a negative weight")
	case s.Prior != nil && !(*s.Prior >= 0 && *s.Prior <= maxPrior):
		return fmt.Errorf("the prior is %g, and must be auto or a number from 0 to %g", *s.Prior, maxPrior)
	case s.Prior != nil && *s.Prior > 0 && !family.prior:
		return fmt.Errorf("the %s kernel takes no prior", family.name)
	case s.Components < Auto || s.Components > MaxComponents:
		return fmt.Errorf("the number of components is %d, and must be auto or from 1 to %d", s.Components, MaxComponents)
	case mixture && s.Law != likelihood.KDPP:
		return fmt.Errorf("a mixture needs the model kdpp, not %s", s.Law)
	case mixture && !family.mixes:
		return fmt.Errorf("a mixture needs full or diagonal kernels, not the %s kernel", family.name)
	case mixture && s.Loss != nil:
		return errors.New("a mixture is fitted by EM, which needs the likelihood: it takes no custom loss")
	}
	return s.Control.check()
}

func (c Control) check() error {
	switch {
	case !(c.Tolerance >= 0) || math.IsInf(c.Tolerance, 1):
		return fmt.Errorf("the tolerance is %g, and must be a positive number", c.Tolerance)
	case c.MaxIterations < 0:
		return fmt.Errorf("the limit of iterations is %d, and must be positive", c.MaxIterations)
	}
	return nil
}

// describe leaves out the limit of iterations, so that a fit can go on under a higher one.
func (c Control) describe() model.Settings {
	if c.Tolerance == 0 {
		return model.Settings{"tolerance": "default"}
	}
	return model.Settings{"tolerance": fmt.Sprint(c.Tolerance)}
}
