package full

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/subset"
)

// The counts of pairs give each |K_ij| of the marginal kernel, since cov(x_i, x_j) = −K_ij².
// They say nothing of signs, and a fit that starts with wrong ones stays there. Triples
// have them: the third cumulant of x_i, x_j and x_k is 2 K_ij K_jk K_ki.

const (
	// maxTripleBlock is the largest block whose triples are counted: they then take 36 MB.
	maxTripleBlock = 300
	// maxTriples bounds the counting to about a second. Past it, some subsets are left out.
	maxTriples = 1e9
	// A covariance is clear if it is so many standard errors from zero.
	clearErrors = 4
	// Triples tell of K only if the clear repulsions outnumber the clear attractions so many times.
	repulsionRatio = 4
	// They must also hold this share of the items' variances. Weaker kernels gain nothing from their triples.
	repulsionShare = 0.08
	// signPasses is how often each item is placed, and polishSteps how often each of its signs is.
	signPasses, polishSteps = 4, 5
	// strongLinks bounds the matrix whose eigenvector is found at each placing.
	strongLinks = 48
	// edgeGap keeps the eigenvalues of K from 0 and 1, and so those of L finite and positive.
	edgeGap = 0.01
)

// fromTriples returns the kernel that the moments of the subsets suggest. It returns
// nil unless repulsion is so clear that they can be trusted, as on baskets it is not.
func fromTriples(p family.Problem, diagonal *spectral.Kernel, block []int32) *spectral.Kernel {
	if len(block) < 3 || len(block) > maxTripleBlock {
		return nil
	}
	m := newMoments(p.Subsets(), block)
	if !m.repels() {
		return nil
	}
	m.countTriples()
	k := m.magnitudes()
	order := strongestFirst(k)
	for pass := range signPasses {
		for placed, v := range order {
			others := order
			if pass == 0 {
				others = order[:placed]
			}
			m.placeSigns(p.Work.Engine, k, v, others)
		}
	}

	// L = K(I − K)⁻¹ has the eigenvectors of K.
	values, vectors := p.Work.Engine.Eigen(k)
	lambda := slices.Clone(diagonal.Lambda())
	for a, i := range block {
		chance := min(max(values[a], edgeGap), 1-edgeGap)
		lambda[i] = chance / (1 - chance)
	}
	return spectral.FromSpectrum(p.Work, lambda, block, vectors)
}

// moments are those of the indicators x_a that a subset holds the block's item a.
type moments struct {
	subsets *subset.Table
	block   []int32
	mean    []float64
	cov     dense.Matrix
	triples []float64 // the mean of x_a x_b x_c for c < b < a, at tripleIndex
}

func tripleIndex(a, b, c int) int { return a*(a-1)*(a-2)/6 + b*(b-1)/2 + c }

func newMoments(t *subset.Table, block []int32) *moments {
	m := &moments{subsets: t, block: block, mean: make([]float64, len(block)), cov: pairCounts(t, block)}
	for a, i := range block {
		m.mean[a] = t.Frequencies()[i] / t.Total()
		for b := range a {
			cov := m.cov.At(a, b)/t.Total() - m.mean[a]*m.mean[b]
			m.cov.Set(a, b, cov)
			m.cov.Set(b, a, cov)
		}
		m.cov.Set(a, a, m.mean[a]*(1-m.mean[a]))
	}
	return m
}

// repels reports whether the clear repulsions are strong, and the attractions few.
func (m *moments) repels() bool {
	n := m.subsets.Total()
	if m.subsets.IsLaw() {
		n = family.LawDraws
	}
	var repulsions, attractions int
	var repelled, variance float64
	for a := range m.mean {
		variance += m.cov.At(a, a)
	}
	for a := range m.mean {
		for b, cov := range m.cov.Row(a)[:a] {
			both := m.cov.At(a, a) * m.cov.At(b, b)
			bar := clearErrors * math.Sqrt(both/n)
			// A fixed size alone gives independent items the covariance −both/variance.
			if excess := -cov - both/variance; excess > bar {
				repulsions++
				repelled += 2 * excess
			} else if cov > bar {
				attractions++
			}
		}
	}
	return repelled > repulsionShare*variance && repulsions > repulsionRatio*attractions
}

