package uncertainty

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

// A SizeMisfit compares the standard deviation of the sizes in the data with the model's.
type SizeMisfit struct {
	Observed float64 `json:"observed_deviation"`
	Expected float64 `json:"expected_deviation"`
}

func (m SizeMisfit) String() string {
	return fmt.Sprintf("The sizes do not fit this model: their standard deviation is %.3g, and the model's is %.3g. "+
		"The estimate bends to explain them, so it is no evidence about repulsion. The model kdpp takes the sizes as given.", m.Observed, m.Expected)
}

const (
	// misfitZ is the number of standard errors that chance exceeds once in a thousand fits.
	misfitZ = 3.3
	// cumulantStep is small enough for five digits of the variance, and far above rounding.
	cumulantStep = 0.01
)

// sizeMisfit checks the variance of the sizes, which is what repulsion changes of them.
func sizeMisfit(k kernel.Kernel, s Sample) *SizeMisfit {
	if s.Law == likelihood.KDPP {
		return nil
	}
	// The log-normaliser of eᵗL generates the cumulants of the size. It costs far less than the law of the sizes.
	generating := func(t float64) float64 {
		logZ := make([]float64, 2)
		s.Law.LogNormalisers(logZ, k.Scaled(math.Exp(t)))
		return logZ[1]
	}
	expected := max(0, fd.Derivative(generating, 0, &fd.Settings{Formula: fd.Central2nd, Step: cumulantStep}))
	n, observed := s.Subsets.Total(), 0.0
	for size, w := range s.Subsets.Sizes() {
		observed += w / n * math.Pow(float64(size)-s.Subsets.Members()/n, 2)
	}
	// The size is a sum of Bernoulli variables, so its fourth cumulant is at most its variance.
	standardError := math.Sqrt((expected + 2*expected*expected) / n)
	if math.Abs(observed-expected) <= misfitZ*standardError+1/n {
		return nil
	}
	return &SizeMisfit{math.Sqrt(observed), math.Sqrt(expected)}
}
