package dense

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

// eachWidth runs a test on every set of kernels that this processor has.
func eachWidth(t *testing.T, test func(*testing.T, *Engine, *rand.Rand)) {
	widest := lanes
	defer func() { lanes = widest }()
	for _, width := range []int{8, 4, 1} {
		if width > widest {
			continue
		}
		lanes = width
		t.Run(fmt.Sprint(width, " lanes"), func(t *testing.T) {
			e := NewEngine(0)
			defer e.Close()
			test(t, e, seeded())
		})
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// random returns a Gaussian matrix with an odd start and stride, whose rows are
// fenced by NaN.
func random(rng *rand.Rand, r, c int) Matrix {
	stride := c + 1 + rng.IntN(3)
	m := Matrix{r, c, stride, slices.Repeat([]float64{math.NaN()}, r*stride+9)[1:]}
	for i := range r {
		for j := range c {
			m.Set(i, j, rng.NormFloat64())
		}
	}
	return m
}

func randomVector(rng *rand.Rand, n int) []float64 { return random(rng, 1, n).Row(0) }

func checkFence(t *testing.T, m Matrix) {
	t.Helper()
	for at, x := range m.Data {
		if (at%m.Stride >= m.Cols || at/m.Stride >= m.Rows) && !math.IsNaN(x) {
			t.Fatalf("wrote outside a %d×%d matrix", m.Rows, m.Cols)
		}
	}
}

func entry(a Matrix, op Op, i, j int) float64 { return a.At(op.shape(i, j)) }

func plainMul(a Matrix, ta Op, b Matrix, tb Op) Matrix {
	m, k := ta.shape(a.Rows, a.Cols)
	_, n := tb.shape(b.Rows, b.Cols)
	c := New(m, n)
	for i := range m {
		for j := range n {
			sum := 0.0
			for p := range k {
				sum += entry(a, ta, i, p) * entry(b, tb, p, j)
			}
			c.Set(i, j, sum)
		}
	}
	return c
}

// gram returns a fenced matrix W Wᵀ/rank + ridge I.
func gram(rng *rand.Rand, n, rank int, ridge float64) Matrix {
	w, a := random(rng, n, rank), random(rng, n, n)
	NewEngine(1).Mul(a, 1/float64(rank), w, N, w, T, 0)
	for i := range n {
		a.Row(i)[i] += ridge
	}
	return a
}

// lowerOnly returns a fenced copy of a with NaN above the diagonal.
func lowerOnly(a Matrix) Matrix {
	l := Matrix{a.Rows, a.Cols, a.Stride, slices.Repeat([]float64{math.NaN()}, len(a.Data))}
	for i := range a.Rows {
		copy(l.Row(i), a.Row(i)[:i+1])
	}
	return l
}

func identity(n int) Matrix {
	m := New(n, n)
	m.SetIdentity()
	return m
}

func checkNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i, x := range want {
		if got[i] != x && !(math.Abs(got[i]-x) <= tolerance) {
			t.Fatalf("%s: entry %d of %d is %v, want %v", what, i, len(want), got[i], x)
		}
	}
}

func checkMatrix(t *testing.T, what string, got, want Matrix, tolerance float64) {
	t.Helper()
	for i := range want.Rows {
		checkNear(t, what, got.Row(i), want.Row(i), tolerance)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	results := func(threads int) Matrix {
		e, rng := NewEngine(threads), seeded()
		defer e.Close()
		const n = 401
		a, c, out := gram(rng, n, n, 1), New(n, n), New(n+3, n)
		sum := out.View(0, 0, n, n)
		e.MulLower(c, 0.3, a, T, a, N, 0)
		e.Mirror(c, 1)
		e.InvertSPD(c)
		e.Invert(c)
		values, vectors := e.Eigen(c)
		e.Mul(sum, 0.7, vectors, N, c, T, 0)
		e.MulVec(out.Row(n), c, N, values)
		e.MulVec(out.Row(n+1), c, T, values)
		sets := randomSets(rng, n, 20000, 30)
		out.Row(n + 2)[0] = e.AddInverses(plan(n, sets), a, randomVector(rng, len(sets)), 1, sum)
		return out
	}
	want := results(1)
	for _, threads := range []int{2, 7} {
		checkMatrix(t, "threads", results(threads), want, 0)
	}
}

func TestWarmEngineDoesNotAllocate(t *testing.T) {
	e, rng := NewEngine(0), seeded()
	defer e.Close()
	const n = 200
	a, c, x, y := gram(rng, n, n, 1), New(n, n), randomVector(rng, n), make([]float64, n)
	sets := append(randomSets(rng, n, 3000, 12), randomSet(rng, n, 150))
	m, perRow := plan(n, sets), make([]float64, len(sets))
	all := func() {
		e.Mul(c, 1, a, T, a, T, 0)
		e.Invert(c)
		e.InvertSPD(c)
		e.Transpose(c, a)
		e.MulVec(y, a, N, x)
		e.LogDets(m, a, perRow)
		e.AddInverses(m, a, perRow, 1, c)
	}
	if count := testing.AllocsPerRun(20, all); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

func TestWrongShapesPanic(t *testing.T) {
	e := NewEngine(1)
	for name, f := range map[string]func(){
		"inner size": func() { e.Mul(New(2, 2), 1, New(2, 3), N, New(2, 2), N, 0) },
		"short data": func() { e.Invert(Matrix{3, 3, 3, make([]float64, 8)}) },
		"vectors":    func() { Dot(make([]float64, 3), make([]float64, 2)) },
		"view":       func() { New(2, 2).View(1, 1, 1, 2) },
		"item":       func() { plan(3, [][]int32{{0, 3}}) },
		"order":      func() { plan(3, [][]int32{{1, 1}}) },
		"weights":    func() { e.AddInverses(plan(1, [][]int32{{0}}), New(1, 1), nil, 1, New(1, 1)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			f()
		})
	}
}
