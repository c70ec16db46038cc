package param_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

// The kernels have 8 items, of which these 6 interact.
var block = []int32{0, 1, 3, 4, 6, 7}

var (
	distinct = []float64{2, 1.5, 0.7, 1, 0.6, 0.3, 0.2, 0.1}
	tied     = []float64{2, 0.5, 0.5, 2, 0.5, 0.3, 0.5, 0.1} // in the block: two at 2 and three at 0.5
)

func withSpectrum(t *testing.T, lambda []float64) (*kernel.Spectral, param.Chart) {
	work := core.NewWorkspace(0)
	t.Cleanup(work.Close)
	k := spectral.FromSpectrum(work, lambda, block, kernel.Random(len(block), 1).Vectors())
	return k, param.Cayley(k, work)
}

func penalised(law likelihood.Law) kernel.Loss {
	data := enumerate.Law(kernel.Random(8, 2), enumerate.Subsets(8, 1, 5), false, 100)
	return kernel.Sum{{Weight: 1, Loss: likelihood.Loss{Law: law, Subsets: data}}, {Weight: 1, Loss: likelihood.Prior(2, 100)}}
}

func gaussian(rng *rand.Rand, n int, scale float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = scale * rng.NormFloat64()
	}
	return x
}

// The error of a first-order expansion falls a hundredfold when the step falls tenfold.
func TestTaylorErrorIsOfSecondOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, law := range []likelihood.Law{likelihood.KDPP, likelihood.DPP, likelihood.NonEmpty} {
		for _, lambda := range [][]float64{distinct, tied} {
			for _, distance := range []float64{0, 0.2} {
				k, chart := withSpectrum(t, lambda)
				centre := enumerate.Must(chart.Centre(k, penalised(law)))
				dim := len(centre.Gradient)
				x, v, grad := gaussian(rng, dim, distance), gaussian(rng, dim, 1), make([]float64, dim)
				value := enumerate.Must(chart.Evaluate(grad, x))
				if distance == 0 && (math.Abs(value-centre.Loss) > 1e-12 || !floats.EqualApprox(grad, centre.Gradient, 1e-12)) {
					t.Errorf("%s: Centre and Evaluate disagree at the centre", law)
				}
				if direct := enumerate.Must(kernel.Value(penalised(law), chart.Kernel(x))); math.Abs(direct-value) > 1e-12 {
					t.Errorf("%s: the loss is %v at x, and %v at its kernel", law, value, direct)
				}
				remainder := func(h float64) float64 {
					moved := enumerate.Must(chart.Evaluate(make([]float64, dim), floats.AddScaledTo(make([]float64, dim), x, h, v)))
					return moved - value - h*floats.Dot(grad, v)
				}
				if ratio := remainder(1e-4) / remainder(1e-5); math.Abs(ratio-100) > 2 {
					t.Errorf("%s, λ = %v, at distance %v: the error falls %v-fold", law, lambda, distance, ratio)
				}
			}
		}
	}
}

func TestVectorIsShorterByTheGaugesRemoved(t *testing.T) {
	const whole = 8 + 6*5/2
	for name, c := range map[string]struct {
		lambda  []float64
		loss    kernel.Loss
		removed int
	}{
		"sign is discrete":  {distinct, penalised(likelihood.DPP), 0},
		"scale":             {distinct, penalised(likelihood.KDPP), 1},
		"scale undeclared":  {distinct, kernel.LossFunc(penalised(likelihood.KDPP).Evaluate), 0},
		"rotations":         {tied, penalised(likelihood.DPP), 1 + 3},
		"rotations & scale": {tied, penalised(likelihood.KDPP), 1 + 3 + 1},
	} {
		k, chart := withSpectrum(t, c.lambda)
		if got := len(enumerate.Must(chart.Centre(k, c.loss)).Gradient); got != whole-c.removed {
			t.Errorf("%s: %d coordinates, want %d", name, got, whole-c.removed)
		}
	}
}

func sameEntries(a, b kernel.Kernel) bool {
	for i := range a.Len() {
		for j := range a.Len() {
			if math.Abs(a.At(i, j)-b.At(i, j)) > 1e-12 {
				return false
			}
		}
	}
	return true
}

func TestGaugeCopiesHaveOneRepresentative(t *testing.T) {
	k, chart := withSpectrum(t, distinct)
	other := k.Flipped([]float64{1, -1, -1, 1, -1, 1})
	if sameEntries(k, other) || !sameEntries(param.FixSigns(k), param.FixSigns(other)) {
		t.Error("two sign copies have different representatives")
	}
	dim := len(enumerate.Must(chart.Centre(other, penalised(likelihood.DPP))).Gradient)
	if !sameEntries(chart.Kernel(make([]float64, dim)), param.FixSigns(k)) {
		t.Error("the centre is not the representative")
	}
	enumerate.Must(chart.Centre(other, kernel.LossFunc(penalised(likelihood.DPP).Evaluate)))
	if !sameEntries(chart.Kernel(make([]float64, dim)), other) {
		t.Error("signs were fixed for a loss that does not declare that gauge")
	}

	scaled, mean := param.FixScale(k.Scaled(1e9).(*kernel.Spectral), 2.5), 0.0
	for size, p := range enumerate.Law(scaled, enumerate.Subsets(8, 0, 8), false, 1).Sizes() {
		mean += float64(size) * p
	}
	if math.Abs(mean-2.5) > 1e-10 || !sameEntries(scaled, param.FixScale(k, 2.5)) {
		t.Errorf("the scaled kernel has the mean size %v", mean)
	}
	if !sameEntries(param.FixScale(k, 8), k.Scaled(8/floats.Sum(distinct))) {
		t.Error("where no scale gives the mean size, the diagonal does not average 1")
	}
}

