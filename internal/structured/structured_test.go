package structured_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// randomFeatures has qualities whose logarithms have that spread.
func randomFeatures(n, d int, w, spread float64) (*kernel.Features, *mat.Dense) {
	rng, phi, q := rand.New(rand.NewPCG(uint64(n), uint64(d))), mat.NewDense(n, d, nil), make([]float64, n)
	for i := range n {
		q[i] = math.Exp(spread*rng.NormFloat64()) / 3
		for a := range d {
			phi.Set(i, a, 0.4+rng.NormFloat64())
		}
	}
	k, l := enumerate.Must(kernel.NewFeatures(phi, q, w)), mat.NewDense(n, n, nil)
	l.Apply(func(i, j int, _ float64) float64 {
		if i == j {
			return q[i] * q[i]
		}
		x, y := phi.RowView(i), phi.RowView(j)
		return w * q[i] * q[j] * mat.Dot(x, y) / mat.Norm(x, 2) / mat.Norm(y, 2)
	}, l)
	return k, l
}

// networkByDefinition lists the edges, and compares each with each.
func networkByDefinition(nodes int, nu, rho float64) (*kernel.Network, *mat.Dense) {
	var edges [][2]int
	for v := range nodes {
		for u := range v {
			edges = append(edges, [2]int{u, v})
		}
	}
	l := mat.NewDense(len(edges), len(edges), nil)
	l.Apply(func(i, j int, _ float64) float64 {
		shared := 0
		for _, node := range edges[i] {
			if slices.Contains(edges[j][:], node) {
				shared++
			}
		}
		return nu * nu * []float64{0, rho, 1}[shared]
	}, l)
	return enumerate.Must(kernel.NewNetwork(nodes, nu, rho)), l
}

type structuredCase struct {
	k structured.Kernel
	l *mat.Dense
}

func structuredCases() map[string]structuredCase {
	cases := map[string]structuredCase{}
	for _, c := range [][2]float64{{2, 0.4}, {3, 0.8}, {3, 1}, {4, 0}, {4, 0.3}, {4, 0.5}, {5, 0.2}, {5, 0.5}, {12, 0.45}, {12, 0.5}} {
		k, l := networkByDefinition(int(c[0]), 0.7, c[1])
		cases[fmt.Sprint("network ", c)] = structuredCase{k, l}
	}
	for _, c := range [][4]float64{{1, 3, 0.5, 1}, {6, 3, 0, 1}, {6, 3, 1, 1}, {7, 20, 0.9, 1}, {7, 20, 1, 1}, {9, 4, 0.6, 3}, {200, 8, 0.7, 1}, {200, 8, 0.999, 2}, {90, 70, 0.8, 1}, {30, 21, 1, 1}} {
		k, l := randomFeatures(int(c[0]), int(c[1]), c[2], c[3])
		cases[fmt.Sprint("features ", c)] = structuredCase{k, l}
	}
	return cases
}

// someSubsets returns every subset of a few items, or random ones of many.
func someSubsets(n int) *subset.Table {
	b, rng := subset.NewBuilder(subset.Numbered(n)), rand.New(rand.NewPCG(1, 2))
	for mask := range 1 << min(n, 10) {
		var items []int32
		for i := range min(n, 10) {
			if mask>>i&1 == 1 && n <= 10 {
				items = append(items, int32(i))
			} else if mask>>i&1 == 1 {
				items = append(items, rng.Int32N(int32(n)), rng.Int32N(int32(n)))
			}
		}
		b.Add(items, 1)
	}
	return b.Table()
}

