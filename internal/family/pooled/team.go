package pooled

import (
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/parallel"
)

// A team is some threads, each with scratch space. The work of a root is shared
// among them, and all below a bundle is done by the worker that took it.
type team struct {
	pool    *parallel.Pool
	workers []*worker
}

type worker struct {
	alone    *team // of this worker only
	engine   *dense.Engine
	product  product
	parts    dense.Matrix
	together []float64 // all zero between uses

	partSpace, termSpace, slopeSpace space
}

// newTeam returns a team on a pool, which may be nil.
func newTeam(pool *parallel.Pool) *team {
	t := &team{pool: pool}
	for range pool.Threads() {
		w := &worker{engine: dense.NewEngine(1)}
		w.alone = &team{workers: []*worker{w}}
		t.workers = append(t.workers, w)
	}
	return t
}

func (t *team) each(pieces int, do func(piece int, w *worker)) {
	t.pool.Run(pieces, parallel.Func(func(piece, w int) { do(piece, t.workers[w]) }))
}

// A space is memory for one matrix at a time.
type space []float64

// matrix returns a matrix whose entries are undefined.
func (s *space) matrix(rows, cols int) dense.Matrix {
	*s = resized(*s, rows*cols)
	return dense.FromSlice(rows, cols, *s)
}
