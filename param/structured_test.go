package param_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/losstest"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

// structuredKernels returns a features kernel and a network, each of 15 items, with some subsets of them.
func structuredKernels(t *testing.T) ([]structured.Kernel, *subset.Table) {
	t.Helper()
	rng, vectors, q := rand.New(rand.NewPCG(1, 2)), mat.NewDense(15, 4, nil), make([]float64, 15)
	vectors.Apply(func(i, _ int, _ float64) float64 { q[i] = 0.2 + rng.Float64(); return rng.NormFloat64() }, vectors)
	features, err := kernel.NewFeatures(vectors, q, 0.6)
	if err != nil {
		t.Fatal(err)
	}
	network, err := kernel.NewNetwork(6, 0.7, 0.3)
	if err != nil {
		t.Fatal(err)
	}
	b := subset.NewBuilder(subset.Numbered(15))
	for size := range 40 {
		var items []int32
		for range 1 + size%8 {
			items = append(items, rng.Int32N(15))
		}
		b.Add(items, 1)
	}
	return []structured.Kernel{features, network}, b.Table()
}

func TestStructuredGradientsPassTheChecker(t *testing.T) {
	kernels, table := structuredKernels(t)
	for _, k := range kernels {
		for _, law := range []likelihood.Law{likelihood.DPP, likelihood.NonEmpty, likelihood.KDPP} {
			loss := kernel.Sum{{Weight: 1, Loss: likelihood.Loss{Law: law, Subsets: table}}, {Weight: 0.1, Loss: likelihood.Qualities{}}}
			if err := losstest.Check(loss, k); err != nil {
				t.Errorf("%T under %s: %v", k, law, err)
			}
		}
		wrong := kernel.LossFunc(func(k kernel.Kernel, g kernel.Gradient) (float64, error) {
			g.AddEntry(0, 1, 1.1)
			return k.At(0, 1), nil
		})
		if losstest.Check(wrong, k) == nil {
			t.Errorf("a wrong gradient passed on a %T", k)
		}
	}
}

func TestStructuredChartsLeaveOutWhatIsFixed(t *testing.T) {
	kernels, table := structuredKernels(t)
	work := core.NewWorkspace(1)
	defer work.Close()
	for _, k := range kernels {
		n := len(k.Diagonal())
		for _, c := range []struct {
			law  likelihood.Law
			held param.Held
			want int
		}{{likelihood.DPP, 0, n + 1}, {likelihood.KDPP, 0, n}, {likelihood.DPP, param.Strength, n}, {likelihood.DPP, param.Qualities, 1}} {
			chart := param.Structured(k, c.held, work)
			start, err := chart.Centre(k, likelihood.Loss{Law: c.law, Subsets: table})
			if err != nil || len(start.Gradient) != c.want {
				t.Fatalf("a %T with %+v has %d coordinates: %v", k, c, len(start.Gradient), err)
			}
			moved := chart.Kernel(slices.Repeat([]float64{7}, c.want)).(structured.Kernel)
			before, most := k.Strength()
			if after, _ := moved.Strength(); after < 0 || after > most || (after == before) != (c.held == param.Strength) {
				t.Errorf("a %T with %+v moved its strength from %v to %v", k, c, before, after)
			}
		}
	}
}

func TestStructuredChartLeavesTheUpperEndOnlyDownhill(t *testing.T) {
	kernels, _ := structuredKernels(t)
	work := core.NewWorkspace(1)
	defer work.Close()
	k := kernels[1].With([]float64{1}, 0.5)
	for _, slope := range []float64{1, -1} {
		chart := param.Structured(k, 0, work)
		start, err := chart.Centre(k, kernel.LossFunc(func(k kernel.Kernel, g kernel.Gradient) (float64, error) {
			g.AddEntry(0, 1, slope)
			return slope * k.At(0, 1), nil
		}))
		if err != nil || (start.Gradient[1] > 1e-6) != (slope > 0) {
			t.Errorf("with the slope %v at ρ = 1/2, the gradient is %v: %v", slope, start.Gradient, err)
		}
	}
}

func TestStructuredScaleGivesTheMeanSize(t *testing.T) {
	kernels, _ := structuredKernels(t)
	for _, k := range kernels {
		for _, want := range []float64{0.01, 3, 14.9} {
			scaled, logE := param.FixStructuredScale(k, want, core.NewWorkspace(1)), make([]float64, 16)
			scaled.LogElementary(logE)
			var got float64
			for size, e := range logE {
				got += float64(size) * math.Exp(e-scaled.LogDetPlusI())
			}
			if math.Abs(got-want) > 1e-9 {
				t.Errorf("the mean size of a %T is %v, want %v", k, got, want)
			}
		}
	}
}
