package subset_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/subset"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestBuilderAgreesWithAMap(t *testing.T) {
	for seed, items := range []int{1, 6, 300, 1 << 30} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		b, want := subset.NewBuilder(subset.Catalogue{}), map[string]float64{}
		for range 5000 {
			set := make([]int32, random.IntN(12))
			for a := range set {
				set[a] = int32(random.IntN(min(items, 7)) * max(1, items/7)) // long common beginnings
			}
			weight := float64(random.IntN(3))
			b.Add(set, weight)
			if weight > 0 {
				want[fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(set))))] += weight
			}
		}
		table := b.Table()
		if table.Len() != len(want) {
			t.Fatalf("%d rows, want %d", table.Len(), len(want))
		}
		for r, w := range table.Weights() {
			if set := table.At(r); want[fmt.Sprint(set)] != w {
				t.Fatalf("%v has the weight %v", set, w)
			} else if last := table.At(max(0, r-1)); r > 0 && cmp.Or(len(last)-len(set), slices.Compare(last, set)) >= 0 {
				t.Fatalf("%v comes before %v", last, set)
			}
		}
	}
}

func TestWeightsAreSummedExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	b, exact := subset.NewBuilder(subset.Numbered(1)), new(big.Rat)
	for range 1000 {
		w := math.Exp(5 * random.NormFloat64())
		b.Add([]int32{0}, w)
		if want, _ := exact.Add(exact, new(big.Rat).SetFloat64(w)).Float64(); b.Table().Total() != want {
			t.Fatalf("got %v, want %v", b.Table().Total(), want)
		}
	}
}

func TestFingerprint(t *testing.T) {
	of := func(weights []float64, items []string, sets ...[]string) string {
		return must(subset.FromLabels(sets, weights, items)).Fingerprint()
	}
	base := of([]float64{2, 1}, nil, []string{"a", "é"}, []string{"a"})
	if same := of(nil, nil, []string{" a", ""}, []string{"e\u0301", "a", "a"}, []string{"a", "é"}); same != base {
		t.Error("the same subsets differ")
	}
	for name, other := range map[string]string{
		"weights":   of([]float64{1, 2}, nil, []string{"a", "é"}, []string{"a"}),
		"subsets":   of([]float64{2, 1}, nil, []string{"a", "é"}, []string{"é"}),
		"catalogue": of([]float64{2, 1}, []string{"a", "é", "ü"}, []string{"a", "é"}, []string{"a"}),
	} {
		if other == base {
			t.Errorf("other %s do not show", name)
		}
	}
}

func TestIn(t *testing.T) {
	network := must(subset.NewNetwork([]string{"b", "c", "d"}))
	graphs := must(subset.FromIndices([][]int{{subset.Edge(0, 1)}, {subset.Edge(0, 1), subset.Edge(1, 2)}}, []float64{1, 5}, network))
	listed := must(subset.FromLabels([][]string{{"c--b"}, {"b--c", "c--d"}}, []float64{1, 5}, nil))
	for _, c := range []subset.Catalogue{must(subset.NewNetwork([]string{"a", "b", "c"})), subset.NewCatalogue([]string{"a", "b--c", "c--b"})} {
		for _, table := range []*subset.Table{graphs, listed} {
			got, skipped := table.In(c)
			if label := c.Label(int(got.At(0)[0])); skipped != 5 || got.Len() != 1 || !got.Catalogue().Equal(c) || label != "b--c" && label != "c--b" {
				t.Errorf("got %d rows, %s, and %v skipped", got.Len(), label, skipped)
			}
		}
	}
}

func TestBadSetsAreRefused(t *testing.T) {
	second := func(_ *subset.Table, err error) error { return err }
	for want, err := range map[string]error{
		`"z"`:       second(subset.FromLabels([][]string{{"z"}}, nil, []string{"a"})),
		"holds 3":   second(subset.FromIndices([][]int{{3}}, nil, subset.Numbered(3))),
		"NaN":       second(subset.FromIndices([][]int{{0}}, []float64{math.NaN()}, subset.Numbered(3))),
		"2 weights": second(subset.FromIndices([][]int{{0}}, []float64{1, 1}, subset.Numbered(3))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s in it", err, want)
		}
	}
}

func TestNumberedSortsAsNumbers(t *testing.T) {
	if c := subset.Numbered(101); !slices.IsSorted(c.Names()) || c.Label(7) != "007" {
		t.Errorf("item 7 is %q", c.Label(7))
	}
}

// The subsets fill several of the builder's chunks, and one is larger than a chunk.
func TestRenumberingManySubsets(t *testing.T) {
	const n = 1 << 21
	random, reversed := rand.New(rand.NewPCG(7, 8)), func(i int32) int32 { return n - 1 - i }
	late, direct := subset.NewBuilder(subset.Catalogue{}), subset.NewBuilder(subset.Catalogue{})
	total := 0.0
	for r := range 100_000 {
		set := make([]int32, random.IntN(9))
		if r == 50_000 {
			set = make([]int32, n)
		}
		for a := range set {
			set[a] = random.Int32N(n)
		}
		total += float64(late.Add(set, 1))
		for a, i := range set {
			set[a] = reversed(i)
		}
		direct.Add(set, 1)
	}
	got, want := late.Renumbered(subset.Numbered(n), reversed), direct.Table()
	if got.Members() != total || !slices.Equal(got.Weights(), want.Weights()) {
		t.Fatalf("%v members, want %v, or the weights differ", got.Members(), total)
	}
	for r := range got.Len() {
		if !slices.Equal(got.At(r), want.At(r)) {
			t.Fatalf("row %d differs", r)
		}
	}
}
