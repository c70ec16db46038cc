package fisher

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/internal/spectral"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/kernel"
)

func wantRank(t *testing.T, name string, r Result, want int) {
	t.Helper()
	if r.Rank == nil || *r.Rank != want || r.Lower != want || r.Upper != want {
		t.Errorf("%s, sizes %v: the rank is %v, want %d", name, r.Sizes, r, want)
	}
}

func TestKnownRanks(t *testing.T) {
	r := tk.Seeded(1)
	for name, c := range map[string]struct {
		l     *mat.SymDense
		ranks [8]int // under dpp, and then for each size
	}{
		"generic":  {tk.Generic(r, 8), [8]int{36, 7, 27, 35, 35, 35, 27, 7}},
		"blocks":   {tk.Blocks(tk.Generic(r, 8), 4), [8]int{20, 7, 18, 19, 19, 19, 18, 7}},
		"band":     {tk.Band(8, 1, tk.Always(0.3)), [8]int{36, 7, 14, 20, 25, 29, 27, 7}},
		"equal":    {tk.Band(8, 8, tk.Always(0.3)), [8]int{36, 7, 27, 27, 27, 27, 27, 7}},
		"diagonal": {tk.Blocks(tk.Generic(r, 8), 1), [8]int{8, 7, 7, 7, 7, 7, 7, 7}},
	} {
		wantRank(t, name, mustRank(t, c.l, dpp, nil), c.ranks[0])
		for k := 1; k < 8; k++ {
			got := mustRank(t, c.l, kdpp, []int{k})
			if wantRank(t, name, got, c.ranks[k]); got.Dimension != 36 || got.Method != Exact {
				t.Errorf("%s, size %d: %v", name, k, got)
			}
		}
	}
	for _, c := range []struct {
		n, rank int
		sizes   []int
	}{{8, 34, []int{1, 2}}, {8, 35, []int{2, 3}}, {8, 14, []int{1, 7}}, {8, 34, []int{2, 7}}, {6, 19, []int{3}}, {7, 27, []int{3}}} {
		wantRank(t, "generic", mustRank(t, tk.Generic(r, c.n), kdpp, c.sizes), c.rank)
	}
}

func TestRanksAndNullDirectionsAgreeWithEnumeration(t *testing.T) {
	bounded := 0
	for seed := range 1000 {
		r := tk.Seeded(seed)
		l, law, sizes := tk.AnyModel(r, max(1+r.IntN(10), 1+r.IntN(10)))
		got, want := mustRank(t, l, law, sizes), tk.EnumeratedRank(l, law, sizes)
		if got.Lower > want || got.Upper < want || (got.Rank == nil) != (got.Method == Bounds) {
			t.Errorf("seed %d, %s %v: %v, but enumeration gives %d", seed, law, sizes, got, want)
		}
		if got.Rank == nil {
			bounded++
		}
		checkBasis(t, fmt.Sprint("seed ", seed), l, got)
	}
	if bounded > 10 {
		t.Errorf("%d ranks were only bounded", bounded)
	}
}

// checkBasis checks that the directions are null, independent, and as many as were counted.
func checkBasis(t *testing.T, name string, l *mat.SymDense, r Result) {
	t.Helper()
	scores, lengths := tk.CentredScores(l, r.Law, r.Sizes)
	kinds := map[Kind]int{}
	var all []float64
	for d := range r.Basis() {
		kinds[d.Kind]++
		h := make([]float64, len(lengths))
		for _, e := range d.Entries {
			at := score.Triangle(e.I) + e.J
			h[at] = e.Value / math.Sqrt(l.At(e.I, e.I)*l.At(e.J, e.J))
			if e.I != e.J {
				h[at] *= 2
			}
			if lengths[at] > 0 {
				h[at] *= lengths[at]
			}
		}
		floats.Scale(1/floats.Norm(h, 2), h)
		var change mat.VecDense
		if change.MulVec(scores, mat.NewVecDense(len(h), h)); !(change.Norm(2) < 1e-9) {
			t.Errorf("%s: a %s direction has scores of size %g", name, d.Kind, change.Norm(2))
		}
		all = append(all, h...)
	}
	if kinds[Scale] != r.Null.Scale || kinds[Unlinked] != r.Null.Unlinked || r.Rank != nil && kinds[Further] != r.Null.Further {
		t.Errorf("%s: the basis has %v, but the counts are %+v", name, kinds, r.Null)
	}
	if n := len(all) / len(lengths); n > 0 && tk.NumericalRank(mat.NewDense(n, len(lengths), all), 1e-9) != n {
		t.Errorf("%s: the directions are not independent", name)
	}
}

