package fisher

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/score"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/likelihood"
)

const (
	kdpp     = likelihood.KDPP
	dpp      = likelihood.DPP
	nonEmpty = likelihood.NonEmpty
)

func mustRank(t testing.TB, l mat.Matrix, law likelihood.Law, sizes []int, opts ...Option) Result {
	t.Helper()
	r, err := Rank(t.Context(), tk.KernelOf(t, l), law, sizes, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func sizesUpTo(largest int) []int { return score.UpTo(largest + 1)[1:] }
