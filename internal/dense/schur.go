package dense

import "math"

// leastRemainder is the share of its L_ii that a complement must leave to each item.
// The minors of one that leaves less could not be told from singular ones.
const leastRemainder = 1e-4

// A complement is the Schur complement of some items in a matrix, with a sum of the
// inverses of its minors. Its rows keep their numbers, so only those past the pivot hold anything.
type complement struct {
	l, g   Matrix  // lower triangles
	weight float64 // of the subsets in g

	pivot    int       // the item that was eliminated last
	diagonal float64   // its entry
	factors  []float64 // its column, over that entry
	buffer   []float64
}

// canEliminate reports whether the complement of one more item would keep enough digits of the original matrix.
func (s *complement) canEliminate(p int, original Matrix) bool {
	d := s.l.At(p, p)
	ok := d > rounding(1, d) && d <= math.MaxFloat64
	for i := p + 1; i < s.l.Rows && ok; i++ {
		entry := s.l.At(i, p)
		ok = s.l.At(i, i)-entry/d*entry > leastRemainder*original.At(i, i)
	}
	return ok
}

// eliminate makes s the complement of item p in its parent, with an empty sum.
func (s *complement) eliminate(p int, parent *complement) {
	n := parent.l.Rows
	space := Carve(&s.buffer, 2*n+1, n)
	s.l, s.g, s.factors = space.View(0, 0, n, n), space.View(n, 0, n, n), space.Row(2*n)
	s.pivot, s.diagonal, s.weight = p, parent.l.At(p, p), 0
	for i := p + 1; i < n; i++ {
		from := parent.l.Row(i)
		s.factors[i] = from[p] / s.diagonal
		complementRow(s.l.Row(i)[p+1:i+1], s.g.Row(i)[p+1:], from[p+1:], s.factors[p+1:], from[p])
	}
}

// addTo adds s's sum to its parent's, as that of the subsets with the pivot. With c times
// their weight w, f the factors and G the sum, that is the block
//
//	[cw/L_pp + fᵀGf, −fᵀG; −Gf, G]
func (s *complement) addTo(parent *complement, c float64) {
	n, p, f := s.l.Rows, s.pivot, s.factors
	gf := s.l.Row(n - 1) // the complement is no longer needed
	for i := p + 1; i < n; i++ {
		gf[i] = foldRow(s.g.Row(i)[p+1:i+1], parent.g.Row(i)[p+1:], f[p+1:], gf[p+1:], f[i])
	}
	for i := p + 1; i < n; i++ {
		parent.g.Row(i)[p] -= gf[i]
	}
	parent.g.Row(p)[p] += c*s.weight/s.diagonal + dot(f[p+1:n], gf[p+1:])
	parent.weight += s.weight
}
