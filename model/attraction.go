package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/subset"
)

const (
	// pairedItems is how many of the most frequent items have their pairs counted.
	pairedItems = 100
	// costlyPairedItems takes its place for a model that is no list of kernels, and must be conditioned on each item.
	costlyPairedItems = 25
	// falseAlarm bounds the chance that any pair attracts in subsets from one kernel.
	falseAlarm = 0.01
	// leastExcess keeps a vast sample from making much of a slight attraction.
	leastExcess = 1.1
)

// A PairCount compares how often two items occur together with a model.
//
// Among subsets of one size, any two items of a DPP are negatively correlated.
// So if a_k and b_k of the n_k subsets of size k hold each item, no single kernel
// expects the pair more often than
//
//	Ceiling = Σ_k a_k b_k / n_k,
//
// whatever the law of the sizes. A pair attracts if it is clearly above both that
// and the model's own count. The model's alone would not do: large subsets hold
// more of every pair, and with enough data each flaw of a fit is significant.
type PairCount struct {
	Items    [2]string `json:"items"`
	Together float64   `json:"together"` // the subsets that hold both
	Expected float64   `json:"expected"` // as many as the model expects
	Ceiling  float64   `json:"ceiling"`
	Attracts bool      `json:"-"`

	evidence float64 // positive if the pair attracts
	bar      float64
}

// PairCounts returns all the pairs of the 100 most frequent items (25 for a pool) in some subsets,
// which may be of any catalogue. Those that attract come first, the clearest leading.
func (m *Model) PairCounts(ctx context.Context, t *subset.Table) ([]PairCount, error) {
	t, _ = t.In(m.Catalogue)
	return m.expect(ctx, countPairs(t, m.pairedItems()), t.Total())
}

// Attractions returns at most top pairs that attract, the clearest first. It
// asks the model about few pairs, so it is much quicker than [Model.PairCounts].
func (m *Model) Attractions(ctx context.Context, t *subset.Table, top int) ([]PairCount, error) {
	t, _ = t.In(m.Catalogue)
	isCalm := func(p PairCount) bool { return !p.Attracts }
	candidates := slices.DeleteFunc(countPairs(t, m.pairedItems()), isCalm)
	sortByEvidence(candidates)
	var found []PairCount
	for batch := max(top, 0); len(found) < top && len(candidates) > 0; batch *= 8 {
		batch = min(batch, len(candidates))
		pairs, err := m.expect(ctx, candidates[:batch], t.Total())
		if err != nil {
			return nil, err
		}
		found, candidates = append(found, slices.DeleteFunc(pairs, isCalm)...), candidates[batch:]
	}
	sortByEvidence(found)
	return found[:min(max(top, 0), len(found))], nil
}

func (m *Model) pairedItems() int {
	if len(m.Components) == 0 {
		return costlyPairedItems
	}
	return pairedItems
}

// ClearestAttraction returns the pair that is furthest above its ceiling, if any attracts.
// It needs no model, so the pair's Expected is zero.
func ClearestAttraction(t *subset.Table) (pair PairCount, found bool) {
	for _, p := range countPairs(t, pairedItems) {
		if p.evidence > pair.evidence {
			pair = p
		}
	}
	return pair, pair.Attracts
}

// countPairs counts the pairs of the most frequent items, and judges them by their ceilings alone.
func countPairs(t *subset.Table, items int) []PairCount {
	frequent := highest.Of(t.Frequencies(), items)
	n := len(frequent)
	place, labels := make([]uint8, t.Catalogue().Len()), make([]string, n) // places count from 1
	for a, item := range frequent {
		place[item.Value], labels[a] = uint8(a+1), t.Catalogue().Label(int(item.Value))
	}
	together, ceiling := dense.New(n, n), dense.New(n, n)
	single, held := make([]float64, n), make([]int, 0, n)
	var total float64 // of the present size, as is single
	for r, w := range t.Weights() {
		items := t.At(r)
		if len(items) < 2 {
			continue
		}
		held, total = held[:0], total+w
		for _, i := range items {
			if a := int(place[i]) - 1; a >= 0 {
				single[a] += w
				row := together.Row(a)
				for _, b := range held {
					row[b] += w
				}
				held = append(held, a)
			}
		}
		if total > 0 && (r+1 == t.Len() || len(t.At(r+1)) > len(items)) {
			for a, count := range single {
				for b, other := range single[:a] {
					ceiling.Row(a)[b] += count / total * other
				}
			}
			total = 0
			clear(single)
		}
	}
	pairs := make([]PairCount, 0, n*(n-1)/2)
	bar := math.Log(float64(cap(pairs)) / falseAlarm)
	for a := range n {
		for b := range a {
			p := PairCount{Items: [2]string{labels[b], labels[a]}, Together: together.At(a, b) + together.At(b, a), Ceiling: ceiling.At(a, b), bar: bar}
			p.judge()
			pairs = append(pairs, p)
		}
	}
	return pairs
}

// judge uses Chernoff's bound: a count of mean μ reaches x with a chance below
// exp(−(x log(x/μ) − x + μ)). It holds for sums of hypergeometric counts, however small.
func (p *PairCount) judge() {
	p.evidence = 0
	if x, mu := p.Together, max(p.Ceiling, p.Expected); x > leastExcess*mu {
		p.evidence = max(0, x*math.Log(x/mu)-x+mu-p.bar)
	}
	p.Attracts = p.evidence > 0
}

// expect gives the pairs the model's counts in that many subsets, judges them anew, and sorts them.
func (m *Model) expect(ctx context.Context, pairs []PairCount, subsets float64) ([]PairCount, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	var labels []string
	place := map[string]int{}
	for _, p := range pairs {
		for _, label := range p.Items {
			if _, ok := place[label]; !ok {
				place[label], labels = len(labels), append(labels, label)
			}
		}
	}
	d, err := m.Distribution(ctx)
	if err != nil {
		return nil, err
	}
	both, err := d.Pairs(ctx, labels)
	if err != nil {
		return nil, err
	}
	for q := range pairs {
		p := &pairs[q]
		p.Expected = subsets * both.At(place[p.Items[0]], place[p.Items[1]])
		p.judge()
	}
	sortByEvidence(pairs)
	return pairs, nil
}

func sortByEvidence(pairs []PairCount) {
	slices.SortStableFunc(pairs, func(p, q PairCount) int { return cmp.Compare(q.evidence, p.evidence) })
}
