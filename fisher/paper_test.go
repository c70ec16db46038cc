package fisher

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/score"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

// These tests check each result of "From DPPs to k-DPPs: identifiability
// analysis via spectral decomposition" against enumeration.

func sameMatrix(t *testing.T, name string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if !mat.EqualApprox(got, want, tolerance) {
		t.Errorf("%s is\n%.6g\nwant\n%.6g", name, mat.Formatted(got, mat.Excerpt(4)), mat.Formatted(want, mat.Excerpt(4)))
	}
}

// logChance returns the library's log P(A).
func logChance(t *testing.T, k kernel.Kernel, law likelihood.Law, items []int) float64 {
	minor, logZ := make([]float64, 1), make([]float64, len(items)+1)
	k.LogMinors(minor, tk.TableOf(t, k.Len(), [][]int{items}, nil))
	law.LogNormalisers(logZ, k)
	return minor[0] - logZ[len(items)]
}

// vectors returns the whole of U.
func vectors(k *kernel.Spectral) *mat.Dense {
	u := mat.NewDense(k.Len(), k.Len(), nil)
	for i := range k.Len() {
		if k.Slot(i) < 0 {
			u.Set(i, i, 1)
			continue
		}
		for place, v := range k.Vectors().Row(k.Slot(i)) {
			a := int(k.Block()[place])
			u.Set(i, a, v)
		}
	}
	return u
}

func compose(u mat.Matrix, lambda []float64) *mat.SymDense {
	return tk.Matrix(len(lambda), func(i, j int) (sum float64) {
		for a, l := range lambda {
			sum += u.At(i, a) * l * u.At(j, a)
		}
		return sum
	})
}

func detOf(u mat.Matrix, rows, columns []int) float64 {
	m := mat.NewDense(len(rows), len(columns), nil)
	m.Apply(func(a, b int, _ float64) float64 { return u.At(rows[a], columns[b]) }, m)
	return mat.Det(m)
}

// cauchyBinet returns Σ_B det(U_AB)² Π_{b ∈ B} values[b].
func cauchyBinet(u mat.Matrix, values []float64, items []int) (sum float64) {
	for _, b := range tk.OfSize(len(values), len(items)) {
		sum += math.Pow(detOf(u, items, b), 2) * enumerate.Minor(mat.NewDiagDense(len(values), values), b)
	}
	return sum
}

