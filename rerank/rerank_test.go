package rerank

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// randomRequest has embeddings of many lengths, and log L_ii uniform up to spread.
func randomRequest(rng *rand.Rand, n, dimension, size int, spread float64) Request {
	r := Request{Size: size}
	for range n {
		v, length := make([]float64, dimension), math.Exp(3*rng.NormFloat64())
		for a := range v {
			v[a] = length * rng.NormFloat64()
		}
		r.Qualities, r.Embeddings = append(r.Qualities, math.Exp(spread*rng.Float64()/2)), append(r.Embeddings, v)
	}
	return r
}

func mustNew(t testing.TB, weight float64) *Reranker {
	t.Helper()
	r, err := New(weight)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// logMinor is log det L_A, from the definition.
func logMinor(r Request, weight float64, items []int) float64 {
	s, sum := mat.NewDense(len(items), len(items), nil), 0.0
	for a, i := range items {
		for b, j := range items {
			x, y := r.Embeddings[i], r.Embeddings[j]
			s.Set(a, b, weight*floats.Dot(x, y)/floats.Norm(x, 2)/floats.Norm(y, 2))
		}
		s.Set(a, a, 1)
		sum += 2 * math.Log(r.Qualities[i])
	}
	logDet, _ := mat.LogDet(s)
	return sum + logDet
}

// plainGreedy tries every candidate at every place.
func plainGreedy(r Request, weight float64) []int {
	picks := slices.Clone(r.Include)
	for len(picks) < min(r.Size, len(r.Qualities)) {
		window := picks
		if r.Window > 0 {
			window = picks[max(0, len(picks)-r.Window+1):]
		}
		gains := make([]float64, len(r.Qualities))
		for i := range gains {
			gains[i] = math.Inf(-1)
			if !slices.Contains(picks, i) {
				gains[i] = logMinor(r, weight, append(slices.Clone(window), i))
			}
		}
		picks = append(picks, floats.MaxIdx(gains))
	}
	return picks
}

func TestSelectIsGreedyOnDeterminants(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, weight := range []float64{0, 0.5, 0.99} {
		reranker := mustNew(t, weight)
		for range 150 {
			n := 1 + rng.IntN(30)
			r := randomRequest(rng, n, 1+rng.IntN(20), 1+rng.IntN(20), 2)
			r.Window = rng.IntN(2) * rng.IntN(9)
			r.Include = rng.Perm(n)[:rng.IntN(2)*rng.IntN(min(n, r.Size)+1)]
			got, err := reranker.Select([]int{-1}, r)
			if want := plainGreedy(r, weight); err != nil || got[0] != -1 || !slices.Equal(got[1:], want) {
				t.Fatalf("weight %v, window %d, include %v: %v, %v, want %v", weight, r.Window, r.Include, got, err, want)
			}
		}
	}
}

func TestSlatesAreFullWhateverTheRank(t *testing.T) {
	rng, reranker := rand.New(rand.NewPCG(3, 4)), mustNew(t, 1)
	for trial := range 200 {
		n := rng.IntN(40)
		r := randomRequest(rng, n, 1+rng.IntN(4), 1+rng.IntN(45), []float64{0, 3, 1400}[trial%3])
		for i := range n {
			r.Embeddings[i] = r.Embeddings[rng.IntN(min(n, 1+trial%5))]
			r.Qualities[i] *= float64(min(rng.IntN(6), 1))
		}
		r.Include = rng.Perm(n)[:rng.IntN(min(n, r.Size, 3)+1)]
		drawn, logP, err := reranker.Sample(nil, r, rng)
		if err != nil || !(logP <= 0 && logP > -100) {
			t.Fatalf("trial %d: log-probability %v, %v", trial, logP, err)
		}
		r.Window = rng.IntN(6)
		picks, err := reranker.Select(nil, r)
		for _, slate := range [][]int{drawn, picks} {
			distinct := slices.Compact(slices.Sorted(slices.Values(slate)))
			if err != nil || len(slate) != min(n, r.Size) || len(distinct) != len(slate) || !slices.Equal(slate[:len(r.Include)], r.Include) {
				t.Fatalf("trial %d: %d of %d with %v gives %v, %v", trial, r.Size, n, r.Include, slate, err)
			}
		}
	}
}

func TestDuplicatesComeLastAndTiesInOrder(t *testing.T) {
	r := Request{Qualities: []float64{2, 2, 3, 0.01, 2}, Embeddings: [][]float64{{1, 0}, {1, 0}, {5, 0}, {0, 1}, {1, 0}}, Size: 4}
	if got, err := mustNew(t, 1).Select(nil, r); err != nil || !slices.Equal(got, []int{2, 3, 0, 1}) {
		t.Error(got, err)
	}
}

func TestSamplesAndProbabilitiesMatchEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, c := range []struct {
		weight, spread  float64
		dimension, size int
		include         []int
	}{
		{0, 2, 3, 3, nil}, {0.9, 2, 3, 3, nil}, {1, 1, 4, 4, []int{5}}, {0.8, 3, 2, 5, []int{6, 1}},
		{0.999999, 1, 2, 5, nil}, {0.9, 600, 3, 3, []int{0}}, {0.5, 1, 3, 7, nil}, {0.5, 1, 3, 1, []int{2}},
	} {
		reranker, r := mustNew(t, c.weight), randomRequest(rng, 7, c.dimension, c.size, c.spread)
		r.Include = c.include
		slates := combin.Combinations(7, c.size)
		want := make([]float64, len(slates))
		for s, slate := range slates {
			want[s] = logMinor(r, c.weight*(1-1e-9), slate)
			for _, i := range c.include {
				if !slices.Contains(slate, i) {
					want[s] = math.Inf(-1)
				}
			}
		}
		floats.AddConst(-floats.LogSumExp(want), want)
		for s, slate := range slates {
			if got, err := reranker.LogProbability(r, slate); err != nil || got != want[s] && !(math.Abs(got-want[s]) < 1e-7) {
				t.Fatalf("%+v: %v has %v, %v, want %v", c, slate, got, err, want[s])
			}
		}
		const draws = 4000
		counts := make([]float64, len(slates))
		for range draws {
			slate, logP, err := reranker.Sample(nil, r, rng)
			s := combin.CombinationIndex(slices.Sorted(slices.Values(slate)), 7, c.size)
			if err != nil || !(math.Abs(logP-want[s]) < 1e-7) {
				t.Fatalf("%+v: drew %v with %v, %v, want %v", c, slate, logP, err, want[s])
			}
			counts[s]++
		}
		for s, count := range counts {
			law := distuv.Poisson{Lambda: max(draws*math.Exp(want[s]), 1e-9)}
			if law.CDF(count) < 1e-5 || law.Survival(count-1) < 1e-5 {
				t.Errorf("%+v: %v was drawn %v times, want about %.1f", c, slates[s], count, law.Lambda)
			}
		}
	}
}

