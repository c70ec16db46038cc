package rank

import (
	"iter"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/score"
)

// closedForm solves the problems whose rank follows from the pattern of the correlations.
func (p *problem) closedForm() (solution, bool) {
	switch {
	case len(p.strata) == 1 && p.strata[0].lo == 0:
		// The empty subset makes the constant 0. Then each shortest path, the
		// shorter first, forces H to vanish between its ends.
		return solution{lower: p.live, upper: p.live, method: Exact}, true
	case p.largest <= 2:
		return p.upToPairs(), true
	}
	return p.equalCorrelations()
}

// upToPairs solves the problem for its sizes up to 2. A linked pair has an entry
// of its own, so it adds one to the rank. The rest is a system in the diagonal.
func (p *problem) upToPairs() solution {
	empty, single, pair := p.stratumOf(0), p.stratumOf(1), p.stratumOf(2)
	links := 0
	if pair >= 0 {
		for _, d := range p.Distances {
			if d == 1 {
				links++
			}
		}
		links /= 2
	}
	type null struct {
		diagonal []float64
		constant float64 // of the pairs
	}
	var nulls []null
	rank := p.N + links - p.scale
	switch complete := links == score.Triangle(p.N-1); {
	case single < 0 && pair < 0:
		return solution{method: Exact}
	case single < 0:
		rank = p.N + links - 1
		for _, side := range p.bipartitions() {
			nulls = append(nulls, null{side, 0})
		}
	case pair < 0 || !complete || pair == empty:
		// A pair without a link ties the constant of the pairs to that of the items.
	case pair == single:
		nulls = []null{{slices.Repeat([]float64{1}, p.N), 1}}
	default:
		nulls = []null{{make([]float64, p.N), 1}}
	}
	rank -= len(nulls)
	return solution{lower: rank, upper: rank, method: Exact, further: func(yield func([]Entry) bool) {
		for _, v := range nulls {
			if !yield(p.alongPairs(v.diagonal, v.constant)) {
				return
			}
		}
	}}
}

// alongPairs completes a diagonal h so that each linked pair has the given
// constant: (h_i + h_j − 2 c H_ij)/(1 − c²).
func (p *problem) alongPairs(h []float64, constant float64) (entries []Entry) {
	for i := range p.N {
		for j, c := range p.C.Row(i)[:i] {
			if v := h[i] + h[j] - constant*(1-c*c); c != 0 && v != 0 {
				entries = append(entries, Entry{i, j, v / (2 * c)})
			}
		}
		if h[i] != 0 {
			entries = append(entries, Entry{i, i, h[i]})
		}
	}
	return entries
}

// bipartitions returns a basis of the h with h_i + h_j = 0 for all pairs without
// a link: ±1 on each bipartite component of the graph of those pairs.
func (p *problem) bipartitions() (sides [][]float64) {
	seen := make([]bool, p.N)
	for first := range p.N {
		if seen[first] {
			continue
		}
		side, bipartite := make([]float64, p.N), true
		side[first], seen[first] = 1, true
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			i := queue[0]
			for j := range p.N {
				switch {
				case p.Distance(i, j) <= 1:
				case !seen[j]:
					side[j], seen[j], queue = -side[i], true, append(queue, j)
				case side[j] == side[i]:
					bipartite = false
				}
			}
		}
		if bipartite {
			sides = append(sides, side)
		}
	}
	return sides
}

// dual returns the problem of the complements, whose kernel is C⁻¹, if their
// sizes are the smaller and the inverse is accurate. It has the same rank.
func (p *problem) dual(work *budget) *problem {
	if 2*p.sizeFrom(3) <= p.N || !work.affords(minorCost(p.N)) {
		return nil
	}
	work.spend(minorCost(p.N))
	var m score.Minor
	ok := m.Invert(p.C, score.UpTo(p.N))
	if !ok || m.Accuracy > score.Negligible {
		return nil
	}
	c := dense.New(p.N, p.N)
	for i := range p.N {
		for j := range i + 1 {
			v := m.Inverse.At(i, j) / math.Sqrt(m.Inverse.At(i, i)*m.Inverse.At(j, j))
			c.Set(i, j, v)
			c.Set(j, i, v)
		}
	}
	var strata []stratum
	for _, s := range slices.Backward(p.strata) {
		strata = append(strata, stratum{p.N - s.hi, p.N - s.lo})
	}
	return newProblem(c, strata, p.scale > 0)
}

// fromDual carries the dual's solution back: a null direction H of C⁻¹ gives C H C.
func (p *problem) fromDual(d *problem, s solution) solution {
	theirs := s.further
	s.further = func(yield func([]Entry) bool) {
		var m score.Minor
		m.Invert(p.C, score.UpTo(p.N))
		for entries := range d.withinComponents(theirs) {
			if !yield(p.sandwich(entries, m.Inverse)) {
				return
			}
		}
	}
	return s
}

// withinComponents adds to some directions the entries that a path joins, but none short enough.
func (p *problem) withinComponents(further iter.Seq[[]Entry]) iter.Seq[[]Entry] {
	return func(yield func([]Entry) bool) {
		for i := range p.N {
			for j := range i {
				if !p.enters(i, j) && p.Distance(i, j) != score.Apart && !yield([]Entry{{i, j, 1}}) {
					return
				}
			}
		}
		if further != nil {
			further(yield)
		}
	}
}

// sandwich returns C D H D C, where D² is the diagonal of the inverse.
func (p *problem) sandwich(h []Entry, inverse dense.Matrix) (entries []Entry) {
	right := dense.New(p.N, p.N) // D H D C
	for _, e := range h {
		v := e.Value * math.Sqrt(inverse.At(e.I, e.I)*inverse.At(e.J, e.J))
		dense.Axpy(v, p.C.Row(e.J), right.Row(e.I))
		if e.I != e.J {
			dense.Axpy(v, p.C.Row(e.I), right.Row(e.J))
		}
	}
	row := make([]float64, p.N)
	for i := range p.N {
		clear(row)
		for x, c := range p.C.Row(i) {
			dense.Axpy(c, right.Row(x), row)
		}
		for j, v := range row[:i+1] {
			if v != 0 {
				entries = append(entries, Entry{i, j, v})
			}
		}
	}
	return entries
}
