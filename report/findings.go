package report

import (
	"context"
	"slices"

	"github.com/dppfit/dppfit/fisher"
)

// mostEstimated is the most interacting items that get standard errors, whose cost is cubic in them.
const mostEstimated = 300

// findings are what package fisher says of the model.
type findings struct {
	Ranks  []fisher.Result     // of each component
	Errors *fisher.Uncertainty // nil if they were not sought
	Why    string              // they were not
}

func (p *page) findRanks(ctx context.Context) error {
	m := p.Model
	var options []fisher.Option
	if len(m.Components) == 1 {
		options = append(options, fisher.Thorough())
	}
	ranks, err := fisher.ModelRanks(ctx, m, options...)
	p.Ranks = ranks
	return err
}

// Rank returns that of the first component, or nil for a kind of model that has none.
func (p *page) Rank() *fisher.Result {
	if len(p.Ranks) == 0 {
		return nil
	}
	return &p.Ranks[0]
}

// findErrors seeks standard errors only where they would hold: at the peak of these subsets' likelihood.
func (p *page) findErrors(ctx context.Context) error {
	switch m, t := p.Model, p.Model.Training; {
	case len(m.Components) > 1:
	case len(m.Describe().Parameters) == 0 && m.Fitted().Interacting > mostEstimated:
		p.Why = "Intervals for so many interacting items take minutes, and are left to dppfit fisher --data."
	case p.Data == nil:
		p.Why = "For intervals, and to see what the data supports, give the subsets of the fit with --data."
	case t != nil && !p.OwnData:
		p.Why = "There are no intervals, for these are not the subsets that the model was fitted to."
	case t != nil && t.Unfinished():
		p.Why = "There are no intervals, for the fit stopped before it converged."
	default:
		u, err := fisher.ModelErrors(ctx, m, 0, p.Data, 0)
		p.Errors = &u
		return err
	}
	return nil
}

// Parameters returns those of a structured kernel, with their errors if there are any.
func (p *page) Parameters() []fisher.Parameter {
	if p.Errors != nil && p.Errors.Parameters != nil {
		return p.Errors.Parameters
	}
	return p.Model.Describe().Estimates()
}

// Estimates returns the strongest repulsions that have intervals.
func (p *page) Estimates() []fisher.Pair {
	if p.Errors == nil {
		return nil
	}
	return p.Errors.Pairs[:min(listed, len(p.Errors.Pairs))]
}

// Supported returns those of the Estimates that the data supports.
func (p *page) Supported() []fisher.Pair {
	return slices.DeleteFunc(slices.Clone(p.Estimates()), func(pair fisher.Pair) bool { return !pair.Supported })
}
