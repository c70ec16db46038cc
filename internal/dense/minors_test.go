package dense

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func randomSet(rng *rand.Rand, n, k int) (set []int32) {
	for i := range n {
		if rng.IntN(n-i) < k-len(set) {
			set = append(set, int32(i))
		}
	}
	return set
}

// randomSets returns subsets whose sizes are mostly small, as in baskets.
func randomSets(rng *rand.Rand, n, count, largest int) [][]int32 {
	sets := make([][]int32, count)
	for r := range sets {
		sets[r] = randomSet(rng, n, int(rng.ExpFloat64()*float64(largest)/5)%(largest+1))
	}
	return sets
}

func plan(n int, sets [][]int32) *Minors {
	return NewMinors(n, len(sets), func(r int) []int32 { return sets[r] })
}

func TestMinors(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		const n = 140
		l := gram(rng, n, n, 0.3)
		for _, sets := range [][][]int32{
			nil, {{}}, {{5}}, randomSets(rng, n, 13, 20), randomSets(rng, n, 4001, 30),
			{randomSet(rng, n, n)},
			{randomSet(rng, n, largestInLane+1), {}, randomSet(rng, n, largestInLane), {3, 4}},
		} {
			weights, logDets, sum := randomVector(rng, len(sets)), make([]float64, len(sets)), 0.0
			want := random(rng, n, n)
			g := lowerOnly(want)
			for r, set := range sets {
				if r%5 == 4 || r > 3000 {
					weights[r] = 0
				}
				if len(set) == 0 {
					continue
				}
				a := mat.NewDense(len(set), len(set), nil)
				a.Apply(func(i, j int, _ float64) float64 { return l.At(int(set[i]), int(set[j])) }, a)
				logDets[r], _ = mat.LogDet(a)
				sum += weights[r] * logDets[r]
				if err := a.Inverse(a); err != nil {
					t.Fatal(err)
				}
				for i, p := range set {
					for j, q := range set {
						want.Row(int(p))[q] -= 0.5 * weights[r] * a.At(i, j)
					}
				}
			}
			m, got := plan(n, sets), randomVector(rng, len(sets))
			e.LogDets(m, lowerOnly(l), got)
			checkNear(t, "log det", got, logDets, 1e-12)
			checkNear(t, "sum", []float64{e.AddInverses(m, lowerOnly(l), weights, -0.5, g)}, []float64{sum}, 1e-10)
			for i := range n {
				checkNear(t, "inverses", g.Row(i), want.Row(i)[:i+1], 1e-11)
			}
			checkFence(t, g)
		}
	})
}

// crowdedSets returns a table's worth of subsets, of which thousands begin alike.
func crowdedSets(rng *rand.Rand, n, count int) [][]int32 {
	sets := make([][]int32, count)
	for r := range sets {
		sets[r] = randomSet(rng, n, 1+rng.IntN(11))
	}
	slices.SortFunc(sets, func(a, b []int32) int { return cmp.Or(len(a)-len(b), slices.Compare(a, b)) })
	return sets
}

// The answers are those of a plan that shares nothing, which TestMinors checks.
func TestSharedPrefixes(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		const n, count = 18, 6000
		sets, weights, order := crowdedSets(rng, n, count), randomVector(rng, count), rng.Perm(count)
		shared := plan(n, sets)
		plain := NewMinors(n, count, func(r int) []int32 { return sets[order[r]] })
		deepest := 0
		for _, g := range slices.Concat(shared.spans...) {
			deepest = max(deepest, g.shared)
		}
		for _, span := range plain.spans {
			for i := range span {
				span[i].shared = 0
			}
		}
		if deepest < 3 {
			t.Fatalf("subsets share only %d items", deepest)
		}
		compare := func(name string, l Matrix, singular bool) {
			got, want, shuffled := New(n, n), New(n, n), make([]float64, count)
			for r, from := range order {
				shuffled[r] = weights[from]
			}
			sum := e.AddInverses(shared, lowerOnly(l), weights, -0.5, got)
			if math.IsInf(sum, -1) != singular {
				t.Errorf("%s: the sum is %v", name, sum)
			}
			if !singular {
				checkNear(t, name, []float64{sum}, []float64{e.AddInverses(plain, l, shuffled, -0.5, want)}, 1e-9)
				checkMatrix(t, name, got, want, 1e-9)
			}
		}
		ignore := func(ignored func(set []int32) bool) {
			for r, set := range sets {
				if ignored(set) {
					weights[r] = 0
				}
			}
		}
		l := gram(rng, n, n, 0.3)
		compare("all subsets", l, false)
		ignore(func([]int32) bool { return rng.IntN(3) == 0 })
		compare("some subsets", l, false)

		for twin := 1; twin < n; twin++ {
			copied, factor := l.Clone(), rng.Float64()
			for i := range n {
				copied.Set(i, twin, factor*copied.At(i, 0))
			}
			for i := range n {
				copied.Set(twin, i, factor*copied.At(0, i))
			}
			hasBoth := func(set []int32) bool { return set[0] == 0 && slices.Contains(set, int32(twin)) }
			ignore(hasBoth)
			compare("a copy of the first item", copied, false)
			for r := 0; r < count; r += 50 {
				if hasBoth(sets[r]) {
					weights[r] = 1
					compare("one subset with both", copied, true)
					weights[r] = 0
				}
			}
		}
		l.Set(0, 0, 0)
		compare("an impossible item", l, true)
		ignore(func(set []int32) bool { return set[0] == 0 })
		compare("no subset with it", l, false)
	})
}

