package report

import (
	"context"
	"slices"

	"github.com/dppfit/dppfit/fisher"
)

// identifiability is what package fisher says of the model.
type identifiability struct {
	Ranks  []fisher.Result     // of each component
	Errors *fisher.Uncertainty // nil if they were not sought
	Why    string              // they were not
}

func (p *page) findRanks(ctx context.Context) error {
	m := p.Model
	options := []fisher.Option{fisher.Threads(m.Threads)}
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
	case len(m.Components) > 1 || len(m.Components) == 0 && len(m.Describe().Parameters) == 0:
	case p.Data == nil:
		p.Why = "For intervals, give the subsets of the fit with --data."
	case t != nil && !p.OwnData:
		p.Why = "There are no intervals, for these are not the subsets that the model was fitted to."
	default:
		top := 2 * p.Top // its order of the pairs may differ a little
		u, err := fisher.ModelErrors(ctx, m, 0, p.Data, top, fisher.Threads(m.Threads), fisher.Substitutes(p.Found))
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

// A verdict is a rank, or a sentence on what it means, with the components of which it is true.
type verdict struct {
	Components []int // from 1
	Text       string
}

// Verdicts says each thing about a mixture's kernels once: first the ranks, and then their meaning.
func (p *page) Verdicts() (all []verdict) {
	add := func(c int, text string) {
		at := slices.IndexFunc(all, func(v verdict) bool { return v.Text == text })
		if at < 0 {
			at, all = len(all), append(all, verdict{Text: text})
		}
		all[at].Components = append(all[at].Components, c+1)
	}
	for c, rank := range p.Ranks {
		add(c, "Fisher rank "+rank.String()+".")
	}
	for c, rank := range p.Ranks {
		for _, sentence := range rank.Summary() {
			add(c, sentence)
		}
	}
	var joined []verdict
	for _, v := range all {
		if last := len(joined) - 1; last >= 0 && slices.Equal(joined[last].Components, v.Components) {
			joined[last].Text += " " + v.Text
		} else {
			joined = append(joined, v)
		}
	}
	return joined
}
