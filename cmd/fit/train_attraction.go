package main

import (
	"context"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/naming"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// fitsOneKernel reports whether the flags ask for one kernel, where --predict could serve as well.
func (f *trainFlags) fitsOneKernel() bool {
	isKDPP := f.law == "" || f.law == string(likelihood.KDPP)
	return isKDPP && !f.predict && f.components == "1" && families.Named(f.kernel).Traits().Mixes
}

// noticeAttraction names --predict before the fit, so that nobody waits for a model that cannot serve.
func (a *app) noticeAttraction(f *trainFlags, table *subset.Table, s learn.Settings) {
	isQuick := s.Start != nil || families.Named(f.kernel).Traits().Independent // the summary then tells soon enough
	if a.quiet || !f.fitsOneKernel() || isQuick {
		return
	}
	if p, found := model.ClearestAttraction(table); found {
		a.notice("Some items attract, such as %q and %q, which one kernel cannot express. To predict subsets, use --predict.", p.Items[0], p.Items[1])
	}
}

// clearestAttraction returns a pair that speaks for --predict, or nil if there is
// none, or if the flags already asked for more than one kernel or rule that out.
func (f *trainFlags) clearestAttraction(ctx context.Context, m *model.Model, table *subset.Table) (*model.PairCount, error) {
	if m.Law != likelihood.KDPP || len(m.Components) != 1 || !f.fitsOneKernel() {
		return nil, nil
	}
	pairs, err := m.Attractions(ctx, table, 1)
	if len(pairs) == 0 {
		return nil, err
	}
	return &pairs[0], nil
}

func attractionInWords(p *model.PairCount, names naming.Names) string {
	return fmt.Sprintf("Try --predict: some items attract, which one kernel cannot express. "+
		"For example, %q and %q are together in %s, where the model expects %s.",
		names.Show(p.Items[0]), names.Show(p.Items[1]), counted(p.Together, "subset"), count(math.Round(p.Expected)))
}
