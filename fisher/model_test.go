package fisher

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

func TestModelRankIsInTheFamilyOfTheFit(t *testing.T) {
	table := enumerate.Law(kernel.Random(5, 1), enumerate.Subsets(5, 1, 3), true, 1e4)
	for family, dimension := range map[learn.Family]int{learn.Diagonal{}: 5, learn.Full{Interacting: 3}: 8, learn.Full{}: 15} {
		m := enumerate.Must(learn.Fit(t.Context(), table, learn.Settings{Family: family, Prior: new(1.0)}))
		if r := enumerate.Must(ModelRank(t.Context(), m, 0)); r.Dimension != dimension || !slices.Equal(r.Sizes, []int{1, 2, 3}) {
			t.Errorf("%#v: the rank is %v at the sizes %v, and the dimension should be %d", family, r, r.Sizes, dimension)
		}
		if _, err := ModelRank(t.Context(), m, 1); err == nil {
			t.Error("one kernel has a second component")
		}
		other := enumerate.Must(ModelErrors(t.Context(), m, 0, enumerate.Subsets(5, 1, 3), 1))
		own := enumerate.Must(ModelErrors(t.Context(), m, 0, table, 1))
		if !strings.Contains(other.Summary()[0], "not the subsets") || own.Caveats != nil || own.Prior != 1 || len(own.Qualities) != 1 {
			t.Errorf("%#v: other subsets give %q, and its own %+v", family, other.Summary(), own)
		}
	}
}

// A diagonal kernel under subsets of one is a multinomial, to which the prior adds its counts.
func TestModelErrorsUseThePriorOfAMixture(t *testing.T) {
	const alpha = 40
	table := enumerate.Subsets(3, 1, 1).Reweighted([]float64{4, 36, 200})
	counts := objective.SharedCounts(alpha, table.Frequencies())
	floats.AddScaled(counts, 0.5, table.Frequencies()) // each of two equal components has half the subsets
	half := model.Component{Kernel: kernel.NewDiagonal(counts), Weight: 0.5}
	m := &model.Model{
		Catalogue: table.Catalogue(), Law: likelihood.KDPP, Components: []model.Component{half, half},
		Sizes: table.Sizes(), Training: &model.Training{Prior: alpha},
	}
	u, n := enumerate.Must(ModelErrors(t.Context(), m, 1, table, 0)), floats.Sum(counts)
	if len(u.Qualities) != 3 {
		t.Fatalf("got %+v", u)
	}
	for _, q := range u.Qualities {
		if p := counts[q.Item] / n; math.Abs(q.StandardError-math.Sqrt(p*(1-p)/n)) > 1e-9 {
			t.Errorf("item %d has the error %g, want %g", q.Item, q.StandardError, math.Sqrt(p*(1-p)/n))
		}
	}
}