func wantClose(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance*(1+math.Abs(want)) && !math.IsInf(want, 0)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// logMinorByLU takes a determinant that is only rounding for zero.
func logMinorByLU(l *mat.Dense, items []int32) float64 {
	if len(items) == 0 {
		return 0
	}
	minor, diagonal := mat.NewDense(len(items), len(items), nil), 0.0
	for a, i := range items {
		diagonal += math.Log(l.At(int(i), int(i)))
		for b, j := range items {
			minor.Set(a, b, l.At(int(i), int(j))/math.Sqrt(l.At(int(i), int(i))*l.At(int(j), int(j))))
		}
	}
	if mat.Cond(minor, 2) > 1e12 {
		return math.Inf(-1)
	}
	value, _ := mat.LogDet(minor)
	return value + diagonal
}

func TestStructuredKernelsMatchTheirMatrices(t *testing.T) {
	for name, c := range structuredCases() {
		t.Run(name, func(t *testing.T) {
			n, full := c.k.Len(), enumerate.Must(kernel.FromMatrix(c.l))
			d, f, err := c.k.Factors()
			if err != nil || c.k.Rank() != full.Rank() {
				t.Fatalf("the rank is %d, want %d; Factors gave %v", c.k.Rank(), full.Rank(), err)
			}
			for i := range n {
				for j := range n {
					var product float64
					for a := range f.Cols {
						product += f.At(i, a) * f.At(j, a)
					}
					if i == j {
						product += d[i]
					}
					wantClose(t, "an entry", c.k.At(i, j), c.l.At(i, j), 1e-12)
					wantClose(t, "an entry of the factors", product, c.l.At(i, j), 1e-12)
				}
			}
			table := someSubsets(n)
			minors, sums := make([]float64, table.Len()), make([]float64, n+1)
			c.k.LogMinors(minors, table)
			for r, got := range minors {
				want := logMinorByLU(c.l, table.At(r))
				wantClose(t, fmt.Sprint("the minor of ", table.At(r)), got, want, 1e-9)
				sums[len(table.At(r))] += math.Exp(want)
			}
			got, want := make([]float64, n+2), make([]float64, n+2)
			c.k.LogElementary(got)
			full.LogElementary(want)
			for size := range got {
				wantClose(t, fmt.Sprint("log e_", size), got[size], want[size], 1e-9)
				if n <= 10 && size <= n {
					wantClose(t, fmt.Sprint("the sum over the subsets of size ", size), got[size], math.Log(sums[size]), 1e-9)
				}
			}
			wantClose(t, "log det(L + I)", c.k.LogDetPlusI(), full.LogDetPlusI(), 1e-11)
			wantClose(t, "log det(cL + I)/c", 1e20*c.k.Scaled(1e-20).LogDetPlusI(), mat.Trace(c.l), 1e-11)
		})
	}
}

func TestStructuredTapesMatchDifferences(t *testing.T) {
	work := core.NewWorkspace(1)
	defer work.Close()
	for name, c := range structuredCases() {
		strength, most := c.k.Strength()
		n, rank := c.k.Len(), c.k.Rank()
		table, sizes := someSubsets(n), make([]float64, min(rank, 40)+1)
		weights := make([]float64, table.Len())
		for r := range weights {
			if len(table.At(r)) <= 2 || rank == n {
				weights[r] = math.Sin(float64(r)) / 100
			}
		}
		for size := range sizes {
			sizes[size] = math.Cos(float64(size))
		}
		for what, read := range map[string]func(k kernel.Kernel, g kernel.Gradient) float64{
			"minors":     func(_ kernel.Kernel, g kernel.Gradient) float64 { return g.AddLogMinors(table.Reweighted(weights), 1) },
			"det":        func(_ kernel.Kernel, g kernel.Gradient) float64 { return 2 * g.AddLogDetPlusI(2) },
			"elementary": func(_ kernel.Kernel, g kernel.Gradient) float64 { return -g.AddLogElementary(sizes, -1) },
			"entries": func(k kernel.Kernel, g kernel.Gradient) float64 {
				g.AddEntry(0, 0, 1)
				g.AddEntry(0, min(1, n-1), 3)
				return k.At(0, 0) + 3*k.At(0, min(1, n-1))
			},
		} {
			if what == "minors" && rank == 1 && n > 1 {
				continue
			}
			tape := structured.NewTape(c.k, work)
			value := read(tape.Move(), kernel.NewGradient(tape))
			loss := kernel.LossFunc(func(k kernel.Kernel, g kernel.Gradient) (float64, error) { return read(k, g), nil })
			along := func(theta, dt float64) (value, slope float64) {
				diagonal := slices.Clone(c.k.Diagonal())
				for i := range diagonal {
					diagonal[i] *= math.Exp(theta * math.Cos(float64(i)))
					slope += tape.DTheta[i] * math.Cos(float64(i))
				}
				return enumerate.Must(kernel.Value(loss, c.k.With(diagonal, strength+dt))), slope
			}
			same, slope := along(0, 0)
			wantClose(t, name+": "+what, value, same, 1e-11)
			above, _ := along(1e-5, 0)
			below, _ := along(-1e-5, 0)
			wantClose(t, name+": the slope in θ of "+what, slope, (above-below)/2e-5, 1e-6)
			h := math.Copysign(1e-6, most/2-strength) // inwards
			near, _ := along(0, h)
			far, _ := along(0, 2*h)
			wantClose(t, name+": the slope in t of "+what, tape.DStrength, (4*near-far-3*same)/(2*h), 1e-4)
		}
	}
}

func TestStructuredRecordsAreExactAndChecked(t *testing.T) {
	for name, c := range structuredCases() {
		record := c.k.Arrays()
		back := enumerate.Must(fromArrays[c.k.Family()](record))
		if !reflect.DeepEqual(back.Arrays(), record) || back.LogDetPlusI() != c.k.LogDetPlusI() {
			t.Errorf("%s changed in its record", name)
		}
		for array, values := range record {
			for _, damaged := range [][]float64{nil, slices.Repeat([]float64{-3}, len(values))} {
				record[array] = damaged
				if _, err := fromArrays[c.k.Family()](record); err == nil {
					t.Errorf("%s was accepted with %s = %v", name, array, damaged)
				}
			}
			record[array] = values
		}
	}
}

func TestNetworkEnds(t *testing.T) {
	for _, nodes := range []int{4, 5} {
		const nu = 0.8
		independent, half := enumerate.Must(kernel.NewNetwork(nodes, nu, 0)), enumerate.Must(kernel.NewNetwork(nodes, nu, 0.5))
		table, p := someSubsets(half.Len()), nu*nu/(1+nu*nu)
		minors := make([]float64, table.Len())
		independent.LogMinors(minors, table)
		for r, minor := range minors {
			m := float64(len(table.At(r)))
			wantClose(t, "an Erdős–Rényi graph's chance", minor-independent.LogDetPlusI(), m*math.Log(p)+(float64(half.Len())-m)*math.Log(1-p), 1e-13)
		}
		// At ρ = 1/2, an edge's features are √0.5 at each of its nodes.
		phi := mat.NewDense(half.Len(), nodes, nil)
		for i := range half.Len() {
			u, v := subset.Ends(i)
			phi.Set(i, u, math.Sqrt(0.5))
			phi.Set(i, v, math.Sqrt(0.5))
		}
		for i := range half.Len() {
			for j := range half.Len() {
				wantClose(t, "an entry at ρ = 1/2", half.At(i, j), nu*nu*mat.Dot(phi.RowView(i), phi.RowView(j)), 1e-15)
			}
		}
		if _, err := kernel.NewNetwork(nodes, nu, 0.51); !errors.Is(err, kernel.ErrIndefinite) || !strings.Contains(err.Error(), "1 − 2ρ") {
			t.Errorf("ρ = 0.51 gave %v", err)
		}
	}
}

func TestNetworkElementaryMatchesTheRecurrence(t *testing.T) {
	const v, nu, rho = 300, 0.05, 0.3
	lambda := slices.Concat(
		[]float64{nu * nu * (1 + 2*rho*(v-2))},
		slices.Repeat([]float64{nu * nu * (1 + rho*(v-4))}, v-1),
		slices.Repeat([]float64{nu * nu * (1 - 2*rho)}, v*(v-3)/2))
	got, want := make([]float64, 400), make([]float64, 400)
	enumerate.Must(kernel.NewNetwork(v, nu, rho)).LogElementary(got)
	new(elementary.Recurrence).Log(want, lambda)
	for size := range got {
		wantClose(t, fmt.Sprint("log e_", size), got[size], want[size], 1e-10)
	}
}

func TestStructuredLimitsAndRefusals(t *testing.T) {
	large := enumerate.Must(kernel.NewNetwork(subset.MaxNodes, 0.01, 0.2))
	if _, _, err := large.Factors(); err == nil {
		t.Error("the largest network gave its factors")
	}
	names, path := make([]string, structured.MaxConnectedNodes+1), []int32{}
	for u := range names {
		if names[u] = fmt.Sprint(u); u > 0 {
			path = append(path, int32(subset.Edge(u-1, u)))
		}
	}
	for edges, refused := range map[int]bool{len(path): true, len(path) - 1: false} {
		b := subset.NewBuilder(enumerate.Must(subset.NewNetwork(names)))
		b.Add(path[:edges], 1)
		if err := core.CheckSubsets(large, b.Table()); (err != nil) != refused {
			t.Errorf("a path of %d edges gave %v", edges, err)
		}
	}
	for _, bad := range []float64{0, math.NaN(), math.Inf(1)} {
		_, err := kernel.NewFeatures(mat.NewDense(3, 2, []float64{1, 2, bad, 0, 1e-300, 1e300}), nil, 0.5)
		if e, ok := errors.AsType[*structured.FeatureError](err); !ok || e.Item != 1 {
			t.Errorf("a feature of %v gave %v", bad, err)
		}
	}
}

var fromArrays = map[string]func(map[string][]float64) (kernel.Kernel, error){
	"features": structured.FeaturesFromArrays,
	"network":  structured.NetworkFromArrays,
}
