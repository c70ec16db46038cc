package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func evenModel(t *testing.T, items int, law likelihood.Law, sizes ...int) *model.Model {
	t.Helper()
	m, err := model.New(subset.Numbered(items), law, kernel.NewDiagonal(slices.Repeat([]float64{0.1}, items)), sizes...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func drawnTable(t *testing.T, m *model.Model, seed uint64, count int) *subset.Table {
	t.Helper()
	d, err := m.Distribution(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	b := subset.NewBuilder(m.Catalogue)
	for items, err := range d.Draws(t.Context(), seed, count) {
		if err != nil {
			t.Fatal(err)
		}
		b.Add(items, 1)
	}
	return b.Table()
}

func attractionsOf(t *testing.T, m *model.Model, table *subset.Table, top int) []model.PairCount {
	t.Helper()
	pairs, err := m.Attractions(t.Context(), table, top)
	if err != nil {
		t.Fatal(err)
	}
	return pairs
}

func TestPairCountsByHand(t *testing.T) {
	m := evenModel(t, 4, likelihood.KDPP, 2)
	table, err := subset.FromIndices([][]int{{0}, {0, 1}, {0, 2}, {2, 3}, {0, 1, 2}, {1, 2, 3}}, []float64{9, 3, 1, 4, 2, 2}, m.Catalogue)
	if err != nil {
		t.Fatal(err)
	}
	pairs, err := m.PairCounts(t.Context(), table)
	if err != nil || len(pairs) != 6 {
		t.Fatalf("%d pairs, and the error %v", len(pairs), err)
	}
	p := pairs[slices.IndexFunc(pairs, func(p model.PairCount) bool { return p.Items == [2]string{"0", "1"} })]
	if p.Together != 5 || math.Abs(p.Ceiling-(4*3/8.0+2*4/4.0)) > 1e-12 || math.Abs(p.Expected-21/6.0) > 1e-9 || p.Attracts {
		t.Errorf("got %+v", p)
	}
}

// The judging model is wrong on purpose, as a fit may be.
func TestSubsetsOfOneKernelDoNotAttract(t *testing.T) {
	const items = 12
	judge := evenModel(t, items, likelihood.DPP)
	for name, k := range map[string]kernel.Kernel{"random": kernel.Random(items, 3), "uniform": judge.Kernel()} {
		for _, sizes := range [][]int{nil, {2}, {5}, {1, 2, 3, 10}} {
			law := likelihood.KDPP
			if sizes == nil {
				law = likelihood.DPP
			}
			source, err := model.New(judge.Catalogue, law, k, sizes...)
			if err != nil {
				t.Fatal(err)
			}
			for seed, count := range []int{1, 5, 30, 30, 300, 300, 3000, 40_000} {
				if pairs := attractionsOf(t, judge, drawnTable(t, source, uint64(seed), count), 1); len(pairs) > 0 {
					t.Errorf("%s kernel, sizes %v, %d subsets: %+v", name, sizes, count, pairs[0])
				}
			}
		}
	}
}

func TestPlantedPairsAttract(t *testing.T) {
	m, r := evenModel(t, 150, likelihood.KDPP, 4), rand.New(rand.NewPCG(1, 2))
	var sets [][]int
	for s := range 4000 {
		set := r.Perm(148)[:4]
		switch {
		case s%20 == 0:
			set[0], set[1] = 148, 149
		case s%50 == 1:
			set[0], set[1] = 7, 9
		}
		sets = append(sets, set)
	}
	table, err := subset.FromIndices(sets, nil, m.Catalogue)
	if err != nil {
		t.Fatal(err)
	}
	found := attractionsOf(t, m, table, 5)
	if len(found) != 2 || found[0].Items != [2]string{"148", "149"} || found[0].Together != 200 {
		t.Fatalf("got %+v", found)
	}
	all, err := m.PairCounts(t.Context(), table)
	if err != nil || len(all) != 4950 || all[1].Items != found[1].Items || !all[1].Attracts || all[2].Attracts {
		t.Errorf("PairCounts disagrees: %v", err)
	}
}

func TestAMixtureExplainsItsOwnAttraction(t *testing.T) {
	one, mixture := evenModel(t, 8, likelihood.KDPP, 3), evenModel(t, 8, likelihood.KDPP, 3)
	mixture.Components = []model.Component{
		{Kernel: kernel.NewDiagonal([]float64{40, 40, 40, 40, 1, 1, 1, 1}), Weight: 0.5},
		{Kernel: kernel.NewDiagonal([]float64{1, 1, 1, 1, 40, 40, 40, 40}), Weight: 0.5},
	}
	table := drawnTable(t, mixture, 1, 5000)
	if n := len(attractionsOf(t, one, table, 28)); n != 12 {
		t.Errorf("one kernel leaves %d pairs, want the 12 within the segments", n)
	}
	if pairs := attractionsOf(t, mixture, table, 1); len(pairs) > 0 {
		t.Errorf("the mixture leaves %+v", pairs)
	}
}
