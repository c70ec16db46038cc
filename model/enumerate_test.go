package model_test

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// The answers here come from listing every subset, as a mask of bits, with minors in exact arithmetic.

func ok[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func members(mask int) []int32 { return enumerate.Members(uint(mask)) }

func sizeOf(mask int) int { return bits.OnesCount(uint(mask)) }

func exactMinor(k kernel.Kernel, items []int32) float64 {
	a := make([][]*big.Rat, len(items))
	for r, i := range items {
		for _, j := range items[:r+1] {
			a[r] = append(a[r], new(big.Rat).SetFloat64(k.At(int(i), int(j))))
		}
	}
	det := big.NewRat(1, 1)
	for p := range a {
		if a[p][p].Sign() <= 0 {
			return 0
		}
		det.Mul(det, a[p][p])
		for r := p + 1; r < len(a); r++ {
			ratio := new(big.Rat).Quo(a[r][p], a[p][p])
			for c := p + 1; c <= r; c++ {
				a[r][c].Sub(a[r][c], new(big.Rat).Mul(ratio, a[c][p]))
			}
		}
	}
	value, _ := det.Float64()
	return value
}

// A listed model has the minors of all its subsets.
type listed struct {
	*model.Model
	name     string
	minors   []float64 // of the first kernel
	ofASize  []float64 // P(A | |A|)
	excluded int       // items that may not be added
}

func list(name string, m *model.Model) listed {
	n := m.Catalogue.Len()
	l := listed{Model: m, name: name, ofASize: make([]float64, 1<<n)}
	for c, component := range m.Components {
		minors, e := make([]float64, 1<<n), make([]float64, n+1)
		for mask := range minors {
			minors[mask] = exactMinor(component.Kernel, members(mask))
			e[sizeOf(mask)] += minors[mask]
		}
		for mask, minor := range minors {
			if minor > 0 {
				l.ofASize[mask] += component.WeightAt(sizeOf(mask)) * minor / e[sizeOf(mask)]
			}
		}
		if c == 0 {
			l.minors = minors
		}
	}
	return l
}

// law returns the probability of each subset under the conditions, or nil if they
// cannot be met. A negative size is no condition.
func (l listed) law(given, size int) []float64 {
	law, logPi := make([]float64, len(l.minors)), l.LogSizeLaw(l.Catalogue.Len())
	var total float64
	for mask := range law {
		switch k := sizeOf(mask); {
		case mask&given != given || mask&^given&l.excluded != 0 || size >= 0 && k != size || k == 0 && l.Law == likelihood.NonEmpty:
		case size >= 0:
			law[mask] = l.ofASize[mask]
		case l.Law == likelihood.KDPP:
			law[mask] = l.ofASize[mask] * math.Exp(logPi[k])
		default:
			law[mask] = l.minors[mask]
		}
		total += law[mask]
	}
	if total == 0 {
		return nil
	}
	for mask := range law {
		law[mask] /= total
	}
	return law
}

func (l listed) labels(mask int) []string { return l.Catalogue.Labels(members(mask)) }

// offer rules out the odd items by Exclude, and any even ones by Among.
func (l listed) offer() []model.Condition {
	const odd = 0xaaaa
	where := []model.Condition{model.Exclude(l.labels(l.excluded & odd)...)}
	if l.excluded&^odd != 0 {
		where = append(where, model.Among(l.labels((len(l.minors)-1)&^(l.excluded&^odd))...))
	}
	return where
}

func (l listed) where(given, size int) []model.Condition {
	where := append(l.offer(), model.Given(l.labels(given)...))
	if size >= 0 {
		where = append(where, model.Size(size))
	}
	return where
}

// sum returns the kernel diag(d) + FFᵀ in both representations.
func sum(t testing.TB, d []float64, f dense.Matrix) (spectral, lowRank kernel.Kernel) {
	l := mat.NewDense(len(d), len(d), nil)
	for i := range d {
		for j := range d {
			l.Set(i, j, dense.Dot(f.Row(i), f.Row(j)))
		}
		l.Set(i, i, l.At(i, i)+d[i])
	}
	k := ok(kernel.FromMatrix(l))(t)
	return k, factored{k, d, f}
}

// factored hides a kernel's spectrum, and offers its factors.
type factored struct {
	kernel.Kernel
	d []float64
	f dense.Matrix
}

func (k factored) Factors() ([]float64, dense.Matrix, error) {
	return slices.Clone(k.d), k.f.Clone(), nil
}

// A shape describes kernels whose entries are exact in floating point, so that
// a minor that should be singular is.
type shape struct {
	name        string
	rank        int     // of F
	ridge       float64 // d, before the qualities
	independent []int
	exponents   []int // of the qualities, to base 2
	twins       bool  // items 0 and 1 have the same row
}

func (s shape) kernels(t testing.TB, n int, seed uint64) (spectral, lowRank kernel.Kernel) {
	rng := rand.New(rand.NewPCG(seed, 1))
	d, f := make([]float64, n), dense.New(n, s.rank)
	for i := range n {
		for a := range s.rank {
			f.Set(i, a, float64(rng.IntN(15)-7)/8)
		}
		d[i] = s.ridge
	}
	if s.twins {
		copy(f.Row(1), f.Row(0))
	}
	for _, i := range s.independent {
		clear(f.Row(i))
		d[i] = float64(1+rng.IntN(8)) / 4
	}
	for i, exponent := range s.exponents {
		dense.Scale(math.Ldexp(1, exponent), f.Row(i))
		d[i] = math.Ldexp(d[i], 2*exponent)
	}
	return sum(t, d, f)
}

// smallModels returns models of every law, representation and awkward shape.
func smallModels(t testing.TB) (models []listed) {
	const n = 7
	wide := []int{0, -30, 8, -10, -20, 3, -40}
	add := func(name string, c subset.Catalogue, k kernel.Kernel) {
		l := list(name, ok(model.New(c, likelihood.DPP, k))(t))
		models = append(models, l)
		l.name, l.Model = name+" nonempty", ok(model.New(c, likelihood.NonEmpty, k))(t)
		models = append(models, l)
		l.name, l.Model = name+" kdpp", ok(model.New(c, likelihood.KDPP, k, 1))(t)
		l.Sizes, l.Training = []float64{1, 5, 0, 3}, new(model.Training) // so unseen sizes have a share
		models = append(models, l)
	}
	var all []kernel.Kernel
	for seed, s := range []shape{
		{name: "generic", rank: 5, ridge: 0.125},
		{name: "partly independent", rank: 3, ridge: 0.25, independent: []int{0, 4, 5}},
		{name: "diagonal", rank: 1, independent: []int{0, 1, 2, 3, 4, 5, 6}},
		{name: "rank 4 with twins", rank: 4, twins: true},
		{name: "rank 2 and two independent", rank: 2, independent: []int{2, 6}},
		{name: "wide qualities", rank: 4, ridge: 0.125, exponents: wide},
		{name: "wide qualities of rank 5", rank: 5, exponents: wide},
		{name: "nearly always empty", rank: 4, ridge: 0.5, exponents: []int{-30, -30, -31, -30, -29, -30, -30}},
	} {
		spectral, lowRank := s.kernels(t, n, uint64(seed))
		add(s.name, subset.Numbered(n), spectral)
		add(s.name+" factored", subset.Numbered(n), lowRank)
		all = append(all, spectral, lowRank)
	}
	structured := structuredKernels(t)
	for _, name := range slices.Sorted(maps.Keys(structured)) {
		add(name, subset.Numbered(structured[name].Len()), structured[name])
	}
	mixture := func(a, b, c kernel.Kernel, sizes ...float64) *model.Model {
		return &model.Model{
			Catalogue: subset.Numbered(n), Law: likelihood.KDPP, Sizes: sizes, Training: new(model.Training),
			Components: []model.Component{
				{Kernel: a, Weight: 0.5, BySize: []float64{0.5, 0.2, 0.7, 0.1}},
				{Kernel: b, Weight: 0.3, BySize: []float64{0.3, 0.5, 0.3, 0.3}},
				{Kernel: c, Weight: 0.2, BySize: []float64{0.2, 0.3, 0, 0.6}},
			},
		}
	}
	five := ok(subset.NewNetwork([]string{"a", "b", "c", "d", "e"}))(t)
	return append(models,
		list("five nodes", ok(model.New(five, likelihood.DPP, ok(kernel.NewNetwork(5, 1, 0.5))(t)))(t)),
		list("mixture", mixture(all[0], all[2], all[4], 0, 4, 3, 0, 2)),
		list("mixture with independent items", mixture(all[2], all[4], all[2].Scaled(4), 1, 4, 3)),
		list("mixture with a singular kernel", mixture(all[6], all[1], all[2], 0, 1, 3, 2)))
}

// eachCondition calls check with and without given items, a size and excluded items. The law is nil if they cannot be met.
func eachCondition(t *testing.T, check func(t *testing.T, l listed, given, size int, law []float64)) {
	for _, l := range smallModels(t) {
		t.Run(l.name, func(t *testing.T) {
			for _, c := range [][3]int{
				{0, -1}, {0, 3}, {0b100, -1}, {0b11, -1}, {0b10010, 4}, {0b1, 1}, {0, l.Rank()},
				{0, -1, 0b1010}, {0b100, -1, 0b110101}, {0b1, 3, 0b10010}, {0, 3, 0b1111100}, {0, -1, -1},
				{0b10, -1, 0b1111010100}, {0, 2, 0b1110110010},
			} {
				l.excluded = c[2] & (len(l.minors) - 1)
				c[0] &= len(l.minors) - 1
				check(t, l, c[0], c[1], l.law(c[0], c[1]))
			}
		})
	}
}

func holding(law []float64, items int) (p float64) {
	for mask, q := range law {
		if mask&items == items {
			p += q
		}
	}
	return p
}

// structuredKernels have entries that are exact wherever a minor is singular.
func structuredKernels(t testing.TB) map[string]kernel.Kernel {
	features := mat.NewDense(6, 4, []float64{1, 1, 1, 1, 1, -1, 1, 1, 1, 0, 0, 0, 0, 3, 0, 0, 2, 2, -2, -2, 1, 1, 1, 1})
	kernels := map[string]kernel.Kernel{"three nodes": ok(kernel.NewNetwork(3, 1, 0.75))(t)}
	for _, share := range []float64{0, 0.6, 1} {
		kernels[fmt.Sprint("features ", share)] = ok(kernel.NewFeatures(features, []float64{1, 2, 0.5, 1, 0.25, 1}, share))(t)
		kernels[fmt.Sprint("network ", share/2)] = ok(kernel.NewNetwork(4, 2, share/2))(t)
	}
	return kernels
}
