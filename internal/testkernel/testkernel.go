// Package testkernel makes kernels of known patterns, and their exact laws, for the tests of the rank and the errors.
package testkernel

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// Seeded returns a stream of random numbers.
func Seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 7)) }

// Matrix returns the symmetric matrix with those entries.
func Matrix(n int, at func(i, j int) float64) *mat.SymDense {
	l := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			l.SetSym(i, j, at(i, j))
		}
	}
	return l
}

// Gram returns WWᵀ/columns + ridge·I for a Gaussian W.
func Gram(r *rand.Rand, n, columns int, ridge float64) *mat.SymDense {
	w := make([]float64, n*columns)
	for i := range w {
		w[i] = r.NormFloat64()
	}
	var l mat.SymDense
	l.SymOuterK(1/float64(columns), mat.NewDense(n, columns, w))
	for i := range n {
		l.SetSym(i, i, l.At(i, i)+ridge)
	}
	return &l
}

// Generic returns a kernel without a pattern.
func Generic(r *rand.Rand, n int) *mat.SymDense { return Gram(r, n, n, 0.3) }

// Blocks keeps the entries of l within consecutive blocks of a size.
func Blocks(l *mat.SymDense, size int) *mat.SymDense {
	return Matrix(l.SymmetricDim(), func(i, j int) float64 {
		if i/size != j/size {
			return 0
		}
		return l.At(i, j)
	})
}

// Loose makes the last items of l independent.
func Loose(l *mat.SymDense, items int) *mat.SymDense {
	n := l.SymmetricDim()
	return Matrix(n, func(i, j int) float64 {
		if i != j && i >= n-items {
			return 0
		}
		return l.At(i, j)
	})
}

// Band returns a unit diagonal, with values up to a width from it.
func Band(n, width int, value func() float64) *mat.SymDense {
	return Matrix(n, func(i, j int) float64 {
		switch {
		case i == j:
			return 1
		case i-j <= width:
			return value()
		}
		return 0
	})
}

// Always returns a constant.
func Always(v float64) func() float64 { return func() float64 { return v } }

// Between draws from ±[lo, hi].
func Between(r *rand.Rand, lo, hi float64) func() float64 {
	return func() float64 { return (lo + (hi-lo)*r.Float64()) * float64(2*r.IntN(2)-1) }
}

// Tied returns a kernel whose eigenvalues take two or three values.
func Tied(r *rand.Rand, n int) *mat.SymDense {
	var e mat.EigenSym
	e.Factorize(Generic(r, n), true)
	var u mat.Dense
	e.VectorsTo(&u)
	values, levels := make([]float64, n), 2+r.IntN(2)
	for a := range values {
		values[a] = float64(1 + a%levels)
	}
	return Matrix(n, func(i, j int) (sum float64) {
		for a, l := range values {
			sum += u.At(i, a) * l * u.At(j, a)
		}
		return sum
	})
}

// Disguised shuffles the items, flips signs, and spreads the qualities over six orders of magnitude.
func Disguised(r *rand.Rand, l *mat.SymDense) *mat.SymDense {
	n := l.SymmetricDim()
	order, q := r.Perm(n), make([]float64, n)
	for i := range q {
		q[i] = math.Pow(10, 6*r.Float64()-3) * float64(2*r.IntN(2)-1)
	}
	return Matrix(n, func(i, j int) float64 { return q[i] * q[j] * l.At(order[i], order[j]) })
}

// KernelOf returns the kernel of a matrix.
func KernelOf(t testing.TB, l mat.Matrix) *kernel.Spectral {
	t.Helper()
	k, err := kernel.FromMatrix(l)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

// Outcomes lists the subsets of a law, in groups whose probabilities sum to one.
func Outcomes(n int, law likelihood.Law, sizes []int) (groups [][][]int) {
	groups = make([][][]int, max(1, len(sizes)))
	for set := range uint(1) << n {
		group := 0
		if law == likelihood.KDPP {
			group = slices.Index(sizes, bits.OnesCount(set))
		}
		if group < 0 || law == likelihood.NonEmpty && set == 0 {
			continue
		}
		items := []int{}
		for i := range n {
			if set>>i&1 == 1 {
				items = append(items, i)
			}
		}
		groups[group] = append(groups[group], items)
	}
	return groups
}

// Sub returns a principal submatrix.
func Sub(l mat.Matrix, items []int) *mat.SymDense {
	return Matrix(len(items), func(a, b int) float64 { return l.At(items[a], items[b]) })
}

// CorrelationsOf returns corr(L).
func CorrelationsOf(l mat.Matrix) *mat.SymDense {
	n, _ := l.Dims()
	return Matrix(n, func(i, j int) float64 { return l.At(i, j) / math.Sqrt(l.At(i, i)*l.At(j, j)) })
}

// CentredScores has a row for each possible subset and a column for each entry
// of corr(L), scaled by the length that it had before it was centred.
func CentredScores(l mat.Matrix, law likelihood.Law, sizes []int) (scores *mat.Dense, lengths []float64) {
	c := CorrelationsOf(l)
	m := score.Triangle(c.SymmetricDim())
	var all []float64
	lengths = make([]float64, m)
	for _, group := range Outcomes(c.SymmetricDim(), law, sizes) {
		start, mean := len(all), make([]float64, m)
		for _, items := range group {
			if enumerate.Minor(c, items) < 1e-13 {
				continue
			}
			row := make([]float64, m)
			if len(items) > 0 {
				var x mat.Dense
				_ = x.Inverse(Sub(c, items))
				for a, i := range items {
					for b, j := range items[:a+1] {
						row[score.Triangle(i)+j] = x.At(a, b)
					}
				}
			}
			all = append(all, row...)
		}
		for e, v := range all[start:] {
			mean[e%m] += v * float64(m) / float64(len(all)-start)
			lengths[e%m] = math.Hypot(lengths[e%m], v)
		}
		for e := range all[start:] {
			all[start+e] -= mean[e%m]
		}
	}
	for e := range all {
		if lengths[e%m] > 0 {
			all[e] /= lengths[e%m]
		}
	}
	return mat.NewDense(len(all)/m, m, all), lengths
}

// NumericalRank counts the singular values above a tolerance.
func NumericalRank(m mat.Matrix, tolerance float64) (rank int) {
	var svd mat.SVD
	svd.Factorize(m, mat.SVDNone)
	for _, sigma := range svd.Values(nil) {
		if sigma > tolerance {
			rank++
		}
	}
	return rank
}

// EnumeratedRank shares no code with Rank.
func EnumeratedRank(l mat.Matrix, law likelihood.Law, sizes []int) int {
	scores, _ := CentredScores(l, law, sizes)
	return NumericalRank(scores, 1e-10)
}

// Near fails the test unless two numbers are within a tolerance.
func Near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.12g, want %.12g", name, got, want)
	}
}

