package pairs

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/subset"
)

const (
	// leastCount is the fewest meetings that can show anything, whether expected and
	// missing or unexpected and seen. None in place of 3 has a chance of 5%.
	leastCount = 3
	// No mixture is exact, and with enough subsets each of its flaws is significant. So a
	// substitute's lift must be below lowLift, and a complement's above highLift: the
	// count differs by a factor of 1.25 either way.
	lowLift, highLift = 0.8, 1.25
)

// A candidate is a pair with the chance p of a count so far from the expected one.
type candidate struct {
	items                 [2]int32
	together, expected, p float64
}

// tests are the outcome of comparing every pair that could show anything.
type tests struct {
	low, high []candidate // those whose p is at most the rate of false discoveries
	leastP    []float64   // of each pair that was tested for too few meetings, in increasing order
	items     int
}

// couldBeLow returns the number of pairs that could have so small a p, by never meeting.
func (t tests) couldBeLow(p float64) float64 {
	return float64(sort.Search(len(t.leastP), func(a int) bool { return t.leastP[a] > p }))
}

// couldBeHigh returns the number of all pairs, since any could meet too often.
func (t tests) couldBeHigh(float64) float64 { return float64(t.items) * float64(t.items-1) / 2 }

// testPairs compares the pairs an item at a time, so its memory grows with the candidates alone.
func testPairs(ctx context.Context, t *subset.Table, e expectation, fdr float64, threads int) (tests, error) {
	pool := parallel.NewPool(threads)
	defer pool.Close()
	n, rows := t.Catalogue().Len(), rowsByItem(t)
	byReach := ordered(n, func(i, j int32) int { return cmp.Compare(e.reach[j], e.reach[i]) })
	each, tallies := make([]tests, n), make([]tally, pool.Threads())
	pool.Run(n, parallel.Func(func(place, worker int) {
		if ctx.Err() != nil {
			return
		}
		i, counts := byReach[place], &tallies[worker]
		counts.count(t, rows[i])
		for _, j := range byReach[:place] {
			if e.reach[i]*e.reach[j] < leastCount {
				break
			}
			each[place].testLow(candidate{items: [2]int32{i, j}, together: counts.together[j], expected: e.of(i, j)}, fdr)
		}
		for _, j := range counts.met {
			if j < i && counts.together[j] >= leastCount {
				each[place].testHigh(candidate{items: [2]int32{i, j}, together: counts.together[j], expected: e.of(i, j)}, fdr)
			}
		}
	}))
	all := tests{items: n}
	for _, own := range each {
		all.low, all.high, all.leastP = append(all.low, own.low...), append(all.high, own.high...), append(all.leastP, own.leastP...)
	}
	slices.Sort(all.leastP)
	return all, context.Cause(ctx)
}

func (t *tests) testLow(c candidate, fdr float64) {
	if c.expected < leastCount {
		return
	}
	t.leastP = append(t.leastP, math.Exp(-c.expected))
	if c.together >= lowLift*c.expected {
		return
	}
	c.p = max(atMost(c.together, c.expected), math.Exp(-c.expected)) // they differ by rounding if the pair never met
	if c.p <= fdr {
		t.low = append(t.low, c)
	}
}

func (t *tests) testHigh(c candidate, fdr float64) {
	if c.together <= highLift*c.expected || c.expected == 0 {
		return
	}
	c.p = atLeast(c.together, c.expected)
	if c.p <= fdr {
		t.high = append(t.high, c)
	}
}
