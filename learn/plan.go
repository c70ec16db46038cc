package learn

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/mixture"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// A plan is all that is settled before the first fit.
type plan struct {
	Settings
	family      family.Family
	interacting int
	// pilotData, if set, is what smaller stand-ins for the family's candidates are fitted to.
	pilotData family.Data
	// underdetermined is the Shape's. continuesEarly is set if the fit goes on from one that stopped early.
	underdetermined, continuesEarly bool
	// startsOnSample is the Shape's, unless the caller has given a start or a loss.
	startsOnSample bool
	// all is the data. If there is anything to choose, candidates are fitted to train and scored on valid.
	// The weights of valid are in draws, since they decide what is a clear gain.
	all, train, valid family.Data
	// The weights of all are the caller's divided by unit, and hold the evidence of so many draws.
	unit, draws float64
	sizes       []float64        // in the caller's weights
	unchosen    family.Candidate // what is fitted if there is no search
	start       family.Params    // the kernel that Minimize was given

	fingerprint string
	described   model.Settings
}

// leastTotal is the least weight of all the subsets. The share of a mixture's
// component may be 10⁻²⁶⁰ of that, and must still have a reciprocal.
const leastTotal = 1e-40

// Describe checks the settings against the subsets, and returns them as a model
// or a checkpoint of that fit would record them.
func Describe(t *subset.Table, s Settings) (model.Settings, error) {
	p, err := newPlan(t, s)
	return p.described, err
}

func newPlan(t *subset.Table, s Settings) (plan, error) {
	if err := s.Check(); err != nil {
		return plan{}, err
	}
	keepsChoices := s.Start != nil && s.Prior == nil && s.Tolerance == 0
	s, err := keepFormerLaw(s).withDefaults().suitTo(t)
	if err != nil {
		return plan{}, err
	}
	p, err := configure(t, s)
	if err != nil {
		return p, err
	}
	p.continuesEarly = keepsChoices && s.Start.Training != nil && s.Start.Training.StoppedEarly
	scaled, unit := inDraws(t)
	p.draws = max(scaled.Total(), float64(t.Len()))
	if t.IsLaw() {
		p.draws = family.LawDraws
	}
	if s.Prior == nil { // a given prior is in the units of the given weights
		p.all, p.unit = scaled, unit
	}
	if p.all.Total() < leastTotal {
		return p, fmt.Errorf("the weights add up to %.3g, and the least that a fit can work with is %g: multiply them all by one number", t.Total(), leastTotal)
	}
	switch {
	case !p.chooses():
	case s.Valid != nil:
		p.train = p.all
		p.valid, _ = inDraws(s.Valid)
	default:
		train, valid := holdBack(family.Subsets(p.all), t.Draws(), family.Problem{Seed: s.Seed}.Rand(family.HoldBackStream))
		if valid != nil && min(train.Total(), valid.Total()) >= leastTotal {
			p.train, p.valid = train, valid.Reweighted(floats.ScaleTo(make([]float64, valid.Len()), p.unit/unit, valid.Weights()))
		}
	}
	p.pilotData = p.dataOfPilots()
	return p, nil
}

// chooses reports whether the settings leave anything to held-back data.
func (s Settings) chooses() bool {
	return s.Prior == nil || s.Components == Auto || s.Predict && s.Start == nil
}

// suitTo checks the subsets, and returns the settings as they apply to them.
func (s Settings) suitTo(t *subset.Table) (Settings, error) {
	if err := (likelihood.Loss{Law: s.Law, Subsets: t}).Check(); err != nil {
		return s, err
	}
	switch {
	case t.MaxSize() == 0:
		return s, errors.New("every subset is empty, so there is nothing to learn")
	case slices.Min(t.Weights()) < 0:
		return s, errors.New("a subset has a negative weight")
	}
	// The prior would take a law for one observation, and swamp it.
	if !s.Family.Traits().Prior || s.Prior == nil && t.IsLaw() {
		s.Prior = new(0.0)
	}
	if s.Valid == nil {
		return s, nil
	}
	s.Valid, _ = s.Valid.In(t.Catalogue())
	if s.Valid.Len() == 0 {
		return s, errors.New("each validation subset holds an item that the data does not have")
	}
	if err := (likelihood.Loss{Law: s.Law, Subsets: s.Valid}).Check(); err != nil {
		return s, fmt.Errorf("the validation subsets: %w", err)
	}
	return s, nil
}

// configure returns the plan for any kind of data, with nothing held back yet.
func configure(d family.Data, s Settings) (plan, error) {
	p := plan{Settings: s, family: s.Family, all: d, sizes: d.Sizes(), unit: 1, draws: d.Total(), fingerprint: d.Fingerprint(), described: s.describe()}
	p.unchosen = family.Candidate{Prior: family.DefaultPrior, Components: max(s.Components, 1), Independent: s.Family.Traits().Independent}
	if s.Prior != nil {
		p.unchosen.Prior = *s.Prior
	}
	if s.Components != 1 {
		p.family = mixture.Family{Of: s.Family.(family.KernelFamily), Components: s.Components}
	}
	shape, err := p.family.Configure(d, s.Components)
	if err != nil {
		return p, err
	}
	p.interacting = shape.Interacting
	p.underdetermined = shape.Underdetermined && s.Tolerance == 0
	p.startsOnSample = shape.StartsOnSample && s.Start == nil && s.Loss == nil
	maps.Copy(p.described, shape.Settings)
	if s.Start != nil {
		p.unchosen = p.continued()
	}
	return p, nil
}

// independent returns the candidate of independent items.
func (p plan) independent() family.Candidate {
	return family.Candidate{Prior: p.unchosen.Prior, Components: 1, Independent: true}
}
