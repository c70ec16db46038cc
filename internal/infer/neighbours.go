package infer

import (
	"context"
	"math"
	"sync"

	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/subset"
)

// Neighbours returns the baseline that needs no model. An item's score is the sum, over
// the given items, of its cosine with each: together/√(count · count) in some subsets.
func Neighbours(t *subset.Table) Predictor {
	n := &neighbours{subsets: t, counts: t.Frequencies()}
	n.holders, n.rows = make([][]int32, len(n.counts)), make([]cosines, len(n.counts))
	for row, w := range t.Weights() {
		for _, i := range t.At(row) {
			if w > 0 {
				n.holders[i] = append(n.holders[i], int32(row))
			}
		}
	}
	return n
}

type neighbours struct {
	subsets *subset.Table
	counts  []float64
	holders [][]int32 // the rows that hold each item
	rows    []cosines
}

// cosines are those of one item with all that it has met. They are found when first asked for.
type cosines struct {
	once   sync.Once
	items  []int32
	values []float64
}

func (n *neighbours) of(item int32) *cosines {
	c := &n.rows[item]
	c.once.Do(func() {
		places := map[int32]int{}
		for _, row := range n.holders[item] {
			for _, other := range n.subsets.At(int(row)) {
				at, met := places[other]
				if !met {
					at, places[other] = len(c.items), len(c.items)
					c.items, c.values = append(c.items, other), append(c.values, 0)
				}
				c.values[at] += n.subsets.Weights()[row]
			}
		}
		for at, other := range c.items {
			c.values[at] /= math.Sqrt(n.counts[item] * n.counts[other])
		}
	})
	return c
}

func (n *neighbours) Completion() Completion {
	return &neighbourhood{neighbours: n, scores: make([]float64, len(n.counts))}
}

func (n *neighbours) Ranker() Ranker { return OneByOne(n.Completion()) }

type neighbourhood struct {
	*neighbours
	given  []int32
	scores []float64
}

func (h *neighbourhood) Start(ctx context.Context, _ *parallel.Pool, given, _ []int32) error {
	h.given = append(h.given[:0], given...)
	return context.Cause(ctx)
}

func (h *neighbourhood) Add(item int32) error {
	h.given = append(h.given, item)
	return nil
}

func (h *neighbourhood) Scores() []float64 {
	clear(h.scores)
	for _, i := range h.given {
		c := h.of(i)
		for at, other := range c.items {
			h.scores[other] += c.values[at]
		}
	}
	for _, i := range h.given {
		h.scores[i] = 0
	}
	return h.scores
}
