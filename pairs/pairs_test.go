package pairs

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"sort"
	"testing"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/subset"
)

func find(t *testing.T, table *subset.Table, o Options) *Findings {
	t.Helper()
	f, err := Find(t.Context(), table, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestSegmentsAloneGiveNoFindings(t *testing.T) {
	for seed := range uint64(3) {
		f := find(t, shop{items: 6 + 6*int(seed), segments: 2 + int(seed), baskets: 2000}.draw(seed), Options{})
		if len(f.Substitutes)+len(f.Complements) > 0 || f.Segments < 2+int(seed) || f.Tested < 15 {
			t.Errorf("seed %d: %+v", seed, f)
		}
	}
}

func TestCopiedAndWeightedRowsAreNoEvidence(t *testing.T) {
	noise, rng := shop{items: 40, segments: 1, baskets: 1500}.draw(1), rand.New(rand.NewPCG(1, 2))
	for name, weight := range map[string]func() float64{
		"copies": func() float64 { return 3 }, "whole": func() float64 { return float64(50 + rng.IntN(101)) },
		"prices": func() float64 { return 20 * rng.ExpFloat64() },
	} {
		weights := make([]float64, noise.Len())
		for r, count := range noise.Weights() {
			for range int(count) {
				weights[r] += weight()
			}
		}
		f := find(t, noise.Reweighted(weights), Options{})
		if len(f.Substitutes)+len(f.Complements) > 0 || f.Subsets > noise.Total() || f.Tested < 100 {
			t.Errorf("%s: %+v", name, f)
		}
	}
}

func TestPlantedSubstitutesAreFoundOnAnyThreads(t *testing.T) {
	s := shop{items: 16, segments: 2, planted: 3, baskets: 4000}
	f := find(t, s.draw(1), Options{Threads: 1})
	if len(f.Substitutes) != 3 || s.countPlanted(f.Substitutes) != 3 {
		t.Fatalf("%+v", f.Substitutes)
	}
	for _, p := range f.Substitutes {
		if !(p.Lower < p.Lift && p.Lift < p.Upper && p.Upper < 1) {
			t.Errorf("%+v", p)
		}
		if got, _ := f.Substitute(p.Items[1], p.Items[0]); got != p {
			t.Errorf("the look-up gives %+v for %+v", got, p)
		}
	}
	if other := find(t, s.draw(1), Options{Threads: 2}); !reflect.DeepEqual(f, other) {
		t.Errorf("two threads give %+v", other)
	}
}

// Its shoppers could be split by the item that they choose, which would leave nothing to find.
func TestACommonPairIsNotTakenForTwoSegments(t *testing.T) {
	rng, b := rand.New(rand.NewPCG(1, 1)), subset.NewBuilder(subset.Numbered(20))
	for range 6000 {
		minor := rng.IntN(10) == 0
		basket := [][]int32{{0, 1}, {0}, {1}, nil}[sort.SearchFloat64s([]float64{0.01, 0.25, 0.49}, rng.Float64())]
		for i := int32(2); i < 20; i++ {
			if u := rng.Float64(); u < 0.07 || u < 0.27 && minor == (i < 8) {
				basket = append(basket, i)
			}
		}
		b.Add(basket, 1)
	}
	f := find(t, b.Table(), Options{})
	if p, _ := f.Substitute("00", "01"); len(f.Substitutes) != 1 || !(0.08 < p.Lift && p.Lift < 0.25) || len(f.Profiles) != 2 {
		t.Errorf("%+v", f)
	}
}

func TestAComplementIsFoundWithItsCount(t *testing.T) {
	noise := shop{items: 40, segments: 1, baskets: 2000}.draw(1)
	b := subset.NewBuilder(subset.NewCatalogue(append(slices.Clone(noise.Catalogue().Names()), "x", "y")))
	var together float64
	for r, w := range noise.Weights() {
		extra := [][]int32{{40, 41}, {40}, {41}, nil}[min(r%100, 3)]
		b.Add(slices.Concat(noise.At(r), extra), w)
		if len(extra) == 2 {
			together += w
		}
	}
	f := find(t, b.Table(), Options{})
	if len(f.Complements) != 1 || f.Complements[0].Items != [2]string{"x", "y"} || f.Complements[0].Together != together || f.Complements[0].Lower < 2 {
		t.Errorf("x and y meet %g times: %+v", together, f.Complements)
	}
}

func TestTheBundledShelvesComeOutAsGroups(t *testing.T) {
	table, _, err := data.Read(t.Context(), data.Options{}, "../examples/baskets/baskets.parquet")
	if err != nil {
		t.Fatal(err)
	}
	f := find(t, table, Options{})
	var groups [][]string
	for _, g := range f.Groups {
		groups = append(groups, g.Items)
	}
	slices.SortFunc(groups, slices.Compare)
	want := [][]string{
		{"apples", "bananas", "pears"}, {"bagels", "baguette", "bread"}, {"cocoa", "coffee", "tea"},
		{"milk", "oat-milk", "soy-milk"}, {"noodles", "pasta", "rice"},
	}
	if len(f.Substitutes) != 18 || len(f.Complements) != 0 || !reflect.DeepEqual(groups, want) {
		t.Errorf("%+v", f)
	}
}

func TestAChainIsNoGroup(t *testing.T) {
	var substitutes []Pair
	for _, items := range [][2]string{{"a", "b"}, {"b", "c"}, {"c", "d"}, {"a", "c"}, {"d", "e"}} {
		substitutes = append(substitutes, Pair{Items: items, Together: 1, Expected: 4})
	}
	if got, want := gather(substitutes), []Group{{[]string{"a", "b", "c"}, 3, 12, 0.25}}; !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}

func TestTooLittleDataShowsNothing(t *testing.T) {
	for _, c := range []struct {
		sets    [][]string
		weights []float64
	}{
		{[][]string{{"a", "b"}, {"b", "c"}}, nil},
		{[][]string{{"a"}, {"b"}}, []float64{900, 900}},
		{[][]string{{"a", "b"}}, []float64{900}},
		{[][]string{{"a", "b", "c", "d"}}, []float64{900}},
		{[][]string{{}}, nil},
	} {
		f := find(t, enumerate.Must(subset.FromLabels(c.sets, c.weights, nil)), Options{})
		if len(f.Substitutes)+len(f.Complements) > 0 {
			t.Errorf("%v gives %+v", c.sets, f)
		}
	}
}

func TestBadCallsGetErrors(t *testing.T) {
	table := shop{items: 10, segments: 1, baskets: 100}.draw(1)
	for _, fdr := range []float64{-1, 1, math.NaN()} {
		if _, err := Find(t.Context(), table, Options{FDR: fdr}); err == nil {
			t.Errorf("the rate %g is taken", fdr)
		}
	}
	if _, err := Find(t.Context(), nil, Options{}); err == nil {
		t.Error("no table is taken")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, table, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gives %v", err)
	}
}

func TestRatesOfErrorAtFullSize(t *testing.T) {
	if os.Getenv("DPPFIT_LONG") == "" {
		t.Skip("set DPPFIT_LONG=1")
	}
	const nullSeeds, plantedSeeds = 100, 20
	var alarms, planted, all int
	for seed := range uint64(nullSeeds) {
		s := shop{items: 80, segments: 2 + int(seed%5), baskets: 8000, spread: float64(seed % 2)}
		alarms += min(1, len(find(t, s.draw(seed), Options{}).Substitutes))
	}
	for seed := range uint64(plantedSeeds) {
		s := shop{items: 80, segments: 4, planted: 10, baskets: 32000, spread: float64(seed % 2)}
		found := find(t, s.draw(seed), Options{}).Substitutes
		t.Logf("seed %d: %d planted among %d", seed, s.countPlanted(found), len(found))
		planted, all = planted+s.countPlanted(found), all+len(found)
	}
	t.Logf("%d of %d null seeds give a substitute; %d of %d discoveries were planted", alarms, nullSeeds, planted, all)
	if alarms > 5 || planted < 9*plantedSeeds || float64(all-planted) > 0.07*float64(all) {
		t.Fail()
	}
}
