package learn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

var everyLaw = []likelihood.Law{likelihood.DPP, likelihood.NonEmpty, likelihood.KDPP}

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A truth is a structured kernel to simulate, with the family that holds it.
type truth struct {
	items  subset.Catalogue
	k      kernel.Kernel
	family learn.Family
}

func networkTruth(nodes int, nu, rho float64) truth {
	return truth{orPanic(subset.NewNetwork(subset.Numbered(nodes).Names())), orPanic(kernel.NewNetwork(nodes, nu, rho)), learn.Network{}}
}

func featuresTruth(n, d int, w, meanSize float64) truth {
	rng, vectors, q := rand.New(rand.NewPCG(3, 4)), mat.NewDense(n, d, nil), make([]float64, n)
	for i := range n {
		q[i] = math.Exp(rng.NormFloat64() / 4)
		for a := range d {
			vectors.Set(i, a, rng.NormFloat64())
		}
	}
	items := subset.Numbered(n)
	return truth{items, param.FixStructuredScale(orPanic(kernel.NewFeatures(vectors, q, w)), meanSize, core.NewWorkspace(1)), learn.Features{Labels: items.Names(), Vectors: vectors}}
}

// draw returns subsets of the full DPP, less the empty ones under nonempty.
func (tr truth) draw(law likelihood.Law, seed uint64, count int) *subset.Table {
	ctx, b := context.Background(), subset.NewBuilder(tr.items)
	for items, err := range orPanic(orPanic(model.New(tr.items, likelihood.DPP, tr.k)).Distribution(ctx)).Draws(ctx, seed, count) {
		if len(orPanic(items, err)) > 0 || law != likelihood.NonEmpty {
			b.Add(items, 1)
		}
	}
	return b.Table()
}

func (tr truth) fit(t *testing.T, law likelihood.Law, table *subset.Table) (*model.Model, []fisher.Parameter) {
	t.Helper()
	m, err := learn.Fit(t.Context(), table, learn.Settings{Law: law, Family: tr.family, Prior: new(0.0), Control: learn.Control{Threads: 1}})
	if err != nil || !m.Training.Converged {
		t.Fatalf("the fit under %s did not converge: %v", law, err)
	}
	u := orPanic(fisher.Errors(t.Context(), m.Kernel(), fisher.Sample{Subsets: table, Law: law}))
	if u.Withheld != "" {
		t.Fatalf("no errors under %s: %s", law, u.Withheld)
	}
	return m, u.Parameters
}

// The misses, in standard errors, must look like draws of a standard normal.
func TestStructuredParametersAreRecoveredWithinTheirErrors(t *testing.T) {
	repeats := 20
	if os.Getenv("DPPFIT_LONG") != "" {
		repeats = 400
	}
	for _, tr := range []truth{networkTruth(8, 0.6, 0.35), featuresTruth(12, 3, 0.75, 3)} {
		for _, law := range everyLaw {
			want := (&model.Model{Components: []model.Component{{Kernel: tr.k}}}).Describe().Parameters
			sums, squares, covered := make([]float64, len(want)), make([]float64, len(want)), make([]int, len(want))
			for seed := range uint64(repeats) {
				_, got := tr.fit(t, law, tr.draw(law, seed+1, 1000))
				for a, p := range got {
					if p.Status == fisher.Gauge {
						squares[a]++
						covered[a]++
						continue
					}
					z := (p.Value - want[a].Value) / *p.StandardError
					sums[a], squares[a] = sums[a]+z, squares[a]+z*z
					if *p.Lower <= want[a].Value && want[a].Value <= *p.Upper {
						covered[a]++
					}
				}
			}
			n := float64(repeats)
			for a, p := range want {
				mean, spread, coverage := sums[a]/n, math.Sqrt(squares[a]/n), float64(covered[a])/n
				t.Logf("%s under %s: mean z %.2f, spread %.2f, coverage %.3f", p.Name, law, mean, spread, coverage)
				if math.Abs(mean) > 0.1+3/math.Sqrt(n) || math.Abs(spread-1) > 2.5/math.Sqrt(n) || coverage < 0.95-0.75/math.Sqrt(n) {
					t.Errorf("the errors of %s under %s are not calibrated", p.Name, law)
				}
			}
		}
	}
}

func graphsOf(c subset.Catalogue, graphs ...[][2]int) *subset.Table {
	b := subset.NewBuilder(c)
	for _, graph := range graphs {
		var edges []int32
		for _, edge := range graph {
			edges = append(edges, int32(subset.Edge(edge[0], edge[1])))
		}
		b.Add(edges, 10)
	}
	return b.Table()
}

