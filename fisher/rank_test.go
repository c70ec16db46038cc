package fisher

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

func wantRank(t *testing.T, name string, r Result, want int) {
	t.Helper()
	if r.Rank == nil || *r.Rank != want || r.Lower != want || r.Upper != want {
		t.Errorf("%s, sizes %v: the rank is %v, want %d", name, r.Sizes, r, want)
	}
}

func TestKnownRanks(t *testing.T) {
	r := seeded(1)
	for name, c := range map[string]struct {
		l     *mat.SymDense
		ranks [8]int // under dpp, and then for each size
	}{
		"generic":  {generic(r, 8), [8]int{36, 7, 27, 35, 35, 35, 27, 7}},
		"blocks":   {blocks(generic(r, 8), 4), [8]int{20, 7, 18, 19, 19, 19, 18, 7}},
		"band":     {band(8, 1, always(0.3)), [8]int{36, 7, 14, 20, 25, 29, 27, 7}},
		"equal":    {band(8, 8, always(0.3)), [8]int{36, 7, 27, 27, 27, 27, 27, 7}},
		"diagonal": {blocks(generic(r, 8), 1), [8]int{8, 7, 7, 7, 7, 7, 7, 7}},
	} {
		wantRank(t, name, rankOf(t, c.l, dpp, nil), c.ranks[0])
		for k := 1; k < 8; k++ {
			got := rankOf(t, c.l, kdpp, []int{k})
			if wantRank(t, name, got, c.ranks[k]); got.Dimension != 36 || got.Method != Exact {
				t.Errorf("%s, size %d: %v", name, k, got)
			}
		}
	}
	for _, c := range []struct {
		n, rank int
		sizes   []int
	}{{8, 34, []int{1, 2}}, {8, 35, []int{2, 3}}, {8, 14, []int{1, 7}}, {8, 34, []int{2, 7}}, {6, 19, []int{3}}, {7, 27, []int{3}}} {
		wantRank(t, "generic", rankOf(t, generic(r, c.n), kdpp, c.sizes), c.rank)
	}
}

// anyModel draws a kernel of one of many shapes, and a law with its sizes.
func anyModel(r *rand.Rand, n int) (l *mat.SymDense, law likelihood.Law, sizes []int) {
	switch r.IntN(9) {
	case 0:
		l = generic(r, n)
	case 1:
		l = blocks(generic(r, n), 1+r.IntN(n))
	case 2:
		l = band(n, 1, between(r, 0.05, 0.45))
	case 3:
		l = band(n, 2, always(0.2))
	case 4:
		l = tied(r, n)
	case 5:
		l = blocks(band(n, n, always(0.3)), 1+r.IntN(n+2))
	case 6:
		l = band(n, n, between(r, 0.0005, 0.002))
	case 7:
		l = band(n, n, func() float64 { return float64(r.IntN(4)/3) * between(r, 0.03, 0.1)() })
	case 8:
		l = gram(r, n, 1+r.IntN(2), 0.5)
	}
	if r.IntN(4) == 0 {
		l = loose(l, r.IntN(n))
	}
	if law = []likelihood.Law{dpp, nonEmpty, kdpp}[min(2, r.IntN(12))]; law == kdpp {
		sizes = r.Perm(n + 1)[:1+r.IntN(min(n, 3))]
	}
	return disguised(r, l), law, sizes
}

