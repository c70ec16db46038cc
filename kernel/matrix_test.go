package kernel_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
)

func TestRoundedSingularMatricesAreTaken(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		n, digits := 3+rng.IntN(40), []int{6, 7, 8, 12}[trial%4]
		rank := 1 + rng.IntN(n-1)
		f := mat.NewDense(n, rank, nil)
		for i := range n {
			quality := math.Pow(10, 6*rng.Float64())
			for a := range rank {
				f.Set(i, a, quality*rng.NormFloat64())
			}
		}
		var l mat.Dense
		l.Mul(f, f.T())
		l.Apply(func(_, _ int, x float64) float64 {
			return enumerate.Must(strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64))
		}, &l)
		k, err := kernel.FromMatrix(&l)
		if err != nil {
			t.Fatalf("rank %d of %d, to %d digits: %v", rank, n, digits, err)
		}
		if k.Rank() < rank {
			t.Errorf("rank %d of %d, to %d digits, became %d", rank, n, digits, k.Rank())
		}
		for i := range n {
			for j := range n {
				if off := math.Abs(k.At(i, j)-l.At(i, j)) / math.Sqrt(l.At(i, i)*l.At(j, j)); off > math.Pow10(2-digits) {
					t.Fatalf("rank %d of %d, to %d digits: a correlation moved by %g", rank, n, digits, off)
				}
			}
		}
	}
}

func TestIndefiniteMatricesAreRefused(t *testing.T) {
	for words, entries := range map[string][]float64{
		"eigenvalue -0.0001": {1e-9, 1.0001, 1.0001, 1e9},
		"eigenvalue -0.5":    {1, -1.5, -1.5, 1},
		"semidefinite":       {0, 1e-20, 1e-20, 1},
		"negative":           {-1e-20, 0, 0, 1},
	} {
		if _, err := kernel.FromMatrix(mat.NewDense(2, 2, entries)); !errors.Is(err, kernel.ErrIndefinite) || !strings.Contains(err.Error(), words) {
			t.Errorf("%v: got %v, want an error with %q", entries, err, words)
		}
	}
}
