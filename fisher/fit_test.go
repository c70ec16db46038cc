package fisher

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dppfit/dppfit/internal/score"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/pairs"
	"github.com/dppfit/dppfit/subset"
)

// noSubstitutes spares a test of the intervals the search for them.
var noSubstitutes = Substitutes(&pairs.Findings{})

func fit(t *testing.T, table *subset.Table, law likelihood.Law, prior float64, opts ...Option) Uncertainty {
	t.Helper()
	m, err := learn.Fit(t.Context(), table, learn.Settings{Law: law, Prior: &prior, Control: learn.Control{Threads: 1}})
	if err != nil {
		t.Fatal(err)
	}
	return mustErrors(t, m.Kernel(), Sample{Subsets: table, Law: law, Prior: prior}, append(opts, Threads(1))...)
}

// draw returns n subsets of the full DPP, whose law at each size is the k-DPP.
func draw(t *testing.T, r *rand.Rand, l *mat.SymDense, n float64) *subset.Table {
	subsets := tk.Outcomes(l.SymmetricDim(), dpp, nil)[0]
	p := tk.Chances(l, subsets)
	counts := make([]float64, len(p))
	for row := range p {
		if counts[row] = n; n > 0 && row < len(p)-1 {
			counts[row] = distuv.Binomial{N: n, P: p[row] / floats.Sum(p[row:]), Src: r}.Rand()
		}
		n -= counts[row]
	}
	return tk.TableOf(t, l.SymmetricDim(), subsets, counts)
}

// awayFromZero returns a kernel whose correlations are all ±0.15 to ±0.45.
func awayFromZero(r *rand.Rand, n int) *mat.SymDense {
	for {
		c, q := tk.Band(n, n, tk.Between(r, 0.15, 0.45)), tk.Between(r, 0.6, 1.4)
		var e mat.EigenSym
		if e.Factorize(c, false); e.Values(nil)[0] > 0.1 {
			var l mat.Dense
			d := mat.NewDiagDense(n, nil)
			for i := range n {
				d.SetDiag(i, q())
			}
			l.Product(d, c, d)
			return tk.Matrix(n, l.At)
		}
	}
}

// One kernel explains two segments only by making their items repel.
func TestSegmentsSupportNoRepulsion(t *testing.T) {
	const n = 14
	r, subsets := tk.Seeded(1), make([][]int, 3000)
	for s := range subsets {
		subsets[s] = slices.DeleteFunc(score.UpTo(n), func(i int) bool { return r.Float64() > []float64{0.4, 0.03}[(i+s)%2] })
	}
	u := fit(t, tk.TableOf(t, n, subsets, nil), kdpp, 2)
	if !slices.ContainsFunc(u.Pairs, func(p Pair) bool { return p.Z > u.Threshold }) {
		t.Fatalf("the fit was not misled, so this test shows nothing: %s", u.Withheld)
	}
	if at := slices.IndexFunc(u.Pairs, func(p Pair) bool { return p.Supported }); at >= 0 {
		t.Errorf("got %+v", u.Pairs[at])
	}
}

func TestPlantedRepulsionsAreSupported(t *testing.T) {
	l := tk.Blocks(tk.Band(8, 1, tk.Always(0.8)), 2)
	u := fit(t, draw(t, tk.Seeded(2), l, 5000), kdpp, 2)
	if len(u.Pairs) < 4 {
		t.Fatalf("got %+v", u)
	}
	for _, p := range u.Pairs {
		if p.Supported != (l.At(p.Items[0], p.Items[1]) != 0) {
			t.Errorf("got %+v", p)
		}
	}
}
