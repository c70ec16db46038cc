package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/features"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/internal/family/mixture"
	"github.com/dppfit/dppfit/internal/family/network"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// A Family is a kind of kernel to fit: [Full], [Diagonal], [Features], [Metric] or [Network].
type Family = family.Family

type (
	// Full is a dense block of the most frequent items, with the others independent.
	// Its field Interacting is the size of the block, and zero means at most 1,000.
	Full = full.Family
	// Diagonal is the family of independent items.
	Diagonal = full.Diagonal
	// Features is the family of [kernel.Features]: each item's quality is learnt, and the
	// weight w of the given features. Its field Vectors is a mat.Matrix with a row for
	// each item, and Labels names the rows. Rows that the catalogue lacks are ignored.
	Features = features.Family
	// Metric is the family of [kernel.Metric]. It has the fields of Features, and learns along which of them items repel.
	Metric = features.Learned
	// Network is the family of [kernel.Network], for subsets that are graphs: the
	// quality ν of an edge is learnt, and the similarity ρ. It takes no prior.
	Network = network.Family
)

// ErrFeatures is in each error about the features themselves.
var ErrFeatures = features.ErrFeatures

const (
	// Auto is the number of components that lets held-back subsets choose it.
	Auto = mixture.Auto
	// DefaultMaxIterations is far more than a fit of real data needs.
	DefaultMaxIterations = 20000
)

// Settings describe a model to fit. The zero value is what `dppfit train` does
// with no flags.
type Settings struct {
	// Law is kdpp by default.
	Law likelihood.Law
	// Family is the kind of kernel. Nil means Full{}.
	Family Family
	// Prior is the strength α, where 0 is exact maximum likelihood.
	// Nil lets held-back subsets choose it, and means 0 if the weights add up to 1.
	Prior *float64
	// Components is the number of kernels in a mixture, up to 256, or Auto. Zero means one.
	Components int
	// Predict fits whatever predicts held-back subsets best, as docs/predict.md tells.
	// It takes the place of Family and Components.
	Predict bool
	// Valid chooses the prior and the components, in place of a held-back part of the data.
	Valid *subset.Table
	// Start, if set, is the model that the fit begins from. Its items need not be the data's.
	// Its law, family, prior and components stand in for the settings that are left open.
	Start *model.Model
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

func (s Settings) withDefaults() Settings {
	if s.Start != nil {
		s = s.withChoices()
	}
	if s.Family == nil && s.Predict {
		s.Family = families.Predictor
	}
	if s.Family == nil {
		s.Family = Full{}
	}
	s.Law = cmp.Or(s.Law, s.Family.Traits().Law)
	s.Components, s.Seed = cmp.Or(s.Components, 1), cmp.Or(s.Seed, 1)
	s.Control = s.Control.withDefaults()
	return s
}

func (c Control) withDefaults() Control {
	c.MaxIterations = cmp.Or(c.MaxIterations, DefaultMaxIterations)
	return c
}

// Check returns an error if the settings suit no data.
func (s Settings) Check() error {
	s = s.withDefaults()
	traits, isMixture := s.Family.Traits(), s.Components != 1
	switch {
	case s.Law.Check() != nil:
		return s.Law.Check()
	case s.checkPredict() != nil:
		return s.checkPredict()
	case s.Prior != nil && !(*s.Prior >= 0 && *s.Prior <= family.MaxPrior):
		return fmt.Errorf("Settings.Prior is %g, and must be auto or a number from 0 to %g", *s.Prior, family.MaxPrior)
	case s.Prior != nil && *s.Prior > 0 && !traits.Prior:
		return fmt.Errorf("the %s kernel takes no prior", traits.Name)
	case s.Components < Auto || s.Components > family.MaxComponents:
		return fmt.Errorf("Settings.Components is %d, and must be auto or from 1 to %d", s.Components, family.MaxComponents)
	case isMixture && !traits.Mixes:
		return fmt.Errorf("a mixture needs full or diagonal kernels, not the %s kernel", traits.Name)
	case isMixture && s.Law != likelihood.KDPP:
		return fmt.Errorf(`a mixture needs Settings.Law "kdpp", not %s`, s.Law)
	case isMixture && s.Loss != nil:
		return errors.New("a mixture is fitted by EM, which needs the likelihood: it takes no custom loss")
	}
	return cmp.Or(s.checkStart(), s.check())
}

func (c Control) check() error {
	switch {
	case !(c.Tolerance >= 0) || math.IsInf(c.Tolerance, 1):
		return fmt.Errorf("Control.Tolerance is %g, and must be a number of nats, 0 or more", c.Tolerance)
	case c.MaxIterations < 0:
		return fmt.Errorf("Control.MaxIterations is %d, and must be positive", c.MaxIterations)
	}
	return nil
}

// describe returns the settings as a model records them.
func (s Settings) describe() model.Settings {
	described := s.Control.describe()
	described["model"], described["kernel"] = string(s.Law), s.Family.Traits().Name
	described["seed"] = strconv.FormatUint(s.Seed, 10)
	described["prior"], described["components"] = "auto", "auto"
	if s.Prior != nil {
		described["prior"] = fmt.Sprint(*s.Prior)
	}
	if s.Components != Auto {
		described["components"] = strconv.Itoa(s.Components)
	}
	if s.Predict {
		described["predict"] = "true"
	}
	if s.Loss != nil {
		described["loss"] = "custom"
	}
	if s.Start != nil {
		described["start"] = family.Fingerprint(s.Start.Fitted().Params)[:16]
	}
	if s.Valid != nil {
		described["valid"] = s.Valid.Fingerprint()
	}
	return described
}

// describe leaves out the limit of iterations, so that a fit can go on under a higher one.
func (c Control) describe() model.Settings {
	if c.Tolerance == 0 {
		return model.Settings{"tolerance": "default"}
	}
	return model.Settings{"tolerance": fmt.Sprint(c.Tolerance)}
}