func TestLargeGenericKernelsAreCertified(t *testing.T) {
	r := tk.Seeded(2)
	for name, l := range map[string]*mat.SymDense{
		"strong": tk.Disguised(r, tk.Generic(r, 100)),
		"weak":   tk.Band(100, 100, tk.Between(r, 0, 1e-3)),
	} {
		for _, sizes := range [][]int{sizesUpTo(21), {3}, {5}, {10}, {1, 7}, {2, 4}, {96}} {
			got := mustRank(t, l, kdpp, sizes)
			if wantRank(t, name, got, 5049); got.Method != Certified {
				t.Errorf("%s, sizes %v: %v", name, sizes, got)
			}
		}
		wantRank(t, name, mustRank(t, l, kdpp, []int{2}), 4949)
		wantRank(t, name, mustRank(t, l, kdpp, []int{98}), 4949)
		wantRank(t, name, mustRank(t, l, kdpp, []int{1, 2}), 5048)
	}
}

func TestBlocksAndBandsGetTheirRank(t *testing.T) {
	r := tk.Seeded(3)
	all := [][]int{{3}, {4}, {7}, {10}, {2, 9}, {1, 10}, {3, 10}, sizesUpTo(10)}
	for _, size := range []int{2, 5, 10, 25, 50} {
		for _, l := range []*mat.SymDense{tk.Generic(r, 100), tk.Band(100, 100, tk.Always(0.3))} {
			l = tk.Disguised(r, tk.Blocks(l, size))
			for _, sizes := range all {
				wantRank(t, fmt.Sprint("blocks of ", size), mustRank(t, l, kdpp, sizes, Thorough()), 100/size*score.Triangle(size)-1)
			}
		}
	}
	for _, width := range []int{1, 2, 5, 9, 20} {
		for _, value := range []func() float64{tk.Always(0.3 / float64(width)), tk.Between(r, 0.001, 0.4/float64(width))} {
			for _, l := range []*mat.SymDense{tk.Band(100, width, value), tk.Disguised(r, tk.Band(100, width, value))} {
				for _, sizes := range all {
					reach := min(99, width*(slices.Max(sizes)-1))
					wantRank(t, fmt.Sprint("a band of ", width), mustRank(t, l, kdpp, sizes, Thorough()), 5050-score.Triangle(99-reach)-1)
				}
			}
		}
	}
}

func TestComplementsOfPairsHaveABasis(t *testing.T) {
	l := tk.Disguised(tk.Seeded(4), tk.Blocks(tk.Generic(tk.Seeded(4), 16), 15))
	for _, l := range []*mat.SymDense{l, tk.Generic(tk.Seeded(5), 16)} {
		r := mustRank(t, l, kdpp, []int{14})
		wantRank(t, "complements", r, tk.EnumeratedRank(l, kdpp, []int{14}))
		checkBasis(t, "complements", l, r)
	}
}

func TestEqualCorrelationsOfManyItems(t *testing.T) {
	for _, rho := range []float64{0.3, -0.005} {
		l := tk.Disguised(tk.Seeded(4), tk.Band(100, 100, tk.Always(rho)))
		wantRank(t, "equal", mustRank(t, l, kdpp, []int{5}), 4949)
		wantRank(t, "equal", mustRank(t, l, kdpp, sizesUpTo(10)), 5048)
	}
}

