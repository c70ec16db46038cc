package model

import (
	"context"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/kernel"
)

// A Repulsion is a pair of items and their similarity s = |corr(L)|. The minor
// of the pair is 1 − s² times what it would be if they were independent.
type Repulsion struct {
	Items      [2]string `json:"items"`
	Similarity float64   `json:"similarity"`
}

// Repulsions returns the top pairs that repel most in a component, counted from 0.
// A structured kernel is searched among its 4,096 items of the highest quality.
func (m *Model) Repulsions(ctx context.Context, component, top int) ([]Repulsion, error) {
	k, err := m.kernelOf(component)
	if err != nil {
		return nil, err
	}
	pairs, err := infer.Repulsions(ctx, k, top)
	repulsions := make([]Repulsion, len(pairs))
	for a, pair := range pairs {
		repulsions[a] = Repulsion{[2]string(m.Catalogue.Labels(pair.Value[:])), pair.Score}
	}
	return repulsions, err
}

func (m *Model) kernelOf(component int) (kernel.Kernel, error) {
	switch {
	case len(m.Components) == 0:
		return nil, fmt.Errorf("the model is %s, and has no one kernel of all its items", m.Describe().Words)
	case component < 0 || component >= len(m.Components):
		return nil, fmt.Errorf("there is no component %d among %d, counted from 0", component, len(m.Components))
	}
	return m.Components[component].Kernel, nil
}

// A Segment describes the subsets that one component of a mixture gives.
type Segment struct {
	Component  int           `json:"-"`      // its place in Model.Components
	Weight     float64       `json:"weight"` // its share of the subsets
	Typical    []TypicalItem `json:"typical"`
	Repulsions []Repulsion   `json:"repulsions"`
}

// A TypicalItem has its probability in a segment, and in the whole distribution.
type TypicalItem struct {
	Item
	Overall float64 `json:"overall"`
}

// Segments describes each component that the conditions leave possible, by its
// top typical items and repulsions. An item is typical if it is both likely in
// the segment and likelier than elsewhere: the order is by p log(p/overall).
// A lone segment has its likeliest items.
func (d *Distribution) Segments(ctx context.Context, top int) ([]Segment, error) {
	overall, err := d.Marginals(ctx)
	if err != nil {
		return nil, err
	}
	parts, err := d.law.Segments(ctx)
	if err != nil {
		return nil, err
	}
	segments, scores := make([]Segment, len(parts)), make([]float64, len(overall))
	for at, p := range parts {
		s := Segment{Component: p.Index, Weight: p.Weight, Typical: []TypicalItem{}, Repulsions: []Repulsion{}}
		d.settle(p.Marginals)
		for i, own := range p.Marginals {
			scores[i] = own
			if own > 0 && len(parts) > 1 {
				scores[i] *= math.Log(own / overall[i])
			}
		}
		for _, best := range highest.Of(scores, top) {
			i := int(best.Value)
			s.Typical = append(s.Typical, TypicalItem{Item{d.model.Catalogue.Label(i), p.Marginals[i]}, overall[i]})
		}
		if len(d.model.Components) > 0 {
			s.Repulsions, err = d.model.Repulsions(ctx, p.Index, top)
			if err != nil {
				return nil, err
			}
		}
		segments[at] = s
	}
	return segments, nil
}
