package rank

import (
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/score"
)

// Singular values of a system whose columns have length 1 are zero below the
// first of these and nonzero above the second. Between them there is no clear gap.
const (
	zeroBelow    = 1e-12
	nonzeroAbove = 1e-9

	noiseMargin = 10     // times the bound on rounding, which is only of first order
	underflow   = 1e-100 // a column so short would lose its square
)

// A system is the equations tr(C_A⁻¹H_A) = constant of some subsets A. Its
// unknowns are numbered: i·n + j for H_ij with i ≥ j, and then n² + s for the
// constant of stratum s. Those known to be zero are left out.
type system struct {
	*problem
	known []bool

	unknowns []int
	column   map[int]int
	terms    []term
	rows     int
	minor    score.Minor
}

type term struct {
	row, column int
	value, err  float64
}

// newSystem knows the entries that enter no score. It takes the scale away by
// setting the first constant to zero.
func newSystem(p *problem) *system {
	s := &system{problem: p, known: make([]bool, p.N*p.N+len(p.strata)), column: map[int]int{}}
	for u, d := range p.Distances {
		s.known[u] = int(d) >= p.largest
	}
	s.known[s.constant(0)] = p.scale > 0
	return s
}

func (s *system) entry(i, j int) int { return max(i, j)*s.N + min(i, j) }

func (s *system) constant(stratum int) int { return s.N*s.N + stratum }

func (s *system) reset() {
	for _, u := range s.unknowns {
		delete(s.column, u)
	}
	s.unknowns, s.terms, s.rows = s.unknowns[:0], s.terms[:0], 0
}

func (s *system) columnOf(unknown int) int {
	c, ok := s.column[unknown]
	if !ok {
		c = len(s.unknowns)
		s.column[unknown], s.unknowns = c, append(s.unknowns, unknown)
	}
	return c
}

// add adds the equation of a subset, unless its minor is too near to singular.
func (s *system) add(items []int) bool {
	ok := s.minor.Invert(s.C, items)
	if !ok {
		return false
	}
	for a, i := range items {
		for b, j := range items[:a+1] {
			if u, x := s.entry(i, j), s.minor.Inverse.At(a, b); x != 0 && !s.known[u] {
				times := 2.0
				if a == b {
					times = 1
				}
				s.terms = append(s.terms, term{s.rows, s.columnOf(u), times * x, times * s.minor.Error.At(a, b)})
			}
		}
	}
	if u := s.constant(s.stratumOf(len(items))); !s.known[u] {
		s.terms = append(s.terms, term{s.rows, s.columnOf(u), -1, 0})
	}
	s.rows++
	return true
}

// columns returns the columns as the rows of a matrix, scaled to length 1, and
// their lengths before. A singular value above floor cannot be due to rounding.
func (s *system) columns() (m dense.Matrix, lengths []float64, floor float64) {
	m, lengths = dense.New(len(s.unknowns), s.rows), make([]float64, len(s.unknowns))
	for _, t := range s.terms {
		lengths[t.column] = max(lengths[t.column], math.Abs(t.value))
	}
	for _, t := range s.terms { // the square of a weak correlation could underflow
		m.Set(t.column, t.row, t.value/lengths[t.column])
	}
	for c := range lengths {
		if norm := math.Sqrt(dense.Dot(m.Row(c), m.Row(c))); norm > 0 {
			dense.Scale(1/norm, m.Row(c))
			lengths[c] *= norm
		} else {
			lengths[c] = 1
		}
	}
	var noise float64
	for _, t := range s.terms {
		e := t.err / lengths[t.column]
		noise += e * e
	}
	return m, lengths, max(nonzeroAbove, noiseMargin*math.Sqrt(noise))
}

// triangular returns the R of a QR factorisation of the columns, which it
// overwrites. Modified Gram–Schmidt gives as good an R as Householder's method.
func triangular(columns dense.Matrix) dense.Matrix {
	r := dense.New(columns.Rows, columns.Rows)
	for a := range columns.Rows {
		q := columns.Row(a)
		norm := math.Sqrt(dense.Dot(q, q))
		if norm < underflow {
			continue
		}
		r.Set(a, a, norm)
		dense.Scale(1/norm, q)
		for b := a + 1; b < columns.Rows; b++ {
			v := dense.Dot(q, columns.Row(b))
			r.Set(a, b, v)
			dense.Axpy(-v, q, columns.Row(b))
		}
	}
	return r
}

// onlyZero reports whether zero is clearly the system's only solution.
func (s *system) onlyZero() bool {
	if s.rows < len(s.unknowns) {
		return false
	}
	columns, _, floor := s.columns()
	r := triangular(columns)
	var sum float64 // the smallest singular value is at least 1/‖R⁻¹‖_F
	x := make([]float64, r.Rows)
	for b := range x {
		x[b] = 1 / r.At(b, b)
		for a := b - 1; a >= 0; a-- {
			x[a] = -score.Dot(x[a+1:b+1], r.Row(a)[a+1:]) / r.At(a, a)
		}
		sum += score.Dot(x[:b+1], x)
	}
	return 1/math.Sqrt(sum) > floor
}

// minorCost is the number of operations that inverting a minor takes.
func minorCost(size int) float64 { return 4*cube(size) + 40*float64(size*size) + 100 }
