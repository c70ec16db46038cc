package learn_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// rivalSegments is a mixture of two full kernels on eight items. Each favours its own
// four items, and pairs all eight into substitutes in its own way.
func rivalSegments() *model.Model {
	m := &model.Model{Catalogue: subset.Numbered(8), Law: likelihood.KDPP, Sizes: []float64{0, 0, 1, 1, 1}}
	for c, bySize := range [][]float64{{0.65, 0.65, 0.8, 0.65, 0.5}, {0.35, 0.35, 0.2, 0.35, 0.5}} {
		quality := func(i int) float64 {
			if i/4 == c {
				return 5
			}
			return 1
		}
		l := mat.NewDense(8, 8, nil)
		for i := range 8 {
			rival := i ^ (c + 1)
			l.Set(i, i, quality(i)*quality(i))
			l.Set(i, rival, 0.9*quality(i)*quality(rival))
		}
		m.Components = append(m.Components, model.Component{Kernel: enumerate.Must(kernel.FromMatrix(l)), Weight: bySize[0], BySize: bySize})
	}
	return m
}

// mixtureProbability returns P(A | |A|) for each row of all, which must hold every subset of its sizes.
func mixtureProbability(components []model.Component, all *subset.Table) []float64 {
	p := make([]float64, all.Len())
	for _, c := range components {
		for r, share := range enumerate.Law(c.Kernel, all, true, 1).Weights() {
			p[r] += c.WeightAt(len(all.At(r))) * share
		}
	}
	return p
}

// expectedCounts returns the subsets of a mixture on eight items, in the very numbers expected of so many draws of each size.
func expectedCounts(m *model.Model, draws float64) *subset.Table {
	all := enumerate.Subsets(8, 2, 4)
	counts := mixtureProbability(m.Components, all)
	for r := range counts {
		counts[r] = math.Round(draws * counts[r])
	}
	return all.Reweighted(counts)
}

func absoluteCorrelation(k kernel.Kernel, i, j int) float64 {
	return math.Abs(k.At(i, j)) / math.Sqrt(k.At(i, i)*k.At(j, j))
}

// EM does not search among signs, so about a third of seeds end in a local optimum.
func TestPlantedFullKernelsAreRecovered(t *testing.T) {
	truth := rivalSegments()
	table := expectedCounts(truth, 1e5)
	best, recovered := enumerate.Must(truth.Score(table)).LogLikelihood, 0
	for seed := range uint64(20) {
		settings := learn.Settings{Components: 2, Prior: new(0.5), Seed: seed + 1, Control: learn.Control{Tolerance: 1e-6}}
		m := enumerate.Must(learn.Fit(t.Context(), table, settings))
		got := enumerate.Must(m.Score(table)).LogLikelihood
		if len(m.Components) != 2 || got < best-0.03 || math.Abs(got-m.Training.LogLikelihood) > 1e-9 {
			t.Fatalf("seed %d: %d components score %v and record %v; the truth scores %v", seed, len(m.Components), got, m.Training.LogLikelihood, best)
		}
		if got >= best-0.002 && hasRivalSegments(m) {
			recovered++
		}
	}
	if recovered < 8 {
		t.Errorf("%d of 20 seeds gave back the weights and the rivals", recovered)
	}
}

func hasRivalSegments(m *model.Model) bool {
	for c, want := range rivalSegments().Components {
		found := m.Components[c]
		gap := math.Abs(found.Weight - want.Weight)
		for size := 2; size <= 4; size++ {
			gap = max(gap, math.Abs(found.WeightAt(size)-want.WeightAt(size)))
		}
		// Only a component's own items occur in it often enough to show their rivals.
		for i := 4 * c; i < 4*c+4; i++ {
			if gap > 0.02 || math.Abs(absoluteCorrelation(found.Kernel, i, i^(c+1))-0.9) > 0.03 {
				return false
			}
		}
	}
	return true
}
