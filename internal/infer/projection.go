package infer

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/dppfit/dppfit/internal/dense"
)

// A projection draws from the DPP that projects on some columns of an orthonormal U.
//
// The next item has a probability in proportion to the squared length of its
// row, less the part that earlier items span. So it is proposed by its whole
// length and accepted by the share that is left, at a cost that does not depend
// on the number of items.
type projection struct {
	u       dense.Matrix
	items   []int32                 // the item of each row
	columns []atomic.Pointer[alias] // each made when it is first chosen
}

func newProjection(u dense.Matrix, items []int32) *projection {
	return &projection{u, items, make([]atomic.Pointer[alias], u.Cols)}
}

// draw appends an item for each of s.columns to dst.
func (p *projection) draw(dst []int32, s *Scratch) ([]int32, error) {
	k, start := len(s.columns), len(dst)
	s.numbers = slices.Grow(s.numbers[:0], k*(k+3))[:k*(k+3)]
	x, y, sum := s.numbers[:k], s.numbers[k:2*k], s.numbers[2*k:3*k]
	basis := s.numbers[3*k:] // orthonormal rows, for what the items so far do not span
	clear(basis)
	for a := range k {
		basis[a*k+a] = 1
	}
	for left, misses := k, 0; left > 0; {
		row := p.column(s.columns[s.rng.IntN(k)]).draw(s.rng)
		var whole, rest float64
		u := p.u.Row(row)
		for a, c := range s.columns {
			x[a] = u[c]
			whole += u[c] * u[c]
		}
		for b := range left {
			y[b] = dot(basis[b*k:][:k], x)
			rest += y[b] * y[b]
		}
		if s.rng.Float64()*whole >= rest || slices.Contains(dst[start:], p.items[row]) {
			if misses++; misses > 1000*k { // each proposal has a chance of at least 1/k
				return dst, errors.New("the kernel's eigenvectors are not orthogonal")
			}
			continue
		}
		dst, misses = append(dst, p.items[row]), 0
		dropDirection(basis, y[:left], sum, math.Sqrt(rest))
		left--
	}
	return dst, nil
}

// dropDirection reflects the rows of basis so that the last one is the
// direction with the coordinates y, of the given length, and the others are orthogonal to it.
func dropDirection(basis, y, sum []float64, length float64) {
	k, last := len(sum), len(y)-1
	if last == 0 {
		return
	}
	y[last] += math.Copysign(length, y[last])
	clear(sum)
	for b, v := range y {
		axpy(v, basis[b*k:][:k], sum)
	}
	beta := -1 / (length * math.Abs(y[last]))
	for b, v := range y[:last] {
		axpy(beta*v, sum, basis[b*k:][:k])
	}
}

// axpy is dense.Axpy, without the cost of a call on short vectors.
func axpy(alpha float64, x, y []float64) {
	if len(x) > 16 {
		dense.Axpy(alpha, x, y)
		return
	}
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

// column returns the law of the rows by their squares in one column.
func (p *projection) column(c int32) alias {
	if a := p.columns[c].Load(); a != nil {
		return *a
	}
	weights := make([]float64, p.u.Rows)
	for i := range weights {
		weights[i] = p.u.At(i, int(c)) * p.u.At(i, int(c))
	}
	a := newAlias(weights)
	p.columns[c].Store(&a)
	return a
}

// An alias table draws from fixed weights in constant time, by Walker's method.
type alias []aliasCell

type aliasCell struct {
	keep  float64 // the chance that the cell gives its own index
	other int
}

func newAlias(weights []float64) alias {
	var total float64
	for _, w := range weights {
		total += w
	}
	n := len(weights)
	cells, order := make(alias, n), make([]int, n)
	light, heavy := 0, n // order[:light] are under the mean, and order[heavy:] are not
	for i, w := range weights {
		if cells[i] = (aliasCell{w / total * float64(n), i}); cells[i].keep < 1 {
			order[light] = i
			light++
		} else {
			heavy--
			order[heavy] = i
		}
	}
	for next := 0; next < heavy && heavy < n; next++ {
		taker, giver := &cells[order[next]], &cells[order[heavy]]
		taker.other = order[heavy]
		if giver.keep -= 1 - taker.keep; giver.keep < 1 {
			heavy++
		}
	}
	return cells
}

func (a alias) draw(rng *rand.Rand) int {
	i := rng.IntN(len(a))
	if rng.Float64() < a[i].keep {
		return i
	}
	return a[i].other
}
