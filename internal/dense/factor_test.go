package dense

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

var sizes = []int{0, 1, 2, 7, 8, 9, 17, 33, 64, 100, 197}

func gonum(a Matrix) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(a.General())
	return &d
}

func TestInvert(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		for _, n := range sizes {
			m := random(rng, n, n)
			e.Mirror(m, -1)
			for i := range n {
				m.Set(i, i, 1)
			}
			a := m.Clone()
			if !e.Invert(m) {
				t.Fatalf("refused I − S of size %d", n)
			}
			checkMatrix(t, "A A⁻¹", plainMul(a, N, m, N), identity(n), 1e-11)
			checkFence(t, m)
		}
		for _, bad := range []float64{0, -1, math.NaN(), math.Inf(1)} {
			a := identity(20)
			if a.Set(19, 19, bad); e.Invert(a) {
				t.Errorf("took a pivot of %v", bad)
			}
		}
	})
}

func TestCholeskyAndInvertSPD(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		for _, n := range sizes {
			a := gram(rng, n, n+1, 0.1)
			l, inverse := lowerOnly(a), lowerOnly(a)
			logDet, ok := e.InvertSPD(inverse)
			if !ok || !e.Cholesky(l) {
				t.Fatalf("refused a definite matrix of size %d", n)
			}
			checkMatrix(t, "L Lᵀ", plainMul(l, N, l, T), a, 1e-13)
			checkMatrix(t, "A A⁻¹", plainMul(a, N, inverse, N), identity(n), 1e-12)
			checkFence(t, l)
			checkFence(t, inverse)
			if n > 1 {
				want, _ := mat.LogDet(gonum(a))
				checkNear(t, "log det", []float64{logDet}, []float64{want}, 1e-11)
				copy(a.Row(n-1), a.Row(0))
				if a.Set(n-1, n-1, a.At(0, 0)); e.Cholesky(a) {
					t.Errorf("took a matrix of size %d with a repeated item", n)
				}
			}
		}
	})
}
