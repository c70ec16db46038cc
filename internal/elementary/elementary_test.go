package elementary

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

func TestEqualEigenvaluesGiveBinomials(t *testing.T) {
	for _, c := range []struct {
		n, k   int
		lambda float64
	}{{200, 100, 1000}, {200, 120, 1e-3}, {4000, 2000, 1e-30}, {100000, 100, 1e-4}} {
		logE := make([]float64, c.k+1)
		new(Recurrence).Log(logE, slices.Repeat([]float64{c.lambda}, c.n))
		want := combin.LogGeneralizedBinomial(float64(c.n), float64(c.k)) + float64(c.k)*math.Log(c.lambda)
		if math.Abs(logE[c.k]-want) > 1e-10*math.Abs(want) {
			t.Errorf("%+v: log e_k = %v, want %v", c, logE[c.k], want)
		}
	}
}

// inLogs is the usual recurrence, in logarithms.
func inLogs(lambda, weights []float64) (sum float64) {
	logE := slices.Repeat([]float64{math.Inf(-1)}, len(weights))
	logE[0] = 0
	for _, l := range lambda {
		for k := len(logE) - 1; k > 0; k-- {
			logE[k] = floats.LogSumExp([]float64{logE[k], logE[k-1] + math.Log(l)})
		}
	}
	return floats.Dot(weights, logE)
}

func TestGradientAcrossChunksAndScales(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{9, chunk, 2*chunk + 7} {
		lambda, mu := make([]float64, n), make([]float64, n)
		for i := range lambda {
			lambda[i] = math.Exp(8 * rng.NormFloat64())
		}
		lambda[2] = 0
		weights := []float64{0.1, 0.3, 0, -0.2, 0.5, 0, 0.3}
		value := new(Recurrence).Gradient(mu, lambda, weights)
		if want := inLogs(lambda, weights); math.Abs(value-want) > 1e-10 {
			t.Errorf("n = %d: value %v, want %v", n, value, want)
		}
		for _, i := range []int{0, 2, n - 1, floats.MaxIdx(lambda), floats.MaxIdx(lambda[:n/3])} {
			const h = 1e-4
			up, down := slices.Clone(lambda), slices.Clone(lambda)
			up[i] *= math.Exp(h)
			down[i] *= math.Exp(-h)
			if want := (inLogs(up, weights) - inLogs(down, weights)) / (2 * h); math.Abs(mu[i]-want) > 1e-7 {
				t.Errorf("n = %d: μ[%d] = %v, want %v", n, i, mu[i], want)
			}
		}
	}
}
