package fisher

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/score"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

func mustErrors(t testing.TB, k kernel.Kernel, s Sample, opts ...Option) Uncertainty {
	t.Helper()
	u, err := Errors(t.Context(), k, s, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// On the exact law the observed information is the model's, which Matrix finds in another way.
func TestErrorsFollowFromTheFisherMatrix(t *testing.T) {
	const n, subsets = 6, 1e4
	l := tk.Gram(tk.Seeded(2), n, 4, 0.3)
	k := tk.KernelOf(t, l)
	for _, law := range laws {
		s := Sample{Subsets: tk.ExactLaw(t, l, law, []int{2, 3}, subsets), Law: law}
		g, u := matrixOf(t, k, law, s.Subsets.Sizes(), Entries), mustErrors(t, k, s, noSubstitutes)
		if law == kdpp {
			g.SetSym(0, 0, g.At(0, 0)+1) // another way to fix the scale
		}
		want := func(f func(l *mat.SymDense) float64) float64 {
			slope := mat.NewVecDense(score.Triangle(n), nil)
			for c := range score.Triangle(n) {
				slope.SetVec(c, (f(moved(k, Entries, c, 1e-6))-f(moved(k, Entries, c, -1e-6)))/2e-6)
			}
			var x mat.VecDense
			_ = x.SolveVec(g, slope)
			return math.Sqrt(mat.Dot(&x, slope) / s.Subsets.Total())
		}
		if len(u.Qualities) != n || len(u.Pairs) != 15 || u.Method != Explicit {
			t.Fatalf("%s: got %+v", law, u)
		}
		for _, q := range u.Qualities {
			tk.Near(t, "a quality's error", q.StandardError/want(func(l *mat.SymDense) float64 { return l.At(q.Item, q.Item) / l.Trace() }), 1, 1e-6)
		}
		for _, p := range u.Pairs {
			tk.Near(t, "a pair's error", p.StandardError/want(func(l *mat.SymDense) float64 {
				return math.Pow(tk.CorrelationsOf(l).At(p.Items[0], p.Items[1]), 2)
			}), 1, 1e-6)
			if !(p.Lower <= p.Value && p.Value < p.Upper) {
				t.Errorf("got %+v", p)
			}
		}
		if u.Pairs[0].Z < u.Threshold || u.Pairs[14].Z > u.Threshold {
			t.Errorf("%s: the strongest pair is %+v, and the weakest %+v", law, u.Pairs[0], u.Pairs[14])
		}
	}
}

func TestSingleItemsHaveBinomialErrors(t *testing.T) {
	counts := []float64{500, 300, 150, 50, 0}
	u := mustErrors(t, kernel.NewDiagonal(counts), Sample{Subsets: tk.TableOf(t, 5, tk.OfSize(5, 1), counts), Law: kdpp})
	if len(u.Qualities) != 4 {
		t.Fatalf("got %+v", u)
	}
	for i, q := range u.Qualities {
		p := counts[i] / 1000
		tk.Near(t, "the error", q.StandardError, math.Sqrt(p*(1-p)/1000), 1e-12)
	}
}

func TestErrorsAreWithheld(t *testing.T) {
	l, other := tk.Generic(tk.Seeded(4), 6), tk.Gram(tk.Seeded(5), 6, 2, 0.05)
	for why, c := range map[string]struct {
		l     *mat.SymDense
		table *subset.Table
	}{
		"on the boundary":    {tk.Gram(tk.Seeded(4), 6, 3, 0), tk.ExactLaw(t, l, kdpp, []int{2, 3}, 100)},
		"cannot identify":    {l, tk.ExactLaw(t, l, kdpp, []int{2}, 100)},
		"no peak":            {l, tk.ExactLaw(t, other, kdpp, []int{1, 2, 3}, 100)},
		"minor that is zero": {mat.NewSymDense(3, []float64{0, 0, 0, 0, 1, 0, 0, 0, 1}), tk.TableOf(t, 3, [][]int{{0}, {1, 2}}, nil)},
	} {
		u := mustErrors(t, tk.KernelOf(t, c.l), Sample{Subsets: c.table, Law: kdpp})
		if !strings.Contains(u.Withheld, why) || len(u.Pairs)+len(u.Qualities) > 0 {
			t.Errorf("got %+v, want %q", u, why)
		}
	}
}

func TestOneItem(t *testing.T) {
	k := kernel.NewDiagonal([]float64{1})
	u := mustErrors(t, k, Sample{Subsets: tk.TableOf(t, 1, [][]int{{0}}, nil), Law: kdpp, Prior: 2})
	if len(u.Qualities) != 1 || u.Qualities[0].Estimate != (Estimate{Value: 1, Lower: 1, Upper: 1}) {
		t.Errorf("got %+v", u)
	}
}
