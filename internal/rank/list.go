package rank

import (
	"iter"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/score"
)

// cheapListing is the cost up to which listing all subsets comes before a
// certificate. It covers ten items with any sizes.
const cheapListing = 3e7

func (p *problem) listingCost() float64 {
	rows, columns := p.subsets(), float64(p.live+len(p.strata))
	short := min(rows, columns)
	cost := 2*rows*columns*short + 40*columns*short*short + 100*rows*columns
	return cost + rows*minorCost(p.largest)
}

// list improves on some bounds by the singular values of the scores of all subsets.
func (p *problem) list(s solution, work *budget) solution {
	sys := newSystem(p)
	for i := range p.N {
		for j := range i + 1 {
			if p.enters(i, j) {
				sys.columnOf(sys.entry(i, j))
			}
		}
	}
	complete := true
	for _, stratum := range p.strata {
		for size := stratum.lo; size <= stratum.hi && work.affords(0); size++ {
			for items := range score.Combinations(p.N, size) {
				complete = sys.add(items) && complete
			}
		}
	}
	if sys.rows == 0 {
		return s
	}
	columns, lengths, floor := sys.columns()
	var m mat.Matrix
	if columns.Rows < columns.Cols {
		m = asMat(triangular(columns))
	} else {
		m = asMat(columns).T()
	}
	var svd mat.SVD
	ok := svd.Factorize(m, mat.SVDNone)
	if !ok {
		return s
	}
	// Each stratum's constant takes one singular value: the same as centring its scores.
	lower, upper, gap := -len(p.strata), -len(p.strata), &Gap{}
	for _, sigma := range svd.Values(nil) {
		if sigma > floor {
			lower, gap.Kept = lower+1, sigma
		} else {
			gap.Dropped = max(gap.Dropped, sigma)
		}
		if sigma >= zeroBelow {
			upper++
		}
	}
	s.lower = min(max(s.lower, lower), s.upper)
	if !complete {
		return s
	}
	s.upper = min(s.upper, max(upper, s.lower))
	s.gap, gap.Unclear = gap, s.upper-s.lower
	if s.lower == s.upper {
		s.method = Exact
	}
	s.further = sys.nullVectors(m, lengths, s.upper+len(p.strata))
	return s
}

// nullVectors yields the right singular vectors of m past its rank, as directions.
func (s *system) nullVectors(m mat.Matrix, lengths []float64, rank int) iter.Seq[[]Entry] {
	return func(yield func([]Entry) bool) {
		var svd mat.SVD
		ok := svd.Factorize(m, mat.SVDFullV)
		if !ok || rank == len(lengths) {
			return
		}
		var v mat.Dense
		svd.VTo(&v)
		for null := rank; null < len(lengths); null++ {
			var entries []Entry
			for c, u := range s.unknowns[:s.live] {
				if x := v.At(c, null); x != 0 {
					entries = append(entries, Entry{u / s.N, u % s.N, x / lengths[c]})
				}
			}
			if !yield(entries) {
				return
			}
		}
	}
}

func asMat(m dense.Matrix) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(m.General())
	return &d
}
