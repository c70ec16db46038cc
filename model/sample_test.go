package model_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// chiSquared returns the p-value of counts under a law. Rare outcomes share one cell.
func chiSquared(counts, law []float64, total float64) float64 {
	var statistic, cells, rare, rareExpected float64
	for outcome, p := range law {
		switch expected := p * total; {
		case p == 0 && counts[outcome] > 0:
			return 0
		case expected < 10:
			rare, rareExpected = rare+counts[outcome], rareExpected+expected
		default:
			miss := counts[outcome] - expected
			statistic, cells = statistic+miss*miss/expected, cells+1
		}
	}
	statistic += (rare - rareExpected) * (rare - rareExpected) / max(rareExpected, 5)
	return distuv.ChiSquared{K: cells}.Survival(statistic)
}

func TestSamplesMatchEnumeration(t *testing.T) {
	count, seed := 6000, uint64(0)
	if os.Getenv("DPPFIT_LONG") != "" {
		count *= 30
	}
	eachCondition(t, func(t *testing.T, l listed, given, size int, law []float64) {
		if seed++; law == nil {
			return
		}
		counts := make([]float64, len(law))
		for items, err := range ok(l.Distribution(t.Context(), l.where(given, size)...))(t).Draws(t.Context(), seed, count) {
			mask := 0
			for _, i := range ok(items, err)(t) {
				mask |= 1 << i
			}
			if counts[mask]++; sizeOf(mask) != len(items) || !slices.IsSorted(items) {
				t.Fatalf("the sample %v repeats an item or is out of order", items)
			}
		}
		if p := chiSquared(counts, law, float64(count)); p < 1e-5 {
			t.Errorf("given %b, size %d: the p-value is %g", given, size, p)
		}
	})
}

// Sizes this large are past the table, and are drawn by rejection.
func TestLargeSamplesHaveTheMarginals(t *testing.T) {
	const n, count = 3000, 300
	diagonal := make([]float64, n)
	for i := range diagonal {
		diagonal[i] = math.Pow(4, float64(i%3))
	}
	m := ok(model.New(subset.Numbered(n), likelihood.KDPP, kernel.NewDiagonal(diagonal), 900, 910, 2000))(t)
	best := map[int][]float64{} // for each size, how many of the best items each sample has
	for items, err := range ok(m.Distribution(t.Context()))(t).Draws(t.Context(), 1, count) {
		size := len(ok(items, err)(t))
		best[size] = append(best[size], float64(len(slices.DeleteFunc(items, func(i int32) bool { return i%3 != 2 }))))
	}
	for size, counts := range best {
		want := n / 3 * ok(ok(m.Distribution(t.Context(), model.Size(size)))(t).Marginals(t.Context()))(t)[2]
		if mean, deviation := stat.MeanStdDev(counts, nil); len(best) != 3 || math.Abs(mean-want) > 4*stat.StdErr(deviation, float64(len(counts))) {
			t.Errorf("samples of %d have %g of the best items, want %g", size, mean, want)
		}
	}
}

func TestTinyEigenvaluesAreSampled(t *testing.T) {
	d := ok(ofDiagonal(t, 1, 1e-6, 1e-12, 1e-18).Distribution(t.Context(), model.Size(4)))(t)
	if sample := ok(d.Sample(t.Context(), 1))(t); !slices.Equal(sample, []string{"0", "1", "2", "3"}) {
		t.Errorf("the sample is %v", sample)
	}
}

func TestDrawsDependOnTheSeedAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	spectral, lowRank := shape{rank: 6, ridge: 0.25}.kernels(t, 40, 1)
	for _, k := range []kernel.Kernel{spectral, lowRank} {
		m := ok(model.New(subset.Numbered(40), likelihood.KDPP, k, 2, 9, 10, 11, 25))(t)
		draws := func(threads int, seed uint64, count int) (samples [][]string) {
			runtime.GOMAXPROCS(threads)
			for sample, err := range ok(m.Distribution(t.Context()))(t).Samples(t.Context(), seed, count) {
				samples = append(samples, ok(sample, err)(t))
			}
			return samples
		}
		one := draws(1, 7, 500)
		if !slices.EqualFunc(one, draws(3, 7, 1000)[:500], slices.Equal) {
			t.Error("the draws change with the threads or the count")
		}
		if slices.EqualFunc(one[1:], draws(1, 8, 499), slices.Equal) {
			t.Error("the next seed gives the same draws, shifted")
		}
	}
}

func TestDrawsStopWithTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range ok(ofDiagonal(t, 1, 1).Distribution(ctx))(t).Draws(ctx, 1, math.MaxInt) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("the stream ended with %v", last)
	}
}

// wishart returns a dense kernel whose full DPP has about ten items.
func wishart(t testing.TB, n int) *kernel.Spectral {
	rng := rand.New(rand.NewPCG(uint64(n), 0))
	factor, l := mat.NewDense(n, n, nil), new(mat.SymDense)
	factor.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, factor)
	l.SymOuterK(12/float64(n*n), factor)
	return ok(kernel.FromMatrix(l))(t)
}

// BenchmarkSample draws 10 items on one thread.
func BenchmarkSample(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprintf("N=%d", n), func(b *testing.B) {
			d := ok(ok(model.New(subset.Numbered(n), likelihood.KDPP, wishart(b, n), 10))(b).Distribution(b.Context()))(b)
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			b.ResetTimer()
			for _, err := range d.Draws(b.Context(), 1, b.N) {
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestTrainingOnAMillionSamplesRecoversTheMarginals(t *testing.T) {
	k, _ := shape{rank: 5, ridge: 0.125, independent: []int{7}}.kernels(t, 8, 1)
	for law, sizes := range map[likelihood.Law][]int{likelihood.KDPP: {2, 3, 5}, likelihood.DPP: nil, likelihood.NonEmpty: nil} {
		m := ok(model.New(subset.Numbered(8), law, k.Scaled(0.5), sizes...))(t)
		d, builder := ok(m.Distribution(t.Context()))(t), subset.NewBuilder(m.Catalogue)
		for items, err := range d.Draws(t.Context(), 1, 1_000_000) {
			if err != nil {
				t.Fatal(err)
			}
			builder.Add(items, 1)
		}
		fit := ok(learn.Fit(t.Context(), builder.Table(), learn.Settings{Law: law}))(t)
		got := ok(ok(fit.Distribution(t.Context()))(t).Pairs(t.Context(), m.Catalogue.Names()))(t)
		want := ok(d.Pairs(t.Context(), m.Catalogue.Names()))(t)
		// A share of a million draws has a standard error of at most 0.0005.
		if distance := floats.Distance(got.RawSymmetric().Data, want.RawSymmetric().Data, math.Inf(1)); !(distance < 0.002) {
			t.Errorf("%s: the probabilities of items and pairs are off by up to %g", law, distance)
		}
	}
}
