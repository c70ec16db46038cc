package fisher_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func someFeatures(n, d int, w float64) structured.Kernel {
	rng, vectors, q := rand.New(rand.NewPCG(5, 6)), mat.NewDense(n, d, nil), make([]float64, n)
	for i := range n {
		q[i] = 0.5 + rng.Float64()
		for a := range d {
			vectors.Set(i, a, rng.NormFloat64())
		}
	}
	return orPanic(kernel.NewFeatures(vectors, q, w))
}

func aNetwork(nodes int, rho float64) structured.Kernel {
	return orPanic(kernel.NewNetwork(nodes, 0.8, rho))
}

// allowed lists the subsets that a law can give.
func allowed(n int, law likelihood.Law, sizes []int) *subset.Table {
	b := subset.NewBuilder(subset.Numbered(n))
	for mask := range 1 << n {
		var items []int32
		for i := range int32(n) {
			if mask>>i&1 == 1 {
				items = append(items, i)
			}
		}
		if law == likelihood.DPP || law == likelihood.NonEmpty && mask > 0 || slices.Contains(sizes, len(items)) {
			b.Add(items, 1)
		}
	}
	return b.Table()
}

// logChancesAt takes the changes to the log of the diagonal, and then to the strength.
func logChancesAt(dst, x []float64, k structured.Kernel, law likelihood.Law, table *subset.Table) {
	diagonal := slices.Clone(k.Diagonal())
	for i := range diagonal {
		diagonal[i] *= math.Exp(x[i])
	}
	strength, _ := k.Strength()
	k, logZ := k.With(diagonal, math.Abs(strength+x[len(diagonal)])), make([]float64, table.MaxSize()+1)
	k.LogMinors(dst, table)
	law.LogNormalisers(logZ, k)
	for r := range dst {
		dst[r] -= logZ[len(table.At(r))]
	}
}

func TestStructuredRankIsThatOfTheJacobian(t *testing.T) {
	orthogonal := orPanic(kernel.NewFeatures(mat.NewDiagDense(4, []float64{1, 2, 3, 4}), nil, 0.5))
	for c, k := range []structured.Kernel{
		aNetwork(2, 0.3), aNetwork(3, 0.3), aNetwork(4, 0), aNetwork(4, 0.3), aNetwork(5, 0.2), aNetwork(6, 0.3), aNetwork(6, 0),
		someFeatures(2, 2, 0.5), someFeatures(3, 2, 0.5), someFeatures(6, 3, 0), someFeatures(6, 3, 0.6), orthogonal,
		someFeatures(12, 3, 0.6), someFeatures(12, 1, 0.6), someFeatures(12, 3, 0),
	} {
		n := k.Len()
		for s, sizes := range [][]int{nil, nil, {0, n}, {1}, {min(2, n)}, {n / 2}, {n - 1}, {1, n - 1}} {
			law := []likelihood.Law{likelihood.DPP, likelihood.NonEmpty, likelihood.KDPP}[min(s, 2)]
			if n > 12 && s < 2 { // too many graphs to list
				continue
			}
			name, table, m := fmt.Sprint("kernel ", c, " under ", law, sizes), allowed(n, law, sizes), len(k.Diagonal())+1
			jacobian := mat.NewDense(table.Len(), m, nil)
			fd.Jacobian(jacobian, func(dst, x []float64) { logChancesAt(dst, x, k, law, table) }, make([]float64, m),
				&fd.JacobianSettings{Formula: fd.Central, Step: 1e-5})
			var svd mat.SVD
			svd.Factorize(jacobian, mat.SVDNone)
			want := len(slices.DeleteFunc(svd.Values(nil), func(sigma float64) bool { return sigma < 1e-6 }))

			r := orPanic(fisher.Rank(t.Context(), k, law, sizes))
			hard := n > 11 && (s >= 6 || c == 13) // closed forms stop short of these
			if r.Dimension != m || r.Lower > want || r.Upper < want || r.Rank == nil && !hard || len(r.Summary()) == 0 {
				t.Errorf("%s: the rank is %v, want %d", name, r, want)
			}
			basis := slices.Collect(r.Basis())
			for _, d := range basis {
				x, image := mat.NewVecDense(m, nil), mat.VecDense{}
				for _, e := range d.Qualities {
					x.SetVec(e.I, e.Value)
				}
				x.SetVec(m-1, d.Strength)
				if image.MulVec(jacobian, x); image.Norm(2) > 1e-6 || x.Norm(2) < 0.5 || len(basis) != m-r.Upper {
					t.Errorf("%s: %v is not one of a basis of the null space", name, d)
				}
			}
		}
	}
}