// OfSize lists the subsets of k items among n.
func OfSize(n, k int) [][]int { return Outcomes(n, likelihood.KDPP, []int{k})[0] }

// Chances returns the minors of the subsets as shares of their sum.
func Chances(l mat.Matrix, subsets [][]int) []float64 {
	p := make([]float64, len(subsets))
	for r, items := range subsets {
		p[r] = enumerate.Minor(l, items)
	}
	floats.Scale(1/floats.Sum(p), p)
	return p
}

// TableOf returns the table of weighted subsets of n items.
func TableOf(t testing.TB, n int, subsets [][]int, weights []float64) *subset.Table {
	t.Helper()
	table, err := subset.FromIndices(subsets, weights, subset.Numbered(n))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// ExactLaw returns the subsets with the weights that n of each group are expected to have.
func ExactLaw(t testing.TB, l *mat.SymDense, law likelihood.Law, sizes []int, n float64) *subset.Table {
	var subsets [][]int
	var weights []float64
	for _, group := range Outcomes(l.SymmetricDim(), law, sizes) {
		if subsets = append(subsets, group...); group != nil {
			for _, p := range Chances(l, group) {
				weights = append(weights, n*p)
			}
		}
	}
	return TableOf(t, l.SymmetricDim(), subsets, weights)
}

// Penalised is the negative log-likelihood with the prior, by determinants.
func Penalised(l *mat.SymDense, table *subset.Table, law likelihood.Law, prior float64) (loss float64) {
	n := l.SymmetricDim()
	sizes := score.UpTo(n + 1)
	for size, group := range Outcomes(n, law, sizes) {
		var z float64
		for _, items := range group {
			z += enumerate.Minor(l, items)
		}
		if law != likelihood.KDPP && size == 0 {
			loss += table.Total() * math.Log(z)
		} else if law == likelihood.KDPP && size <= table.MaxSize() {
			loss += table.Sizes()[size] * math.Log(z)
		}
	}
	for r, w := range table.Weights() {
		var items []int
		for _, i := range table.At(r) {
			items = append(items, int(i))
		}
		loss -= w * math.Log(enumerate.Minor(l, items))
	}
	for i := range n {
		loss -= prior / 4 * math.Log(l.At(i, i)/l.Trace())
	}
	return loss - prior*math.Log(mat.Det(CorrelationsOf(l)))
}

// AnyModel draws a kernel of one of many shapes, and a law with its sizes.
func AnyModel(r *rand.Rand, n int) (l *mat.SymDense, law likelihood.Law, sizes []int) {
	switch r.IntN(9) {
	case 0:
		l = Generic(r, n)
	case 1:
		l = Blocks(Generic(r, n), 1+r.IntN(n))
	case 2:
		l = Band(n, 1, Between(r, 0.05, 0.45))
	case 3:
		l = Band(n, 2, Always(0.2))
	case 4:
		l = Tied(r, n)
	case 5:
		l = Blocks(Band(n, n, Always(0.3)), 1+r.IntN(n+2))
	case 6:
		l = Band(n, n, Between(r, 0.0005, 0.002))
	case 7:
		l = Band(n, n, func() float64 { return float64(r.IntN(4)/3) * Between(r, 0.03, 0.1)() })
	case 8:
		l = Gram(r, n, 1+r.IntN(2), 0.5)
	}
	if r.IntN(4) == 0 {
		l = Loose(l, r.IntN(n))
	}
	if law = []likelihood.Law{likelihood.DPP, likelihood.NonEmpty, likelihood.KDPP}[min(2, r.IntN(12))]; law == likelihood.KDPP {
		sizes = r.Perm(n + 1)[:1+r.IntN(min(n, 3))]
	}
	return Disguised(r, l), law, sizes
}
