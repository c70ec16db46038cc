package fisher

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/enumerate"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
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
		if !strings.Contains(other.Withheld, "not the subsets") || len(other.Qualities) > 0 || own.Caveats != nil || own.Prior != 1 || len(own.Qualities) != 1 {
			t.Errorf("%#v: other subsets give %q, and its own %+v", family, other.Summary(), own)
		}
	}
}

func TestAFitShortOfItsOptimumHasNoIntervals(t *testing.T) {
	table := enumerate.Law(kernel.Random(5, 1), enumerate.Subsets(5, 1, 3), true, 1e4)
	m := enumerate.Must(learn.Fit(t.Context(), table, learn.Settings{Prior: new(1.0), Control: learn.Control{MaxIterations: 2}}))
	if u := enumerate.Must(ModelErrors(t.Context(), m, 0, table, 0)); !strings.Contains(u.Withheld, "limit of iterations") || len(u.Qualities) > 0 {
		t.Errorf("got %+v", u)
	}
}

// Four times the likelihood curves four times as much, so its errors are half as large.
func TestErrorsComeFromACustomLoss(t *testing.T) {
	table := enumerate.Law(kernel.Random(5, 1), enumerate.Subsets(5, 1, 3), true, 1e4)
	loss := func(t *subset.Table) kernel.Loss {
		return kernel.Sum{{Weight: 4, Loss: likelihood.Loss{Law: kdpp, Subsets: t}}}
	}
	m := enumerate.Must(learn.Fit(t.Context(), table, learn.Settings{Prior: new(0.0), Loss: loss}))
	if u := enumerate.Must(ModelErrors(t.Context(), m, 0, table, 0)); !strings.Contains(u.Withheld, "custom loss") || len(u.Qualities) > 0 {
		t.Errorf("without the loss there is %+v", u)
	}
	got, plain := enumerate.Must(ModelErrors(t.Context(), m, 0, table, 0, Loss(loss))), mustErrors(t, m.Kernel(), Sample{Subsets: table, Law: kdpp})
	if len(got.Qualities) != 5 {
		t.Fatalf("got %+v", got)
	}
	for q, e := range got.Qualities {
		tk.Near(t, "the ratio of the errors", e.StandardError/plain.Qualities[q].StandardError, 0.5, 1e-3)
	}
}

func TestCopiedRowsDoNotNarrowTheIntervals(t *testing.T) {
	truth := enumerate.Must(model.New(subset.Numbered(40), kdpp, kernel.Random(40, 1), 3, 4, 5))
	once := sampleOf(t, truth, 1, 1000)
	var errs []float64
	for _, table := range []*subset.Table{once, once.Reweighted(floats.ScaleTo(make([]float64, once.Len()), 9, once.Weights()))} {
		m := enumerate.Must(learn.Fit(t.Context(), table, learn.Settings{Family: learn.Diagonal{}, Prior: new(1.0)}))
		errs = append(errs, enumerate.Must(ModelErrors(t.Context(), m, 0, table, 1)).Qualities[0].StandardError)
	}
	tk.Near(t, "the ratio of the errors", errs[1]/errs[0], 1, 0.02)
}