func matrixOf(t *testing.T, k *kernel.Spectral, law likelihood.Law, sizes []float64, in Coordinates) *mat.SymDense {
	t.Helper()
	g, err := Matrix(t.Context(), k, law, sizes, in)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func only(size int) []float64 { return append(make([]float64, size), 1) }

func TestEquations1And3(t *testing.T) {
	const n = 6
	l := tk.Generic(tk.Seeded(1), n)
	k, all := tk.KernelOf(t, l), tk.Outcomes(n, dpp, nil)[0]
	bySize, logE := make([]float64, n+1), make([]float64, n+1)
	for r, p := range tk.Chances(l, all) {
		bySize[len(all[r])] += p
	}
	k.LogElementary(logE)
	for size, p := range bySize {
		tk.Near(t, "P(|A| = k)", math.Exp(logE[size]-k.LogDetPlusI()), p, 1e-12)
	}
	for size := 1; size < n; size++ {
		subsets := tk.OfSize(n, size)
		for r, p := range tk.Chances(l, subsets) {
			tk.Near(t, "P(A)", cauchyBinet(vectors(k), k.Lambda(), subsets[r])/math.Exp(logE[size]), p, 1e-12)
		}
	}
}

func TestEquations4And5(t *testing.T) {
	s := []float64{0.4, 1.3, 5}
	e2, eta := s[0]*s[1]+s[0]*s[2]+s[1]*s[2], make([]float64, 3)
	subsets := tk.OfSize(3, 2)
	for r, p := range tk.Chances(mat.NewDiagDense(3, s), subsets) {
		eta[subsets[r][0]] += p
		eta[subsets[r][1]] += p
	}
	for i, mu := range score.NewChoice(kdpp, s, only(2)).Mean() {
		tk.Near(t, "η", s[i]*(s[(i+1)%3]+s[(i+2)%3])/e2, eta[i], 1e-14)
		tk.Near(t, "μ", mu, eta[i], 1e-14)
	}
	sameMatrix(t, "G", matrixOf(t, kernel.NewDiagonal(s), kdpp, only(2), Theta), tk.Matrix(3, func(i, j int) float64 {
		if i == j {
			return eta[i] * (1 - eta[i])
		}
		return s[i]*s[j]/e2 - eta[i]*eta[j]
	}), 1e-14)
}

// The paper's equation 6 and Appendix A give 0, 1, 1.
func TestInformationAtTheSymmetricPoint(t *testing.T) {
	for _, size := range []int{1, 2} {
		var e mat.EigenSym
		e.Factorize(matrixOf(t, kernel.NewDiagonal([]float64{1, 1, 1}), kdpp, only(size), Theta), false)
		if got := e.Values(nil); !floats.EqualApprox(got, []float64{0, 1. / 3, 1. / 3}, 1e-14) {
			t.Errorf("size %d: G(0) has the eigenvalues %v", size, got)
		}
	}
}

func TestProposition1IsMinimal(t *testing.T) {
	k := kernel.NewDiagonal([]float64{0.2, 1, 3, 0.7, 9})
	for size := 1; size < 5; size++ {
		full, minimal := matrixOf(t, k, kdpp, only(size), Theta), matrixOf(t, k, kdpp, only(size), MinimalTheta)
		if tk.NumericalRank(full, 1e-12) != 4 || minimal.SymmetricDim() != 4 || tk.NumericalRank(minimal, 1e-12) != 4 {
			t.Errorf("size %d: the minimal coordinates are not", size)
		}
	}
}

func TestTheorem1(t *testing.T) {
	const n = 6
	u, lambda := vectors(tk.KernelOf(t, tk.Generic(tk.Seeded(2), n))), []float64{3, 3, 1, 0.5, 0.5, 0.2}
	l := compose(u, lambda)
	q := mat.DenseCopyOf(tk.Band(n, 0, nil))
	for _, a := range []int{0, 3} {
		sin, cos := math.Sincos(float64(a + 1))
		q.Slice(a, a+2, a, a+2).(*mat.Dense).Copy(mat.NewDense(2, 2, []float64{cos, -sin, sin, cos}))
	}
	var duq mat.Dense
	duq.Product(mat.NewDiagDense(n, []float64{1, -1, -1, 1, -1, 1}), u, q)
	moved := tk.KernelOf(t, compose(&duq, floats.ScaleTo(make([]float64, n), 7, lambda)))
	for size := 1; size < n; size++ {
		subsets := tk.OfSize(n, size)
		for r, p := range tk.Chances(l, subsets) {
			tk.Near(t, "P(A)", math.Exp(logChance(t, moved, kdpp, subsets[r])), p, 1e-12)
		}
	}
	// The rotations are null in (θ, U), and are no directions at all in L.
	r := mustRank(t, l, dpp, nil)
	inL, inThetaU := tk.NumericalRank(matrixOf(t, moved, dpp, nil, Entries), 1e-13), tk.NumericalRank(matrixOf(t, moved, dpp, nil, ThetaU), 1e-13)
	if r.Null.Rotations != 2 || r.Null.SignFlips != n-1 || inL != 21 || inThetaU != 19 {
		t.Errorf("got %+v, with ranks %d in L and %d in (θ, U)", r.Null, inL, inThetaU)
	}
}

func TestTheorem2(t *testing.T) {
	for n := 2; n <= 8; n++ {
		for size := 1; size < n; size++ {
			l := tk.Generic(tk.Seeded(n), n)
			r, m := mustRank(t, l, kdpp, []int{size}), score.Triangle(n)
			null, bound := m-tk.EnumeratedRank(l, kdpp, []int{size}), m-len(tk.OfSize(n, size))+1
			if null != max(1, bound) || r.Null.Counting != max(0, bound) || r.Null.Scale+r.Null.Unlinked+r.Null.Further != null {
				t.Errorf("N = %d, k = %d: %d null directions for a bound of %d, and %+v", n, size, null, bound, r.Null)
			}
			for d := range r.Basis() {
				staysPut(t, l, d, size)
			}
		}
	}
}

// staysPut checks by determinants that a step along a direction changes no probability to first order.
func staysPut(t *testing.T, l *mat.SymDense, d Direction, size int) {
	t.Helper()
	n := l.SymmetricDim()
	h := mat.NewSymDense(n, nil)
	for _, e := range d.Entries {
		h.SetSym(e.I, e.J, e.Value)
	}
	subsets, step := tk.OfSize(n, size), 1e-5/mat.Norm(h, 2)
	if change := floats.Distance(tk.Chances(along(l, h, step), subsets), tk.Chances(along(l, h, -step), subsets), 1); change > 1e-12 {
		t.Errorf("N = %d, k = %d: a %s direction changes the probabilities by %g", n, size, d.Kind, change)
	}
}

func along(l, h *mat.SymDense, step float64) *mat.SymDense {
	return tk.Matrix(l.SymmetricDim(), func(i, j int) float64 { return l.At(i, j) + step*h.At(i, j) })
}

func TestExample1(t *testing.T) {
	const n, size = 6, 3
	for _, rho := range []float64{-0.15, 0.3, 0.9} {
		l := tk.Band(n, n, tk.Always(rho))
		for _, items := range tk.OfSize(n, size) {
			tk.Near(t, "the minor", enumerate.Minor(l, items), math.Pow(1-rho, size-1)*(1+(size-1)*rho), 1e-12)
			tk.Near(t, "P(A)", math.Exp(logChance(t, tk.KernelOf(t, l), kdpp, items)), 1./20, 1e-12)
		}
	}
	var rows []float64
	for d := range mustRank(t, tk.Band(n, 0, nil), kdpp, []int{size}).Basis() {
		row := make([]float64, score.Triangle(n))
		for _, e := range d.Entries {
			row[score.Triangle(e.I)+e.J] = e.Value
		}
		rows = append(rows, row...)
	}
	rankWith := func(h []float64) int {
		return tk.NumericalRank(mat.NewDense(len(rows)/len(h)+1, len(h), slices.Concat(rows, h)), 1e-12)
	}
	hRho, quality := slices.Repeat([]float64{0.3}, score.Triangle(n)), make([]float64, score.Triangle(n))
	for i := range n {
		hRho[score.Triangle(i)+i] = 0
	}
	if quality[0] = 1; rankWith(hRho) != 16 || rankWith(quality) != 17 {
		t.Errorf("the null space at I should hold H_ρ, and no single quality")
	}
}

func TestComplementsMirrorTheInformation(t *testing.T) {
	lambda, inverse := []float64{0.2, 1, 3, 0.7, 9, 0.05}, make([]float64, 6)
	for i, l := range lambda {
		inverse[i] = 1 / l
	}
	for size := 1; size < 6; size++ {
		sameMatrix(t, "G", matrixOf(t, kernel.NewDiagonal(lambda), kdpp, only(size), Theta),
			matrixOf(t, kernel.NewDiagonal(inverse), kdpp, only(6-size), Theta), 1e-13)
	}
}

// inclusion returns P(S ⊆ A) over the subsets A.
func inclusion(l mat.Matrix, subsets [][]int, s []int) (sum float64) {
	for r, p := range tk.Chances(l, subsets) {
		if !slices.ContainsFunc(s, func(i int) bool { return !slices.Contains(subsets[r], i) }) {
			sum += p
		}
	}
	return sum
}

func TestProposition2(t *testing.T) {
	const n = 5
	l := tk.Generic(tk.Seeded(3), n)
	k, all := tk.KernelOf(t, l), tk.Outcomes(n, dpp, nil)[0]
	mu := score.NewChoice(dpp, k.Lambda(), []float64{1}).Mean()
	for _, s := range all[1:] { // the diagonal of (⋀U)(⋀M)(⋀U)ᵀ
		tk.Near(t, "ρ(S)", cauchyBinet(vectors(k), mu, s), inclusion(l, all, s), 1e-12)
	}
}

func TestPlückerRelation(t *testing.T) {
	u := vectors(tk.KernelOf(t, tk.Generic(tk.Seeded(4), 4)))
	projection := compose(u, []float64{1, 1, 0, 0})
	p := func(i, j int) float64 { return detOf(u, []int{i, j}, []int{0, 1}) }
	tk.Near(t, "the relation", p(0, 1)*p(2, 3)-p(0, 2)*p(1, 3)+p(0, 3)*p(1, 2), 0, 1e-14)
	root := func(s ...int) float64 {
		rho := math.Exp(logChance(t, tk.KernelOf(t, projection), kdpp, s))
		tk.Near(t, "ρ(S)", rho, inclusion(projection, tk.OfSize(4, 2), s), 1e-12)
		return math.Sqrt(rho)
	}
	terms := []float64{root(0, 1) * root(2, 3), root(0, 2) * root(1, 3), root(0, 3) * root(1, 2)}
	slices.Sort(terms)
	tk.Near(t, "the largest term", terms[2], terms[0]+terms[1], 1e-12)
}
