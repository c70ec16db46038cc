package learn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// logPrior returns α · log det corr(L) + Σ_i counts[i] · log(L_ii / tr L).
func logPrior(k kernel.Kernel, alpha float64, counts []float64) float64 {
	var items []int
	var trace float64
	for i := range k.Len() {
		items, trace = append(items, i), trace+k.At(i, i)
	}
	value := alpha * math.Log(enumerate.Minor(k, items))
	for i, count := range counts {
		value += count*math.Log(k.At(i, i)/trace) - alpha*math.Log(k.At(i, i))
	}
	return value
}

// checkObjective compares the last objective of a fit with its mean log-likelihood and the given log prior.
func checkObjective(t *testing.T, m *model.Model, table *subset.Table, logPrior, tolerance float64) {
	t.Helper()
	want := enumerate.Must(m.Score(table)).LogLikelihood + logPrior/table.Total()
	if got := m.Training.Objective[len(m.Training.Objective)-1]; math.Abs(got-want) > tolerance {
		t.Errorf("the objective is %v, want %v, of which the prior is %v", got, want, logPrior/table.Total())
	}
}

// With single items alone P(i) = L_ii / tr L, so the prior adds exactly α/4 to each count.
func TestPriorAddsAQuarterOfItsStrengthToEachCount(t *testing.T) {
	const alpha = 6.0
	counts := []float64{20, 9, 3, 1}
	table := enumerate.Must(subset.FromIndices([][]int{{0}, {1}, {2}, {3}}, counts, subset.Numbered(4)))
	features := learn.Features{Labels: table.Catalogue().Names(), Vectors: mat.NewDense(4, 2, []float64{1, 0, 1, 1, 0, 1, 1, 2})}
	for name, family := range map[string]learn.Family{"full": learn.Full{}, "diagonal": learn.Diagonal{}, "features": features} {
		k := enumerate.Must(learn.Fit(t.Context(), table, learn.Settings{Family: family, Law: likelihood.KDPP, Prior: new(alpha)})).Kernel()
		trace := k.At(0, 0) + k.At(1, 1) + k.At(2, 2) + k.At(3, 3)
		for i, count := range counts {
			if got, want := k.At(i, i)/trace, (count+alpha/4)/(table.Total()+alpha); math.Abs(got-want) > 1e-5 {
				t.Errorf("%s: item %d has the share %v, want %v", name, i, got, want)
			}
		}
	}
}

func TestObjectiveOfOneKernelIsTheLikelihoodWithThePrior(t *testing.T) {
	const alpha = 1.5
	one := rivalSegments()
	one.Components = []model.Component{{Kernel: one.Kernel(), Weight: 1}}
	table := expectedCounts(one, 300).Compact()
	vectors, rng := mat.NewDense(8, 4, nil), rand.New(rand.NewPCG(1, 1))
	for i := range 8 {
		vectors.Set(i, i/2, 1)
		vectors.Set(i, (i/2+1)%4, 0.2*rng.Float64())
	}
	for name, c := range map[string]struct {
		family         learn.Family
		onCorrelations float64
	}{
		"full":     {learn.Full{}, alpha},
		"diagonal": {learn.Diagonal{}, 0},
		"features": {learn.Features{Labels: table.Catalogue().Names(), Vectors: vectors}, 0},
	} {
		for _, law := range []likelihood.Law{likelihood.KDPP, likelihood.DPP} {
			t.Run(name+" "+string(law), func(t *testing.T) {
				m := enumerate.Must(learn.Fit(t.Context(), table, learn.Settings{Family: c.family, Law: law, Prior: new(alpha)}))
				checkObjective(t, m, table, logPrior(m.Kernel(), c.onCorrelations, slices.Repeat([]float64{alpha / 4}, 8)), 1e-7)
			})
		}
	}
}

// A component's αN/4 pseudo-counts are shared by the square roots of the frequencies,
// and 20 more pull the weights at each size towards equal ones.
func TestObjectiveOfAMixtureIsTheLikelihoodWithThePrior(t *testing.T) {
	const alpha, weightCounts = 1.5, 20
	table := expectedCounts(rivalSegments(), 500).Compact()
	var roots float64
	for _, f := range table.Frequencies() {
		roots += math.Sqrt(f + 0.5)
	}
	var counts []float64
	for _, f := range table.Frequencies() {
		counts = append(counts, alpha*8/4*math.Sqrt(f+0.5)/roots)
	}
	for name, family := range map[string]learn.Family{"full": learn.Full{}, "diagonal": learn.Diagonal{}} {
		t.Run(name, func(t *testing.T) {
			settings := learn.Settings{Family: family, Components: 2, Prior: new(alpha), Control: learn.Control{Tolerance: 1e-9}}
			m := enumerate.Must(learn.Fit(t.Context(), table, settings))
			var prior float64
			for _, c := range m.Components {
				prior += logPrior(c.Kernel, alpha, counts)
				for size := 2; size <= 4; size++ {
					prior += weightCounts / 2 * math.Log(2*c.WeightAt(size))
				}
			}
			checkObjective(t, m, table, prior, 1e-6)
			checkStationary(t, m, table, func(k kernel.Kernel) float64 { return logPrior(k, alpha, counts) })
		})
	}
}

// checkStationary checks that the M step maximised the objective that the fit reports:
// no change in one quality of one component raises the likelihood with the prior.
func checkStationary(t *testing.T, m *model.Model, table *subset.Table, prior func(kernel.Kernel) float64) {
	t.Helper()
	n := m.Catalogue.Len()
	objective := func(c, item int, logFactor float64) float64 {
		l := mat.NewDense(n, n, nil)
		l.Apply(func(i, j int, _ float64) float64 { return m.Components[c].Kernel.At(i, j) }, l)
		for j := range n {
			l.Set(item, j, l.At(item, j)*math.Exp(logFactor/2))
			l.Set(j, item, l.At(j, item)*math.Exp(logFactor/2))
		}
		moved := *m
		moved.Components = slices.Clone(m.Components)
		moved.Components[c].Kernel = enumerate.Must(kernel.FromMatrix(l))
		return table.Total()*enumerate.Must(moved.Score(table)).LogLikelihood + prior(moved.Components[c].Kernel)
	}
	for c := range m.Components {
		for item := range n {
			// The slope is in observations, of which the prior gives an item about 0.4.
			if slope := (objective(c, item, 1e-4) - objective(c, item, -1e-4)) / 2e-4; math.Abs(slope) > 0.03 {
				t.Errorf("component %d: the objective has the slope %v in the log quality of item %d", c, slope, item)
			}
		}
	}
}
