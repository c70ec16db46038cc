package full_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/losstest"
)

func TestHoldingTermsHaveTheirGradients(t *testing.T) {
	var l mat.Dense
	k := kernel.Random(6, 1)
	l.Apply(func(i, j int, _ float64) float64 { return k.At(i, j) * math.Pow(0.1, float64(i+j)) }, mat.NewDense(6, 6, nil))
	graded := enumerate.Must(kernel.FromMatrix(&l)) // resolution skips a kernel whose eigenvalues are alike
	for name, loss := range map[string]kernel.Loss{"conditioning": full.Conditioning{}, "resolution": full.NewResolution(enumerate.Subsets(6, 1, 4))} {
		if value := enumerate.Must(kernel.Value(loss, k)); !(value < 1e-30) {
			t.Errorf("%s is %g at an ordinary kernel", name, value)
		}
		k := k
		if name == "resolution" {
			k = graded
		}
		value := enumerate.Must(kernel.Value(loss, k))
		if err := losstest.Check(kernel.Sum{{Weight: 1 / value, Loss: loss}}, k); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestResolutionIgnoresQualities(t *testing.T) {
	value := enumerate.Must(kernel.Value(full.NewResolution(enumerate.Subsets(3, 3, 3)), kernel.NewDiagonal([]float64{1, 1e-15, 1e15})))
	if math.Abs(value/1e-36-1) > 1e-9 {
		t.Errorf("got %g, want (1/10⁹)⁴", value)
	}
}
