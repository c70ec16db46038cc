package learn_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// without returns the subsets that lack an item, in a catalogue that lacks it too.
func without(t *subset.Table, label string) *subset.Table {
	labels := slices.DeleteFunc(slices.Clone(t.Catalogue().Names()), func(l string) bool { return l == label })
	kept, _ := t.In(subset.NewCatalogue(labels))
	return kept
}

func TestAFitGoesOnFromAModelOfOtherItems(t *testing.T) {
	features := featuresTruth(18, 4, 0.8, 3)
	for name, c := range map[string]struct {
		truth    *model.Model
		settings learn.Settings
		again    learn.Family
	}{
		"kernel":   {repelling(18), learn.Settings{}, nil},
		"diagonal": {skewed(18, 2, 3), learn.Settings{Family: learn.Diagonal{}}, nil},
		"mixture":  {planted(), learn.Settings{Components: 3}, nil},
		"features": {kdpp(features.k, 2, 3), learn.Settings{Family: features.family, Law: likelihood.KDPP}, features.family},
	} {
		t.Run(name, func(t *testing.T) {
			names := c.truth.Catalogue.Names()
			lastWeek, thisWeek := without(samples(c.truth, 1, 6000), names[1]), without(samples(c.truth, 1, 7000), names[4])
			old := fit(t, lastWeek, c.settings)
			if len(old.Components) > 1 { // so that the order is not that of the weights
				slices.Reverse(old.Components)
			}
			cold, warm := fit(t, thisWeek, c.settings), fit(t, thisWeek, learn.Settings{Start: old, Family: c.again})
			fresh := samples(c.truth, 2, 20_000)
			if heldOut(warm, fresh) < heldOut(cold, fresh)-0.01 || warm.Training.Prior != old.Training.Prior || warm.Training.Trials != nil {
				t.Errorf("the likelihood is %g, and %g from cold: %+v", heldOut(warm, fresh), heldOut(cold, fresh), warm.Training)
			}
			for c := range old.Components {
				if was, is := favourite(old, c, names[1], names[4]), favourite(warm, c, names[1], names[4]); !slices.Contains(is, was[0]) {
					t.Errorf("segment %d liked %v, and now likes %v", c, was, is)
				}
			}
		})
	}
}

// favourite returns the better half of a component's items, the best first, without some.
func favourite(m *model.Model, component int, ignored ...string) []string {
	quality := func(label string) float64 {
		i, _ := m.Catalogue.Index(label)
		return m.Components[component].Kernel.At(i, i)
	}
	labels := slices.DeleteFunc(slices.Clone(m.Catalogue.Names()), func(l string) bool { return slices.Contains(ignored, l) })
	slices.SortFunc(labels, func(a, b string) int { return cmp.Compare(quality(b), quality(a)) })
	return labels[:len(labels)/2]
}

func TestAStartOfAnotherKindIsRefused(t *testing.T) {
	table := samples(repelling(6), 1, 500)
	old := fit(t, table, learn.Settings{})
	for want, s := range map[string]learn.Settings{
		"has 1 component, and cannot go on with 3": {Start: old, Components: 3},
		"cannot go on with the network one":        {Start: old, Family: learn.Network{}, Prior: new(0.0)},
	} {
		if _, err := learn.Fit(t.Context(), table, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
