package uncertainty

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/internal/score"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

func TestHessianMatchesFiniteDifferences(t *testing.T) {
	const n = 6
	engine := dense.NewEngine(0)
	defer engine.Close()
	r := tk.Seeded(1)
	for name, l := range map[string]*mat.SymDense{
		"generic": tk.Generic(r, n), "tied": tk.Tied(r, n), "loose": tk.Disguised(r, tk.Loose(tk.Generic(r, n), 2)),
		"blocks": tk.Blocks(tk.Generic(r, n), 3), "diagonal": tk.Blocks(tk.Generic(r, n), 1),
	} {
		for _, law := range laws {
			s := sampleOf(t, tk.ExactLaw(t, tk.Generic(r, n), law, []int{1, 2, 4}, 20), law, 3)
			k := estimator{tk.KernelOf(t, l)}
			h, err := newHessian(engine, k, s)
			if err != nil {
				t.Fatal(err)
			}
			x, product := dense.New(2, len(h.unit)), dense.New(2, len(h.unit))
			for at := range h.unit {
				x.Set(0, at, r.NormFloat64())
				x.Set(1, at, r.NormFloat64())
			}
			newMultiplier(h, engine.Pool()).apply(product, x)
			var want mat.SymDense
			fd.Hessian(&want, func(steps []float64) float64 {
				v := make([]float64, len(h.unit))
				dense.Axpy(steps[0], x.Row(0), v)
				dense.Axpy(steps[1], x.Row(1), v)
				at := displaced(h, v)
				loss := tk.Penalised(at, s.Subsets, s.Law, s.Prior.Strength)
				if law == kdpp { // the curvature that fixes the scale
					var items float64
					for _, f := range s.Subsets.Frequencies() {
						items += f
					}
					loss += (n*s.Prior.Strength/4 + items/2) / 2 * math.Pow(at.Trace()/l.Trace()-1, 2)
				}
				return loss
			}, []float64{0, 0}, &fd.Settings{Formula: fd.Central, Step: 2e-4})
			for _, at := range [][2]int{{0, 0}, {0, 1}, {1, 0}} {
				tk.Near(t, name+" under "+string(law), dense.Dot(x.Row(at[0]), product.Row(at[1])), want.At(at[0], at[1]), 1e-4)
			}
		}
	}
}

// displaced returns the kernel at a vector of a hessian's coordinates.
func displaced(h *hessian, v []float64) *mat.SymDense {
	dense.MulTo(v, v, h.unit)
	return tk.Matrix(h.k.Len(), func(i, j int) float64 {
		l, a, b := h.k.At(i, j), h.k.Slot(i), h.k.Slot(j)
		if a < 0 || b < 0 {
			if i == j {
				l *= math.Exp(v[h.size+slices.Index(h.outside, i)])
			}
			return l
		}
		for x := range h.b {
			for y := range h.b {
				l += math.Sqrt(h.k.At(i, i)*h.k.At(j, j)) * h.f.At(a, x) * v[score.Triangle(max(x, y))+min(x, y)] * h.f.At(b, y)
			}
		}
		return l
	})
}

// triples returns a kernel, and the exact law of its subsets of up to three items.
func triples(t testing.TB, n int) (*kernel.Spectral, Sample) {
	l := tk.Loose(tk.Gram(tk.Seeded(3), n, 8, 0.5), 3)
	var subsets [][]int
	var weights []float64
	for size := 1; size <= 3; size++ {
		from := len(subsets)
		for items := range score.Combinations(n, size) {
			subsets = append(subsets, slices.Clone(items))
		}
		for _, p := range tk.Chances(l, subsets[from:]) {
			weights = append(weights, 1e6*p)
		}
	}
	return tk.KernelOf(t, l), sampleOf(t, tk.TableOf(t, n, subsets, weights), kdpp, 0)
}

