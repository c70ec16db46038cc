package learn_test

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
)

func TestCatalogueOfTheWrongSizeIsNamed(t *testing.T) {
	starts := []kernel.Kernel{
		kernel.Random(6, 1), kernel.NewDiagonal([]float64{1, 2, 3, 4, 5, 6}), enumerate.Must(kernel.NewNetwork(4, 1, 0.2)),
		enumerate.Must(kernel.NewFeatures(mat.NewDense(6, 1, []float64{1, 1, 1, 1, 1, 1}), nil, 0.5)),
	}
	for _, items := range []int{4, 9} {
		table := enumerate.Subsets(items, 1, 2)
		for name, loss := range map[string]kernel.Loss{
			"the likelihood": likelihood.Loss{Law: likelihood.DPP, Subsets: table},
			"adding minors": kernel.LossFunc(func(_ kernel.Kernel, g kernel.Gradient) (float64, error) {
				return g.AddLogMinors(table, 1), nil
			}),
			"reading minors": kernel.LossFunc(func(k kernel.Kernel, _ kernel.Gradient) (float64, error) {
				k.LogMinors(make([]float64, table.Len()), table)
				return 0, nil
			}),
		} {
			for _, start := range starts {
				_, err := learn.Minimize(t.Context(), start, loss, learn.Control{})
				message, want := fmt.Sprint(err), fmt.Sprintf("6 items, and the catalogue of the subsets has %d", items)
				if !strings.Contains(message, want) || strings.Contains(message, "panicked") {
					t.Errorf("%s from a %T: got %v", name, start, err)
				}
			}
		}
	}
}