func TestStructuredEstimatesReachTheEnds(t *testing.T) {
	network := networkTruth(8, 1, 0)
	stars := graphsOf(network.items, [][2]int{{0, 1}, {0, 2}, {0, 3}, {0, 4}}, [][2]int{{5, 1}, {5, 2}, {5, 7}})
	matchings := graphsOf(network.items, [][2]int{{0, 1}, {2, 3}, {4, 5}}, [][2]int{{0, 7}, {1, 2}, {3, 6}, {4, 5}})
	// Items a and b have nearly one direction, and c and d another.
	labels := []string{"a", "b", "c", "d"}
	features := truth{family: learn.Features{Labels: labels, Vectors: mat.NewDense(4, 2, []float64{1, 0, 1, 0.1, 0, 1, 0.1, 1})}}
	alike := orPanic(subset.FromLabels([][]string{{"a", "b"}, {"c", "d"}}, []float64{30, 30}, labels))
	unlike := orPanic(subset.FromLabels([][]string{{"a", "c"}, {"b", "d"}, {"a", "d"}, {"b", "c"}}, []float64{9, 9, 9, 9}, labels))
	for _, c := range []struct {
		truth
		table *subset.Table
		want  float64
	}{{network, stars, 0}, {network, matchings, 0.5}, {features, alike, 0}, {features, unlike, 1}} {
		for _, law := range everyLaw {
			if c.want == 1 && law != likelihood.KDPP { // with one size, the qualities have no finite optimum
				continue
			}
			m, got := c.fit(t, law, c.table)
			p, status := got[len(got)-1], fisher.AtUpperEnd
			if c.want == 0 {
				status = fisher.AtLowerEnd
			}
			if p.Value != c.want || p.Status != status || p.StandardError != nil || !(*p.Lower < *p.Upper) {
				t.Errorf("under %s, %s is %v, want %v", law, p.Name, p, c.want)
			}
			if gain := m.Training.LogLikelihood - m.Training.IndependentLogLikelihood; c.want == 0 && math.Abs(gain) > 1e-9 {
				t.Errorf("under %s, %s = 0 gains %g over independent items", law, p.Name, gain)
			}
		}
	}
}

func TestRhoIsUnidentifiableOnThreeNodesGivenTheSize(t *testing.T) {
	for nodes, want := range map[int]fisher.Status{3: fisher.Unidentified, 4: fisher.Interior} {
		tr := networkTruth(nodes, 1, 0.4)
		if _, got := tr.fit(t, likelihood.KDPP, tr.draw(likelihood.KDPP, 1, 5000)); got[1].Status != want || got[0].Status != fisher.Gauge {
			t.Errorf("on %d nodes the estimates are %v", nodes, got)
		}
	}
}

func TestStructuredFitsResumeExactly(t *testing.T) {
	for _, tr := range []truth{networkTruth(10, 0.5, 0.3), featuresTruth(30, 4, 0.7, 4)} {
		for _, law := range []likelihood.Law{likelihood.DPP, likelihood.KDPP} {
			table, settings := tr.draw(law, 1, 1500), learn.Settings{Law: law, Family: tr.family}
			want := orPanic(learn.Fit(t.Context(), table, settings))
			path, stops := filepath.Join(t.TempDir(), "fit.ckpt"), 0
			var got *model.Model
			for err := context.Canceled; errors.Is(err, context.Canceled); stops++ {
				ctx, stop := context.WithCancel(t.Context())
				left := 2 + stops
				settings.Threads, settings.Progress = 1+stops%2, func(learn.Progress) {
					if left--; left == 0 {
						stop()
					}
				}
				settings.Checkpoint = orPanic(checkpoints.Open(path, checkpoints.Options{Resume: true}))
				got, err = learn.Fit(ctx, table, settings)
				stop()
				err = errors.Join(err, settings.Checkpoint.Close())
			}
			if stops < 2 || got == nil || !reflect.DeepEqual(got.Kernel().Arrays(), want.Kernel().Arrays()) {
				t.Errorf("a %T under %s that was run %d times differs from the unbroken fit", tr.family, law, stops)
			}
		}
	}
}

func TestStructuredKernelsTakeAnyLoss(t *testing.T) {
	for _, tr := range []truth{networkTruth(5, 0.5, 0.1), featuresTruth(6, 3, 0.3, 2)} {
		start := tr.k.(structured.Kernel)
		_, most := start.Strength()
		for _, strength := range []float64{0, 0.6 * most, most} {
			target := start.Scaled(3).(structured.Kernel)
			target = target.With(target.Diagonal(), strength)
			distance := kernel.LossFunc(func(k kernel.Kernel, g kernel.Gradient) (sum float64, _ error) {
				for i := range k.Len() {
					for j := range k.Len() {
						miss := k.At(i, j) - target.At(i, j)
						sum += miss * miss
						g.AddEntry(i, j, 2*miss)
					}
				}
				return sum, nil
			})
			r := orPanic(learn.Minimize(t.Context(), start, distance, learn.Control{}))
			if got, _ := r.Kernel.(structured.Kernel).Strength(); math.Abs(got-strength) > 1e-6 || r.Loss > 1e-10 {
				t.Errorf("a %T came to the strength %v, want %v, with the loss %g", start, got, strength, r.Loss)
			}
		}
	}
}

