package dense

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// Each length takes its own way through the strips of the generated kernels.
func TestRowKernelsMatchTheirTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	numbers := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = rng.NormFloat64()
		}
		return x
	}
	for n := 1; n < 140; n++ {
		x, y, taps, rows := numbers(n), numbers(n+6), numbers(7), []int32{2, 0, 2}
		matrix := func(data []float64) Matrix { return FromSlice(3, n+1, data).View(0, 0, 3, n) }
		m, lists := numbers(3*(n+1)), []int32{2, 0, 1, 1, 1, 2}
		for name, twins := range map[string][2]func(d []float64){
			"MulAdd":    {func(d []float64) { MulAdd(d[:n], x, y[:n]) }, func(d []float64) { addProductsGo(d[:n], x, y) }},
			"DivideBy":  {func(d []float64) { DivideBy(d[:n], x, 0.1) }, func(d []float64) { divideByGo(d, x, 0.1) }},
			"Correlate": {func(d []float64) { Correlate(d[:n], y, taps) }, func(d []float64) { correlateGo(d[:n], y, taps) }},
			"MulRows":   {func(d []float64) { MulRows(d[:n], matrix(m), rows) }, func(d []float64) { mulRowsGo(d[:n], m, rows, n+1) }},
			"ListProducts": {
				func(d []float64) { ListProducts(d[:2*n], d[2*n:][:2], x, matrix(m), lists, 3) },
				func(d []float64) { listProductsGo(d, d[2*n:][:2], x, m, lists, n+1, 3) },
			},
			"AddToLists": {
				func(d []float64) {
					AddToLists(matrix(d).View(0, 0, 2, n), d[2*n+2:][:n], lists[1:5], 2, taps[:2], m[:2*n])
				},
				func(d []float64) { addToListsGo(m, taps[:2], d[2*n+2:][:n], d, lists[1:5], n+1, 2) },
			},
		} {
			got, want := slices.Clone(m), slices.Clone(m)
			twins[0](got)
			twins[1](want)
			if !floats.EqualApprox(got, want, 1e-13) {
				t.Fatalf("%s of %d numbers: got %v, want %v", name, n, got, want)
			}
		}
	}
}
