package fisher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/uncertainty"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/pairs"
	"github.com/dppfit/dppfit/subset"
)

// Uncertainty is what a sample determines of a model.
type Uncertainty = uncertainty.Result

// Estimate is a value with its standard error and interval.
type Estimate = uncertainty.Estimate

// Quality is the estimate of L_ii / tr L.
type Quality = uncertainty.Quality

// Pair is the estimate of a squared correlation.
type Pair = uncertainty.Pair

// Parameter is the estimate of a named parameter.
type Parameter = uncertainty.Parameter

// SizeMisfit tells that a law does not fit the sizes.
type SizeMisfit = uncertainty.SizeMisfit

// Status is what the data says of a Parameter.
type Status = uncertainty.Status

// Solver tells how the errors were found.
type Solver = uncertainty.Solver

// The values of Solver, and of Status.
const (
	Explicit     = uncertainty.Explicit
	Products     = uncertainty.Products
	Counts       = uncertainty.Counts
	Profile      = uncertainty.Profile
	Interior     = uncertainty.Interior
	AtLowerEnd   = uncertainty.AtLowerEnd
	AtUpperEnd   = uncertainty.AtUpperEnd
	Gauge        = uncertainty.Gauge
	Unidentified = uncertainty.Unidentified
	Unknown      = uncertainty.Unknown
)

// A Sample is the data that a kernel was fitted to, with the loss of that fit.
type Sample struct {
	Subsets *subset.Table // of the kernel's catalogue
	Law     likelihood.Law

	// Prior is the strength α. QualityCounts, if set, take the place of its α/4 for each item.
	Prior         float64
	QualityCounts []float64

	// Top is how many of the most frequent items, and of the strongest
	// pairs, get an estimate. Zero means all for a kernel of up to 700
	// parameters, and otherwise 10 of each.
	Top int
}

// Errors returns standard errors and intervals for a kernel, which should be the
// fit to the sample. Where there are none that would hold, as on the
// boundary, the result's Withheld says why, and the error is nil.
func Errors(ctx context.Context, k kernel.Kernel, s Sample, opts ...Option) (Uncertainty, error) {
	if err := s.check(k); err != nil {
		return Uncertainty{}, err
	}
	fitted := family.Fitted{
		Params: family.One(k), Catalogue: s.Subsets.Catalogue(), Law: s.Law, Interacting: k.Len(),
		Candidate: family.Candidate{Prior: s.Prior, Components: 1},
	}
	return errorsOf(ctx, family.Question{Fitted: fitted, Data: s.Subsets, Top: s.Top}, s.QualityCounts, optionsOf(opts))
}

// ModelErrors is [Errors] for a model's component, counted from 0, under the
// objective of its fit. They are withheld unless the data, of any catalogue,
// is that of the fit, and the fit converged.
// Top is as in [Sample]. After a custom loss, give that by the option [Loss].
func ModelErrors(ctx context.Context, m *model.Model, component int, data Data, top int, opts ...Option) (Uncertainty, error) {
	if err := checkComponent(m, component); err != nil {
		return Uncertainty{}, err
	}
	var skipped float64
	if subsets, ok := data.(*subset.Table); ok && subsets != nil {
		data, skipped = subsets.In(m.Catalogue)
	} else if ok || data == nil {
		return Uncertainty{}, errors.New("standard errors need the data of the fit")
	}
	if data.Total() == 0 && skipped > 0 {
		return Uncertainty{}, errors.New("each subset holds an item that the model does not know")
	}
	q, o := family.Question{Fitted: m.Fitted(), Component: component, Data: data, Top: top}, optionsOf(opts)
	o.threads = cmp.Or(o.threads, m.Threads)
	var u Uncertainty
	var err error
	switch t := m.Training; {
	case t == nil:
		u, err = errorsOf(ctx, q, nil, o)
		u.Caveats = append(u.Caveats, "This kernel was imported, and is taken for the maximum-likelihood fit to these subsets.")
	case whyNone(t, data, o) != "":
		u = withhold(q, m.Describe(), whyNone(t, data, o))
	default:
		q.Data, q.Simplified = inDraws(data, t), t.Independent
		u, err = errorsOf(ctx, q, nil, o)
	}
	if skipped > 0 {
		u.Caveats = append(u.Caveats, fmt.Sprintf("Left out, for an item that the model does not know: %s.", prose.Share(skipped, skipped+data.Total(), "subset")))
	}
	return u, err
}

