// Package pairs finds substitutes and complements in observed subsets.
//
// Two items may seldom meet because they replace each other, or only because
// different people choose them. So [Find] fits segments within which all items are
// independent, compares each pair's count with what those expect in subsets of the
// same sizes, and reports the pairs that differ, at a stated rate of false discoveries.
package pairs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/subset"
)

// DefaultFDR is the usual rate of false discoveries.
const DefaultFDR = 0.05

// Options adjust [Find]. The zero value is what `dppfit pairs` does with no flags.
type Options struct {
	// FDR is the share of each list that may be false, on average. Zero means DefaultFDR.
	FDR float64
	// Seed decides the starts of the segments. Zero means 1.
	Seed uint64
	// Threads is 0 for all cores. It does not change the result.
	Threads int
	// Progress, if set, is called as the segments are fitted.
	Progress func(learn.Progress)
}

// Check returns an error if the options suit no data.
func (o Options) Check() error {
	if !(o.FDR >= 0 && o.FDR < 1) {
		return fmt.Errorf("Options.FDR is %g, and must be between 0 and 1", o.FDR)
	}
	return nil
}

// A Pair compares how often two items meet with how often they would by chance.
type Pair struct {
	Items    [2]string `json:"items"`
	Together float64   `json:"together"` // the subsets that hold both
	Expected float64   `json:"expected"` // as many as the segments and the sizes explain
	Lift     float64   `json:"lift"`     // Together over Expected
	// Lower and Upper bound the lift. They allow for the picking of this pair
	// among many, and for segments that have taken up a part of its effect.
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
	// QValue is the least rate of false discoveries at which the pair is reported.
	QValue float64 `json:"q_value"`
}

// Findings are what the subsets show. Each list has the strongest evidence first.
type Findings struct {
	Substitutes []Pair `json:"substitutes"`
	Complements []Pair `json:"complements"`
	// Groups are sets of three or more items, any two of which are substitutes.
	Groups []Group `json:"groups"`
	// Segments is the number that were allowed for, or 0 if the subsets could show nothing.
	Segments int `json:"segments"`
	// Profiles describe the segments of the first start, if there are several, heaviest first.
	Profiles []Profile `json:"profiles"`
	FDR      float64   `json:"fdr"`
	// Subsets is the number of independent draws, in which all the counts are given.
	Subsets float64 `json:"subsets"`
	// Tested is the number of pairs that are expected often enough to show as substitutes.
	Tested int `json:"tested"`

	substitutes index
}

// Find returns the substitutes and the complements among the items of some subsets.
// Too few subsets are no error: they show nothing.
func Find(ctx context.Context, subsets *subset.Table, o Options) (*Findings, error) {
	if err := check(subsets, o); err != nil {
		return nil, err
	}
	draws := subsets.Draws()
	f := &Findings{Substitutes: []Pair{}, Complements: []Pair{}, Groups: []Group{}, Profiles: []Profile{}}
	f.FDR, f.Subsets = cmp.Or(o.FDR, DefaultFDR), draws.Total()
	table := withoutRareItems(draws)
	if table.MaxSize() < 2 {
		return f, nil // subsets of one item keep all items apart, whatever they are
	}
	mixtures, err := fitSegments(ctx, table, o)
	if err != nil {
		return nil, err
	}
	unsegmented, err := learn.Fit(ctx, table, o.settings(1, "fitting independent items"))
	if err != nil {
		return nil, err
	}
	tests, err := testPairs(ctx, table, newExpectation(table.Frequencies(), mixtures...), f.FDR, o.Threads)
	if err != nil {
		return nil, err
	}
	f.Segments, f.Tested = len(mixtures[0].Components), len(tests.leastP)
	d := discovery{catalogue: table.Catalogue(), fdr: f.FDR}
	for _, m := range append(mixtures, unsegmented) {
		d.readings = append(d.readings, newExpectation(table.Frequencies(), m))
	}
	f.Substitutes = d.pick(tests.low, tests.couldBeLow)
	f.Complements = d.pick(tests.high, tests.couldBeHigh)
	f.Groups, f.substitutes = gather(f.Substitutes), newIndex(f.Substitutes)
	f.Profiles, err = profiles(ctx, mixtures[0], o.Threads)
	return f, err
}

func check(subsets *subset.Table, o Options) error {
	switch {
	case subsets == nil || subsets.Len() == 0:
		return errors.New("there are no subsets")
	case slices.Min(subsets.Weights()) < 0:
		return errors.New("a subset has a negative weight")
	case family.CheckListed(subsets) != nil:
		return ErrTooLarge
	}
	return o.Check()
}

// ErrTooLarge is the error for a network of more than ten million possible edges.
var ErrTooLarge = errors.New("the network has too many possible edges to compare their pairs")

// Substitute returns the finding for two labels in either order, if they are substitutes. It is one look-up.
func (f *Findings) Substitute(a, b string) (Pair, bool) { return f.substitutes.find(a, b) }

// An index holds pairs by their labels in order.
type index map[[2]string]Pair

func newIndex(pairs []Pair) index {
	x := index{}
	for _, p := range pairs {
		x[[2]string{min(p.Items[0], p.Items[1]), max(p.Items[0], p.Items[1])}] = p
	}
	return x
}

func (x index) find(a, b string) (Pair, bool) {
	p, found := x[[2]string{min(a, b), max(a, b)}]
	return p, found
}