func TestBadFeaturesNameTheItem(t *testing.T) {
	table := orPanic(subset.FromLabels([][]string{{"tea", "jam"}, {"jam"}}, nil, nil))
	for want, features := range map[string]learn.Features{
		`"tea" has no row`:   {Labels: []string{"jam", "ham"}, Vectors: mat.NewDense(2, 1, []float64{1, 0})},
		`"jam" has two rows`: {Labels: []string{"jam", "jam"}, Vectors: mat.NewDense(2, 1, []float64{1, 1})},
		`"jam" are all zero`: {Labels: []string{"tea", "jam"}, Vectors: mat.NewDense(2, 1, []float64{1, 0})},
		`"tea" hold a value`: {Labels: []string{"tea", "jam"}, Vectors: mat.NewDense(2, 1, []float64{math.NaN(), 1})},
		"there are none":     {},
	} {
		if _, err := learn.Fit(t.Context(), table, learn.Settings{Family: features}); !errors.Is(err, learn.ErrFeatures) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %s", err, want)
		}
	}
	if _, err := learn.Fit(t.Context(), table, learn.Settings{Family: learn.Network{}}); err == nil {
		t.Error("a network was fitted to items that are not edges")
	}
}

func TestNetworkFitNeverListsTheEdges(t *testing.T) {
	const nodes = 20000 // 200 million possible edges
	tr, rng := networkTruth(nodes, 1, 0), rand.New(rand.NewPCG(1, 1))
	graphs := make([][][2]int, 5)
	for g := range graphs {
		for range 5000 {
			u := rng.IntN(nodes)
			graphs[g] = append(graphs[g], [2]int{u, (u + 1 + rng.IntN(nodes-1)) % nodes})
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, law := range everyLaw {
		tr.fit(t, law, graphsOf(tr.items, graphs...))
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(tr.items.Len()) {
		t.Errorf("the fits allocated %d bytes, more than one for each possible edge", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestFeaturesPredictBetterThanOtherKernels(t *testing.T) {
	n, count := 60, 600
	if os.Getenv("DPPFIT_LONG") != "" {
		n, count = 1000, 5000
	}
	tr := featuresTruth(n, 8, 0.9, 6)
	for _, law := range []likelihood.Law{likelihood.DPP, likelihood.KDPP} {
		train, test := tr.draw(law, 1, count), tr.draw(law, 2, 5000)
		var scores []float64
		for _, family := range []learn.Family{tr.family, learn.Full{}, learn.Diagonal{}} {
			m := orPanic(learn.Fit(t.Context(), train, learn.Settings{Law: law, Family: family}))
			scores = append(scores, orPanic(m.Score(test)).LogLikelihood)
		}
		result := fmt.Sprintf("under %s, the features, full and diagonal kernels score %.4f", law, scores)
		if t.Log(result); scores[0] <= max(scores[1], scores[2]) {
			t.Error(result)
		}
	}
}

// Small samples of odd graphs are where a fit could stop at the wrong peak.
func TestNetworkFitBeatsAGrid(t *testing.T) {
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 9))
		nodes, law := 4+rng.IntN(12), []likelihood.Law{likelihood.DPP, likelihood.KDPP}[seed%2]
		tr, graphs := networkTruth(nodes, 1, 0), make([][][2]int, 1+rng.IntN(2))
		for g := range graphs {
			for range 1 + rng.IntN(2*nodes) {
				u := rng.IntN(nodes)
				graphs[g] = append(graphs[g], [2]int{u, (u + 1 + rng.IntN(nodes-1)) % nodes})
			}
		}
		table := graphsOf(tr.items, graphs...)
		m := orPanic(learn.Fit(t.Context(), table, learn.Settings{Law: law, Family: tr.family, Control: learn.Control{Threads: 1}}))
		fit := m.Kernel().(*kernel.Network)
		for step := range 26 {
			k := param.FixStructuredScale(fit.With([]float64{1}, float64(step)/50), table.Members()/table.Total(), core.NewWorkspace(1))
			if rival := -orPanic(kernel.Value(likelihood.Loss{Law: law, Subsets: table}, k)); rival > m.Training.LogLikelihood+1e-9 {
				t.Errorf("seed %d: ρ = %v beats the fit's %v by %g", seed, float64(step)/50, fit.Rho(), rival-m.Training.LogLikelihood)
				break
			}
		}
	}
}
