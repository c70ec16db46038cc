package dense

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMul(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		shapes := [][3]int{{0, 0, 0}, {3, 4, 0}, {0, 3, 2}, {3, 0, 2}, {100, 100, 100}, {261, 259, 30}, {171, 35, 801}, {5, 300, 390}}
		for n := range 70 {
			shapes = append(shapes, [3]int{1 + rng.IntN(40), n + 1, 1 + rng.IntN(20)})
		}
		for _, s := range shapes {
			for variant := range 8 {
				m, n, k := s[0], s[1], s[2]
				ta, tb, lower := Op(variant&1 > 0), Op(variant&2 > 0), variant&4 > 0
				operand := func(op Op, r, c int) Matrix {
					r, c = op.shape(r, c)
					return random(rng, r, c)
				}
				a, b, c, beta := operand(ta, m, k), operand(tb, k, n), random(rng, m, n), float64(rng.IntN(3))/2
				want := plainMul(a, ta, b, tb)
				for i := range m {
					for j, x := range c.Row(i) {
						want.Set(i, j, -1.5*want.At(i, j)+beta*x)
						if beta == 0 {
							c.Set(i, j, math.NaN())
						}
					}
				}
				if lower {
					e.MulLower(c, -1.5, a, ta, b, tb, beta)
				} else {
					e.Mul(c, -1.5, a, ta, b, tb, beta)
				}
				for i := range m {
					row := want.Row(i)
					if lower {
						row = row[:min(i+1, n)]
					}
					checkNear(t, "product", c.Row(i), row, 1e-11)
				}
				checkFence(t, c)
			}
		}
	})
}

func TestTransposeAndMirror(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		for _, n := range []int{0, 1, 3, 4, 7, 31, 32, 33, 70, 203} {
			a := random(rng, n, rng.IntN(2*n+2))
			b := random(rng, a.Cols, n)
			e.Transpose(b, a)
			checkMatrix(t, "transpose", b, plainMul(a, T, identity(n), N), 0)
			checkFence(t, b)

			want := random(rng, n, n)
			got := lowerOnly(want)
			for i := range n {
				for j := range i {
					want.Set(j, i, -want.At(i, j))
				}
			}
			e.Mirror(got, -1)
			checkMatrix(t, "mirror", got, want, 0)
			checkFence(t, got)
		}
	})
}

func TestMulVec(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		for _, s := range [][2]int{{0, 0}, {0, 3}, {3, 0}, {5, 7}, {300, 600}, {3, 40001}} {
			for _, op := range []Op{N, T} {
				m, n := op.shape(s[0], s[1])
				a, x, y := random(rng, s[0], s[1]), random(rng, 1, n), randomVector(rng, m)
				e.MulVec(y, a, op, x.Row(0))
				checkNear(t, "product", y, plainMul(x, N, a, !op).Row(0), 1e-10)
			}
		}
	})
}

func TestVectorKernels(t *testing.T) {
	eachWidth(t, func(t *testing.T, _ *Engine, rng *rand.Rand) {
		for n := range 80 {
			x, y, out := randomVector(rng, n), randomVector(rng, n), random(rng, 2, n)
			sum, combination, product := 0.0, make([]float64, n), make([]float64, n)
			for i := range n {
				sum, combination[i], product[i] = sum+x[i]*y[i], 3*y[i]-2*x[i], x[i]*y[i]
			}
			copy(out.Row(0), y)
			Scale(3, out.Row(0))
			Axpy(-2, x, out.Row(0))
			MulTo(out.Row(1), x, y)
			checkNear(t, "Dot", []float64{Dot(x, y)}, []float64{sum}, 1e-13)
			checkNear(t, "Scale and Axpy", out.Row(0), combination, 1e-14)
			checkNear(t, "MulTo", out.Row(1), product, 0)
			checkFence(t, out)
		}
	})
}

// With m items of eigenvalue λ, e_k = C(m, k) λᵏ, and the last item is in a share k/m of the k-subsets.
func TestRatioStep(t *testing.T) {
	eachWidth(t, func(t *testing.T, _ *Engine, rng *rand.Rand) {
		const m, lambda = 50, 0.3
		for n := range 60 {
			out := random(rng, 3, n)
			r, next, q := out.Row(0), out.Row(1), out.Row(2)
			clear(r)
			for range m {
				RatioStep(next, q, r, lambda)
				r, next = next, r
			}
			for k := range n {
				size := float64(k + 1)
				checkNear(t, "ratio and share", []float64{r[k], q[k]}, []float64{lambda * max(m+1-size, 0) / size, min(size/m, 1)}, 1e-13)
			}
			checkFence(t, out)
		}
	})
}

func TestFlowStep(t *testing.T) {
	eachWidth(t, func(t *testing.T, _ *Engine, rng *rand.Rand) {
		for n := range 80 {
			w, q := random(rng, 1, n+1), randomVector(rng, n)
			want, total := slices.Clone(w.Row(0)), 0.0
			for k, share := range q {
				flow := w.At(0, k+1) * share
				want[k], want[k+1], total = want[k]+flow, want[k+1]-flow, total+flow
			}
			checkNear(t, "total", []float64{FlowStep(w.Row(0), q)}, []float64{total}, 1e-13)
			checkNear(t, "w", w.Row(0), want, 1e-14)
			checkFence(t, w)
		}
	})
}
