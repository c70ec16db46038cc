package dense

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// checkSpectrum checks a = U Λ Uᵀ, with entry (i, j) to within tolerance·q(i)·q(j).
func checkSpectrum(t *testing.T, a Matrix, values []float64, u Matrix, q func(int) float64) {
	t.Helper()
	const tolerance = 1e-12
	if !slices.IsSorted(floats.ScaleTo(make([]float64, len(values)), -1, values)) {
		t.Fatalf("not descending: %v", values)
	}
	checkMatrix(t, "UᵀU", plainMul(u, T, u, N), identity(a.Rows), tolerance)
	scaled := u.Clone()
	for i := range a.Rows {
		floats.Mul(scaled.Row(i), values)
	}
	got := plainMul(scaled, N, u, T)
	for i := range a.Rows {
		for j := range i + 1 {
			checkNear(t, "U Λ Uᵀ", got.Row(i)[j:], a.Row(i)[j:j+1], tolerance*q(i)*q(j))
		}
	}
}

func rescale(a Matrix, q []float64) Matrix {
	for i := range a.Rows {
		floats.Mul(a.Row(i), q)
		floats.Scale(q[i], a.Row(i))
	}
	return a
}

// scales returns n numbers that span 10^±digits, in no order.
func scales(rng *rand.Rand, n int, digits float64) []float64 {
	q := make([]float64, n)
	for i := range q {
		q[i] = math.Pow(10, digits*(2*rng.Float64()-1))
	}
	return q
}

func TestEigen(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		for _, n := range sizes[:len(sizes)-1] {
			for _, a := range []Matrix{
				random(rng, n, n), New(n, n), identity(n), gram(rng, n, 2, 0), gram(rng, n, 1, 1),
				rescale(gram(rng, n, n, 1), scales(rng, n, 70)),
				rescale(random(rng, n, n), slices.Repeat([]float64{1e-150}, n)),
			} {
				values, u := e.Eigen(lowerOnly(a))
				checkSpectrum(t, a, values, u, func(int) float64 { return math.Sqrt(max(values[0], -values[n-1])) })
				checkNear(t, "Eigenvalues", e.Eigenvalues(a), values, 0)
			}
		}
		for _, bad := range []float64{math.NaN(), math.Inf(1)} {
			a := identity(5)
			a.Set(3, 1, bad)
			if values, _ := e.Eigen(a); !math.IsNaN(values[0]) {
				t.Errorf("an entry of %v gave %v", bad, values)
			}
		}
	})
}

func TestEigenPSDKeepsSmallEigenvalues(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		for _, n := range []int{1, 2, 9, 60} {
			for _, digits := range []float64{0, 2, 8, 50, 140} {
				a := rescale(gram(rng, n, n, 0.2), scales(rng, n, digits))
				values, u, ok := e.EigenPSD(lowerOnly(a))
				if !ok {
					t.Fatal("refused a definite matrix")
				}
				checkSpectrum(t, a, values, u, func(i int) float64 { return math.Sqrt(a.At(i, i)) })
				logDet, _ := e.InvertSPD(a)
				for _, v := range values {
					logDet -= math.Log(v)
				}
				checkNear(t, "log det, and least eigenvalue", []float64{logDet, values[n-1] * e.Eigenvalues(a)[0]}, []float64{0, 1}, 1e-10)
			}
		}
	})
}

func TestEigenPSDRank(t *testing.T) {
	e, rng := NewEngine(1), seeded()
	for trial := range 300 {
		n := 2 + rng.IntN(40)
		rank, q := 1+rng.IntN(n-1), scales(rng, n, float64(trial%3*20))
		if trial%2 == 0 {
			q[rng.IntN(n)] = 0
		}
		a := rescale(gram(rng, n, rank, 0), q)
		values, u, ok := e.EigenPSD(a)
		if !ok || slices.Index(values, 0) != rank || values[n-1] != 0 {
			t.Fatalf("rank %d of %d: got %v, %v", rank, n, values, ok)
		}
		checkSpectrum(t, a, values, u, func(i int) float64 { return math.Sqrt(a.At(i, i)) })
	}
	for _, n := range []int{0, 3} {
		values, u, ok := e.EigenPSD(New(n, n))
		if !ok || len(values) != n {
			t.Fatalf("zero matrix: got %v, %v", values, ok)
		}
		checkSpectrum(t, New(n, n), values, u, func(int) float64 { return 0 })
	}
}

func TestEigenPSDRefusals(t *testing.T) {
	band := identity(5)
	for i := range 4 {
		band.Set(i+1, i, 0.9)
	}
	for name, a := range map[string]Matrix{
		"band":          band,
		"graded band":   rescale(band.Clone(), []float64{1e20, 1, 1e-20, 1e-40, 1e-60}),
		"barely":        FromSlice(2, 2, []float64{1, 0, 1 + 1e-9, 1}),
		"zero diagonal": FromSlice(2, 2, []float64{0, 0, 1e-30, 1}),
		"negative":      FromSlice(2, 2, []float64{1, 0, 0, -1e-30}),
		"NaN":           FromSlice(2, 2, []float64{1, 0, math.NaN(), 1}),
		"infinite":      FromSlice(2, 2, []float64{1, 0, math.Inf(1), 1}),
	} {
		if _, _, ok := NewEngine(1).EigenPSD(a); ok {
			t.Errorf("%s: accepted", name)
		}
	}
}
