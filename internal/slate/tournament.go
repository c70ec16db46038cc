package slate

import (
	"math"
	"math/bits"

	"github.com/dppfit/dppfit/internal/dense"
)

// A tournament is a binary tree with a score in each leaf, and in each other
// node the larger of its children's. Scores are not negative, so they sort as
// their bits. Unlike a heap, it is built and updated without a branch.
type tournament []int64

// absent is below every score.
const absent = -1

func scoreBits(score float64) int64 { return int64(math.Float64bits(score) &^ (1 << 63)) } // −0 is 0

func (t *tournament) reset(scores []float64) {
	leaves := 1 << bits.Len(uint(max(len(scores), 1)-1))
	*t = dense.Resized(*t, 2*leaves)
	level := (*t)[leaves:]
	for i, score := range scores {
		level[i] = scoreBits(score)
	}
	for i := len(scores); i < leaves; i++ {
		level[i] = absent
	}
	for width := leaves / 2; width > 0; width /= 2 {
		above := (*t)[width : 2*width]
		for i := range above {
			above[i] = max(level[2*i+1], level[2*i])
		}
		level = above
	}
}

// winner returns the first entrant with the highest score.
func (t tournament) winner() int {
	node, best := 1, t[1]
	for node < len(t)/2 {
		node = 2*node + int(uint64(t[2*node]-best)>>63)
	}
	return node - len(t)/2
}

func (t tournament) set(i int, score float64) { t.replay(i, scoreBits(score)) }
func (t tournament) remove(i int)             { t.replay(i, absent) }

func (t tournament) replay(i int, best int64) {
	for node := len(t)/2 + i; node > 0; node /= 2 {
		t[node] = best
		best = max(best, t[node^1])
	}
}
