package losstest_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/losstest"
)

// entry is the loss L_01^power, with a gradient that is off by a factor.
type entry struct {
	power, factor float64
	gauges        kernel.Gauges
}

func (e entry) Gauges() kernel.Gauges { return e.gauges }

func (e entry) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	g.AddEntry(0, 1, e.factor*e.power*math.Pow(k.At(0, 1), e.power-1))
	return math.Pow(k.At(0, 1), e.power), nil
}

func TestCheckSaysWhatIsWrong(t *testing.T) {
	calls := 0.0
	for name, c := range map[string]struct {
		loss  kernel.Loss
		fault error
		words string
	}{
		"right":             {loss: entry{2, 1, kernel.Sign}},
		"no gauge claimed":  {loss: entry{3, 1, 0}},
		"gradient doubled":  {entry{2, 2, 0}, losstest.ErrGradient, "ratio of 2"},
		"gradient near":     {entry{2, 1.001, 0}, losstest.ErrGradient, "slope"},
		"gradient left out": {entry{2, 0, 0}, losstest.ErrGradient, "slope 0"},
		"false scale":       {entry{2, 1, kernel.Scale | kernel.Sign}, losstest.ErrGauge, "scale"},
		"false sign":        {entry{3, 1, kernel.Sign}, losstest.ErrGauge, "sign"},
		"one term of a sum": {kernel.Sum{{Weight: 1, Loss: entry{2, 1, 0}}, {Weight: 1e-9, Loss: entry{2, -1, 0}}}, losstest.ErrGradient, "term 2"},
		"first eigenvalue": {kernel.LossFunc(func(k kernel.Kernel, g kernel.Gradient) (float64, error) {
			g.AddTheta(0, 1)
			return k.(kernel.Spectrum).Theta()[0], nil
		}), losstest.ErrGauge, "symmetric in θ"},
		"panic":    {kernel.LossFunc(func(kernel.Kernel, kernel.Gradient) (float64, error) { panic("oops") }), losstest.ErrValue, "oops"},
		"unsteady": {kernel.LossFunc(func(kernel.Kernel, kernel.Gradient) (float64, error) { calls++; return calls, nil }), losstest.ErrValue, "and then"},
	} {
		t.Run(name, func(t *testing.T) {
			err := losstest.Check(c.loss, kernel.Random(7, 1))
			for _, fault := range []error{losstest.ErrValue, losstest.ErrGradient, losstest.ErrGauge} {
				if errors.Is(err, fault) != errors.Is(c.fault, fault) {
					t.Fatalf("got %v, want %v", err, c.fault)
				}
			}
			if err != nil && !strings.Contains(err.Error(), c.words) {
				t.Errorf("%q does not say %q", err, c.words)
			}
		})
	}
}
