package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

// A Repulsion is a pair of items that a kernel keeps apart. Whether they are
// substitutes is a question for the data, and for package pairs.
type Repulsion struct {
	Items [2]string `json:"items"`
	// Similarity is s = |corr(L)|. The pair's minor is 1 − s² times that of independent items.
	Similarity float64 `json:"similarity"`
	// Lift is P(i, j) / P(i) P(j), and Effect is (P(i) P(j) − P(i, j)) / √(P(i) P(j)).
	// Under kdpp they are those of the full DPP with the same mean size.
	Lift   float64 `json:"lift"`
	Effect float64 `json:"effect"`
}

// Repulsions returns the top pairs of a component, counted from 0, by their effect. A
// structured kernel is searched among its 4,096 items of the highest quality, and
// the lift and the effect of its pairs leave out all other items.
func (m *Model) Repulsions(ctx context.Context, component, top int) ([]Repulsion, error) {
	k, err := m.kernelOf(component)
	if err != nil {
		return nil, err
	}
	e := dense.NewEngine(m.Threads)
	defer e.Close()
	pairs, err := infer.Repulsions(ctx, e, k, m.sizeToScaleTo(m.Components[component]), top)
	repulsions := make([]Repulsion, len(pairs))
	for a, p := range pairs {
		similarity := min(1, math.Abs(kernel.Correlation(k, int(p.Items[0]), int(p.Items[1]))))
		repulsions[a] = Repulsion{[2]string(m.Catalogue.Labels(p.Items[:])), similarity, p.Lift, p.Effect}
	}
	return repulsions, err
}

// sizeToScaleTo returns the mean size of a component's subsets, or 0 if the law itself fixes the kernel's scale.
func (m *Model) sizeToScaleTo(c Component) float64 {
	if m.Law != likelihood.KDPP {
		return 0
	}
	var subsets, members float64
	for size, w := range m.Sizes {
		subsets += w * c.WeightAt(size)
		members += w * c.WeightAt(size) * float64(size)
	}
	return members / subsets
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

// HeaviestFirst returns a copy of some segments in the order of their weights.
func HeaviestFirst(segments []Segment) []Segment {
	return slices.SortedStableFunc(slices.Values(segments), func(s, t Segment) int { return cmp.Compare(t.Weight, s.Weight) })
}
