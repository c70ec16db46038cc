package features_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/features"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/internal/testlog"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/losstest"
)

const items, axes = 9, 3

// planted returns a kernel with a random metric, and its matrix by the definition.
func planted(t *testing.T) (*testlog.World, *structured.Metric, *mat.Dense) {
	world, work := testlog.New(items, axes, 0, 3), core.NewWorkspace(1)
	t.Cleanup(work.Close)
	diagonal := make([]float64, items)
	for i := range diagonal {
		diagonal[i] = math.Exp(world.Rand.NormFloat64())
	}
	m := spectral.Random(axes, 5).Scaled(3).(*spectral.Kernel)
	var l mat.Dense
	l.Product(world.Embeddings, mat.NewDense(axes, axes, m.Entries().Flat()), world.Embeddings.T())
	scales := make([]float64, items)
	for i := range scales {
		l.Set(i, i, l.At(i, i)+1)
		scales[i] = math.Sqrt(diagonal[i] / l.At(i, i))
	}
	l.Apply(func(i, j int, v float64) float64 { return scales[i] * v * scales[j] }, &l)
	return world, structured.NewMetric(work, enumerate.Must(kernel.NewFeatures(world.Embeddings, nil, 0)), diagonal, m), &l
}

func TestMetricKernelMatchesEnumeration(t *testing.T) {
	_, k, l := planted(t)
	all := enumerate.Subsets(items, 0, items)
	minors, logE, sums := make([]float64, all.Len()), make([]float64, items+1), make([]float64, items+1)
	back := enumerate.Must(structured.MetricFromArrays(k.Arrays()))
	back.LogMinors(minors, all)
	var total float64
	for r, got := range minors {
		want := enumerate.Minor(l, all.At(r))
		sums[len(all.At(r))] += want
		total += want
		if math.Abs(got-math.Log(want)) > 1e-10 {
			t.Fatalf("the minor of %v has the log %v, want %v", all.At(r), got, math.Log(want))
		}
	}
	back.LogElementary(logE)
	for size, got := range logE {
		if math.Abs(got-math.Log(sums[size])) > 1e-9 {
			t.Errorf("log e_%d = %v, want %v", size, got, math.Log(sums[size]))
		}
	}
	if got := back.LogDetPlusI(); math.Abs(got-math.Log(total)) > 1e-10 {
		t.Errorf("log det(L + I) = %v, want %v", got, math.Log(total))
	}
	d, f, _ := k.Factors()
	var product mat.Dense
	factor := mat.NewDense(items, axes, f.Flat())
	product.Mul(factor, factor.T())
	product.Add(&product, mat.NewDiagDense(items, d))
	if !mat.EqualApprox(&product, l, 1e-12) {
		t.Error("the factors give another kernel")
	}
}

func TestMetricGradients(t *testing.T) {
	_, k, _ := planted(t)
	entries := kernel.LossFunc(func(k kernel.Kernel, g kernel.Gradient) (float64, error) {
		g.AddEntry(1, 4, k.At(2, 2))
		g.AddEntry(2, 2, k.At(1, 4))
		return k.At(1, 4) * k.At(2, 2), nil
	})
	subsets := enumerate.Subsets(items, 1, 4)
	for name, loss := range map[string]kernel.Loss{
		"kdpp":     likelihood.Loss{Law: likelihood.KDPP, Subsets: subsets},
		"dpp":      likelihood.Loss{Law: likelihood.DPP, Subsets: subsets},
		"nonempty": likelihood.Loss{Law: likelihood.NonEmpty, Subsets: subsets},
		"entries":  entries,
		"prior":    features.Learned{}.Prior(family.Problem{Candidate: family.Candidate{Prior: 2}}).Loss(1),
	} {
		if err := losstest.Check(loss, k); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestMetricIsRecoveredFromItsLaw(t *testing.T) {
	world, k, l := planted(t)
	law := enumerate.Law(l, enumerate.Subsets(items, 3, 4), true, 1e6)
	m := enumerate.Must(learn.Fit(t.Context(), law, learn.Settings{Family: learn.Metric{Labels: world.Labels, Vectors: world.Embeddings}, Prior: new(0.0)}))
	got := m.Kernel().(*kernel.Metric).Matrix()
	for a := range axes {
		for b := range axes {
			if math.Abs(got.At(a, b)-k.Matrix().At(a, b)) > 1e-3 {
				t.Errorf("M[%d, %d] = %v, want %v", a, b, got.At(a, b), k.Matrix().At(a, b))
			}
		}
	}
}

func TestMetricRankLeavesOutWhatTheFeaturesDoNotSpan(t *testing.T) {
	world, k, _ := planted(t)
	repeated := mat.NewDense(items, axes+1, nil)
	repeated.Augment(world.Embeddings, world.Embeddings.ColView(0))
	flat := structured.NewMetric(core.NewWorkspace(1), enumerate.Must(kernel.NewFeatures(repeated, nil, 0)), core.Diagonal(k), spectral.Random(axes+1, 1))
	for _, c := range []struct {
		k          kernel.Kernel
		size       int
		rank, from int
	}{{k, 3, 14, 15}, {k, 1, 8, 15}, {flat, 3, 14, 19}} {
		r := enumerate.Must(fisher.Rank(t.Context(), c.k, likelihood.KDPP, []int{c.size}))
		if r.Rank == nil || *r.Rank != c.rank || r.Dimension != c.from {
			t.Errorf("at size %d the rank is %s, want %d of %d", c.size, r, c.rank, c.from)
		}
	}
}
