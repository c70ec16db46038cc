package fisher

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/enumerate"
	tk "github.com/dppfit/dppfit/internal/testkernel"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// repeats returns how often a simulation runs: seldom, unless DPPFIT_LONG is set.
func repeats(quick, long int) int {
	if os.Getenv("DPPFIT_LONG") == "" {
		return quick
	}
	return long
}

func sampleOf(t *testing.T, truth *model.Model, seed, count int) *subset.Table {
	b, d := subset.NewBuilder(truth.Catalogue), enumerate.Must(truth.Distribution(t.Context()))
	for items, err := range d.Draws(t.Context(), uint64(seed), count) {
		if err != nil {
			t.Fatal(err)
		}
		b.Add(items, 1)
	}
	return b.Table()
}

// add counts the intervals that are not withheld, and those that hold a kernel's values.
func (c *coverage) add(u Uncertainty, truth kernel.Kernel) {
	count := func(to *tally, e Estimate, value float64) {
		if e.Withheld != "" {
			c.withheld++
			return
		}
		to.all++
		if e.Lower <= value && value <= e.Upper {
			to.held++
		}
		c.width, c.plain = c.width+e.Upper-e.Lower, c.plain+2*1.96*e.StandardError
	}
	for _, q := range u.Qualities {
		count(&c.qualities, q.Estimate, truth.At(q.Item, q.Item)/floats.Sum(core.Diagonal(truth)))
	}
	for _, p := range u.Pairs {
		count(&c.pairs, p.Estimate, math.Pow(kernel.Correlation(truth, p.Items[0], p.Items[1]), 2))
	}
}

// A tally counts intervals, and those that hold the truth.
type tally struct{ all, held float64 }

type coverage struct {
	qualities, pairs tally
	withheld         int
	width, plain     float64 // summed, of the intervals and of ±1.96 standard errors
}

func (c coverage) check(t *testing.T, name string, least float64) {
	t.Helper()
	t.Logf("%s: %v of %v qualities and %v of %v pairs held; %d withheld; %.3f times as wide as ±1.96 errors",
		name, c.qualities.held, c.qualities.all, c.pairs.held, c.pairs.all, c.withheld, c.width/c.plain)
	if c.qualities.all == 0 || c.qualities.held < least*c.qualities.all || c.pairs.held < least*c.pairs.all {
		t.Errorf("%s: the intervals miss too often", name)
	}
}

// With 10,000 subsets a rival optimum often fits best. With a million none does, and nothing is widened.
func TestIntervalsOfSmallKernelsHold(t *testing.T) {
	for _, law := range []likelihood.Law{kdpp, dpp}[:repeats(1, 2)] {
		for subsets, sets := range map[float64]int{1e4: repeats(3, 100), 1e6: repeats(2, 30)} {
			var c coverage
			for set := range sets {
				l := awayFromZero(tk.Seeded(set%10), 6+set%10%3)
				u := fit(t, draw(t, tk.Seeded(1000+set), l, subsets), law, float64(2*(set/10%2)), noSubstitutes)
				if u.Withheld != "" {
					t.Errorf("set %d has no intervals: %s", set, u.Withheld)
				}
				c.add(u, tk.KernelOf(t, l))
			}
			c.check(t, fmt.Sprint(law, ", ", subsets, " subsets"), float64(repeats(85, 92))/100)
			if subsets == 1e6 && c.width > 1.1*c.plain {
				t.Error("the intervals are widened although the data is plentiful")
			}
		}
	}
}

// A strong prior hides real correlations, and a weak one finds them in noise.
func TestIntervalsFromCountsHold(t *testing.T) {
	const n = 24
	for name, c := range map[string]struct {
		l     *mat.SymDense
		prior float64
	}{
		"strong prior": {tk.Gram(tk.Seeded(1), n, 4, 0.2), 20},
		"noise":        {tk.Blocks(tk.Generic(tk.Seeded(1), n), 1), 0.5},
	} {
		truth := enumerate.Must(model.New(subset.Numbered(n), kdpp, tk.KernelOf(t, c.l), 1, 2, 3, 4, 5))
		var held coverage
		for seed := range repeats(1, 20) {
			u := fit(t, sampleOf(t, truth, seed, 4000), kdpp, c.prior, noSubstitutes)
			held.add(u, truth.Kernel())
			if u.Method != Counts || name != "noise" && u.Pairs[0].Lower == 0 {
				t.Errorf("%s: the method is %q, and the strongest pair %+v", name, u.Method, u.Pairs[0])
			}
		}
		held.check(t, name, float64(repeats(85, 92))/100)
	}
}