func (m *moments) countTriples() {
	var work float64
	for r := range m.subsets.Len() {
		work += math.Pow(float64(min(len(m.subsets.At(r)), len(m.block))), 3) / 6
	}
	m.triples = make([]float64, tripleIndex(len(m.block), 0, 0))
	var total float64
	eachInBlock(m.subsets, m.block, 1+int(work/maxTriples), func(places []int32, w float64) {
		total += w
		for x, a := range places {
			for y, b := range places[:x] {
				row := m.triples[tripleIndex(int(a), int(b), 0):]
				for _, c := range places[:y] {
					row[c] += w
				}
			}
		}
	})
	dense.Scale(1/total, m.triples)
}

// cumulant returns the third cumulant of three different items.
func (m *moments) cumulant(a, b, c int) float64 {
	high, low := max(a, b, c), min(a, b, c)
	return m.triples[tripleIndex(high, a+b+c-high-low, low)] - m.mean[a]*m.mean[b]*m.mean[c] -
		m.mean[a]*m.cov.At(b, c) - m.mean[b]*m.cov.At(a, c) - m.mean[c]*m.cov.At(a, b)
}

// magnitudes returns K with all its signs positive.
func (m *moments) magnitudes() dense.Matrix {
	k := dense.New(len(m.mean), len(m.mean))
	for a, mean := range m.mean {
		for b, cov := range m.cov.Row(a) {
			k.Set(a, b, math.Sqrt(max(0, -cov)))
		}
		k.Set(a, a, mean)
	}
	return k
}

// strongestFirst orders the items so that each is the most strongly linked to those before it.
func strongestFirst(k dense.Matrix) (order []int) {
	link := make([]float64, k.Rows)
	for range k.Rows {
		next := floats.MaxIdx(link)
		for b, entry := range k.Row(next) {
			link[b] += entry * entry
		}
		order, link[next] = append(order, next), math.Inf(-1)
	}
	return order
}

// placeSigns gives row v of K the signs s that agree best with its triples among
// some other items. They maximise sᵀMs, where M_jk weighs the evidence for s_j = s_k.
func (m *moments) placeSigns(engine *dense.Engine, k dense.Matrix, v int, others []int) {
	others = slices.DeleteFunc(slices.Clone(others), func(j int) bool { return j == v || k.At(v, j) == 0 })
	slices.SortStableFunc(others, func(i, j int) int { return cmp.Compare(math.Abs(k.At(v, j)), math.Abs(k.At(v, i))) })
	n := len(others)
	if n < 2 {
		return
	}
	evidence := dense.New(n, n)
	for x, i := range others {
		for y, j := range others[:x] {
			e := m.cumulant(v, i, j) * k.At(i, j) * math.Abs(k.At(v, i)*k.At(v, j)) / (m.cov.At(i, i) * m.cov.At(j, j))
			evidence.Set(x, y, e)
			evidence.Set(y, x, e)
		}
	}
	// The top eigenvector places the strongest links, and the polish then reaches the rest.
	strong := min(n, strongLinks)
	_, vectors := engine.Eigen(evidence.View(0, 0, strong, strong))
	signs := make([]float64, n)
	for x := range strong {
		signs[x] = math.Copysign(1, vectors.At(x, 0))
	}
	for range polishSteps {
		for x := range signs {
			signs[x] = math.Copysign(1, dense.Dot(evidence.Row(x), signs))
		}
	}
	for x, j := range others {
		entry := math.Copysign(k.At(v, j), signs[x])
		k.Set(v, j, entry)
		k.Set(j, v, entry)
	}
}