// The data are the model's own probabilities, so the kernel is their exact fit.
func TestProfileErrorsMatchTheInverseHessian(t *testing.T) {
	const n = 20000
	for _, k := range []structured.Kernel{aNetwork(4, 0.35), aNetwork(5, 0.3), someFeatures(6, 3, 0.7)} {
		for _, law := range []likelihood.Law{likelihood.DPP, likelihood.NonEmpty, likelihood.KDPP} {
			table, m := allowed(k.Len(), law, []int{2}), len(k.Diagonal())+1
			weights, logP := make([]float64, table.Len()), make([]float64, table.Len())
			logChancesAt(logP, make([]float64, m), k, law, table)
			for r := range weights {
				weights[r] = n * math.Exp(logP[r])
			}
			var hessian mat.SymDense
			fd.Hessian(&hessian, func(x []float64) (loss float64) {
				logChancesAt(logP, x, k, law, table)
				if law == likelihood.KDPP {
					loss = x[0] * x[0] // fixes the scale
				}
				return loss - mat.Dot(mat.NewVecDense(len(logP), logP), mat.NewVecDense(len(logP), weights))
			}, make([]float64, m), &fd.Settings{Formula: fd.Central, Step: 1e-3})
			var covariance mat.Dense
			if err := covariance.Inverse(&hessian); err != nil {
				t.Fatal(err)
			}
			for _, p := range orPanic(fisher.Errors(t.Context(), k, fisher.Sample{Subsets: table.Reweighted(weights), Law: law})).Parameters {
				want := math.Sqrt(covariance.At(m-1, m-1))
				if p.Name == "nu" {
					want = p.Value / 2 * math.Sqrt(covariance.At(0, 0))
				}
				if gauge := p.Name == "nu" && law == likelihood.KDPP; gauge != (p.Status == fisher.Gauge) || !gauge && math.Abs(*p.StandardError/want-1) > 0.02 {
					t.Errorf("%s under %s is %v, want an error of %.3g", p.Name, law, p, want)
				}
			}
		}
	}
}

func TestProfileBoundAtZero(t *testing.T) {
	// Of 1,000 pairs of edges on four nodes, 850 meet. The chance is 4(1 − ρ²)/(5 − 4ρ²).
	table := orPanic(subset.FromIndices([][]int{{0, 1}, {0, 5}}, []float64{850, 150}, subset.Numbered(6)))
	logLikelihood := func(rho float64) float64 { return 850*math.Log(1-rho*rho) - 1000*math.Log(5-4*rho*rho) }
	sample := fisher.Sample{Subsets: table, Law: likelihood.KDPP}
	rho := orPanic(fisher.Errors(t.Context(), aNetwork(4, 0), sample)).Parameters[1]
	if fall := logLikelihood(0) - logLikelihood(*rho.Upper); rho.Status != fisher.AtLowerEnd || math.Abs(fall-1.92) > 0.01 {
		t.Errorf("ρ is %v, and the log-likelihood has fallen by %v at the bound", rho, fall)
	}
	if u := orPanic(fisher.Errors(t.Context(), aNetwork(4, 0.45), sample)); u.Withheld == "" {
		t.Errorf("a kernel far from the fit has the errors %v", u.Parameters)
	}
}