func TestRanksAndNullDirectionsAgreeWithEnumeration(t *testing.T) {
	bounded := 0
	for seed := range 1000 {
		r := seeded(seed)
		l, law, sizes := anyModel(r, max(1+r.IntN(10), 1+r.IntN(10)))
		got, want := rankOf(t, l, law, sizes), enumeratedRank(l, law, sizes)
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
	scores, lengths := centredScores(l, r.Law, r.Sizes)
	kinds := map[Kind]int{}
	var all []float64
	for d := range r.Basis() {
		kinds[d.Kind]++
		h := make([]float64, len(lengths))
		for _, e := range d.Entries {
			at := triangle(e.I) + e.J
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
	if n := len(all) / len(lengths); n > 0 && numericalRank(mat.NewDense(n, len(lengths), all), 1e-9) != n {
		t.Errorf("%s: the directions are not independent", name)
	}
}

// Small kernels are listed, so the certificate and the dual are called directly.
func TestCertificatesNeverClaimTooMuch(t *testing.T) {
	complete, duals := 0, 0
	for seed := range 400 {
		r := seeded(seed)
		l, law, sizes := anyModel(r, 7+r.IntN(4))
		k, n := spectralFamily{kernelOf(t, l)}, l.SymmetricDim()
		sizes = slices.DeleteFunc(slices.Sorted(slices.Values(sizes)), func(s int) bool { return s == 0 || s == n })
		b := len(k.Block())
		if len(sizes) == 0 || b == 0 {
			continue
		}
		want := enumeratedRank(l, law, sizes) - max(0, n-b-1)
		p := newProblem(k.correlations(), blockStrata(b, n-b, law, sizes), b == n)
		work := newBudget(t.Context(), b, true)
		got := p.certify(work)
		if d := p.dual(work); d != nil {
			duals++
			got = max(got, d.certify(work))
			if s, ok := d.closedForm(); ok && s.lower != want {
				t.Errorf("seed %d: the dual's closed form gives %d, want %d", seed, s.lower, want)
			}
		}
		if got > want {
			t.Errorf("seed %d, sizes %v: proved %d, but the rank is %d", seed, sizes, got, want)
		}
		if got == want {
			complete++
		}
	}
	if complete < 150 || duals < 50 {
		t.Errorf("only %d certificates were complete, and %d duals were tried", complete, duals)
	}
}

func TestLargeGenericKernelsAreCertified(t *testing.T) {
	r := seeded(2)
	for name, l := range map[string]*mat.SymDense{
		"strong": disguised(r, generic(r, 100)),
		"weak":   band(100, 100, between(r, 0, 1e-3)),
	} {
		for _, sizes := range [][]int{sizesUpTo(21), {3}, {5}, {10}, {1, 7}, {2, 4}, {96}} {
			got := rankOf(t, l, kdpp, sizes)
			if wantRank(t, name, got, 5049); got.Method != Certified {
				t.Errorf("%s, sizes %v: %v", name, sizes, got)
			}
		}
		wantRank(t, name, rankOf(t, l, kdpp, []int{2}), 4949)
		wantRank(t, name, rankOf(t, l, kdpp, []int{98}), 4949)
		wantRank(t, name, rankOf(t, l, kdpp, []int{1, 2}), 5048)
	}
}

func TestBlocksAndBandsGetTheirRank(t *testing.T) {
	r := seeded(3)
	all := [][]int{{3}, {4}, {7}, {10}, {2, 9}, {1, 10}, {3, 10}, sizesUpTo(10)}
	for _, size := range []int{2, 5, 10, 25, 50} {
		for _, l := range []*mat.SymDense{generic(r, 100), band(100, 100, always(0.3))} {
			l = disguised(r, blocks(l, size))
			for _, sizes := range all {
				wantRank(t, fmt.Sprint("blocks of ", size), rankOf(t, l, kdpp, sizes, Thorough()), 100/size*triangle(size)-1)
			}
		}
	}
	for _, width := range []int{1, 2, 5, 9, 20} {
		for _, value := range []func() float64{always(0.3 / float64(width)), between(r, 0.001, 0.4/float64(width))} {
			for _, l := range []*mat.SymDense{band(100, width, value), disguised(r, band(100, width, value))} {
				for _, sizes := range all {
					reach := min(99, width*(slices.Max(sizes)-1))
					wantRank(t, fmt.Sprint("a band of ", width), rankOf(t, l, kdpp, sizes, Thorough()), 5050-triangle(99-reach)-1)
				}
			}
		}
	}
}

func TestComplementsOfPairsHaveABasis(t *testing.T) {
	l := disguised(seeded(4), blocks(generic(seeded(4), 16), 15))
	for _, l := range []*mat.SymDense{l, generic(seeded(5), 16)} {
		r := rankOf(t, l, kdpp, []int{14})
		wantRank(t, "complements", r, enumeratedRank(l, kdpp, []int{14}))
		checkBasis(t, "complements", l, r)
	}
}

func TestEqualCorrelationsOfManyItems(t *testing.T) {
	for _, rho := range []float64{0.3, -0.005} {
		l := disguised(seeded(4), band(100, 100, always(rho)))
		wantRank(t, "equal", rankOf(t, l, kdpp, []int{5}), 4949)
		wantRank(t, "equal", rankOf(t, l, kdpp, sizesUpTo(10)), 5048)
	}
}

func TestIndependentItems(t *testing.T) {
	const n, b = 100_000, 30
	l, diagonal, block := kernelOf(t, generic(seeded(5), b)), make([]float64, n), make([]int32, b)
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
	if wantRank(t, "block", r, triangle(b)+n-b-1); err != nil || r.Dimension != triangle(b+2)+n-b-2 || r.Null.Unlinked != 2*b+1 {
		t.Errorf("got %+v, %v", r, err)
	}
	r, err = Rank(t.Context(), kernel.NewDiagonal(diagonal), kdpp, []int{50_000}, Interacting(0))
	if wantRank(t, "diagonal", r, n-1); err != nil || r.Dimension != n {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestBoundaryGivesBounds(t *testing.T) {
	l := gram(seeded(6), 8, 4, 0)
	for _, sizes := range [][]int{{1}, {2}, {3}, {4}, {2, 4}} {
		r, want := rankOf(t, l, kdpp, sizes), enumeratedRank(l, kdpp, sizes)
		if r.Rank != nil || r.Lower > want || r.Upper < want || *r.Boundary != (Boundary{8, 4, 26}) {
			t.Errorf("sizes %v: %v with %+v, but enumeration gives %d", sizes, r, r.Boundary, want)
		}
		text, _ := json.Marshal(r)
		if !strings.Contains(string(text), `"rank":null`) || !strings.Contains(r.Summary()[0], "own rank is 4") {
			t.Errorf("got %s and %q", text, r.Summary())
		}
	}
}

func TestNoClearGapIsSaid(t *testing.T) {
	l, noise := band(8, 8, always(0.3)), between(seeded(7), 0, 1e-10)
	r := rankOf(t, matrix(8, func(i, j int) float64 { return l.At(i, j) + noise() }), kdpp, []int{4})
	if r.Rank != nil || r.Lower != 27 || !strings.Contains(strings.Join(r.Summary(), " "), "no clear gap") {
		t.Errorf("got %v, %q", r, r.Summary())
	}
}

func TestPairsAloneAreExplained(t *testing.T) {
	words := rankOf(t, generic(seeded(8), 20), kdpp, []int{2}).Summary()
	if len(words) != 1 || !strings.HasPrefix(words[0], "Pairs alone cannot identify this kernel: along 20 further directions") {
		t.Errorf("got %q", words)
	}
}

func TestRankRefusesBadQuestions(t *testing.T) {
	k := kernelOf(t, gram(seeded(9), 6, 3, 0))
	for _, sizes := range [][]int{nil, {-1, 2}, {4}} {
		if _, err := Rank(t.Context(), k, kdpp, sizes); err == nil {
			t.Errorf("sizes %v were taken", sizes)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Rank(ctx, kernelOf(t, generic(seeded(9), 30)), kdpp, []int{4}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRank(b *testing.B) {
	for _, n := range []int{100, 1000} {
		k := kernelOf(b, generic(seeded(1), n))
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
