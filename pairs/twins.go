package pairs

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

const (
	// Twins are two segments that differ in at most twinItems items, or in two of a tiny catalogue.
	twinItems = 3
	// Chance gives each other item a difference of half a nat, and a few times that as EM seeks differences out.
	noisePerItem = 3.0
	// mostPresence keeps the odds of an item finite.
	mostPresence = 0.99
)

// fitWithoutTwins fits a mixture, and merges its twins until it has none. Twins, such as
// shoppers who are alike but for butter and margarine, would hide the very strongest pairs.
func fitWithoutTwins(ctx context.Context, t *subset.Table, s learn.Settings) (*model.Model, error) {
	for {
		m, err := learn.Fit(ctx, t, s)
		if err != nil {
			return nil, err
		}
		counts := newExpectation(t.Frequencies(), m).mu
		c, d, found := findTwins(counts)
		if !found {
			return m, nil
		}
		s.Start, s.Components = nil, len(m.Components)-1
		if s.Components > 1 {
			s.Start = merged(m, counts, c, d)
		}
	}
}

// findTwins returns two components c < d, given each item's count in each.
func findTwins(counts dense.Matrix) (c, d int, found bool) {
	byComponent := make([][]float64, counts.Cols)
	for d := range byComponent {
		for i := range counts.Rows {
			byComponent[d] = append(byComponent[d], counts.At(i, d))
		}
		for c := range d {
			if areTwins(byComponent[c], byComponent[d]) {
				return c, d, true
			}
		}
	}
	return 0, 0, false
}

// areTwins reports whether each of two components favours one of a few items, and the other items are alike in both.
func areTwins(x, y []float64) bool {
	inX, inY := floats.Sum(x), floats.Sum(y)
	chief := highest.Of(differences(x, y, inX/(inX+inY)), min(twinItems, max(2, len(x)/3)))
	for _, s := range chief {
		inX, inY = inX-x[s.Value], inY-y[s.Value]
	}
	parts := differences(x, y, inX/(inX+inY))
	var forX, forY float64
	for _, s := range chief {
		if i := s.Value; x[i]*inY > y[i]*inX {
			forX += parts[i]
		} else {
			forY += parts[i]
		}
		parts[s.Value] = 0
	}
	return floats.Sum(parts) < min(2*forX, 2*forY, noisePerItem*float64(len(x)))
}

// differences returns each item's evidence, in nats, that the first of two components does not have that share of it.
func differences(x, y []float64, share float64) []float64 {
	parts := make([]float64, len(x))
	for i := range parts {
		parts[i] = surprise(x[i], share*(x[i]+y[i])) + surprise(y[i], (1-share)*(x[i]+y[i]))
	}
	return parts
}

// merged returns a start with one component in place of c < d.
func merged(m *model.Model, counts dense.Matrix, c, d int) *model.Model {
	x, y := m.Components[c], m.Components[d]
	both := model.Component{Weight: x.Weight + y.Weight, BySize: make([]float64, len(m.Sizes))}
	for size := range both.BySize {
		both.BySize[size] = x.WeightAt(size) + y.WeightAt(size)
	}
	odds, subsets := make([]float64, counts.Rows), both.Weight*floats.Sum(m.Sizes)
	for i := range odds {
		presence := min(mostPresence, (counts.At(i, c)+counts.At(i, d))/subsets)
		odds[i] = presence / (1 - presence)
	}
	both.Kernel = kernel.NewDiagonal(odds)
	start := *m
	start.Components = slices.Delete(slices.Clone(m.Components), d, d+1)
	start.Components[c] = both
	return &start
}