// inDraws scales weights that are not counts as the fit did: to the evidence that they hold.
func inDraws(data Data, t *model.Training) Data {
	subsets := family.Subsets(data)
	if subsets == nil || t.Draws == 0 || subsets.Draws() == subsets {
		return data
	}
	return subsets.Reweighted(floats.ScaleTo(make([]float64, subsets.Len()), t.Draws/subsets.Total(), subsets.Weights()))
}

// errorsOf puts a question to the model's family. Counts, if set, replace those of the prior.
func errorsOf(ctx context.Context, q family.Question, counts []float64, o options) (Uncertainty, error) {
	if q.Top < 0 {
		return Uncertainty{}, errors.New("the number of estimates cannot be negative")
	}
	f, err := families.Of(q.Params)
	if err != nil {
		return Uncertainty{}, err
	}
	estimator, ok := f.(family.Estimator)
	if !ok {
		return withhold(q, f.Describe(q.Fitted), "this kind of model has none"), nil
	}
	if o.interacting != nil {
		q.Interacting = *o.interacting
	}
	q.Work = core.NewWorkspace(o.threads)
	defer q.Work.Close()
	if kernels, ok := q.Params.(family.Kernels); ok {
		if err := (likelihood.Loss{Law: q.Law, Subsets: family.Subsets(q.Data)}).Check(); err != nil {
			return Uncertainty{}, err
		}
		p := family.Problem{Candidate: q.Candidate, Data: q.Data, All: q.Data, Law: q.Law, Custom: o.loss, Work: q.Work}
		q.Objective = f.Method(q.Candidate).(family.Objectives).Objectives(p, kernels)[q.Component]
	}
	if counts != nil {
		q.Objective.Prior.Counts = counts
	}
	u, err := estimator.Errors(ctx, q)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return Uncertainty{}, err
	}
	if u.Parameters == nil {
		u.Parameters = f.Describe(q.Fitted).Estimates()
	}
	return u, markSupported(ctx, u.Pairs, q.Data, o)
}

// markSupported marks the pairs that are substitutes in the data. No kernel can
// tell: it explains two kinds of subset only by making their items repel.
func markSupported(ctx context.Context, estimates []Pair, data Data, o options) (err error) {
	if len(estimates) == 0 {
		return nil
	}
	found := o.findings
	if found == nil {
		found, err = pairs.Find(ctx, family.Subsets(data), pairs.Options{Threads: o.threads})
	}
	if err != nil {
		return err
	}
	for q, p := range estimates {
		_, estimates[q].Supported = found.Substitute(p.Labels[0], p.Labels[1])
	}
	return nil
}

func withhold(q family.Question, d family.Description, why string) Uncertainty {
	u := uncertainty.New(q.Data.Total(), q.Candidate.Prior)
	u.Withheld, u.Parameters = why, d.Estimates()
	return u
}

func (s Sample) check(k kernel.Kernel) error {
	if err := (likelihood.Loss{Law: s.Law, Subsets: s.Subsets}).Check(); err != nil {
		return err
	}
	switch n := s.Subsets.Catalogue().Len(); {
	case n != k.Len():
		return fmt.Errorf("the kernel has %d items, and the subsets' catalogue has %d", k.Len(), n)
	case s.QualityCounts != nil && len(s.QualityCounts) != n:
		return fmt.Errorf("there are %d counts of qualities for %d items", len(s.QualityCounts), n)
	case !(s.Prior >= 0) || math.IsInf(s.Prior, 1):
		return errors.New("the strength of the prior must be a number from 0 on")
	}
	return nil
}

// whyNone returns the reason that a fit is not at the optimum of an objective that is at hand, or "".
func whyNone(t *model.Training, data Data, o options) string {
	switch {
	case t.Data != data.Fingerprint():
		return "these are not the subsets that the model was fitted to; give those"
	case t.Stalled:
		return "the fit stalled short of its optimum; train again with a stronger prior or another seed"
	case t.Unfinished():
		return "the fit met its limit of iterations short of its optimum; resume it with a higher limit"
	case t.StoppedEarly:
		return fmt.Sprintf("the fit stopped short of its optimum, once more iterations no longer predicted better; "+
			"train again with the prior fixed at %g, and it will converge", t.Prior)
	case t.CustomLoss && o.loss == nil:
		return "the fit minimised a custom loss, and they must come from that; give it to fisher.ModelErrors by the option Loss"
	}
	return ""
}
