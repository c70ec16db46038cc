package dense

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Each job gives the results of some kernels on random input of size n.
var twinJobs = map[string]func(e *Engine, rng *rand.Rand, n int) []float64{
	"sums": func(_ *Engine, rng *rand.Rand, n int) []float64 {
		x, rows := randomVector(rng, n), make([][]float64, 1+n%7)
		for a := range rows {
			rows[a] = randomVector(rng, n+a)
		}
		dots := make([]float64, len(rows))
		Dots(dots, x, rows)
		return append(dots, Sum(x), Dot(x, rows[0]))
	},
	"elementwise": func(_ *Engine, rng *rand.Rand, n int) []float64 {
		m := random(rng, 3, n)
		x, y, z := m.Row(0), m.Row(1), m.Row(2)
		Axpy(0.3, x, y)
		Scale(0.7, x)
		MulTo(z, z, y)
		HornerStep(x, z, 0.2)
		rotate(x, y, 0.6, 0.8)
		sum := Exp(z, z)
		Log(y, z)
		return append(m.Data, math.Log1p(sum))
	},
	"rows": func(_ *Engine, rng *rand.Rand, n int) []float64 {
		m, x := random(rng, 9, n), random(rng, 1, n)
		MulRows(x.Row(0), m, randomSet(rng, 9, n%6))
		AddToRows(m, randomSet(rng, 9, n%5), 0.3, x.Row(0))
		return append(m.Data, x.Data...)
	},
	"recurrence": func(_ *Engine, rng *rand.Rand, n int) []float64 {
		m, w := random(rng, 3, n), randomVector(rng, n+1)
		Exp(m.Row(0), m.Row(0))
		RatioStep(m.Row(1), m.Row(2), m.Row(0), 0.4)
		moved := FlowStep(w, m.Row(2))
		return slices.Concat(m.Data, w, []float64{moved})
	},
	"product": func(e *Engine, rng *rand.Rand, n int) []float64 {
		c := random(rng, 1+n%13, n)
		e.Mul(c, 0.5, random(rng, c.Rows, 9), N, random(rng, n, 9), T, float64(n%3))
		return c.Data
	},
	"spectrum": func(e *Engine, rng *rand.Rand, n int) []float64 {
		values, vectors := e.Eigen(random(rng, n, n))
		entries := vectors.Flat()
		MulTo(entries, entries, entries) // their signs are free
		return append(entries, values...)
	},
	"minors": func(e *Engine, rng *rand.Rand, n int) []float64 {
		sets := [][]int32{randomSet(rng, 70, n/2)}
		for range 1 + 300/(n+1) {
			sets = append(sets, randomSet(rng, 70, n))
		}
		m, l, g, logDets := plan(70, sets), gram(rng, 70, 70, 1), random(rng, 70, 70), make([]float64, len(sets))
		e.LogDets(m, l, logDets)
		sum := e.AddInverses(m, l, randomVector(rng, len(sets)), 0.7, g)
		return slices.Concat(g.Data, logDets, []float64{sum})
	},
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	run := func(job func(*Engine, *rand.Rand, int) []float64, width, n int) []float64 {
		saved := lanes
		defer func() { lanes = saved }()
		lanes = width
		results := job(NewEngine(1), seeded(), n)
		for i, x := range results {
			if math.IsNaN(x) { // a fence, which must stay one
				results[i] = math.MaxFloat64
			}
		}
		return results
	}
	eachWidth(t, func(t *testing.T, _ *Engine, _ *rand.Rand) {
		if lanes == 1 {
			return
		}
		for name, job := range twinJobs {
			for n := 1; n <= 70; n += 1 + n/24*2 {
				checkNear(t, name, run(job, lanes, n), run(job, 1, n), 1e-11)
			}
		}
	})
}

func TestExpAndLog(t *testing.T) {
	eachWidth(t, func(t *testing.T, _ *Engine, rng *rand.Rand) {
		check := func(name string, got, x []float64, f func(float64) float64) {
			for i, v := range x {
				want := f(v)
				if got[i] != want && !(math.IsNaN(want) && math.IsNaN(got[i])) && !(math.Abs(got[i]/want-1) <= 3*eps) {
					t.Fatalf("%s(%v) = %v, want %v", name, v, got[i], want)
				}
			}
		}
		x := []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 709.4, 709.79, -708, -708.01, 1e300, -1e300, 0x1p-1022}
		for range 5000 {
			x = append(x, 1416*rng.Float64()-708, 1+rng.NormFloat64()/10, math.Exp(100*rng.NormFloat64()))
		}
		got := make([]float64, len(x))
		Log(got, x)
		check("log", got, x, math.Log)
		Exp(got, x)
		check("exp", got, x, func(v float64) float64 {
			if v < -708 {
				return 0
			}
			return math.Exp(v)
		})
		if lanes > 1 { // on amd64, math.Log is wrong for subnormal numbers
			Log(got[:2], []float64{0x1p-1074, 0x1.8p-1030})
			checkNear(t, "subnormal", got, []float64{-1074 * math.Ln2, math.Log(1.5) - 1030*math.Ln2}, 1e-12)
		}
	})
}

func TestSoftmax(t *testing.T) {
	eachWidth(t, func(t *testing.T, _ *Engine, _ *rand.Rand) {
		never := math.Inf(-1)
		for _, shift := range []float64{-5000, -1, 0, 5000} {
			x := []float64{shift, never, shift + math.Log(3), shift - 2000, shift + math.Log(4)}
			logSum := Softmax(x)
			checkNear(t, "softmax", append(x, logSum), []float64{0.125, 0, 0.375, 0, 0.5, shift + math.Log(8)}, 1e-11)
		}
		x := []float64{never, never}
		logSum := Softmax(x)
		checkNear(t, "nothing possible", append(x, logSum), []float64{0, 0, never}, 0)
		for _, nan := range []float64{math.NaN(), math.Copysign(math.NaN(), -1)} {
			if !math.IsNaN(Softmax([]float64{never, nan})) || !math.IsNaN(Softmax([]float64{nan, 1})) {
				t.Error("a NaN was lost")
			}
		}
	})
}
