package dense

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkEngine times the steps of a fit. Choose the threads with -cpu.
func BenchmarkEngine(b *testing.B) {
	for _, n := range []int{8, 100, 300, 1000} {
		rng := seeded()
		a, c, sets := gram(rng, n, n, 1).Clone(), New(n, n), randomSets(rng, n, 50*n, 20)
		m, weights := plan(n, sets), randomVector(rng, len(sets))
		for _, step := range []struct {
			name string
			do   func(*Engine)
		}{
			{"Mul", func(e *Engine) { e.Mul(c, 1, a, N, a, T, 0) }},
			{"MulLower", func(e *Engine) { e.MulLower(c, 1, a, N, a, T, 0) }},
			{"Invert", func(e *Engine) { e.Invert(a) }},
			{"Eigen", func(e *Engine) { e.Eigen(a) }},
			{"AddInverses", func(e *Engine) { e.AddInverses(m, a, weights, 1, c) }},
		} {
			b.Run(fmt.Sprint(step.name, "/", n), func(b *testing.B) {
				e := NewEngine(0)
				defer e.Close()
				for b.Loop() {
					step.do(e)
				}
			})
		}
	}
}

// BenchmarkInverses reports the time for each subset of a size, out of 300 items.
func BenchmarkInverses(b *testing.B) {
	const n = 300
	for _, k := range []int{2, 3, 5, 8, 10, 14, 20, 50, 75, 100} {
		b.Run(fmt.Sprint(k), func(b *testing.B) {
			e, rng, sets := NewEngine(1), seeded(), make([][]int32, 400_000/k/k)
			for r := range sets {
				sets[r] = randomSet(rng, n, k)
			}
			m, weights, l, g := plan(n, sets), randomVector(rng, len(sets)), gram(rng, n, n, 1).Clone(), New(n, n)
			best := time.Hour
			for b.Loop() {
				start := time.Now()
				e.AddInverses(m, l, weights, 1, g)
				best = min(best, time.Since(start))
			}
			b.ReportMetric(float64(best)/float64(len(sets)), "least-ns/subset")
		})
	}
}