func TestProductsAgreeWithTheExplicitMatrix(t *testing.T) {
	k, s := triples(t, 42)
	s.Top = 8
	u := information(t, k, s)
	if u.Method != Products || len(u.Pairs) != 8 {
		t.Fatalf("got %+v", u)
	}
	engine := dense.NewEngine(0)
	defer engine.Close()
	h, _ := newHessian(engine, estimator{k}, s)
	g := dense.New(16, len(h.unit))
	for q := range 8 {
		h.logShare(g.Row(q), u.Qualities[q].Item)
		h.squaredCorrelation(g.Row(8+q), u.Pairs[q].Items)
	}
	solver := newSolver(engine, h)
	inverse, _ := solver.inverse()
	want := solver.explicit(inverse, g)
	for q := range 8 {
		tk.Near(t, "a quality's error", u.Qualities[q].StandardError/u.Qualities[q].Value/math.Sqrt(want[q].value), 1, 0.01)
		tk.Near(t, "a pair's error", u.Pairs[q].StandardError/math.Sqrt(want[8+q].value), 1, 0.01)
	}

	solver.steps = 5
	hurried, err := solver.lanczos(t.Context(), g)
	if err != nil || !slices.ContainsFunc(hurried, func(v variance) bool { return v.unsettled }) {
		t.Errorf("five steps gave %v, %v", hurried, err)
	}
	for q, v := range hurried {
		if v.value > want[q].value {
			t.Errorf("%g is no lower bound on %g", v.value, want[q].value)
		}
	}

	s.Work = core.NewWorkspace(1)
	if alone := information(t, k, s); !slices.Equal(alone.Pairs, u.Pairs) || !slices.Equal(alone.Qualities, u.Qualities) {
		t.Error("the errors depend on the number of threads")
	}
}

func TestAPlateauGivesRoughErrors(t *testing.T) {
	k, s := triples(t, 42)
	engine := dense.NewEngine(0)
	defer engine.Close()
	h, _ := newHessian(engine, estimator{k}, s)
	solver, g := newSolver(engine, h), dense.New(20, len(h.unit))
	for q, pair := range (estimator{k}).strongest(slices.Repeat([]float64{1}, k.Len()), g.Rows) {
		h.squaredCorrelation(g.Row(q), pair)
	}
	inverse, _ := solver.inverse()
	want := solver.explicit(inverse, g)
	for at, unit := range h.unit { // the flattest directions now curve the wrong way
		h.own[at] -= 3e-4 / (unit * unit)
	}
	if _, ok := solver.inverse(); ok {
		t.Fatal("there is still a peak")
	}
	got, err := solver.lanczos(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	for q, v := range got {
		tk.Near(t, "the ratio of the errors", math.Sqrt(v.value/want[q].value), 1, 0.2)
	}
}

const kdpp = likelihood.KDPP

var laws = []likelihood.Law{kdpp, likelihood.DPP, likelihood.NonEmpty}

func sampleOf(t testing.TB, table *subset.Table, law likelihood.Law, prior float64) Sample {
	work := core.NewWorkspace(0)
	t.Cleanup(work.Close)
	return Sample{Objective: objective.Objective{Subsets: table, Law: law, Prior: objective.Prior{Strength: prior, Correlations: true}}, Work: work}
}

// The likelihood, given as a custom loss, must have the errors that it has when built in.
func TestDifferencesMatchTheAnalyticHessian(t *testing.T) {
	for _, l := range []*mat.SymDense{tk.Loose(tk.Gram(tk.Seeded(2), 7, 4, 0.3), 2), tk.Blocks(tk.Generic(tk.Seeded(3), 7), 1)} {
		for _, law := range laws {
			k, s := tk.KernelOf(t, l), sampleOf(t, tk.ExactLaw(t, l, law, []int{1, 2, 3}, 1e5), law, 0)
			want := enumerate.Must(Spectral(t.Context(), k, s))
			s.Custom = func(t *subset.Table) kernel.Loss { return likelihood.Loss{Law: law, Subsets: t} }
			got := enumerate.Must(Spectral(t.Context(), k, s))
			if len(got.Qualities) != 7 {
				t.Fatalf("%s: got %+v", law, got)
			}
			for q := range want.Qualities {
				tk.Near(t, "a quality's error", got.Qualities[q].StandardError/want.Qualities[q].StandardError, 1, 1e-3)
			}
			for q := range want.Pairs {
				tk.Near(t, "a pair's error", got.Pairs[q].StandardError/want.Pairs[q].StandardError, 1, 1e-3)
			}
		}
	}
}

// information returns the errors from the curvature alone, whatever the size of the kernel.
func information(t *testing.T, k *kernel.Spectral, s Sample) (u Result) {
	t.Helper()
	estimator{k}.list(&u, s, false)
	if err := (estimator{k}).fromInformation(t.Context(), s, &u); err != nil {
		t.Fatal(err)
	}
	return u
}