func TestRotationWithinATieChangesNothing(t *testing.T) {
	k, chart := withSpectrum(t, tied)
	loss := kernel.LossFunc(penalised(likelihood.KDPP).Evaluate)
	centre := enumerate.Must(chart.Centre(k, loss))
	turned := chart.Kernel(make([]float64, len(centre.Gradient)))
	if !sameEntries(turned, k) || math.Abs(enumerate.Must(kernel.Value(loss, k))-centre.Loss) > 1e-12 {
		t.Error("turning the tied eigenvectors changed the kernel or the loss")
	}
}

func TestEvaluationAllocatesNothing(t *testing.T) {
	for _, law := range []likelihood.Law{likelihood.KDPP, likelihood.NonEmpty} {
		k, chart := withSpectrum(t, distinct)
		dim := len(enumerate.Must(chart.Centre(k, penalised(law))).Gradient)
		x, grad := gaussian(rand.New(rand.NewPCG(1, 1)), dim, 0.1), make([]float64, dim)
		if n := testing.AllocsPerRun(20, func() { enumerate.Must(chart.Evaluate(grad, x)) }); n != 0 {
			t.Errorf("%s: %v allocations in an evaluation", law, n)
		}
	}
}

// Where most eigenvalues have vanished, the chart holds them and works on the other columns alone.
func kernelOfRank(rng *rand.Rand, n, rank int) *kernel.Spectral {
	f := mat.NewDense(n, rank, nil)
	f.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, f)
	var l mat.Dense
	l.Mul(f, f.T())
	return enumerate.Must(kernel.FromMatrix(&l))
}

func TestAThinChartHasTheValueAndTheGradientOfItsKernels(t *testing.T) {
	const n, rank = 40, 9
	rng, work := rand.New(rand.NewPCG(1, 1)), core.NewWorkspace(1)
	k := kernelOfRank(rng, n, rank)
	pairs := subset.NewBuilder(subset.Numbered(n))
	for i := range int32(n) {
		for j := range i {
			pairs.Add([]int32{j, i}, 1)
		}
	}
	// The penalty on the trace keeps the vanished eigenvalues from growing.
	loss := kernel.Sum{{Weight: 1, Loss: likelihood.Loss{Law: likelihood.DPP, Subsets: pairs.Table()}}, {Weight: 1, Loss: kernel.LossFunc(
		func(k kernel.Kernel, g kernel.Gradient) (trace float64, _ error) {
			for i := range n {
				trace += k.At(i, i)
				g.AddEntry(i, i, 1)
			}
			return trace, nil
		})}}
	chart := param.ThinCayley(k, work)
	dim := len(enumerate.Must(chart.Centre(k, loss)).Gradient)
	if want := n*rank - rank*(rank-1)/2; dim != want {
		t.Fatalf("the chart has %d coordinates, and kernels of that rank have %d", dim, want)
	}
	x, grad, scratch := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	for i := range x {
		x[i] = 0.1 * rng.NormFloat64()
	}
	value := enumerate.Must(chart.Evaluate(grad, x))
	if direct := enumerate.Must(kernel.Value(loss, chart.Kernel(x))); math.Abs(direct-value) > 1e-10*value {
		t.Errorf("the value is %v, and that of the point's kernel %v", value, direct)
	}
	u := chart.Kernel(x).(*kernel.Spectral).Vectors()
	for a := range n {
		for b := range a {
			if product := floats.Dot(u.Row(a), u.Row(b)); math.Abs(product) > 1e-12 {
				t.Fatalf("rows %d and %d of U have the product %g", a, b, product)
			}
		}
	}
	want := fd.Gradient(nil, func(x []float64) float64 { return enumerate.Must(chart.Evaluate(scratch, x)) }, x, &fd.Settings{Formula: fd.Central, Step: 1e-5})
	if gap := floats.Distance(grad, want, 2); gap > 1e-7*floats.Norm(want, 2) {
		t.Errorf("the gradient is %g from finite differences of length %g", gap, floats.Norm(want, 2))
	}
	if allocations := testing.AllocsPerRun(3, func() { _, _ = chart.Evaluate(grad, x) }); allocations > 0 {
		t.Errorf("an evaluation allocates %v times", allocations)
	}
}

func TestAThinChartFreesTheVanishedDirectionThatWouldGrow(t *testing.T) {
	const n, rank = 40, 9
	rng, work := rand.New(rand.NewPCG(2, 2)), core.NewWorkspace(1)
	k := kernelOfRank(rng, n, rank)
	v := make([]float64, n) // a unit vector that L has none of
	for i := range v {
		v[i] = 0.6*k.Vectors().At(i, 20) + 0.8*k.Vectors().At(i, 31)
	}
	// The loss is tr L − 2vᵀLv.
	loss := kernel.LossFunc(func(k kernel.Kernel, g kernel.Gradient) (value float64, _ error) {
		for i := range n {
			value += k.At(i, i)
			g.AddEntry(i, i, 1)
			for j := range n {
				value -= 2 * v[i] * v[j] * k.At(i, j)
				g.AddEntry(i, j, -2*v[i]*v[j])
			}
		}
		return value, nil
	})
	chart := param.ThinCayley(k, work)
	dim := len(enumerate.Must(chart.Centre(k, loss)).Gradient)
	if want := n*rank - rank*(rank-1)/2 + 1; dim != want {
		t.Fatalf("the chart has %d coordinates, want %d", dim, want)
	}
	var along float64
	u := chart.Kernel(make([]float64, dim)).(*kernel.Spectral).Vectors()
	for i := range v {
		along += v[i] * u.At(i, rank)
	}
	if math.Abs(math.Abs(along)-1) > 1e-9 {
		t.Errorf("the freed eigenvector has the product %v with the direction that would grow", along)
	}
}
