package infer

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/parallel"
)

// maxKept is the most entries of a kernel that a Completion keeps between steps.
const maxKept = 1 << 24

// completion is the Completion of kernels.
type completion struct {
	m *mixture
	minors
	items       []int32
	core        []int32               // the candidates that interact
	residuals   [][]float64           // det L_{A∪i}/det L_A, for each kernel and each item of the core
	errorScales [][]float64           // of the residuals to rounding: see roundingShare
	kept        []map[int32][]float64 // rows of each kernel over the core
	tiles       []tile                // one for each thread
	scores      []float64
	sum, row    []float64 // over the core
}

func (m *mixture) Completion() Completion {
	n := len(m.views)
	c := &completion{m: m, scores: make([]float64, m.len()), residuals: make([][]float64, n), errorScales: make([][]float64, n)}
	for range n {
		c.kept = append(c.kept, map[int32][]float64{})
	}
	return c
}

func (c *completion) Start(ctx context.Context, pool *parallel.Pool, given, among []int32) error {
	singular, err := c.reset(c.m, given)
	if err != nil {
		return err
	}
	if singular == len(c.factors) {
		return ErrImpossible
	}
	c.items = append(c.items[:0], given...)
	c.tiles = append(c.tiles, make([]tile, max(0, pool.Threads()-len(c.tiles)))...)
	c.core = c.m.core
	if among != nil {
		c.core = slices.DeleteFunc(slices.Clone(among), func(i int32) bool { return !Holds(c.m.core, i) })
	}
	core, width := c.core, tileWidth(len(given))
	for part := range c.factors {
		clear(c.kept[part])
		c.residuals[part], c.errorScales[part] = resized(c.residuals[part], len(core)), resized(c.errorScales[part], len(core))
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
func (c *completion) solve(t *tile, part, from, to int) {
	v, f, items, errorScale := c.m.views[part], &c.factors[part], c.core[from:to], c.errorScales[part][from:to]
	y := t.solve(c.residuals[part][from:to], v, f, items)
	for s, i := range items {
		errorScale[s] = v.diagonal[i]
	}
	for a := range f.linked {
		t.addSquares(errorScale, f.gain(v, a), y.Row(a))
	}
}

// Add takes one step of each Cholesky factorisation.
func (c *completion) Add(item int32) error {
	c.items = append(c.items, item)
	for part, v := range c.m.views {
		f := &c.factors[part]
		if math.IsInf(f.logDet, -1) {
			continue
		}
		err := f.add(v, item)
		switch {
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
func (c *completion) project(part int) {
	f := &c.factors[part]
	last := make([]float64, len(f.linked))
	last[len(last)-1] = 1
	c.sum, c.row = resized(c.sum, len(c.core)), resized(c.row, len(c.core))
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
	dense.Axpy(f.gain(c.m.views[part], len(last)-1), c.row, c.errorScales[part])
}

// entries returns an item's row of one kernel over the core.
func (c *completion) entries(part int, item int32) []float64 {
	row, ok := c.kept[part][item]
	if !ok {
		row = c.row
		if len(c.kept)*(len(c.kept[part])+1)*len(row) <= maxKept {
			row = make([]float64, len(row))
			c.kept[part][item] = row
		}
		c.m.views[part].row(row, item, c.core)
	}
	return row
}

func (c *completion) Scores() []float64 {
	clear(c.scores)
	c.weigh(c.m, len(c.items)+1)
	for part, w := range c.weights {
		if w != 0 {
			dense.Axpy(w, c.m.views[part].diagonal, c.scores)
		}
	}
	for _, i := range c.core {
		c.scores[i] = 0
	}
	for part, w := range c.weights {
		if w == 0 {
			continue
		}
		v, k := c.m.views[part], len(c.factors[part].linked)
		full, least := k == v.linkedRank, roundingShare(k)
		for t, left := range c.residuals[part] {
			if left > least*c.errorScales[part][t] && (!full || !v.isLinked(c.core[t])) {
				c.scores[c.core[t]] += w * left
			}
		}
	}
	for _, i := range c.items {
		c.scores[i] = 0
	}
	return c.scores
}
