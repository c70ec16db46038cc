package infer

import (
	"context"
	"errors"
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/parallel"
)

// maxKept is the most entries of a kernel that a Completion keeps between steps.
const maxKept = 1 << 24

// A Completion is a subset A that grows, and the weight of each item to come next.
// One goroutine uses it at a time.
type Completion struct {
	m *Mixture
	minors
	items     []int32
	residuals [][]float64           // det L_{A∪i}/det L_A, for each kernel and each item of the core
	exposures [][]float64           // of the residuals to rounding: see noise
	kept      []map[int32][]float64 // rows of each kernel over the core
	tiles     []tile                // one for each thread
	scores    []float64
	sum, row  []float64 // over the core
}

// Completion returns scratch space for completions. Start comes first.
func (m *Mixture) Completion() *Completion {
	n := len(m.core)
	c := &Completion{m: m, scores: make([]float64, m.len()), sum: make([]float64, n), row: make([]float64, n)}
	for range m.views {
		c.residuals, c.exposures = append(c.residuals, make([]float64, n)), append(c.exposures, make([]float64, n))
		c.kept = append(c.kept, map[int32][]float64{})
	}
	return c
}

// Start makes A the given items, which are distinct. The pool may be nil.
func (c *Completion) Start(ctx context.Context, pool *parallel.Pool, given []int32) error {
	singular, err := c.reset(c.m, given)
	if err != nil {
		return err
	}
	if singular == len(c.factors) {
		return ErrImpossible
	}
	c.items = append(c.items[:0], given...)
	c.tiles = append(c.tiles, make([]tile, max(0, pool.Threads()-len(c.tiles)))...)
	core, width := c.m.core, tileWidth(len(given))
	for part := range c.factors {
		clear(c.kept[part])
		if !math.IsInf(c.factors[part].logDet, -1) {
			pool.Run((len(core)+width-1)/width, parallel.Func(func(piece, worker int) {
				if ctx.Err() == nil {
					c.solve(&c.tiles[worker], part, piece*width, min((piece+1)*width, len(core)))
				}
			}))
		}
	}
	return ctx.Err()
}

// solve finds the residuals of a run of the core.
func (c *Completion) solve(t *tile, part, from, to int) {
	v, f, items, exposure := c.m.views[part], &c.factors[part], c.m.core[from:to], c.exposures[part][from:to]
	y := t.solve(c.residuals[part][from:to], v, f, items)
	for s, i := range items {
		exposure[s] = v.diagonal[i]
	}
	for a := range f.linked {
		t.addSquares(exposure, f.gain(v, a), y.Row(a))
	}
}

// Add puts one more item in A, by one step of each Cholesky factorisation.
func (c *Completion) Add(item int32) error {
	c.items = append(c.items, item)
	for part, v := range c.m.views {
		f := &c.factors[part]
		if math.IsInf(f.logDet, -1) {
			continue
		}
		switch err := f.add(v, item); {
		case errors.Is(err, ErrImpossible):
			f.logDet = math.Inf(-1)
		case err != nil:
			return err
		case v.isLinked(item):
			c.project(part)
		}
	}
	return nil
}

// project takes the newest item out of the residuals. The new row of the
// Cholesky factor is the last row of C⁻¹ times L_{A·}, so no earlier one is stored.
func (c *Completion) project(part int) {
	f := &c.factors[part]
	last := make([]float64, len(f.linked))
	last[len(last)-1] = 1
	clear(c.sum)
	for a := len(last) - 1; a >= 0; a-- {
		if row := f.row(a); last[a] != 0 {
			last[a] /= row[a]
			axpy(-last[a], row[:a], last[:a])
			dense.Axpy(last[a], c.entries(part, f.linked[a]), c.sum)
		}
	}
	dense.MulTo(c.row, c.sum, c.sum)
	dense.Axpy(-1, c.row, c.residuals[part])
	dense.Axpy(f.gain(c.m.views[part], len(last)-1), c.row, c.exposures[part])
}

// entries returns an item's row of one kernel over the core.
func (c *Completion) entries(part int, item int32) []float64 {
	row, ok := c.kept[part][item]
	if !ok {
		if row = c.row; len(c.kept)*(len(c.kept[part])+1)*len(row) <= maxKept {
			row = make([]float64, len(row))
			c.kept[part][item] = row
		}
		c.m.views[part].row(row, item, c.m.core)
	}
	return row
}

// Scores returns a number for each item, in proportion to the probability of A
// with that item. It is zero for the items of A, and valid until the next call.
func (c *Completion) Scores() []float64 {
	clear(c.scores)
	clear(c.sum)
	c.weigh(c.m, len(c.items)+1)
	for part, w := range c.weights {
		if w == 0 {
			continue
		}
		v, k := c.m.views[part], len(c.factors[part].linked)
		dense.Axpy(w, v.diagonal, c.scores)
		full, least := k == v.linkedRank, noise(k)
		for t, left := range c.residuals[part] {
			if left > least*c.exposures[part][t] && (!full || !v.isLinked(c.m.core[t])) {
				c.sum[t] += w * left
			}
		}
	}
	for t, i := range c.m.core {
		c.scores[i] = c.sum[t]
	}
	for _, i := range c.items {
		c.scores[i] = 0
	}
	return c.scores
}
