package rank

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// listedItems is the most items whose subsets are listed for a structured kernel.
const listedItems = 11

// Structured is the family of a features or a network kernel, whose parameters
// are the log of each distinct L_ii and the strength t. Up to a constant, a
// subset's score is its count of each quality, and the slope s(A) of its minor in
// t. So t is identified unless s is a sum of one number for each item.
type Structured struct {
	structured.Kernel
	// Symmetric is set if the items are all alike, and t is known to show in
	// the subsets of any size from 2 to N − 2.
	Symmetric bool
	// The family's words for its strength and its qualities, and its sentence for the gauge of scale.
	Symbol, Qualities, Scale string
}

// Fisher returns the rank at the kernel. The sizes are possible and in order.
func (k Structured) Fisher(law likelihood.Law, sizes []int) Result {
	r, null := k.nullSpace(law, sizes)
	r.Directions, r.Findings = slices.Values(null), k.inWords(r, null, k.HidesStrength(law, sizes))
	return r
}

// HidesStrength reports whether no amount of data would show t. The information
// is always zero at t = 0, so that is judged inside the range.
func (k Structured) HidesStrength(law likelihood.Law, sizes []int) bool {
	_, most := k.Strength()
	const inside = 0.7 // of the range: clear of both ends, and no special value
	k.Kernel = k.With(k.Diagonal(), inside*most)
	_, null := k.nullSpace(law, sizes)
	return slices.ContainsFunc(null, movesStrength)
}

// nullSpace returns the rank, and the null directions with the scale first.
func (k Structured) nullSpace(law likelihood.Law, sizes []int) (r Result, null []Direction) {
	qualities := len(k.Diagonal())
	r = Result{Dimension: qualities + 1, Method: Exact}
	if law == likelihood.KDPP {
		r.Null.Scale = 1
		null = append(null, Direction{Kind: Scale, Qualities: diagonalEntries(slices.Repeat([]float64{1}, qualities))})
	}
	var unsettled int
	if k.Len() <= listedItems {
		null = append(null, k.listedNull(law, sizes, &r)...)
	} else {
		var more []Direction
		more, unsettled = k.reasonedNull(law, sizes, &r)
		null = append(null, more...)
	}
	r.Null.Further = len(null) - r.Null.Scale
	r.Upper = r.Dimension - len(null)
	r.Lower = r.Upper - unsettled
	if unsettled > 0 {
		r.Method = Bounds
	}
	return r, null
}

// listedNull returns the null directions beside scale, from the scores of all subsets.
func (k Structured) listedNull(law likelihood.Law, sizes []int, r *Result) (null []Direction) {
	scores := k.scores(law, k.subsetsOf(score.UpTo(k.Len()), nil, func(size int) bool {
		return law == likelihood.DPP || law == likelihood.NonEmpty && size > 0 || slices.Contains(sizes, size)
	}), k.slot, len(k.Diagonal()))
	vectors, gap := nullVectors(scores, k.gauge(law))
	r.Gap = &gap
	for _, v := range vectors {
		null = append(null, Direction{Kind: Further, Qualities: diagonalEntries(v[:len(v)-1]), Strength: v[len(v)-1]})
	}
	return null
}

// gauge returns the quality that is held in order to leave out the scale, or −1 if the law sees the scale.
func (k Structured) gauge(law likelihood.Law) int {
	if law != likelihood.KDPP {
		return -1
	}
	return max(0, slices.IndexFunc(k.Diagonal(), func(l float64) bool { return l > 0 }))
}

func diagonalEntries(values []float64) (entries []Entry) {
	for i, v := range values {
		if math.Abs(v) > zeroBelow {
			entries = append(entries, Entry{i, i, v})
		}
	}
	return entries
}

func (k Structured) slot(item int) int { return min(item, len(k.Diagonal())-1) }

// reasonedNull is listedNull for many items. It also counts the directions that it could not settle.
func (k Structured) reasonedNull(law likelihood.Law, sizes []int, r *Result) (null []Direction, unsettled int) {
	var present []int // places in the diagonal
	for i, l := range k.Diagonal() {
		if l > 0 {
			present = append(present, i)
		}
	}
	n := len(present) * k.Len() / len(k.Diagonal())
	between := func(low, high int) int {
		if law != likelihood.KDPP {
			return low
		}
		if at := slices.IndexFunc(sizes, func(size int) bool { return size >= low && size <= high }); at >= 0 {
			return sizes[at]
		}
		return 0
	}
	// Subsets that differ by one item compare its quality with another's. Only
	// those as large as a singular kernel's rank may be unable to.
	compared := between(1, n-1)
	for i, l := range k.Diagonal() {
		if (l == 0 || compared == 0) && i != k.gauge(law) {
			null = append(null, Direction{Kind: Further, Qualities: []Entry{{i, i, 1}}})
		}
	}
	if compared == k.Rank() && law == likelihood.KDPP || n == 1 {
		unsettled = max(0, len(present)-r.Null.Scale)
	}

	t, _ := k.Strength()
	switch size := between(2, n-2); {
	case t == 0 || between(2, n-1) == 0 || k.Rank() < 2:
		null = append(null, Direction{Kind: Further, Strength: 1})
	case k.Symmetric && size == 0: // the subsets that lack one item are all alike
		null = append(null, Direction{Kind: Further, Strength: 1})
	case k.Symmetric:
	case size > 0 && k.provesStrength(law, present, size):
		r.Method = Certified
	default:
		unsettled++
	}
	return null, unsettled
}