func TestMinorsAtAnyScale(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		const n = 150
		sets := append(randomSets(rng, n, 100, 60), randomSet(rng, n, 120), randomSet(rng, n, 140))
		m, got, want := plan(n, sets), make([]float64, len(sets)), make([]float64, len(sets))
		e.LogDets(m, rescale(identity(n), slices.Repeat([]float64{math.Sqrt(0.001)}, n)), got)
		checkNear(t, "0.001 I", got[100:], []float64{-828.9306}, 1e-4)

		c, q := gram(rng, n, n, 0.3), scales(rng, n, 50)
		l := rescale(c.Clone(), q)
		e.LogDets(m, c, want)
		for r, set := range sets {
			for _, i := range set {
				want[r] += 2 * math.Log(q[i])
			}
		}
		e.LogDets(m, l, got)
		checkNear(t, "log det", got, want, 1e-10)

		weights, gc, gl := randomVector(rng, len(sets)), New(n, n), New(n, n)
		e.AddInverses(m, c, weights, 1, gc)
		e.AddInverses(m, l, weights, 1, gl)
		checkMatrix(t, "inverses", rescale(gl, q), gc, 1e-12)
	})
}

func TestPivotingTellsSmallFromSingular(t *testing.T) {
	e, rng := NewEngine(1), seeded()
	for trial := range 2000 {
		// L = F Fᵀ, where the columns of F fade, and in odd trials one is zero.
		n := 2 + rng.IntN(10)
		f, l := New(n, n), New(n, n)
		for i := range n {
			for j := range n - trial%2 {
				f.Set(i, j, rng.NormFloat64()*math.Pow(10, -3*float64(j)/float64(n)))
			}
		}
		e.MulLower(l, 1, f, N, f, T, 0)
		all := make([]int32, n)
		for i := range all {
			all[i] = int32(i)
		}
		factor := mat.NewDense(n, n, nil)
		factor.Apply(func(i, j int, _ float64) float64 { return f.At(i, j) }, factor)
		logDet, _ := mat.LogDet(factor)
		if got := e.PivotedLogDet(l, all); got != 2*logDet && !(math.Abs(got-2*logDet) < 1e-2) {
			t.Errorf("trial %d: got %v, want %v", trial, got, 2*logDet)
		}
	}
}

func TestSingularMinors(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		const n = 140
		l := identity(n)
		l.Set(1, 0, 1)
		l.Set(3, 2, 2)
		l.Set(4, 4, 0)
		l.Set(5, 5, -1)
		l.Set(6, 6, math.NaN())
		l.Set(7, 7, math.Inf(1))
		l.Set(9, 8, 1-1e-12) // close, but definite
		rescale(l, scales(rng, n, 30))
		sets := [][]int32{{8, 9}, {0, 1}, {2, 3, 10}, {4}, {5, 10}, {6}, {1, 7}, randomSet(rng, n, n)}
		m, got := plan(n, sets), make([]float64, len(sets))
		e.LogDets(m, l, got)
		for r := range sets {
			for _, w := range []float64{1, -1} {
				weights, g := make([]float64, len(sets)), New(n, n)
				weights[0], weights[r] = w, w
				sum := e.AddInverses(m, l, weights, 1, g)
				if math.IsInf(got[r], -1) != (r > 0) || math.IsInf(sum, -1) != (r > 0) {
					t.Errorf("subset %d: log det %v, sum %v", r, got[r], sum)
				}
				if r == 0 {
					checkNear(t, "sum", []float64{sum}, []float64{w * got[0]}, 1e-12)
					g.View(8, 8, 2, 2).Zero()
					checkMatrix(t, "ignored subsets", g, New(n, n), 0)
				}
			}
		}
	})
}

// A small pivot magnifies the rounding in later ones, which must not pass for rank.
func TestMinorsPastTheRank(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		const n, rank, count = 60, 5, 2000
		l, sets := rescale(gram(rng, n, rank, 0), scales(rng, n, 20)), make([][]int32, 2*count)
		for r := range sets {
			sets[r] = randomSet(rng, n, rank+r%2)
		}
		logDets := make([]float64, len(sets))
		e.LogDets(plan(n, sets), l, logDets)
		var finite, factorised [2]int
		for r, set := range sets {
			if !math.IsInf(logDets[r], -1) {
				finite[r%2]++
			}
			if e.Cholesky(e.gather(l, set)) {
				factorised[r%2]++
			}
		}
		for _, c := range [][2]int{finite, factorised} {
			if c[0] != count || c[1] > count/100 {
				t.Errorf("of %d minors, %d at the rank and %d past it were definite", count, c[0], c[1])
			}
		}
	})
}

// A table's subsets come in order of size, and their plan then keeps no row numbers.
func TestOrderedSubsetsHaveASmallerPlan(t *testing.T) {
	eachWidth(t, func(t *testing.T, e *Engine, rng *rand.Rand) {
		const n = 140
		l, sets := gram(rng, n, n, 0.3), append(randomSets(rng, n, 3000, 12), randomSet(rng, n, n))
		slices.SortStableFunc(sets, func(a, b []int32) int { return len(a) - len(b) })
		results := func(m *Minors, reverse bool) []float64 {
			logDets, g := make([]float64, len(sets)), New(n, n)
			e.LogDets(m, l, logDets)
			sum := e.AddInverses(m, l, logDets, 1, g)
			if reverse {
				slices.Reverse(logDets)
			}
			return slices.Concat(logDets, g.Data, []float64{sum})
		}
		ordered := plan(n, sets)
		slices.Reverse(sets)
		reversed := plan(n, sets)
		if ordered.rows != nil || reversed.rows == nil {
			t.Error("only the reversed subsets need row numbers")
		}
		checkNear(t, "results", results(ordered, false), results(reversed, true), 1e-9)
	})
}
