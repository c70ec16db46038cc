package main

import (
	"context"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/naming"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// clearestAttraction returns a pair that speaks for a mixture, or nil if there is
// none, or if the flags already asked for a mixture or rule one out.
func (f *trainFlags) clearestAttraction(ctx context.Context, m *model.Model, table *subset.Table) (*model.PairCount, error) {
	if m.Law != likelihood.KDPP || f.components != "1" || len(m.Components) > 1 || !families.Named(f.kernel).Traits().Mixes {
		return nil, nil
	}
	pairs, err := m.Attractions(ctx, table, 1)
	if len(pairs) == 0 {
		return nil, err
	}
	return &pairs[0], nil
}

func attractionInWords(p *model.PairCount, names naming.Names) string {
	return fmt.Sprintf("Try --components auto: some items attract, which one kernel cannot express. "+
		"For example, %q and %q are together in %s, where the model expects %s.",
		names.Show(p.Items[0]), names.Show(p.Items[1]), counted(p.Together, "subset"), count(math.Round(p.Expected)))
}
