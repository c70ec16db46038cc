package learn_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/subset"
)

// nearness is the loss ‖L − T‖², which has no gauges.
type nearness struct{ target kernel.Kernel }

func (n nearness) Evaluate(k kernel.Kernel, g kernel.Gradient) (sum float64, _ error) {
	for i := range k.Len() {
		for j := range k.Len() {
			d := k.At(i, j) - n.target.At(i, j)
			sum += d * d
			g.AddEntry(i, j, 2*d)
		}
	}
	return sum, nil
}

func TestLossWithoutGaugesReachesItsTarget(t *testing.T) {
	for _, n := range []int{1, 2, 7, 20, 50} {
		for _, scale := range []float64{0.05, 1, 300} {
			target := kernel.Random(n, 2).Scaled(scale)
			result := enumerate.Must(learn.Minimize(t.Context(), kernel.Random(n, 1), nearness{target}, learn.Control{}))
			if d := distance(result.Kernel, target); !result.Converged || d > 1e-4*scale {
				t.Errorf("n = %d, scale %v: ended %g from the target after %d iterations", n, scale, d, result.Iterations)
			}
		}
	}
}

// ownLikelihood is the k-DPP's likelihood as a user would write it.
type ownLikelihood struct{ subsets *subset.Table }

func (ownLikelihood) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }

func (l ownLikelihood) Evaluate(_ kernel.Kernel, g kernel.Gradient) (float64, error) {
	n := l.subsets.Total()
	minors := g.AddLogMinors(l.subsets, -1/n)
	return (g.AddLogElementary(l.subsets.Sizes(), 1/n) - minors) / n, nil
}

func own(t *subset.Table) kernel.Loss { return ownLikelihood{t} }

func TestLikelihoodAsACustomLossGivesTheSameFit(t *testing.T) {
	table := samples(repelling(24), 1, 3000)
	builtIn, custom := fit(t, table, learn.Settings{}), fit(t, table, learn.Settings{Loss: own})
	if distance(builtIn.Kernel(), custom.Kernel()) != 0 || builtIn.Training.Evaluations != custom.Training.Evaluations {
		t.Errorf("built in: %+v\ncustom: %+v", builtIn.Training, custom.Training)
	}
}

func BenchmarkCustomLoss(b *testing.B) {
	table := samples(repelling(99), 1, 12000)
	for name, s := range map[string]learn.Settings{"built-in": {}, "custom": {Loss: own}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				fit(b, table, s)
			}
		})
	}
}

func TestFailingLossLeavesTheLastGoodKernel(t *testing.T) {
	start, good := kernel.Random(6, 1), nearness{kernel.Random(6, 2)}
	errOwn := errors.New("own error")
	for words, fail := range map[string]kernel.LossFunc{
		"own error":    func(kernel.Kernel, kernel.Gradient) (float64, error) { return 0, errOwn },
		"panicked":     func(kernel.Kernel, kernel.Gradient) (float64, error) { panic("oops") },
		"returned NaN": func(kernel.Kernel, kernel.Gradient) (float64, error) { return math.NaN(), nil },
		"gradient of the loss is NaN": func(_ kernel.Kernel, g kernel.Gradient) (float64, error) {
			g.AddEntry(0, 1, math.NaN())
			return 0, nil
		},
	} {
		for _, goodCalls := range []int{0, 4, 15} {
			calls := 0
			result, err := learn.Minimize(t.Context(), start, kernel.LossFunc(func(k kernel.Kernel, g kernel.Gradient) (float64, error) {
				if calls++; calls > goodCalls {
					return fail(k, g)
				}
				return good.Evaluate(k, g)
			}), learn.Control{})
			if err == nil || !strings.Contains(err.Error(), words) || errors.Is(err, errOwn) != (words == "own error") {
				t.Errorf("got %v, want an error with %q", err, words)
			}
			before, after := enumerate.Must(kernel.Value(good, start)), enumerate.Must(kernel.Value(good, result.Kernel))
			if result.Converged || !(after <= before) || goodCalls > 0 && after == before {
				t.Errorf("%s after %d calls: the loss went from %v to %v", words, goodCalls, before, after)
			}
		}
	}
}

func TestWrongGradientIsNotCalledConverged(t *testing.T) {
	backwards := kernel.LossFunc(func(k kernel.Kernel, g kernel.Gradient) (float64, error) {
		return nearness{kernel.Random(5, 2)}.Evaluate(k, g.Times(-1))
	})
	if result, err := learn.Minimize(t.Context(), kernel.Random(5, 1), backwards, learn.Control{}); !errors.Is(err, learn.ErrStalled) || result.Converged {
		t.Errorf("converged %v, with the error %v", result.Converged, err)
	}
}
