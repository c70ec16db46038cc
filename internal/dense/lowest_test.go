package dense

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBelowFindsTheLowestEigenvectors(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		for trial := range 200 {
			n, unit := 1+rng.IntN(60), math.Pow(10, 20*rng.NormFloat64())
			values, a, scaled := randomVector(rng, n), New(n, n), New(n, n)
			_, u := e.Eigen(gram(rng, n, n, 0))
			for i := range values {
				if trial%2 == 0 { // ties
					values[i] = math.Round(3 * values[i])
				}
				values[i] *= unit
			}
			if trial%5 == 0 {
				u.SetIdentity()
			}
			for i := range n {
				MulTo(scaled.Row(i), u.Row(i), values)
			}
			e.Mul(a, 1, scaled, N, u, T, 0)
			slices.Sort(values)
			count, _ := slices.BinarySearch(values, -0.3*unit)
			if _, ok := new(Eigensolver).Below(a, -0.3*unit, count-1); ok {
				t.Fatalf("trial %d: %d vectors passed for fewer", trial, count)
			}
			vectors, ok := new(Eigensolver).Below(lowerOnly(a), -0.3*unit, count)
			if !ok || vectors.Rows != count {
				t.Fatalf("trial %d: %d vectors, want %d", trial, vectors.Rows, count)
			}
			products, image := New(count, count), make([]float64, n)
			e.Mul(products, 1, vectors, N, vectors, T, 0)
			checkMatrix(t, "products", products, identity(count), 1e-13)
			for k := range count {
				e.MulVec(image, a, N, vectors.Row(k))
				Axpy(-values[k], vectors.Row(k), image)
				if gap := math.Sqrt(Dot(image, image)) / unit; !(gap < 1e-7) {
					t.Fatalf("trial %d: vector %d is off by %g", trial, k, gap)
				}
			}
		}
	})
}

func TestNullBasis(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		for trial := range 40 {
			n := 2 + rng.IntN(50)
			r := 1 + rng.IntN(n-1)
			_, u := e.Eigen(gram(rng, n, n, 0))
			if trial%4 == 0 {
				u.SetIdentity()
			}
			var null NullBasis
			null.Reset(e, u.View(0, 0, n, r))
			h, products := u.View(0, r, n, n-r), New(n, n)
			null.Basis(e, h)
			e.Mul(products, 1, u, T, u, N, 0)
			checkMatrix(t, "products", products, identity(n), 1e-13)

			x, c, wantC := random(rng, n, r), New(n-r, r), New(n-r, r)
			wantX := x.Clone()
			e.Mul(wantC, 1, h, T, x, N, 0)
			e.Mul(wantX, -1, h, N, wantC, N, 1)
			null.Coordinates(e, c, x)
			null.Subtract(e, x, c)
			checkMatrix(t, "coordinates", c, wantC, 1e-12)
			checkMatrix(t, "remainder", x, wantX, 1e-12)
		}
	})
}
