package slate

import (
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// maxFactor is the most entries that a greedy selection may need, which take 1 GB.
const maxFactor = 1 << 27

// A Greedy is the memory of greedy selection. The zero value is ready for use.
//
// Adding candidate i to the picks A multiplies det L_A by q_i² r_i, where the
// residual r_i is what is left of S_ii once A is projected out. A residual only
// falls as A grows, so an old one is a bound. Only the candidate with the
// highest bound is brought up to date, and most are never looked at.
type Greedy struct {
	Problem
	bounds tournament // of q_i √r_i
	depth  int        // the most picks that a candidate is compared with

	window  []int       // the picks that still repel, oldest first
	factor  [][]float64 // the rows of the Cholesky factor C of their similarities
	inverse []float64   // 1/C_aa

	places  []int32 // for each candidate, one more than its place in seen, or 0
	seen    []candidate
	entries []float64 // memory for the rows of seen
	turns   []turn
}

// A candidate has been compared with the oldest len(row) picks of the window.
type candidate struct {
	index    int
	row      []float64 // C⁻¹ times its similarities to them
	residual float64   // 1 − |row|²
	picked   bool
}

// Select appends the slate to dst, in the order of picking. Of equal gains it takes the first.
func (g *Greedy) Select(dst []int, p Problem) ([]int, error) {
	err := g.reset(p)
	if err != nil {
		return dst, err
	}
	slate := dst
	for place := range p.Size {
		var next *candidate
		if place < len(p.Include) {
			next = g.candidate(p.Include[place])
			err = g.update(next)
		} else {
			next, err = g.best()
		}
		if err != nil {
			return dst, err
		}
		slate = append(slate, next.index)
		if place+1 < p.Size {
			g.pick(next)
		}
	}
	return slate, nil
}

func (g *Greedy) reset(p Problem) error {
	g.Problem, g.depth = p, max(p.Size-1, 0)
	if p.Window > 0 {
		g.depth = min(g.depth, p.Window-1)
	}
	if p.Similarity == nil {
		g.depth = 0
	}
	n := len(p.Qualities)
	if int64(n)*int64(g.depth) > maxFactor {
		return fmt.Errorf("%d candidates times %d places is past the limit of %d: set Request.Window", n, g.depth+1, maxFactor)
	}
	g.bounds.reset(p.Qualities)
	g.places = dense.Resized(g.places, n)
	clear(g.places)
	g.window, g.factor, g.inverse, g.seen, g.entries = g.window[:0], g.factor[:0], g.inverse[:0], g.seen[:0], g.entries[:0]
	return nil
}

// candidate returns what is known of candidate i. The pointer lasts until the next call.
func (g *Greedy) candidate(i int) *candidate {
	if g.places[i] == 0 {
		used, width := len(g.entries), g.depth+1
		if used+width > cap(g.entries) { // earlier rows stay where they are, and the next request fits
			g.entries = make([]float64, used, 2*(used+width))
		}
		g.entries = g.entries[:used+width]
		g.seen = append(g.seen, candidate{index: i, row: g.entries[used : used : used+width], residual: 1})
		g.places[i] = int32(len(g.seen))
	}
	return &g.seen[g.places[i]-1]
}

// best returns the candidate with the highest gain.
func (g *Greedy) best() (*candidate, error) {
	for {
		c := g.candidate(g.bounds.winner())
		if len(c.row) == len(g.window) {
			return c, nil
		}
		if err := g.update(c); err != nil {
			return nil, err
		}
		g.bounds.set(c.index, g.Qualities[c.index]*c.root())
	}
}

// root returns the square root of the residual, which only rounding can take below the ridge.
func (c *candidate) root() float64 {
	if c.residual > ridge {
		return math.Sqrt(c.residual)
	}
	return math.Sqrt(ridge)
}

// update compares a candidate with the picks that it has not met, by forward substitution.
func (g *Greedy) update(c *candidate) error {
	known, row := len(c.row), c.row[:len(g.window)]
	if known == len(row) {
		return nil
	}
	if err := g.similarities(row[known:], c.index, g.window[known:]); err != nil {
		return err
	}
	residual := c.residual
	var sums [dense.DotsAtOnce]float64
	for first := known; first < len(row); first += len(sums) {
		block := g.factor[first:min(first+len(sums), len(row))]
		dense.Dots(sums[:len(block)], row[:first], block)
		solved := row[first:][:len(block)]
		for a, pick := range block {
			x := solved[a] - sums[a]
			for b, entry := range pick[first:][:a] {
				x -= entry * solved[b]
			}
			x *= g.inverse[first+a]
			solved[a] = x
			residual -= x * x
		}
	}
	c.row, c.residual = row, residual
	return nil
}

// pick adds a candidate that is up to date to the window.
func (g *Greedy) pick(c *candidate) {
	c.picked = true
	g.bounds.remove(c.index)
	if g.depth == 0 {
		return
	}
	g.window = append(g.window, c.index)
	g.factor = append(g.factor, append(c.row, c.root()))
	g.inverse = append(g.inverse, 1/c.root())
	if len(g.window) > g.depth {
		g.slide()
	}
}

// A turn is a plane rotation.
type turn struct{ cos, sin float64 }

// slide drops the oldest pick. Rotations fold its column of C into the others,
// and what they cannot fold of a candidate's row returns to its residual.
func (g *Greedy) slide() {
	g.turns = g.turns[:0]
	for a, row := range g.factor[1:] {
		rest := g.fold(row[:a+1])
		root := math.Sqrt(row[a+1]*row[a+1] + rest*rest)
		g.turns = append(g.turns, turn{row[a+1] / root, rest / root})
		row[a] = root
		g.factor[a], g.inverse[a] = row[:a+1], 1/root
	}
	g.window = slices.Delete(g.window, 0, 1)
	g.factor, g.inverse = g.factor[:g.depth], g.inverse[:g.depth]
	for i := range g.seen {
		c := &g.seen[i]
		if c.picked || len(c.row) == 0 {
			continue
		}
		g.fold(c.row)
		c.row = c.row[:len(c.row)-1]
		c.residual = 1 - dense.Dot(c.row, c.row)
		g.bounds.set(c.index, g.Qualities[c.index]*c.root())
	}
}

// fold rotates a row's first entry against each later one, which moves down a
// place. It returns what is left of the first.
func (g *Greedy) fold(row []float64) (rest float64) {
	rest = row[0]
	for a, x := range row[1:] {
		t := g.turns[a]
		row[a], rest = t.cos*x+t.sin*rest, t.cos*rest-t.sin*x
	}
	return rest
}