func TestBadRequestsAreNamed(t *testing.T) {
	rng, reranker := rand.New(rand.NewPCG(7, 8)), mustNew(t, 0.5)
	for want, spoil := range map[string]func(*Request){
		"Request.Size is 0":                   func(r *Request) { r.Size = 0 },
		"Request.Window is -1":                func(r *Request) { r.Window = -1 },
		"Request.Include has 3 candidates":    func(r *Request) { r.Include = []int{0, 1, 2} },
		"Request.Include has the index 5":     func(r *Request) { r.Include = []int{5} },
		"Request.Include has the index -1":    func(r *Request) { r.Include = []int{-1} },
		"has candidate 1 twice":               func(r *Request) { r.Include = []int{1, 1} },
		"Request.Qualities[2] is NaN":         func(r *Request) { r.Qualities[2] = math.NaN() },
		"Request.Qualities[2] is -1":          func(r *Request) { r.Qualities[2] = -1 },
		"Request.Qualities[2] is +Inf":        func(r *Request) { r.Qualities[2] = math.Inf(1) },
		"Request.Embeddings has 0 candidates": func(r *Request) { r.Embeddings = nil },
		"Request.Embeddings[4] has 1 values":  func(r *Request) { r.Embeddings[4] = []float64{1} },
		"are all empty":                       func(r *Request) { clear(r.Embeddings) },
		"Request.Embeddings[3] is all zero":   func(r *Request) { clear(r.Embeddings[3]) },
		"Request.Embeddings[3] holds a value": func(r *Request) { r.Embeddings[3][1] = math.NaN() },
		"Request.Embeddings[3] has a length":  func(r *Request) { r.Embeddings[3][1] = 1e200 },
	} {
		r := randomRequest(rng, 5, 3, 2, 1)
		spoil(&r)
		picks, selectErr := reranker.Select(nil, r)
		_, _, sampleErr := reranker.Sample(nil, r, rng)
		for _, err := range []error{selectErr, sampleErr, reranker.Check(r)} {
			if err == nil || !strings.Contains(err.Error(), want) || picks != nil {
				t.Errorf("got %v, %v, want %q", picks, err, want)
			}
		}
	}
}

