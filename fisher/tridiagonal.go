package fisher

import "github.com/dppfit/dppfit/internal/dense"

// A fit stops once its gains are slight, often on a plateau where a few
// directions still curve slightly the wrong way. A ridge on J's diagonal makes
// up for that. It is in the units of the preconditioner, where J is near one.
const (
	leastRidge = 1. / 1024
	mostRidge  = 1. / 8
)

// A tridiagonal is a block tridiagonal matrix T that grows a block at a time.
// It keeps cᵀ(T + ridge·I)⁻¹c for some rows c that lie in the first block.
type tridiagonal struct {
	engine     *dense.Engine
	c          dense.Matrix
	links, own []dense.Matrix // each block's link from the one before, and its diagonal

	// ridge is 0 if T is positive definite. Otherwise half of it is enough to
	// make T so, which keeps every eigenvalue clear of zero.
	ridge       float64
	whole, half elimination
	sums        [][]float64 // after no blocks, one block, and so on
}

// An elimination is where a block LDLᵀ factorisation has got to.
type elimination struct {
	inverse dense.Matrix // of the last block of D
	solved  dense.Matrix // what is left of c, times that inverse
}

func newTridiagonal(engine *dense.Engine, c dense.Matrix, ridge float64) *tridiagonal {
	return &tridiagonal{engine: engine, c: c, ridge: ridge, sums: [][]float64{make([]float64, c.Rows)}}
}

// add appends a block, and reports whether the largest ridge is enough.
// A shift leaves a Krylov space as it is, so a larger ridge needs no new blocks.
func (t *tridiagonal) add(link, own dense.Matrix) bool {
	t.links, t.own = append(t.links, link), append(t.own, own)
	for len(t.sums) <= len(t.own) {
		block := len(t.sums) - 1
		if (t.ridge == 0 || t.pivot(&t.half, block, t.ridge/2)) && t.pivot(&t.whole, block, t.ridge) {
			c := t.c
			if block > 0 {
				c = product(t.engine, t.whole.solved, t.links[block])
			}
			t.whole.solved = product(t.engine, c, t.whole.inverse)
			sums := diagonalOf(t.whole.solved, c)
			dense.Axpy(1, t.sums[block], sums)
			t.sums = append(t.sums, sums)
		} else if t.ridge, t.sums = max(leastRidge, 2*t.ridge), t.sums[:1]; t.ridge > mostRidge {
			return false
		}
	}
	return true
}

// pivot inverts the next block of D, and reports whether it is positive definite.
func (t *tridiagonal) pivot(e *elimination, block int, ridge float64) (ok bool) {
	d := t.own[block].Clone()
	for i := range d.Rows {
		d.Row(i)[i] += ridge
	}
	if block > 0 {
		link := t.links[block]
		t.engine.MulLower(d, -1, link, dense.T, product(t.engine, e.inverse, link), dense.N, 1)
	}
	_, ok = t.engine.InvertSPD(d)
	e.inverse = d
	return ok
}
