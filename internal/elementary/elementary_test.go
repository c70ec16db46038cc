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

func TestLightPartMatchesTheRecurrence(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for name, draw := range map[string]func(i int) float64{
		"even":       func(int) float64 { return 1e-200 * rng.Float64() },
		"Zipf":       func(i int) float64 { return 1e100 / float64(i+1) },
		"lognormal":  func(int) float64 { return math.Exp(2.5 * rng.NormFloat64()) },
		"tiers":      func(i int) float64 { return []float64{1e-9, 0, 1}[i%2+2*max(0, 1-i%500)] },
		"borderline": func(i int) float64 { return float64(max(0, 1-i%3)) },
	} {
		for _, size := range []int{1, 2, 7, 40, 300} {
			lambda, weights := make([]float64, 30*size+2000), make([]float64, size+1)
			for i := range lambda {
				lambda[i] = draw(i)
			}
			for k := range weights {
				weights[k] = rng.Float64()
			}
			var parted, whole Recurrence
			got, want := make([]float64, len(lambda)), make([]float64, len(lambda))
			value := parted.Gradient(got, lambda, weights)
			if !parted.parted {
				t.Fatalf("%s, size %d: there is no light part", name, size)
			}
			// A size of no weight, and too large for a light part, gives the plain recurrence.
			longer := append(slices.Clone(weights), make([]float64, len(lambda)/lightPerSize-size)...)
			longer[len(longer)-1] = 1e-300
			if plain := whole.Gradient(want, lambda, longer); whole.parted || !(math.Abs(value-plain) <= 1e-12*math.Abs(plain)) {
				t.Errorf("%s, size %d: value %v, want %v", name, size, value, plain)
			}
			for i := range want {
				if !(math.Abs(got[i]-want[i]) <= 1e-11*want[i]+1e-16) {
					t.Fatalf("%s, size %d: μ[%d] = %v, want %v", name, size, i, got[i], want[i])
				}
			}
		}
	}
}
