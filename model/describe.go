package model

import (
	"context"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/infer"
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
	if component < 0 || component >= len(m.Components) {
		return nil, fmt.Errorf("there is no component %d among %d, counted from 0", component, len(m.Components))
	}
	pairs, err := infer.Repulsions(ctx, m.Components[component].Kernel, top)
	repulsions := make([]Repulsion, len(pairs))
	for a, pair := range pairs {
		repulsions[a] = Repulsion{[2]string(m.Catalogue.Labels(pair.Value[:])), pair.Score}
	}
	return repulsions, err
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
	overall, each, err := d.marginals(ctx)
	if err != nil {
		return nil, err
	}
	segments, scores := make([]Segment, len(d.parts)), make([]float64, len(overall))
	for at, p := range d.parts {
		s := Segment{Component: p.component, Weight: p.weight, Typical: []TypicalItem{}}
		for i, own := range each[at] {
			if scores[i] = own; own > 0 && len(d.parts) > 1 {
				scores[i] *= math.Log(own / overall[i])
			}
		}
		for _, best := range highest.Of(scores, top) {
			i := int(best.Value)
			s.Typical = append(s.Typical, TypicalItem{Item{d.model.Catalogue.Label(i), each[at][i]}, overall[i]})
		}
		if s.Repulsions, err = d.model.Repulsions(ctx, p.component, top); err != nil {
			return nil, err
		}
		segments[at] = s
	}
	return segments, nil
}
