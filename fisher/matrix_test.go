package fisher

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/score"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

var laws = []likelihood.Law{kdpp, dpp, nonEmpty}

// slopes differentiates log P of each subset along a curve of kernels.
func slopes(curve func(step float64) *mat.SymDense, subsets [][]int) []float64 {
	const step = 1e-5
	up, down := tk.Chances(curve(step), subsets), tk.Chances(curve(-step), subsets)
	for r := range up {
		up[r] = math.Log(up[r]/down[r]) / (2 * step)
	}
	return up
}

func TestScoreIsTheSlopeOfTheLogProbability(t *testing.T) {
	const n = 6
	r := tk.Seeded(1)
	l, h := tk.Loose(tk.Generic(r, n), 2), tk.Matrix(n, func(_, _ int) float64 { return r.NormFloat64() })
	for _, law := range laws {
		var subsets [][]int
		var want []float64
		for _, group := range tk.Outcomes(n, law, []int{0, 2, 3, 6}) {
			subsets = append(subsets, group...)
			want = append(want, slopes(func(step float64) *mat.SymDense { return along(l, h, step) }, group)...)
		}
		table := tk.TableOf(t, n, subsets, nil)
		got, err := Score(tk.KernelOf(t, l), law, h, table)
		if err != nil {
			t.Fatal(err)
		}
		for row, slope := range got {
			at := slices.IndexFunc(subsets, func(s []int) bool {
				return slices.EqualFunc(s, table.At(row), func(i int, j int32) bool { return i == int(j) })
			})
			tk.Near(t, "the score", slope, want[at], 1e-7)
		}
	}
}

// moved returns the kernel after a step along one coordinate.
func moved(k *kernel.Spectral, in Coordinates, coordinate int, step float64) *mat.SymDense {
	n, u, lambda := k.Len(), vectors(k), slices.Clone(k.Lambda())
	switch {
	case in == Entries:
		return tk.Matrix(n, func(i, j int) float64 {
			if score.Triangle(i)+j == coordinate {
				return k.At(i, j) + step
			}
			return k.At(i, j)
		})
	case coordinate < n:
		lambda[coordinate] *= math.Exp(step)
		return compose(u, lambda)
	}
	a, b := coordinate-n, 1
	for ; a >= b; b++ {
		a -= b
	}
	plus := mat.DenseCopyOf(tk.Band(n, 0, nil))
	plus.Set(a, b, step/2)
	plus.Set(b, a, -step/2)
	var inverse, turned mat.Dense
	_ = inverse.Inverse(plus.T())
	turned.Product(u, plus, &inverse)
	return compose(&turned, lambda)
}

func TestMatrixIsTheCovarianceOfTheSlopes(t *testing.T) {
	const n = 5
	sizes, weights, shares := []int{1, 3}, []float64{0, 1, 0, 3}, []float64{0.25, 0.75}
	for independent := range n {
		l := tk.Loose(tk.Generic(tk.Seeded(2), n), independent)
		k := tk.KernelOf(t, l)
		for _, law := range laws {
			for in, m := range map[Coordinates]int{Entries: 15, ThetaU: 15, Theta: 5, MinimalTheta: 4} {
				want := mat.NewSymDense(m, nil)
				for g, group := range tk.Outcomes(n, law, sizes) {
					if group == nil {
						continue
					}
					scores := mat.NewDense(len(group), m, nil)
					for c := range m {
						scores.SetCol(c, slopes(func(step float64) *mat.SymDense { return moved(k, in, c, step) }, group))
					}
					for r, p := range tk.Chances(l, group) {
						if law == kdpp {
							p *= shares[g]
						}
						want.SymRankOne(want, p, scores.RowView(r))
					}
				}
				sameMatrix(t, "the information", matrixOf(t, k, law, weights, in), want, 1e-7)
			}
		}
	}
}

func TestMatrixAndScoreRefuse(t *testing.T) {
	large, singular := tk.KernelOf(t, tk.Generic(tk.Seeded(3), 40)), tk.KernelOf(t, tk.Gram(tk.Seeded(3), 4, 2, 0))
	if _, err := Matrix(t.Context(), large, dpp, nil, Entries); err == nil {
		t.Error("2⁴⁰ subsets were taken on")
	}
	if _, err := Matrix(t.Context(), large, kdpp, []float64{0, 0}, Theta); err == nil {
		t.Error("sizes without weight were taken")
	}
	if _, err := Score(singular, dpp, tk.Band(4, 0, nil), tk.TableOf(t, 4, [][]int{{0}}, nil)); err == nil {
		t.Error("a singular kernel got a score")
	}
	if _, err := Score(large, dpp, tk.Band(4, 0, nil), tk.TableOf(t, 40, [][]int{{0}}, nil)); err == nil {
		t.Error("a direction of the wrong size got a score")
	}
}
