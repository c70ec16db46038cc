package lbfgs

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/dppfit/dppfit/internal/dense"
)

func minimise(t *testing.T, m optimize.Method, p optimize.Problem, x []float64) *optimize.Result {
	t.Helper()
	start := &optimize.Location{F: p.Func(x), Gradient: make([]float64, len(x))}
	p.Grad(start.Gradient, x)
	result, err := optimize.Minimize(p, x, &optimize.Settings{InitValues: start, GradientThreshold: 1e-8}, m)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRosenbrockInAsFewStepsAsGonum(t *testing.T) {
	f, m := functions.ExtendedRosenbrock{}, New(dense.NewEngine(1))
	p := optimize.Problem{Func: f.Func, Grad: f.Grad}
	for _, n := range []int{30, 2, 10} {
		ours, theirs := minimise(t, m, p, make([]float64, n)), minimise(t, &optimize.LBFGS{Store: memory}, p, make([]float64, n))
		if ours.F > 1e-14 || ours.FuncEvaluations > theirs.FuncEvaluations*5/4 {
			t.Errorf("n = %d: reached %g in %d evaluations; gonum takes %d", n, ours.F, ours.FuncEvaluations, theirs.FuncEvaluations)
		}
	}
}

func TestBacksOffFromInfinity(t *testing.T) {
	result := minimise(t, New(dense.NewEngine(1)), optimize.Problem{
		Func: func(x []float64) float64 {
			if floats.Min(x) <= 0 {
				return math.Inf(1)
			}
			return 1000*x[0] - math.Log(x[0]) + x[1] - math.Log(x[1])
		},
		Grad: func(grad, x []float64) { grad[0], grad[1] = 1000-1/x[0], 1-1/x[1] },
	}, []float64{0.5, 20})
	if !floats.EqualApprox(result.X, []float64{0.001, 1}, 1e-6) {
		t.Errorf("ended at %v", result.X)
	}
}
