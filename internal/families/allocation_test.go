package families

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/conditional"
	"github.com/dppfit/dppfit/internal/family/features"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/internal/family/network"
	"github.com/dppfit/dppfit/internal/testlog"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

func randomSubsets(rng *rand.Rand, c subset.Catalogue) *subset.Table {
	sets := make([][]int, 400)
	for r := range sets {
		sets[r] = rng.Perm(c.Len())[:1+rng.IntN(12)]
	}
	return enumerate.Must(subset.FromIndices(sets, nil, c))
}

func randomFeatures(rng *rand.Rand, c subset.Catalogue, dimension int) features.Family {
	vectors := mat.NewDense(c.Len(), dimension, nil)
	vectors.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, vectors)
	f := features.Family{Vectors: vectors}
	for i := range c.Len() {
		f.Labels = append(f.Labels, c.Label(i))
	}
	return f
}

func TestAnEvaluationAllocatesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	few, many := randomSubsets(rng, subset.Numbered(30)), randomSubsets(rng, subset.Numbered(600))
	graphs := randomSubsets(rng, enumerate.Must(subset.NewNetwork(strings.Fields("a b c d e f g h i"))))
	tested := map[string]bool{}
	for _, c := range []struct {
		name   string
		family family.Family
		data   family.Data
	}{
		{"full", full.Family{}, few},
		{"a block of a large catalogue", full.Family{Interacting: 20}, many},
		{"diagonal", full.Diagonal{}, many},
		{"few features", randomFeatures(rng, many.Catalogue(), 3), many},
		{"many features", randomFeatures(rng, few.Catalogue(), 25), few},
		{"a learned metric", features.Learned(randomFeatures(rng, few.Catalogue(), 5)), few},
		{"network", network.Family{}, graphs},
	} {
		tested[c.family.Traits().Name] = true
		for _, law := range []likelihood.Law{likelihood.KDPP, likelihood.DPP, likelihood.NonEmpty} {
			t.Run(fmt.Sprint(c.name, "/", law), func(t *testing.T) {
				work := core.NewWorkspace(0)
				defer work.Close()
				candidate := family.Candidate{Prior: 2, Components: 1, Independent: c.family.Traits().Independent}
				checkEvaluations(t, c.family.Method(candidate), family.Problem{Candidate: candidate, Data: c.data, All: c.data, Law: law, Work: work})
			})
		}
	}
	world := testlog.New(20, 3, 0.7, 1)
	log := enumerate.Must(choice.NewLog(testlog.Schema, world.Requests(40, 12, 0, 1, 3, 5, 12)))
	for _, similarity := range []conditional.Similarity{conditional.None, conditional.Cosine, conditional.Learned, conditional.Full} {
		for _, law := range []likelihood.Law{likelihood.KDPP, likelihood.DPP} {
			t.Run(fmt.Sprint("choices/", similarity, "/", law), func(t *testing.T) {
				work := core.NewWorkspace(1) // with more, a worker may meet its largest offer late
				defer work.Close()
				options := conditional.Options{Law: law, Similarity: similarity, Labels: world.Labels, Vectors: world.Embeddings, Effects: true}
				f, candidate := enumerate.Must(conditional.New(log, options, work)), family.Candidate{Prior: 2, Components: 1}
				tested[f.Traits().Name] = true
				checkEvaluations(t, f.Method(candidate), family.Problem{Candidate: candidate, Data: log, All: log, Law: law, Work: work})
			})
		}
	}
	for _, f := range Table {
		_, charted := f.Method(family.Candidate{Components: 1}).(family.Charted)
		if name := f.Traits().Name; charted && !tested[name] && name != Predictor.Traits().Name { // whose charts are those of others
			t.Errorf("the family %s has no case", name)
		}
	}
}

// checkEvaluations counts the allocations at points near a start, after one visit to each.
func checkEvaluations(t *testing.T, method family.Method, p family.Problem) {
	start, _, err := method.Start(p, family.From{})
	if err != nil {
		t.Fatal(err)
	}
	chart := method.(family.Charted).Chart(p, start)
	centre := enumerate.Must(chart.Centre(start))
	x, grad := make([]float64, len(centre.Gradient)), make([]float64, len(centre.Gradient))
	allocations := testing.AllocsPerRun(8, func() {
		for _, step := range []float64{0, 0.01, 0.1} {
			for i, slope := range centre.Gradient {
				x[i] = -step * slope
			}
			if loss, err := chart.Evaluate(grad, x); err != nil || math.IsInf(loss, 0) {
				t.Fatal(loss, err)
			}
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations in three evaluations", allocations)
	}
}
