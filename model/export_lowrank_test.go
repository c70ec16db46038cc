package model_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func TestExportOfStructuredKernels(t *testing.T) {
	vectors := mat.NewDense(4, 2, []float64{1, 2, -3, 1, 0, 1, 2, 2})
	for c, build := range []func() (kernel.Kernel, error){
		func() (kernel.Kernel, error) { return kernel.NewNetwork(4, 0.7, 0) },
		func() (kernel.Kernel, error) { return kernel.NewNetwork(5, 0.7, 0.3) },
		func() (kernel.Kernel, error) { return kernel.NewNetwork(5, 2, 0.5) },
		func() (kernel.Kernel, error) { return kernel.NewFeatures(vectors, []float64{1, 0.1, 3, 2}, 0.6) },
		func() (kernel.Kernel, error) { return kernel.NewFeatures(vectors, []float64{1, 0, 3, 2}, 1) },
	} {
		k, err := build()
		if err != nil {
			t.Fatal(err)
		}
		n := k.Len()
		export := func(form model.Form) *mat.Dense {
			m, err := export(subset.Numbered(n), k, form)
			if err != nil {
				t.Fatal(err)
			}
			all := mat.NewDense(n, m.Cols, nil)
			for i := range n {
				m.Row(i, all.RawRowView(i))
			}
			return all
		}
		l, marginal, factor := export(model.FormL), export(model.FormK), export(model.FormFactor)
		_, columns := factor.Dims()
		var product, similarity mat.Dense
		product.Mul(marginal, l)
		features := factor.Slice(0, n, 1, columns)
		similarity.Mul(features, features.T())
		for i := range n {
			for j := range n {
				// K(L + I) = L, and L = QSQ with a unit diagonal in S.
				misses := math.Abs(product.At(i, j)+marginal.At(i, j)-l.At(i, j)) +
					math.Abs(factor.At(i, 0)*similarity.At(i, j)*factor.At(j, 0)-l.At(i, j)) + math.Abs(similarity.At(i, i)-1)
				if !(misses < 1e-12) {
					t.Errorf("kernel %d misses the entry (%d, %d) by %g", c, i, j, misses)
				}
			}
		}
	}
}
