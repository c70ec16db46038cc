package likelihood_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/losstest"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

var laws = []likelihood.Law{likelihood.KDPP, likelihood.DPP, likelihood.NonEmpty}

// mixed returns a kernel of n items with spread qualities, in which those of the mask are independent.
func mixed(n int, independent uint, seed uint64, spread float64) *kernel.Spectral {
	random, l := kernel.Random(n, seed), mat.NewDense(n, n, nil)
	l.Apply(func(i, j int, _ float64) float64 {
		if i != j && (independent>>i|independent>>j)&1 == 1 {
			return 0
		}
		return random.At(i, j) * math.Pow(spread, math.Sin(float64(i))) * math.Pow(spread, math.Sin(float64(j)))
	}, l)
	return enumerate.Must(kernel.FromMatrix(l))
}

func possible(law likelihood.Law, n int) *subset.Table {
	if law == likelihood.NonEmpty {
		return enumerate.Subsets(n, 1, n)
	}
	return enumerate.Subsets(n, 0, n)
}

func TestProbabilitiesMatchEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, law := rapid.IntRange(1, 10).Draw(t, "n"), rapid.SampledFrom(laws).Draw(t, "law")
		k := mixed(n, rapid.UintMax(1<<n-1).Draw(t, "independent"), rapid.Uint64().Draw(t, "seed"), rapid.Float64Range(1, 300).Draw(t, "spread"))
		want := enumerate.Law(k, possible(law, n), law == likelihood.KDPP, 1)
		m := &model.Model{Catalogue: want.Catalogue(), Law: law, Components: []model.Component{{Kernel: k, Weight: 1}}}
		logP, _, err := m.LogProbabilities(want)
		if err != nil {
			t.Fatal(err)
		}
		var sum, entropy float64
		for r, p := range want.Weights() {
			if math.Abs(logP[r]-math.Log(p)) > 1e-9 {
				t.Fatalf("log P(%v) = %v, want %v", want.At(r), logP[r], math.Log(p))
			}
			sum += math.Exp(logP[r]) / want.Total()
			entropy -= p * math.Log(p) / want.Total()
		}
		loss := enumerate.Must(kernel.Value(likelihood.Loss{Law: law, Subsets: want}, k))
		if math.Abs(sum-1) > 1e-10 || math.Abs(loss-entropy) > 1e-9 {
			t.Fatalf("the probabilities add up to %v; the loss is %v, and the entropy %v", sum, loss, entropy)
		}
	})
}

func TestGradientsAndGauges(t *testing.T) {
	for _, independent := range []uint{0, 0b100101, 0b1111111} {
		k := mixed(7, independent, 3, 3)
		losses := kernel.Sum{
			{Weight: 1, Loss: likelihood.Prior(2, 10)},
			{Weight: 1, Loss: likelihood.Qualities{Counts: []float64{1, 2, 3, 4, 5, 6, 7}}},
		}
		for _, law := range laws {
			data := enumerate.Law(kernel.Random(7, 4), possible(law, 7), false, 50)
			losses = append(losses, kernel.Term{Weight: 1, Loss: likelihood.Loss{Law: law, Subsets: data}})
		}
		if err := losstest.Check(losses, k); err != nil {
			t.Errorf("independent items %b: %v", independent, err)
		}
	}
}

func TestPriorIsItsFormula(t *testing.T) {
	k, all := mixed(5, 0b10, 1, 4), []int{0, 1, 2, 3, 4}
	logDetCorr, trace, logShares := math.Log(enumerate.Minor(k, all)), 0.0, 0.0
	for _, i := range all {
		trace += k.At(i, i)
	}
	for _, i := range all {
		logDetCorr -= math.Log(k.At(i, i))
		logShares += math.Log(k.At(i, i) / trace)
	}
	want := -(3*logDetCorr + 3.0/4*logShares) / 20
	if got := enumerate.Must(kernel.Value(likelihood.Prior(3, 20), k)); math.Abs(got-want) > 1e-12 {
		t.Errorf("the prior is %v, want %v", got, want)
	}
}

func firstItems(n, size int) *subset.Table {
	items := make([]int, size)
	for i := range items {
		items[i] = i
	}
	return enumerate.Must(subset.FromIndices([][]int{items}, nil, subset.Numbered(n)))
}

func TestExtremeScales(t *testing.T) {
	large, logE := kernel.NewDiagonal(slices.Repeat([]float64{1000}, 200)), make([]float64, 101)
	large.LogElementary(logE)
	loss := enumerate.Must(kernel.Value(likelihood.Loss{Law: likelihood.KDPP, Subsets: firstItems(200, 100)}, large))
	logDet := []float64{0}
	large.Scaled(1e-6).LogMinors(logDet, firstItems(200, 120))
	for got, want := range map[float64]float64{logE[100]: 826.5288, -loss: -135.7532, logDet[0]: -828.9306} {
		if !(math.Abs(got-want) < 1e-4) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestSubsetsAboveTheRankAreImpossible(t *testing.T) {
	for seed := range uint64(50) {
		const n, rank = 8, 3
		random, factor := kernel.Random(n, seed), mat.NewDense(n, rank, nil)
		factor.Apply(func(i, j int, _ float64) float64 { return random.At(i, j) }, factor)
		var l mat.Dense
		l.Mul(factor, factor.T())
		table := enumerate.Subsets(n, rank, rank+1)
		minors := make([]float64, table.Len())
		enumerate.Must(kernel.FromMatrix(&l)).LogMinors(minors, table)
		for r, minor := range minors {
			if len(table.At(r)) > rank && !math.IsInf(minor, -1) || r == 0 && math.IsInf(minor, -1) {
				t.Fatalf("seed %d: log det of %v is %v", seed, table.At(r), minor)
			}
		}
	}
}
