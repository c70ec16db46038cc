package fisher

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

const (
	kdpp     = likelihood.KDPP
	dpp      = likelihood.DPP
	nonEmpty = likelihood.NonEmpty
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 7)) }

func matrix(n int, at func(i, j int) float64) *mat.SymDense {
	l := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			l.SetSym(i, j, at(i, j))
		}
	}
	return l
}

// gram returns WWᵀ/columns + ridge·I for a Gaussian W.
func gram(r *rand.Rand, n, columns int, ridge float64) *mat.SymDense {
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

func generic(r *rand.Rand, n int) *mat.SymDense { return gram(r, n, n, 0.3) }

// blocks keeps the entries of l within consecutive blocks of a size.
func blocks(l *mat.SymDense, size int) *mat.SymDense {
	return matrix(l.SymmetricDim(), func(i, j int) float64 {
		if i/size != j/size {
			return 0
		}
		return l.At(i, j)
	})
}

// loose makes the last items of l independent.
func loose(l *mat.SymDense, items int) *mat.SymDense {
	n := l.SymmetricDim()
	return matrix(n, func(i, j int) float64 {
		if i != j && i >= n-items {
			return 0
		}
		return l.At(i, j)
	})
}

func band(n, width int, value func() float64) *mat.SymDense {
	return matrix(n, func(i, j int) float64 {
		switch {
		case i == j:
			return 1
		case i-j <= width:
			return value()
		}
		return 0
	})
}

func always(v float64) func() float64 { return func() float64 { return v } }

// between draws from ±[lo, hi].
func between(r *rand.Rand, lo, hi float64) func() float64 {
	return func() float64 { return (lo + (hi-lo)*r.Float64()) * float64(2*r.IntN(2)-1) }
}

// tied returns a kernel whose eigenvalues take two or three values.
func tied(r *rand.Rand, n int) *mat.SymDense {
	var e mat.EigenSym
	e.Factorize(generic(r, n), true)
	var u mat.Dense
	e.VectorsTo(&u)
	values, levels := make([]float64, n), 2+r.IntN(2)
	for a := range values {
		values[a] = float64(1 + a%levels)
	}
	return matrix(n, func(i, j int) (sum float64) {
		for a, l := range values {
			sum += u.At(i, a) * l * u.At(j, a)
		}
		return sum
	})
}

// disguised shuffles the items, flips signs, and spreads the qualities over six orders of magnitude.
func disguised(r *rand.Rand, l *mat.SymDense) *mat.SymDense {
	n := l.SymmetricDim()
	order, q := r.Perm(n), make([]float64, n)
	for i := range q {
		q[i] = math.Pow(10, 6*r.Float64()-3) * float64(2*r.IntN(2)-1)
	}
	return matrix(n, func(i, j int) float64 { return q[i] * q[j] * l.At(order[i], order[j]) })
}

func kernelOf(t testing.TB, l mat.Matrix) *kernel.Spectral {
	t.Helper()
	k, err := kernel.FromMatrix(l)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func rankOf(t testing.TB, l mat.Matrix, law likelihood.Law, sizes []int, opts ...Option) Result {
	t.Helper()
	r, err := Rank(t.Context(), kernelOf(t, l), law, sizes, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// outcomes lists the subsets of a law, in groups whose probabilities sum to one.
func outcomes(n int, law likelihood.Law, sizes []int) (groups [][][]int) {
	groups = make([][][]int, max(1, len(sizes)))
	for set := range uint(1) << n {
		group := 0
		if law == kdpp {
			group = slices.Index(sizes, bits.OnesCount(set))
		}
		if group < 0 || law == nonEmpty && set == 0 {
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

func sub(l mat.Matrix, items []int) *mat.SymDense {
	return matrix(len(items), func(a, b int) float64 { return l.At(items[a], items[b]) })
}

func correlationsOf(l mat.Matrix) *mat.SymDense {
	n, _ := l.Dims()
	return matrix(n, func(i, j int) float64 { return l.At(i, j) / math.Sqrt(l.At(i, i)*l.At(j, j)) })
}

// centredScores has a row for each possible subset and a column for each entry
// of corr(L), scaled by the length that it had before it was centred.
func centredScores(l mat.Matrix, law likelihood.Law, sizes []int) (scores *mat.Dense, lengths []float64) {
	c := correlationsOf(l)
	m := triangle(c.SymmetricDim())
	var all []float64
	lengths = make([]float64, m)
	for _, group := range outcomes(c.SymmetricDim(), law, sizes) {
		start, mean := len(all), make([]float64, m)
		for _, items := range group {
			if enumerate.Minor(c, items) < 1e-13 {
				continue
			}
			row := make([]float64, m)
			if len(items) > 0 {
				var x mat.Dense
				_ = x.Inverse(sub(c, items))
				for a, i := range items {
					for b, j := range items[:a+1] {
						row[triangle(i)+j] = x.At(a, b)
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

func numericalRank(m mat.Matrix, tolerance float64) (rank int) {
	var svd mat.SVD
	svd.Factorize(m, mat.SVDNone)
	for _, sigma := range svd.Values(nil) {
		if sigma > tolerance {
			rank++
		}
	}
	return rank
}

// enumeratedRank shares no code with Rank.
func enumeratedRank(l mat.Matrix, law likelihood.Law, sizes []int) int {
	scores, _ := centredScores(l, law, sizes)
	return numericalRank(scores, 1e-10)
}

func sizesUpTo(largest int) []int { return upTo(largest + 1)[1:] }