// provesStrength looks for subsets among which s is not a sum over items. They
// differ only in a few items: one, those most like it, and those least like it.
func (k Structured) provesStrength(law likelihood.Law, present []int, size int) bool {
	const anchors, varied = 8, 8
	for a := range min(anchors, len(present)) {
		anchor, likeness := present[a*len(present)/min(anchors, len(present))], make([]float64, k.Len())
		for _, i := range present {
			likeness[i] = math.Abs(k.Overlap(anchor, i))
		}
		items := slices.SortedStableFunc(slices.Values(present), func(i, j int) int { return cmp.Compare(likeness[j], likeness[i]) })
		if len(items) > varied {
			items = slices.Concat(items[:varied/2], items[len(items)-varied/2:], items[varied/2:len(items)-varied/2])
		}
		few := items[:min(varied, len(items))]
		fixed := items[len(few):min(len(items), len(few)+max(0, size-varied/2))]
		table := k.subsetsOf(few, fixed, func(s int) bool {
			return s == size || law != likelihood.KDPP && s >= 1 && s <= 3
		})
		column := func(item int) int { return slices.Index(few, item) }
		null, _ := nullVectors(k.scores(law, table, column, len(few)), -1)
		if !slices.ContainsFunc(null, func(v []float64) bool { return math.Abs(v[len(few)]) > nonzeroAbove }) {
			return true
		}
	}
	return false
}

// subsetsOf returns the subsets of a wanted size that hold all the fixed items and some of the few.
func (k Structured) subsetsOf(few, fixed []int, wanted func(size int) bool) *subset.Table {
	b := subset.NewBuilder(subset.Numbered(k.Len()))
	for mask := range uint(1) << len(few) {
		if !wanted(len(fixed) + bits.OnesCount(mask)) {
			continue
		}
		var items []int32
		for a, i := range slices.Concat(few, fixed) {
			if a >= len(few) || mask>>a&1 == 1 {
				items = append(items, int32(i))
			}
		}
		slices.Sort(items)
		b.Add(items, 1)
	}
	return b.Table()
}

// scores returns a row for each possible subset: its counts in the columns of its
// items, and then s. Each is taken less the first row that shares its normaliser.
func (k Structured) scores(law likelihood.Law, t *subset.Table, column func(item int) int, columns int) *mat.Dense {
	minors, slopes := make([]float64, t.Len()), make([]float64, t.Len())
	k.LogMinors(minors, t)
	structured.StrengthSlopes(slopes, k.Kernel, t)
	scores, first := mat.NewDense(max(t.Len(), columns+1), columns+1, nil), map[int][]float64{}
	for r := range t.Len() {
		if math.IsInf(minors[r], -1) {
			continue
		}
		row, stratum := scores.RawRowView(r), 0
		for _, i := range t.At(r) {
			if c := column(int(i)); c >= 0 {
				row[c]++
			}
		}
		row[columns] = slopes[r]
		if law == likelihood.KDPP {
			stratum = len(t.At(r))
		}
		if first[stratum] == nil {
			first[stratum] = slices.Clone(row)
		}
		floats.Sub(row, first[stratum])
	}
	return scores
}

// largeScores raises the bar for a singular value once the largest is so large that its rounding matters.
const largeScores = 1e-3

// nullVectors returns a basis of the vectors that the scores do not see, and
// that are zero in the held column, if there is one.
func nullVectors(scores *mat.Dense, held int) (null [][]float64, gap Gap) {
	rows, columns := scores.Dims()
	all := mat.NewDense(rows+1, columns, nil)
	all.Scale(1/math.Sqrt(float64(rows)), scores.Grow(1, 0))
	if held >= 0 {
		all.Set(rows, held, 1)
	}
	var svd mat.SVD
	var v mat.Dense
	svd.Factorize(all, mat.SVDThinV)
	svd.VTo(&v)
	values := svd.Values(nil)
	for c, sigma := range values {
		if sigma > nonzeroAbove*max(1, values[0]*largeScores) {
			gap.Kept = sigma
		} else {
			null, gap.Dropped = append(null, mat.Col(nil, c, &v)), max(gap.Dropped, sigma)
		}
	}
	return null, gap
}

func movesStrength(d Direction) bool { return math.Abs(d.Strength) > nonzeroAbove }
