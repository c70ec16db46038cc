package pooled

import (
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

const few = 10

func randomBlock(seed uint64, items ...int32) substitution {
	return substitution{items, kernel.Random(len(items), seed).Entries().Correlations()}
}

// smallPool has every device: loose items, and blocks and bundles at the root and within bundles.
func smallPool() *Pool {
	rng, s := rand.New(rand.NewPCG(1, 2)), newSurvey(enumerate.Subsets(few, 1, 2))
	var members []*member
	for _, l := range []layout{
		{blocks: []substitution{randomBlock(1, 7, 2)}, loose: []int32{4}, bundles: []layout{
			{blocks: []substitution{randomBlock(2, 9, 0, 5)}, loose: []int32{1}},
			{loose: []int32{8}, bundles: []layout{{loose: []int32{6, 3}}}},
		}},
		s.flat(nil),
	} {
		m := s.start(l, 3, rng)
		m.weights = dense.New(5, 3)
		for k := range m.weights.Rows {
			copy(m.weights.Row(k), []float64{rng.Float64(), rng.Float64(), rng.Float64()})
			normalise(m.weights.Row(k))
		}
		members = append(members, m)
	}
	return &Pool{members, []float64{0.7, 0.3}}
}

// weight is f(A | state) as the manual defines it, up to a constant for each state.
func weight(m *member, n *node, state int, mask uint) float64 {
	f := 1.0
	holds := func(own int) bool { return mask>>m.order[n.first+own]&1 == 1 }
	for i := range n.own() {
		f /= 1 + n.odds.At(i, state)
		if holds(i) {
			f *= n.odds.At(i, state)
		}
	}
	for _, b := range n.blocks {
		var part []int
		for i := range b.len() {
			if holds(b.first + i) {
				part = append(part, i)
			}
		}
		f *= enumerate.Minor(b.similarity, part)
	}
	for _, b := range n.bundles {
		var sum float64
		for z := range b.states() {
			sum += b.levels.At(z, state) * weight(m, b, z, mask)
		}
		f *= sum
	}
	return f
}

// listed returns P(A | size) for every subset, by its mask.
func listed(p *Pool) []float64 {
	law := make([]float64, 1<<p.Rank())
	for j, m := range p.members {
		for s := range m.segments() {
			f, z := make([]float64, len(law)), make([]float64, p.Rank()+1)
			for mask := range uint(len(law)) {
				f[mask] = weight(m, m.root, s, mask)
				z[bits.OnesCount(mask)] += f[mask]
			}
			for mask := range uint(len(law)) {
				size := bits.OnesCount(mask)
				law[mask] += p.shares[j] * m.weightsAt(size)[s] * f[mask] / z[size]
			}
		}
	}
	return law
}

func maskOf(items ...int32) (mask uint) {
	for _, i := range items {
		mask |= 1 << i
	}
	return mask
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-11*max(math.Abs(a), math.Abs(b)) }

func TestProbabilitiesMatchEnumerationAndAddUpToOne(t *testing.T) {
	p, all := smallPool(), enumerate.Subsets(few, 0, few)
	want, sums := listed(p), make([]float64, few+1)
	logP, _ := p.logProbabilities(newTeam(nil), all)
	for row, log := range logP {
		if got := math.Exp(log); !near(got, want[maskOf(all.At(row)...)]) {
			t.Fatalf("P(%v) = %g, want %g", all.At(row), got, want[maskOf(all.At(row)...)])
		}
		sums[len(all.At(row))] += math.Exp(log)
	}
	if !floats.EqualApprox(sums, slices.Repeat([]float64{1}, few+1), 1e-12) {
		t.Errorf("the sizes add up to %v", sums)
	}
}

func TestCompletionsMatchEnumeration(t *testing.T) {
	p := smallPool()
	law, c := listed(p), p.completion()
	for mask := range uint(len(law) - 1) {
		want := make([]float64, few)
		for i := range want {
			if mask>>i&1 == 0 {
				want[i] = law[mask|1<<i]
			}
		}
		c.items = enumerate.Members(mask)
		got := c.Scores()
		normalise(got)
		normalise(want)
		if !floats.EqualApprox(got, want, 1e-11) {
			t.Fatalf("after %v: got %v, want %v", c.items, got, want)
		}
	}
}

func TestRankerAgreesWithCompletions(t *testing.T) {
	p := smallPool()
	together, apart := p.Ranker(), infer.OneByOne(p.Completion())
	for mask := uint(3); mask < 1<<few; mask += 7 {
		items := enumerate.Members(mask)
		if got, want := enumerate.Must(together.Places(t.Context(), items)), enumerate.Must(apart.Places(t.Context(), items)); !slices.Equal(got, want) {
			t.Fatalf("%v: got %v, want %v", items, got, want)
		}
	}
}

func someConditions() []infer.Conditions {
	sizes, four := []float64{-1, 0, 0.5, 0, -1, -1, -2, -2}, append(slices.Repeat([]float64{math.Inf(-1)}, 4), 0)
	return []infer.Conditions{
		{LogSizes: sizes},
		{LogSizes: four},
		{LogSizes: sizes, Given: []int32{0, 3}},
		{LogSizes: sizes, Excluded: []int32{2, 3, 5, 6}},
		{LogSizes: four, Given: []int32{4, 7, 9}, Excluded: []int32{1, 8}},
		{LogSizes: sizes, Given: []int32{1, 2, 3, 5, 6, 8}, Excluded: []int32{9}},
	}
}

// conditional returns the probability of every subset under some conditions.
func conditional(p *Pool, c infer.Conditions) []float64 {
	law := listed(p)
	for mask := range uint(len(law)) {
		size := bits.OnesCount(mask)
		if size >= len(c.LogSizes) || mask&maskOf(c.Excluded...) != 0 || ^mask&maskOf(c.Given...) != 0 {
			law[mask] = 0
		} else {
			law[mask] *= math.Exp(c.LogSizes[size])
		}
	}
	normalise(law)
	return law
}

func inclusion(law []float64, items ...int32) (sum float64) {
	for mask, p := range law {
		if ^uint(mask)&maskOf(items...) == 0 {
			sum += p
		}
	}
	return sum
}

func TestMarginalsMatchEnumeration(t *testing.T) {
	p, all := smallPool(), enumerate.Members(1<<few-1)
	for _, c := range someConditions() {
		law, d := conditional(p, c), enumerate.Must(p.Condition(t.Context(), c))
		marginals, pairs := enumerate.Must(d.Marginals(t.Context())), enumerate.Must(d.Pairs(t.Context(), all))
		open := enumerate.Members(1<<few - 1 - maskOf(c.Given...))
		for a, i := range open {
			if !near(marginals[i], inclusion(law, i)) {
				t.Errorf("%v: P(%d) = %g, want %g", c, i, marginals[i], inclusion(law, i))
			}
			for _, j := range open[:a] {
				if got, want := pairs.At(int(i), int(j)), inclusion(law, i, j); !near(got, want) {
					t.Errorf("%v: P(%d, %d) = %g, want %g", c, i, j, got, want)
				}
			}
		}
		three := enumerate.Members(1<<few - 1 - maskOf(c.Given...) - maskOf(c.Excluded...))[:3]
		if got := enumerate.Must(d.Probability(t.Context(), three)); !near(got, inclusion(law, three...)) {
			t.Errorf("%v: P(%v) = %g, want %g", c, three, got, inclusion(law, three...))
		}
	}
	_, err := p.Condition(t.Context(), infer.Conditions{LogSizes: someConditions()[1].LogSizes, Excluded: all[:7]})
	if !errors.Is(err, infer.ErrNoSize) {
		t.Errorf("four of three items: %v", err)
	}
}

func TestSegmentsAddUpToTheirMember(t *testing.T) {
	p, c := newPool(smallPool().members[:1], nil), someConditions()[3]
	d, sum := enumerate.Must(p.Condition(t.Context(), c)), make([]float64, few)
	for _, s := range enumerate.Must(d.Segments(t.Context())) {
		dense.Axpy(s.Weight, s.Marginals, sum)
	}
	if want := enumerate.Must(d.Marginals(t.Context())); !floats.EqualApprox(sum, want, 1e-12) {
		t.Errorf("got %v, want %v", sum, want)
	}
}

func TestSamplesMatchEnumeration(t *testing.T) {
	const draws = 30000
	p := smallPool()
	for _, c := range someConditions() {
		law, d := conditional(p, c), enumerate.Must(p.Condition(t.Context(), c))
		counts, scratch := make([]float64, len(law)), &infer.Scratch{Rand: rand.New(rand.NewPCG(3, 4))}
		for range draws {
			counts[maskOf(enumerate.Must(d.Draw(t.Context(), scratch))...)^maskOf(c.Given...)]++
		}
		var chiSquared, cells float64
		for mask, chance := range law {
			switch mean := draws * chance; {
			case mean == 0 && counts[mask] > 0:
				t.Fatalf("%v: drew the impossible %v", c, enumerate.Members(uint(mask)))
			case mean > 2:
				chiSquared, cells = chiSquared+(counts[mask]-mean)*(counts[mask]-mean)/mean, cells+1
			}
		}
		if chiSquared > cells+5*math.Sqrt(2*cells) {
			t.Errorf("%v: χ² = %.0f in %.0f cells", c, chiSquared, cells)
		}
	}
}

// Sizes far above the usual ones have chances that no float could hold without a change of scale.
func TestLargeSubsetsAreExact(t *testing.T) {
	const n = 700
	rng, odds := rand.New(rand.NewPCG(5, 6)), make([]float64, n)
	l := layout{loose: make([]int32, n)}
	for i := range odds {
		l.loose[i], odds[i] = int32(i), math.Exp(2*rng.NormFloat64()-9)
	}
	root := l.node(0, 1)
	root.odds.CopyFrom(dense.FromSlice(n, 1, odds))
	p := newPool([]*member{newMember(l.loose, root, dense.FromSlice(1, 1, []float64{1}))}, nil)
	logE := make([]float64, n+1)
	new(elementary.Recurrence).Log(logE, odds)
	for _, size := range []int{1, 49, 127, 128, 400, 699, 700} {
		b, want := subset.NewBuilder(subset.Numbered(n)), -logE[size]
		b.Add(l.loose[:size], 1)
		for _, q := range odds[:size] {
			want += math.Log(q)
		}
		if logP, _ := p.logProbabilities(newTeam(nil), b.Table()); !(math.Abs(logP[0]-want) < 1e-8) {
			t.Errorf("size %d: log P = %g, want %g", size, logP[0], want)
		}
		d := enumerate.Must(p.Condition(t.Context(), infer.Conditions{LogSizes: append(slices.Repeat([]float64{math.Inf(-1)}, size), 0)}))
		drawn := enumerate.Must(d.Draw(t.Context(), &infer.Scratch{Rand: rng}))
		if sum := floats.Sum(enumerate.Must(d.Marginals(t.Context()))); !near(sum, float64(size)) || len(drawn) != size {
			t.Errorf("size %d: the marginals add up to %g, and a draw has %d items", size, sum, len(drawn))
		}
	}
}

func TestRecordsKeepEveryNumberAndRefuseDamage(t *testing.T) {
	p := smallPool()
	record := p.Records()[0]
	back := enumerate.Must(Family{}.Decode(record)).(*Pool)
	if !reflect.DeepEqual(back.Records()[0], record) || !slices.Equal(listed(back), listed(p)) {
		t.Error("the pool changed")
	}
	for name, values := range record.Arrays {
		for at := range values {
			for _, wrong := range []float64{-2, 1e15, values[at] + 1} {
				damaged := p.Records()[0]
				damaged.Arrays[name] = slices.Clone(values)
				damaged.Arrays[name][at] = wrong
				_, err := Family{}.Decode(damaged)
				if err == nil && wrong != values[at]+1 {
					t.Fatalf("%s[%d] = %g passed", name, at, wrong)
				}
			}
		}
		damaged := p.Records()[0]
		damaged.Arrays[name] = values[1:]
		if _, err := (Family{}).Decode(damaged); err == nil {
			t.Errorf("%s was cut short, and passed", name)
		}
	}
}
