package infer

import (
	"errors"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// eigenvectors are orthonormal columns with a row for each item, of which a
// draw has chosen s.columns.
type eigenvectors interface {
	// width returns the length of the vectors that stand for items.
	width(s *Scratch) int
	// start fills basis with a row for each chosen column. Its product with an
	// item's vector is that item's entry in the column, up to the item's own scale.
	start(basis []float64, s *Scratch)
	// propose draws an item in proportion to a bound on the squared length of
	// its row. It returns the item's vector, and the bound on that scale.
	propose(s *Scratch) (item int32, vector []float64, bound float64)
}

// mostMisses bounds the proposals for each column. Each has a chance of at least 1/n, so only a fault reaches it.
const mostMisses = 1000

// project appends a draw from the DPP that projects on the chosen columns to dst.
//
// The next item has a probability in proportion to the squared length of its
// row, less the part that earlier items span. So it is proposed by a fixed bound
// and accepted by the share that is left, at a cost that does not depend on the
// number of items.
func project(dst []int32, u eigenvectors, s *Scratch) ([]int32, error) {
	k, n, start := len(s.columns), u.width(s), len(dst)
	s.numbers = resized(s.numbers, (k+1)*n+k)
	sum, y := s.numbers[:n], s.numbers[n:][:k]
	basis := s.numbers[n+k:] // of what the items so far do not span
	u.start(basis, s)
	for left, misses := k, 0; left > 0; {
		item, vector, bound := u.propose(s)
		var rest float64
		for b := range left {
			y[b] = dot(basis[b*n:][:n], vector)
			rest += y[b] * y[b]
		}
		if !(s.Rand.Float64()*bound < rest) || slices.Contains(dst[start:], item) {
			misses++
			if misses > mostMisses*n {
				return dst, errors.New("the kernel's eigenvectors are not orthogonal")
			}
			continue
		}
		dst, misses = append(dst, item), 0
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
	if len(x) > shortVector {
		dense.Axpy(alpha, x, y)
		return
	}
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}