func TestIndependentItems(t *testing.T) {
	const n, b = 100_000, 30
	l, diagonal, block := tk.KernelOf(t, tk.Generic(tk.Seeded(5), b)), make([]float64, n), make([]int32, b)
	for i := range diagonal {
		diagonal[i] = 1 / float64(i+1)
	}
	for a := range block {
		block[a] = int32(7 * a)
	}
	work := core.NewWorkspace(1)
	defer work.Close()
	k, err := spectral.FromBlock(work, diagonal, block, l.Entries())
	if err != nil {
		t.Fatal(err)
	}
	r, err := Rank(t.Context(), k, kdpp, []int{2, 40}, Interacting(b+2))
	if wantRank(t, "block", r, score.Triangle(b)+n-b-1); err != nil || r.Dimension != score.Triangle(b+2)+n-b-2 || r.Null.Unlinked != 2*b+1 {
		t.Errorf("got %+v, %v", r, err)
	}
	r, err = Rank(t.Context(), kernel.NewDiagonal(diagonal), kdpp, []int{50_000}, Interacting(0))
	if wantRank(t, "diagonal", r, n-1); err != nil || r.Dimension != n {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestBoundaryGivesBounds(t *testing.T) {
	l := tk.Gram(tk.Seeded(6), 8, 4, 0)
	for _, sizes := range [][]int{{1}, {2}, {3}, {4}, {2, 4}} {
		r, want := mustRank(t, l, kdpp, sizes), tk.EnumeratedRank(l, kdpp, sizes)
		if r.Rank != nil || r.Lower > want || r.Upper < want || *r.Boundary != (Boundary{Items: 8, KernelRank: 4, Dimension: 26}) {
			t.Errorf("sizes %v: %v with %+v, but enumeration gives %d", sizes, r, r.Boundary, want)
		}
		text, _ := json.Marshal(r)
		if !strings.Contains(string(text), `"rank":null`) || !strings.Contains(r.Summary()[0], "own rank is 4") {
			t.Errorf("got %s and %q", text, r.Summary())
		}
	}
}

func TestNoClearGapIsSaid(t *testing.T) {
	l, noise := tk.Band(8, 8, tk.Always(0.3)), tk.Between(tk.Seeded(7), 0, 1e-10)
	r := mustRank(t, tk.Matrix(8, func(i, j int) float64 { return l.At(i, j) + noise() }), kdpp, []int{4})
	if r.Rank != nil || r.Lower != 27 || !strings.Contains(strings.Join(r.Summary(), " "), "no clear gap") {
		t.Errorf("got %v, %q", r, r.Summary())
	}
}

func TestPairsAloneAreExplained(t *testing.T) {
	words := mustRank(t, tk.Generic(tk.Seeded(8), 20), kdpp, []int{2}).Summary()
	if len(words) != 1 || !strings.HasPrefix(words[0], "Pairs alone cannot identify this kernel: along 20 further directions") {
		t.Errorf("got %q", words)
	}
}

func TestRankRefusesBadQuestions(t *testing.T) {
	k := tk.KernelOf(t, tk.Gram(tk.Seeded(9), 6, 3, 0))
	for _, sizes := range [][]int{nil, {-1, 2}, {4}} {
		if _, err := Rank(t.Context(), k, kdpp, sizes); err == nil {
			t.Errorf("sizes %v were taken", sizes)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Rank(ctx, tk.KernelOf(t, tk.Generic(tk.Seeded(9), 30)), kdpp, []int{4}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRank(b *testing.B) {
	for _, n := range []int{100, 1000} {
		k := tk.KernelOf(b, tk.Generic(tk.Seeded(1), n))
		for name, sizes := range map[string][]int{"dpp": nil, "baskets": sizesUpTo(76), "five": {5}} {
			law := kdpp
			if sizes == nil {
				law = dpp
			}
			b.Run(fmt.Sprint(n, "/", name), func(b *testing.B) {
				for b.Loop() {
					if r, _ := Rank(b.Context(), k, law, sizes); r.Rank == nil {
						b.Fatal(r)
					}
				}
			})
		}
	}
}
