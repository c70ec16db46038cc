package model

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/infer"
)

// maxPaired is the most items in one call of Pairs, which then takes about 500 MB.
const maxPaired = 4000

// An Item is a label with a probability.
type Item struct {
	Label       string  `json:"item"`
	Probability float64 `json:"probability"`
}

// Marginals returns the probability that a subset holds each item, in the order of the catalogue.
func (d *Distribution) Marginals(ctx context.Context) ([]float64, error) {
	marginals, err := d.law.Marginals(ctx)
	if err != nil {
		return nil, err
	}
	d.settle(marginals)
	return marginals, nil
}

// settle makes marginals exact where the conditions fix them, and keeps the others in range.
func (d *Distribution) settle(marginals []float64) {
	for i, p := range marginals {
		marginals[i] = clamp(p)
	}
	for _, i := range d.where.Given {
		marginals[i] = 1
	}
	for _, i := range d.where.Excluded {
		marginals[i] = 0
	}
}

// clamp keeps rounding from taking a probability out of its range.
func clamp(p float64) float64 { return max(0, min(p, 1)) }

// Likeliest returns the top items by their marginals, likeliest first, or all
// for top ≤ 0. The given items are among them, and those of probability zero come last.
func (d *Distribution) Likeliest(ctx context.Context, top int) ([]Item, error) {
	marginals, err := d.Marginals(ctx)
	if err != nil {
		return nil, err
	}
	if top <= 0 {
		top = len(marginals)
	}
	items := d.model.best(marginals, sameItem, 1, top)
	for i, p := range marginals {
		if p == 0 && len(items) < top {
			items = append(items, Item{Label: d.model.Catalogue.Label(i)})
		}
	}
	return items, nil
}

// best returns the items with the highest positive scores, as shares of a total.
func (m *Model) best(scores []float64, item func(at int32) int32, total float64, top int) []Item {
	best := highest.Of(scores, top)
	items := make([]Item, len(best))
	for a, s := range best {
		items[a] = Item{m.Catalogue.Label(int(item(s.Value))), clamp(s.Score / total)}
	}
	return items
}

// Probability returns the probability that a subset holds all the items, and
// perhaps others. For the full DPP it is det K_S, with K = L(L + I)⁻¹.
func (d *Distribution) Probability(ctx context.Context, labels ...string) (float64, error) {
	items, err := d.model.items(labels)
	if err != nil {
		return 0, err
	}
	items = without(items, d.where.Given)
	if len(items) == 0 {
		return 1, nil
	}
	if slices.ContainsFunc(items, d.isExcluded) {
		return 0, nil
	}
	p, err := d.law.Probability(ctx, items)
	return clamp(p), err
}

func (d *Distribution) isExcluded(item int32) bool { return infer.Holds(d.where.Excluded, item) }

// isSettled reports whether the conditions say if a subset holds the item.
func (d *Distribution) isSettled(item int32) bool {
	return infer.Holds(d.where.Given, item) || d.isExcluded(item)
}

// Pairs returns the probability that a subset holds both of two items, for all
// pairs of the labels at once and in their order. The diagonal holds the marginals.
func (d *Distribution) Pairs(ctx context.Context, labels []string) (*mat.SymDense, error) {
	if len(labels) == 0 || len(labels) > maxPaired {
		return nil, fmt.Errorf("pairs need from 1 to %d items, and there are %d", maxPaired, len(labels))
	}
	items, err := d.model.numbers(labels)
	if err != nil {
		return nil, err
	}
	marginals, err := d.Marginals(ctx)
	if err != nil {
		return nil, err
	}
	joint, err := d.law.Pairs(ctx, items)
	if err != nil {
		return nil, err
	}
	pairs := mat.NewSymDense(len(items), nil)
	for a, i := range items {
		for b, j := range items[:a+1] {
			both := clamp(joint.At(a, b))
			if i == j || d.isSettled(i) || d.isSettled(j) {
				both = min(marginals[i], marginals[j])
			}
			pairs.SetSym(a, b, both)
		}
	}
	return pairs, nil
}
