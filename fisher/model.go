package fisher

import (
	"context"
	"errors"
	"fmt"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// ModelRank is [Rank] for a model's component, counted from 0, under the model's
// own law, sizes and family. For a mixture it is the rank of that kernel alone.
func ModelRank(ctx context.Context, m *model.Model, component int, opts ...Option) (Result, error) {
	if err := checkComponent(m, component); err != nil {
		return Result{}, err
	}
	opts = append([]Option{Interacting(m.Fitted().Interacting)}, opts...)
	return Rank(ctx, m.Components[component].Kernel, m.Law, m.SeenSizes(), opts...)
}

// ModelErrors is [Errors] for a model's component, counted from 0, under the law
// and the prior of its fit. The subsets, of any catalogue, should be those of the
// fit: the result's Summary begins with any reason that the intervals need not hold.
// Top is as in [Sample].
func ModelErrors(ctx context.Context, m *model.Model, component int, subsets *subset.Table, top int) (Uncertainty, error) {
	if err := checkComponent(m, component); err != nil {
		return Uncertainty{}, err
	}
	subsets, skipped := subsets.In(m.Catalogue)
	if subsets.Total() == 0 && skipped > 0 {
		return Uncertainty{}, errors.New("each subset holds an item that the model does not know")
	}
	o, err := objectiveOf(m, component, subsets)
	if err != nil {
		return Uncertainty{}, err
	}
	s := Sample{Subsets: o.Subsets, Law: o.Law, Prior: o.Prior.Strength, QualityCounts: o.Prior.Counts, Top: top}
	u, err := Errors(ctx, m.Components[component].Kernel, s)
	u.caveats = caveats(m, subsets, skipped)
	return u, err
}

func checkComponent(m *model.Model, component int) error {
	if err := m.Check(); err != nil {
		return err
	}
	if component < 0 || component >= len(m.Components) {
		return fmt.Errorf("there is no component %d among %d, counted from 0", component, len(m.Components))
	}
	return nil
}

// objectiveOf returns what the fit of a component minimised.
func objectiveOf(m *model.Model, component int, subsets *subset.Table) (objective.Objective, error) {
	work := core.NewWorkspace(0)
	defer work.Close()
	fitted := m.Fitted()
	f, err := families.Of(fitted.Params)
	if err != nil {
		return objective.Objective{}, err
	}
	p := family.Problem{Candidate: fitted.Candidate, Data: subsets, All: subsets, Law: m.Law, Work: work}
	return f.Method(p.Candidate).(family.Objectives).Objectives(p, m.Components)[component], nil
}

// caveats says where a model is not simply the peak of these subsets' likelihood.
func caveats(m *model.Model, subsets *subset.Table, skipped float64) (lines []string) {
	if skipped > 0 {
		lines = append(lines, fmt.Sprintf("Left out, for an item that the model does not know: %s.", prose.Counted(skipped, "subset")))
	}
	switch t := m.Training; {
	case t == nil:
		lines = append(lines, "This kernel was imported. The intervals hold only if it is the maximum-likelihood fit to these subsets.")
	case t.Data != subsets.Fingerprint():
		lines = append(lines, "These are not the subsets that the model was fitted to, so the intervals need not hold.")
	case !t.Converged:
		lines = append(lines, "The fit stopped before it converged, so the intervals need not hold.")
	}
	if len(m.Components) > 1 {
		lines = append(lines, "The intervals take each subset's share in this component as known, so they are too narrow.")
	}
	return lines
}
