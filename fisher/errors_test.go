package fisher

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// exactLaw returns the subsets with the weights that n of each group are expected to have.
func exactLaw(t testing.TB, l *mat.SymDense, law likelihood.Law, sizes []int, n float64) *subset.Table {
	var subsets [][]int
	var weights []float64
	for _, group := range outcomes(l.SymmetricDim(), law, sizes) {
		if subsets = append(subsets, group...); group != nil {
			for _, p := range chances(l, group) {
				weights = append(weights, n*p)
			}
		}
	}
	return tableOf(t, l.SymmetricDim(), subsets, weights)
}

func errorsOf(t testing.TB, k kernel.Kernel, s Sample) Uncertainty {
	t.Helper()
	u, err := Errors(t.Context(), k, s)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// penalised is the negative log-likelihood with the prior, by determinants.
func penalised(l *mat.SymDense, s Sample) (loss float64) {
	n := l.SymmetricDim()
	sizes := upTo(n + 1)
	for size, group := range outcomes(n, s.Law, sizes) {
		var z float64
		for _, items := range group {
			z += enumerate.Minor(l, items)
		}
		if s.Law != kdpp && size == 0 {
			loss += s.Subsets.Total() * math.Log(z)
		} else if s.Law == kdpp && size <= s.Subsets.MaxSize() {
			loss += s.Subsets.Sizes()[size] * math.Log(z)
		}
	}
	for r, w := range s.Subsets.Weights() {
		var items []int
		for _, i := range s.Subsets.At(r) {
			items = append(items, int(i))
		}
		loss -= w * math.Log(enumerate.Minor(l, items))
	}
	for i := range n {
		loss -= s.Prior / 4 * math.Log(l.At(i, i)/l.Trace())
	}
	return loss - s.Prior*math.Log(mat.Det(correlationsOf(l)))
}

func TestHessianMatchesFiniteDifferences(t *testing.T) {
	const n = 6
	engine := dense.NewEngine(0)
	defer engine.Close()
	r := seeded(1)
	for name, l := range map[string]*mat.SymDense{
		"generic": generic(r, n), "tied": tied(r, n), "loose": disguised(r, loose(generic(r, n), 2)),
		"blocks": blocks(generic(r, n), 3), "diagonal": blocks(generic(r, n), 1),
	} {
		for _, law := range laws {
			s := Sample{Subsets: exactLaw(t, generic(r, n), law, []int{1, 2, 4}, 20), Law: law, Prior: 3}
			k := spectralFamily{kernelOf(t, l)}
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
				loss := penalised(at, s)
				if law == kdpp { // the curvature that fixes the scale
					var items float64
					for _, f := range s.Subsets.Frequencies() {
						items += f
					}
					loss += (n*s.Prior/4 + items/2) / 2 * math.Pow(at.Trace()/l.Trace()-1, 2)
				}
				return loss
			}, []float64{0, 0}, &fd.Settings{Formula: fd.Central, Step: 2e-4})
			for _, at := range [][2]int{{0, 0}, {0, 1}, {1, 0}} {
				near(t, name+" under "+string(law), dense.Dot(x.Row(at[0]), product.Row(at[1])), want.At(at[0], at[1]), 1e-4)
			}
		}
	}
}

// displaced returns the kernel at a vector of a hessian's coordinates.
func displaced(h *hessian, v []float64) *mat.SymDense {
	dense.MulTo(v, v, h.unit)
	return matrix(h.k.Len(), func(i, j int) float64 {
		l, a, b := h.k.At(i, j), h.k.Slot(i), h.k.Slot(j)
		if a < 0 || b < 0 {
			if i == j {
				l *= math.Exp(v[h.size+slices.Index(h.outside, i)])
			}
			return l
		}
		for x := range h.b {
			for y := range h.b {
				l += math.Sqrt(h.k.At(i, i)*h.k.At(j, j)) * h.f.At(a, x) * v[triangle(max(x, y))+min(x, y)] * h.f.At(b, y)
			}
		}
		return l
	})
}