// Each of two segments prefers its own half of the items by some factor.
func TestIntervalsOfComponentsHoldOrAreWithheld(t *testing.T) {
	const n = 16
	for _, preference := range []float64{2.5, 7, 40} {
		truth := enumerate.Must(model.New(subset.Numbered(n), kdpp, kernel.Random(n, 1), 1, 2, 3, 4, 5))
		truth.Components = nil
		for c, weight := range []float64{0.65, 0.35} {
			l := tk.Blocks(tk.Band(n, 1, tk.Always(0.7)), 2)
			root := func(i int) float64 { return math.Pow(preference, float64((i/(n/2)+c)%2)/2) }
			k := tk.KernelOf(t, tk.Matrix(n, func(i, j int) float64 { return root(i) * root(j) * l.At(i, j) }))
			truth.Components = append(truth.Components, model.Component{Kernel: k, Weight: weight})
		}
		var held coverage
		for seed := range repeats(1, 15) {
			table := sampleOf(t, truth, seed, 5000)
			m := enumerate.Must(learn.Fit(t.Context(), table, learn.Settings{Components: 2, Prior: new(2.0), Control: learn.Control{Threads: 1}}))
			for c := range m.Components {
				u := enumerate.Must(ModelErrors(t.Context(), m, c, table, 0, noSubstitutes))
				held.add(u, truth.Components[c].Kernel)
				if preference < 3 && !strings.Contains(u.Withheld, "overlap") {
					t.Errorf("overlapping segments have %d intervals", len(u.Qualities))
				}
			}
		}
		if preference > 10 || held.qualities.all > 0 {
			held.check(t, fmt.Sprint("a preference of ", preference), float64(repeats(85, 92))/100)
		}
	}
}

// Subsets of one size vary less than any DPP's. That must not pass for repulsion.
func TestUniformSubsetsShowNoRepulsion(t *testing.T) {
	network := enumerate.Must(subset.NewNetwork(subset.Numbered(12).Names()))
	for name, c := range map[string]struct {
		items subset.Catalogue
		size  int
	}{"teams": {subset.Numbered(40), 5}, "graphs": {network, 10}} {
		n, zeros, seeds := c.items.Len(), 0, repeats(5, 100)
		truth := enumerate.Must(model.New(c.items, kdpp, kernel.NewDiagonal(slices.Repeat([]float64{1}, n)), c.size))
		for seed := range seeds {
			s, r := learn.Settings{Family: learn.Network{}, Control: learn.Control{Threads: 1}}, tk.Seeded(seed)
			if name == "teams" {
				vectors := mat.NewDense(n, 8, nil)
				vectors.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, vectors)
				s.Family = learn.Features{Labels: c.items.Names(), Vectors: vectors}
			}
			table := sampleOf(t, truth, seed, 2000)
			estimate := func() Uncertainty {
				return enumerate.Must(ModelErrors(t.Context(), enumerate.Must(learn.Fit(t.Context(), table, s)), 0, table, 0, Threads(1)))
			}
			u := estimate()
			if lower := u.Parameters[len(u.Parameters)-1].Lower; lower != nil && *lower == 0 {
				zeros++
			}
			if seed == 0 {
				s.Law = dpp
				if misfit := estimate().SizeMisfit; misfit == nil || misfit.Observed > 1e-6 || misfit.Expected < 1 {
					t.Errorf("%s under dpp have the misfit %v", name, misfit)
				}
			}
		}
		t.Logf("%s: the interval held 0 for %d of %d seeds", name, zeros, seeds)
		if zeros < seeds*9/10 {
			t.Error("that is too seldom")
		}
	}
}

func TestTrueSizesAreNoMisfit(t *testing.T) {
	network := enumerate.Must(subset.NewNetwork(subset.Numbered(6).Names()))
	for _, law := range []likelihood.Law{dpp, nonEmpty} {
		truth := enumerate.Must(model.New(network, law, enumerate.Must(kernel.NewNetwork(6, 0.4, 0.3))))
		table := sampleOf(t, truth, 1, 20000)
		m := enumerate.Must(learn.Fit(t.Context(), table, learn.Settings{Family: learn.Network{}, Law: law}))
		if u := enumerate.Must(ModelErrors(t.Context(), m, 0, table, 0)); u.Method != Profile || u.SizeMisfit != nil {
			t.Errorf("%s: got %+v", law, u)
		}
	}
}

// These samples are fitted best by signs that are not the truth's, and the curvature there misses it.
func TestRivalOptimaWidenTheIntervals(t *testing.T) {
	var widened, plain coverage
	for _, set := range []int{0, 3, 6, 9} {
		l := awayFromZero(tk.Seeded(set), 6)
		u := fit(t, draw(t, tk.Seeded(1000+set), l, 5000), kdpp, 0, noSubstitutes)
		widened.add(u, tk.KernelOf(t, l))
		for q, p := range u.Pairs {
			u.Pairs[q].Lower, u.Pairs[q].Upper = p.Value-2.3*p.StandardError, p.Value+2.3*p.StandardError
		}
		plain.add(u, tk.KernelOf(t, l))
	}
	if plain.pairs.held+3 > widened.pairs.held {
		t.Errorf("%v intervals hold with the rivals, and %v without", widened.pairs, plain.pairs)
	}
}

func TestThePriorsBiasWidensTheIntervals(t *testing.T) {
	l := awayFromZero(tk.Seeded(1), 5)
	for name, prior := range map[string]float64{"a strong prior": 300, "a prior that cuts every link": 3000} {
		var c coverage
		c.add(fit(t, tk.ExactLaw(t, l, dpp, nil, 1e5), dpp, prior, noSubstitutes), tk.KernelOf(t, l))
		c.check(t, name, 1)
	}
}
