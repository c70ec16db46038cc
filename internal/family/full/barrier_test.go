package full_test

import (
	"math"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/losstest"
)

func TestHoldingTermsHaveTheirGradients(t *testing.T) {
	k := kernel.Random(6, 1)
	for name, loss := range map[string]kernel.Loss{"conditioning": full.Conditioning{}, "resolution": full.NewResolution(enumerate.Subsets(6, 1, 4))} {
		value := enumerate.Must(kernel.Value(loss, k))
		if !(value > 0 && value < 1e-30) {
			t.Errorf("%s is %g at an ordinary kernel", name, value)
		}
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
