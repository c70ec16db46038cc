package fisher

import (
	"slices"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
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
		if !strings.Contains(other.Summary()[0], "not the subsets") || own.caveats != nil || own.Prior != 1 || len(own.Qualities) != 1 {
			t.Errorf("%#v: other subsets give %q, and its own %+v", family, other.Summary(), own)
		}
	}
}
