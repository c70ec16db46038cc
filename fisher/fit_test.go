package fisher

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dppfit/dppfit/internal/score"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func fit(t *testing.T, table *subset.Table, law likelihood.Law, prior float64) (*model.Model, Uncertainty) {
	t.Helper()
	m, err := learn.Fit(t.Context(), table, learn.Settings{Law: law, Prior: &prior, Control: learn.Control{Threads: 1}})
	if err != nil {
		t.Fatal(err)
	}
	return m, mustErrors(t, m.Kernel(), Sample{Subsets: table, Law: law, Prior: prior})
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

// A tally counts intervals, and those that hold the truth.
type tally struct{ all, held float64 }

func (c tally) share() float64 { return c.held / c.all }

type coverage struct {
	pooled, qualities, pairs tally
	unstuck                  tally // in the fits that are at least as good as the truth
	stuck, withheld          int
}

// measureCoverage fits fresh data from ten kernels of 6 to 8 items in turn.
func measureCoverage(t *testing.T, law likelihood.Law, sets int, subsets float64) (c coverage) {
	for set := range sets {
		l := awayFromZero(tk.Seeded(set%10), 6+set%10%3)
		s := Sample{Subsets: draw(t, tk.Seeded(1000+set), l, subsets), Law: law}
		m, u := fit(t, s.Subsets, law, 0)
		also := []*tally{&c.pooled, &c.unstuck}
		if tk.Penalised(tk.Matrix(l.SymmetricDim(), m.Kernel().At), s.Subsets, s.Law, s.Prior) > tk.Penalised(l, s.Subsets, s.Law, s.Prior) {
			c.stuck, also = c.stuck+1, also[:1]
		}
		if u.Withheld != "" {
			c.withheld++
		}
		add := func(kind *tally, e Estimate, truth float64) {
			for _, to := range append(also, kind) {
				if to.all++; e.Lower <= truth && truth <= e.Upper {
					to.held++
				}
			}
		}
		for _, q := range u.Qualities {
			add(&c.qualities, q.Estimate, l.At(q.Item, q.Item)/l.Trace())
		}
		for _, p := range u.Pairs {
			add(&c.pairs, p.Estimate, math.Pow(tk.CorrelationsOf(l).At(p.Items[0], p.Items[1]), 2))
		}
	}
	t.Logf("%s, %d sets of %.0f subsets: qualities %.3f, pairs %.3f, pooled %.3f; %.3f without the %d fits worse than the truth; %d withheld",
		law, sets, subsets, c.qualities.share(), c.pairs.share(), c.pooled.share(), c.unstuck.share(), c.stuck, c.withheld)
	return c
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	if os.Getenv("DPPFIT_LONG") == "" {
		if c := measureCoverage(t, kdpp, 10, 1e6); !(c.unstuck.share() > 0.85) || c.withheld > 0 {
			t.Error("the intervals miss too often")
		}
		return
	}
	for _, law := range []likelihood.Law{kdpp, dpp} {
		if c := measureCoverage(t, law, 200, 1e6); c.pooled.share() < 0.92 || c.pooled.share() > 0.98 || c.withheld > 0 {
			t.Error("the intervals do not have their level")
		}
		measureCoverage(t, law, 200, 1e4)
	}
}

// A weak prior lets a fit find strong correlations in noise, with narrow intervals.
func TestNoiseSupportsNoRepulsion(t *testing.T) {
	const n = 24
	r := tk.Seeded(1)
	subsets := make([][]int, 2500)
	for s := range subsets {
		subsets[s] = slices.DeleteFunc(score.UpTo(n), func(int) bool { return r.Float64() > 0.1 })
	}
	_, u := fit(t, tk.TableOf(t, n, subsets, nil), kdpp, 0.5)
	if !slices.ContainsFunc(u.Pairs, func(p Pair) bool { return p.Z > u.Threshold }) {
		t.Fatalf("the fit was not misled, so this test shows nothing: %s", u.Withheld)
	}
	if at := slices.IndexFunc(u.Pairs, func(p Pair) bool { return p.Supported }); at >= 0 {
		t.Errorf("got %+v", u.Pairs[at])
	}
}

func TestPlantedRepulsionsAreSupported(t *testing.T) {
	l := tk.Blocks(tk.Band(8, 1, tk.Always(0.8)), 2)
	_, u := fit(t, draw(t, tk.Seeded(2), l, 5000), kdpp, 2)
	if len(u.Pairs) < 4 {
		t.Fatalf("got %+v", u)
	}
	for _, p := range u.Pairs {
		if p.Supported != (l.At(p.Items[0], p.Items[1]) != 0) {
			t.Errorf("got %+v", p)
		}
	}
}