func TestOtherMisuseIsAnError(t *testing.T) {
	rng, reranker := rand.New(rand.NewPCG(7, 8)), mustNew(t, 0.5)
	r, large := randomRequest(rng, 5, 3, 3, 1), randomRequest(rng, 20_000, 1, 20_000, 1)
	windowed, spoilt := r, randomRequest(rng, 100, 100, 5, 1)
	windowed.Window = 2
	spoilt.Embeddings[floats.MaxIdx(spoilt.Qualities)][0] = math.Inf(1)
	errs := map[string]error{}
	_, errs["from 0 to 1"] = New(math.NaN())
	_, errs["make it with New"] = new(Reranker).Select(nil, r)
	_, errs["set Request.Window"] = reranker.Select(nil, large)
	_, errs["not a finite number"] = reranker.Select(nil, spoilt)
	_, errs["the slate has 1 candidates"] = reranker.LogProbability(r, []int{1})
	_, errs["the slate has candidate 1 twice"] = reranker.LogProbability(r, []int{1, 2, 1})
	_, _, errs["rng is nil"] = reranker.Sample(nil, r, nil)
	_, _, errs["leave it at 0"] = reranker.Sample(nil, windowed, rng)
	_, _, errs["the limit for random slates"] = reranker.Sample(nil, large, rng)
	for want, err := range errs {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGoroutinesShareAReranker(t *testing.T) {
	reranker := mustNew(t, 0.9)
	var group sync.WaitGroup
	for seed := range uint64(8) {
		group.Go(func() {
			r := randomRequest(rand.New(rand.NewPCG(seed, 0)), 30+int(seed), 6, 8, 1)
			want := plainGreedy(r, 0.9)
			for range 2000 {
				if got, err := reranker.Select(nil, r); err != nil || !slices.Equal(got, want) {
					t.Errorf("got %v, %v, want %v", got, err, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	rng, reranker := rand.New(rand.NewPCG(9, 10)), mustNew(t, 0.9)
	r, slate := randomRequest(rng, 70, 16, 12, 2), make([]int, 0, 12)
	r.Include = []int{3}
	windowed := r
	windowed.Window = 4
	allocations := testing.AllocsPerRun(10, func() {
		slate, _ = reranker.Select(slate[:0], r)
		slate, _ = reranker.Select(slate[:0], windowed)
		slate, _, _ = reranker.Sample(slate[:0], r, rng)
		_, _ = reranker.LogProbability(r, slate)
	})
	if allocations != 0 || len(slate) != r.Size {
		t.Errorf("%v allocations, and the slate %v", allocations, slate)
	}
}

func BenchmarkSelect(b *testing.B) {
	for _, c := range []struct{ size, n, window int }{{10, 100, 0}, {10, 1000, 0}, {100, 1000, 0}, {100, 1000, 10}} {
		b.Run(fmt.Sprintf("%d of %d, window %d", c.size, c.n, c.window), func(b *testing.B) {
			reranker, r := mustNew(b, 0.9), randomRequest(rand.New(rand.NewPCG(1, 2)), c.n, 256, c.size, 3.5)
			r.Window = c.window
			var slate []int
			b.ReportAllocs()
			for b.Loop() {
				slate, _ = reranker.Select(slate[:0], r)
			}
		})
	}
}

func BenchmarkSample(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	reranker, r := mustNew(b, 0.9), randomRequest(rng, 100, 256, 10, 3.5)
	var slate []int
	b.ReportAllocs()
	for b.Loop() {
		slate, _, _ = reranker.Sample(slate[:0], r, rng)
	}
}

func skipUnderRace(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes a sync.Pool drop its values")
	}
}