// On the exact law the observed information is the model's, which Matrix finds in another way.
func TestErrorsFollowFromTheFisherMatrix(t *testing.T) {
	const n, subsets = 6, 1e4
	l := gram(seeded(2), n, 4, 0.3)
	k := kernelOf(t, l)
	for _, law := range laws {
		s := Sample{Subsets: exactLaw(t, l, law, []int{2, 3}, subsets), Law: law}
		g, u := matrixOf(t, k, law, s.Subsets.Sizes(), Entries), errorsOf(t, k, s)
		if law == kdpp {
			g.SetSym(0, 0, g.At(0, 0)+1) // another way to fix the scale
		}
		want := func(f func(l *mat.SymDense) float64) float64 {
			slope := mat.NewVecDense(triangle(n), nil)
			for c := range triangle(n) {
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
			near(t, "a quality's error", q.StandardError/want(func(l *mat.SymDense) float64 { return l.At(q.Item, q.Item) / l.Trace() }), 1, 1e-6)
		}
		for _, p := range u.Pairs {
			near(t, "a pair's error", p.StandardError/want(func(l *mat.SymDense) float64 {
				return math.Pow(correlationsOf(l).At(p.Items[0], p.Items[1]), 2)
			}), 1, 1e-6)
			if !(p.Lower <= p.Value && p.Value < p.Upper) || p.Supported && p.Lower == 0 {
				t.Errorf("got %+v", p)
			}
		}
		if !u.Pairs[0].Supported || u.Pairs[14].Supported {
			t.Errorf("%s: the strongest pair is %+v, and the weakest %+v", law, u.Pairs[0], u.Pairs[14])
		}
	}
}

func TestSingleItemsHaveBinomialErrors(t *testing.T) {
	counts := []float64{500, 300, 150, 50, 0}
	u := errorsOf(t, kernel.NewDiagonal(counts), Sample{Subsets: tableOf(t, 5, ofSize(5, 1), counts), Law: kdpp})
	if len(u.Qualities) != 4 {
		t.Fatalf("got %+v", u)
	}
	for i, q := range u.Qualities {
		p := counts[i] / 1000
		near(t, "the error", q.StandardError, math.Sqrt(p*(1-p)/1000), 1e-12)
	}
}

// triples returns a kernel, and the exact law of its subsets of up to three items.
func triples(t testing.TB, n int) (*kernel.Spectral, Sample) {
	l := loose(gram(seeded(3), n, 8, 0.5), 3)
	var subsets [][]int
	var weights []float64
	for size := 1; size <= 3; size++ {
		from := len(subsets)
		for items := range combinations(n, size) {
			subsets = append(subsets, slices.Clone(items))
		}
		for _, p := range chances(l, subsets[from:]) {
			weights = append(weights, 1e6*p)
		}
	}
	return kernelOf(t, l), Sample{Subsets: tableOf(t, n, subsets, weights), Law: kdpp}
}

func TestProductsAgreeWithTheExplicitMatrix(t *testing.T) {
	k, s := triples(t, 42)
	s.Top = 8
	u := errorsOf(t, k, s)
	if u.Method != Products || len(u.Pairs) != 8 {
		t.Fatalf("got %+v", u)
	}
	engine := dense.NewEngine(0)
	defer engine.Close()
	h, _ := newHessian(engine, spectralFamily{k}, s)
	g := dense.New(16, len(h.unit))
	for q := range 8 {
		h.logShare(g.Row(q), u.Qualities[q].Item)
		h.squaredCorrelation(g.Row(8+q), u.Pairs[q].Items)
	}
	solver := newSolver(engine, h)
	inverse, _ := solver.inverse()
	want := solver.explicit(inverse, g)
	for q := range 8 {
		near(t, "a quality's error", u.Qualities[q].StandardError/u.Qualities[q].Value/math.Sqrt(want[q].value), 1, 0.01)
		near(t, "a pair's error", u.Pairs[q].StandardError/math.Sqrt(want[8+q].value), 1, 0.01)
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

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if alone := errorsOf(t, k, s); !slices.Equal(alone.Pairs, u.Pairs) || !slices.Equal(alone.Qualities, u.Qualities) {
		t.Error("the errors depend on the number of threads")
	}
}

func TestAPlateauGivesRoughErrors(t *testing.T) {
	k, s := triples(t, 42)
	engine := dense.NewEngine(0)
	defer engine.Close()
	h, _ := newHessian(engine, spectralFamily{k}, s)
	solver, g := newSolver(engine, h), dense.New(20, len(h.unit))
	for q, pair := range (spectralFamily{k}).strongest(g.Rows) {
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
		near(t, "the ratio of the errors", math.Sqrt(v.value/want[q].value), 1, 0.2)
	}
}

func TestErrorsAreWithheld(t *testing.T) {
	l, other := generic(seeded(4), 6), gram(seeded(5), 6, 2, 0.05)
	for why, c := range map[withheld]struct {
		l     *mat.SymDense
		table *subset.Table
	}{
		onBoundary: {gram(seeded(4), 6, 3, 0), exactLaw(t, l, kdpp, []int{2, 3}, 100)},
		flat:       {l, exactLaw(t, l, kdpp, []int{2}, 100)},
		notAPeak:   {l, exactLaw(t, other, kdpp, []int{1, 2, 3}, 100)},
		impossible: {mat.NewSymDense(3, []float64{0, 0, 0, 0, 1, 0, 0, 0, 1}), tableOf(t, 3, [][]int{{0}, {1, 2}}, nil)},
	} {
		u := errorsOf(t, kernelOf(t, c.l), Sample{Subsets: c.table, Law: kdpp})
		if u.Withheld != string(why) || len(u.Pairs)+len(u.Qualities) > 0 {
			t.Errorf("got %+v, want %q", u, why)
		}
	}
}

func TestOneItem(t *testing.T) {
	k := kernel.NewDiagonal([]float64{1})
	u := errorsOf(t, k, Sample{Subsets: tableOf(t, 1, [][]int{{0}}, nil), Law: kdpp, Prior: 2})
	if len(u.Qualities) != 1 || u.Qualities[0].Estimate != (Estimate{1, 0, 1, 1}) {
		t.Errorf("got %+v", u)
	}
}
