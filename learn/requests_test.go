package learn_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/family/conditional"
	"github.com/dppfit/dppfit/internal/testlog"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

func embedded(w *testlog.World) learn.RequestSettings {
	return learn.RequestSettings{Labels: w.Labels, Embeddings: w.Embeddings}
}

func fitRequests(t *testing.T, schema choice.Schema, requests []choice.Request, s learn.RequestSettings) *model.Model {
	t.Helper()
	m, err := learn.FitRequests(t.Context(), enumerate.Must(choice.NewLog(schema, requests)), s)
	if err != nil || !m.Training.Converged {
		t.Fatalf("the fit did not converge: %v", err)
	}
	return m
}

func coefficient(m *model.Model, name string) model.Estimate {
	all := m.Findings().Coefficients
	return all[slices.IndexFunc(all, func(e model.Estimate) bool { return e.Name == name })]
}

func holds(e model.Estimate, truth float64) bool {
	return e.Lower != nil && *e.Lower <= truth && truth <= *e.Upper
}

// withNumber returns the requests with one more feature, and their schema.
func withNumber(requests []choice.Request, schema choice.Schema, name string, value func(r int, c choice.Candidate) float64) ([]choice.Request, choice.Schema) {
	schema.Numbers = append(slices.Clone(schema.Numbers), name)
	requests = slices.Clone(requests)
	for r := range requests {
		requests[r].Candidates = slices.Clone(requests[r].Candidates)
		for i, c := range requests[r].Candidates {
			requests[r].Candidates[i].Numbers = append(slices.Clone(c.Numbers), value(r, c))
		}
	}
	return requests, schema
}

// The long run has the power to tell 92% from 95%. The short one catches an error that is far off.
func TestIntervalsOfRequestsCover(t *testing.T) {
	logs, size, least, weights := 20, 200, 0.75, []float64{0.8}
	if os.Getenv("DPPFIT_LONG") != "" {
		logs, size, least, weights = 300, 500, 0.92, []float64{0, 0.4, 0.8, 0.97}
	}
	for _, w := range weights {
		covered, none := map[string]float64{}, 0
		for seed := range logs {
			world := testlog.New(40, 4, w, uint64(seed))
			m := fitRequests(t, testlog.Schema, world.Requests(size, 7, 1, 2, 3), embedded(world))
			for name, truth := range testlog.Coefficients {
				if holds(coefficient(m, name), truth) {
					covered[name]++
				}
			}
			if holds(*m.Findings().Weight, w) {
				covered["weight"]++
			}
			if !m.Findings().Weight.Repels() {
				none++
			}
		}
		t.Logf("w = %v: of %d, %v, and %d found no repulsion", w, logs, covered, none)
		for name, n := range covered {
			if n < least*float64(logs) || len(covered) <= len(testlog.Coefficients) {
				t.Errorf("w = %v: the intervals for %s held the truth %v times in %d", w, name, n, logs)
			}
		}
	}
}

func TestRequestsRecoverTheTruth(t *testing.T) {
	world := testlog.New(20, 3, 0.8, 1)
	for i := range world.Effects {
		world.Effects[i] = world.Rand.NormFloat64() / 2
	}
	for law, requests := range map[likelihood.Law][]choice.Request{likelihood.KDPP: world.Requests(1500, 6, 2, 3), likelihood.DPP: world.Requests(1500, 5)} {
		s := embedded(world)
		s.Law, s.ItemEffects = law, true
		m := fitRequests(t, testlog.Schema, requests, s)
		near := func(e model.Estimate, truth float64) {
			if e.StandardError == nil || math.Abs(e.Value-truth) > 3**e.StandardError || *e.StandardError > math.Abs(truth)/3 {
				t.Errorf("%s: %s is %v, want %v", law, e.Name, e.Parameter, truth)
			}
		}
		near(*m.Findings().Weight, 0.8)
		for name, truth := range testlog.Coefficients {
			near(coefficient(m, name), truth)
		}
		if f := m.Findings(); f.Rank != f.Dimension-1 {
			t.Errorf("%s: the rank is %d of %d, and only the mean effect is a gauge", law, f.Rank, f.Dimension)
		}
	}
}

func TestPlantedMetricIsRecovered(t *testing.T) {
	world := testlog.New(40, 4, 0, 2)
	direction := mat.NewVecDense(4, []float64{2, -2, 1, 0})
	world.Metric.Outer(1, direction, direction)
	requests, s := world.Requests(1500, 6, 2, 3), embedded(world)
	cosine := fitRequests(t, testlog.Schema, requests, s)
	s.Similarity = learn.LearnedMetric
	m := fitRequests(t, testlog.Schema, requests, s)

	var gap mat.Dense
	gap.Sub(mat.NewDense(4, 4, m.Fitted().Params.(*conditional.Params).Matrix.Entries().Flat()), world.Metric)
	relative := mat.Norm(&gap, 2) / mat.Norm(world.Metric, 2)
	t.Logf("the relative error is %.3f", relative)
	if relative > 0.3 || m.Training.LogLikelihood < cosine.Training.LogLikelihood+0.02 {
		t.Errorf("the metric is off by %.2f, with the likelihood %v against the cosine's %v", relative, m.Training.LogLikelihood, cosine.Training.LogLikelihood)
	}
}

func TestFullSimilarityFindsThePairsThatRepel(t *testing.T) {
	world := testlog.New(8, 2, 0.9, 3)
	m := fitRequests(t, testlog.Schema, world.Requests(3000, 5, 2, 3), learn.RequestSettings{Similarity: learn.FullSimilarity})
	k := m.Fitted().Params.(*conditional.Params).Matrix
	for i := range 8 {
		for j := range i {
			want := math.Pow(0.9*mat.Dot(world.Embeddings.RowView(i), world.Embeddings.RowView(j)), 2)
			if got := k.At(i, j) * k.At(i, j) / (k.At(i, i) * k.At(j, j)); math.Abs(got-want) > 0.2 {
				t.Errorf("items %d and %d have the squared correlation %.2f, want %.2f", i, j, got, want)
			}
		}
	}
}

func TestNoRepulsionIsSaid(t *testing.T) {
	world := testlog.New(40, 4, 0, 4)
	requests, s := world.Requests(1000, 7, 2, 3), embedded(world)
	positive := 0
	for part := range slices.Chunk(requests, 250) {
		exact := s
		exact.Prior = new(0.0)
		if fitRequests(t, testlog.Schema, part, exact).Findings().Weight.Value > 0 {
			positive++
		}
		m := fitRequests(t, testlog.Schema, part, s)
		w := m.Findings().Weight
		if w.Value != 0 || !strings.HasPrefix(w.OfRepulsion(), "no repulsion") || *w.Upper < 0.1 {
			t.Errorf("the cosine: %s", w.OfRepulsion())
		}
	}
	if positive == 0 {
		t.Error("no part had a positive best weight to drop")
	}
	single := fitRequests(t, testlog.Schema, world.Requests(200, 7, 1), s).Findings().Weight
	if single.Status != fisher.Unidentified || single.Value != 0 {
		t.Errorf("single choices gave %v", single.Parameter)
	}
	s.Similarity = learn.LearnedMetric
	if m := fitRequests(t, testlog.Schema, requests, s); !m.Training.Independent {
		t.Errorf("the learned metric: %s", m.Findings().Weight.OfRepulsion())
	}
}

func TestUnitsOfAFeatureDoNotMatter(t *testing.T) {
	world := testlog.New(20, 3, 0.7, 5)
	requests := world.Requests(200, 6, 2)
	for _, law := range []likelihood.Law{likelihood.KDPP, likelihood.DPP} {
		s := embedded(world)
		s.Law = law
		var want model.Estimate
		for _, unit := range []float64{1, 1e-150, 1e150} {
			scaled, schema := withNumber(requests, testlog.Schema, "x", func(_ int, c choice.Candidate) float64 { return unit * (1e6 + c.Numbers[0]*c.Numbers[0]) })
			got := coefficient(fitRequests(t, schema, scaled, s), "x")
			if unit == 1 {
				want = got
			}
			if math.Abs(got.Value*unit-want.Value) > 1e-6 || math.Abs(*got.StandardError*unit-*want.StandardError) > 1e-6 {
				t.Errorf("%s, in units of %g: %v ± %v, want %v", law, unit, got.Value, *got.StandardError, want.Parameter)
			}
		}
	}
}

func TestUnidentifiedFeaturesAreNamed(t *testing.T) {
	world := testlog.New(12, 3, 0, 6)
	requests, schema := withNumber(world.Requests(200, 6, 2), testlog.Schema, "hour", func(r int, _ choice.Candidate) float64 { return 0.1 * float64(r%24) })
	requests, schema = withNumber(requests, schema, "sum", func(_ int, c choice.Candidate) float64 { return c.Numbers[0] + c.Numbers[1]/3 })
	requests, schema = withNumber(requests, schema, "age", func(_ int, c choice.Candidate) float64 { return float64(slices.Index(world.Labels, c.Item)) })
	for _, c := range []struct {
		settings learn.RequestSettings
		want     []string
	}{
		{learn.RequestSettings{}, []string{"hour", "sum"}},
		{learn.RequestSettings{Prior: new(0.0), ItemEffects: true}, []string{"hour", "sum", "age"}},
		{learn.RequestSettings{Law: likelihood.DPP}, []string{"sum"}},
	} {
		m := fitRequests(t, schema, requests, c.settings)
		var got []string
		for _, e := range m.Findings().Coefficients {
			if e.Status == fisher.Unidentified && strings.Contains(fmt.Sprint(m.Findings().Notes), fmt.Sprintf("%q", e.Name)) {
				got = append(got, e.Name)
			}
		}
		rank := enumerate.Must(fisher.ModelRank(t.Context(), m, 0))
		lost := len(c.want)
		if c.settings.ItemEffects {
			lost++
		}
		if !slices.Equal(got, c.want) || rank.Dimension-*rank.Rank != lost {
			t.Errorf("%q are unidentified at the rank %s, want %q", got, rank, c.want)
		}
	}
}

func TestSeparationGivesAFiniteFit(t *testing.T) {
	world := testlog.New(12, 3, 0.5, 7)
	leak := func(_ int, c choice.Candidate) float64 {
		if c.Chosen {
			return 1
		}
		return 0
	}
	requests := world.Requests(100, 6, 1, 2, 3)
	alone, schema := withNumber(requests, testlog.Schema, "x", leak)
	together, _ := withNumber(requests, testlog.Schema, "x", func(r int, c choice.Candidate) float64 { return leak(r, c) + c.Numbers[0] })
	for _, law := range []likelihood.Law{likelihood.KDPP, likelihood.DPP} {
		for _, prior := range []*float64{nil, new(0.0)} {
			for words, requests := range map[string][]choice.Request{`"x" separates`: alone, "Together the qualities separate": together} {
				s := embedded(world)
				s.Law, s.Prior = law, prior
				m := fitRequests(t, schema, requests, s)
				if x := coefficient(m, "x"); !(x.Value > 3 && x.Value < 1e3) || !strings.Contains(fmt.Sprint(m.Findings().Notes), words) {
					t.Errorf("%s: x is %v, with the notes %q", law, x.Value, m.Findings().Notes)
				}
			}
		}
	}
}

// Copies of a request tell nothing new, which only the clustered error can know.
func TestErrorsAreClusteredByTheCandidates(t *testing.T) {
	var requests []choice.Request
	for _, r := range testlog.New(20, 3, 0, 8).Requests(300, 6, 2) {
		requests = append(requests, slices.Repeat([]choice.Request{{Candidates: r.Candidates}}, 9)...)
	}
	e := coefficient(fitRequests(t, testlog.Schema, requests, learn.RequestSettings{Prior: new(0.0)}), "score")
	if ratio := *e.Clustered / *e.StandardError; math.Abs(ratio-3) > 0.4 || *e.Upper-e.Value < 1.9**e.Clustered {
		t.Errorf("the clustered error is %.2f times the model's, and the interval is %v", ratio, e.Parameter)
	}
}

func savedBytes(t *testing.T, m *model.Model) []byte {
	path := filepath.Join(t.TempDir(), "m.dpp")
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	return enumerate.Must(os.ReadFile(path))
}

func TestRequestsGiveOneModelWhateverTheOrderThreadsOrBreaks(t *testing.T) {
	world := testlog.New(10, 3, 0.9, 9)
	requests := world.Requests(150, 5, 2, 3)
	shuffled := slices.Clone(requests)
	slices.Reverse(shuffled)
	for r := range shuffled {
		shuffled[r].Candidates = slices.Clone(shuffled[r].Candidates)
		slices.Reverse(shuffled[r].Candidates)
	}
	log := enumerate.Must(choice.NewLog(testlog.Schema, shuffled))
	for _, similarity := range []learn.Similarity{learn.NoSimilarity, learn.Cosine, learn.LearnedMetric, learn.FullSimilarity} {
		s := embedded(world)
		s.Similarity, s.Threads = similarity, 1
		want := savedBytes(t, fitRequests(t, testlog.Schema, requests, s))

		path, breaks := filepath.Join(t.TempDir(), "m.ckpt"), 0
		var m *model.Model
		for err := context.Canceled; errors.Is(err, context.Canceled); breaks++ {
			ctx, cancel := context.WithCancel(t.Context())
			reports := 0
			s.Threads, s.Checkpoint = 2, enumerate.Must(checkpoints.Open(path, checkpoints.Options{Resume: true}))
			s.Progress = func(learn.Progress) {
				reports++
				if reports > 7*(breaks+1) {
					cancel()
				}
			}
			m, err = learn.FitRequests(ctx, log, s)
			cancel()
			err = errors.Join(err, s.Checkpoint.Close())
			if err != nil && !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
		}
		if breaks < 2 || !bytes.Equal(savedBytes(t, m), want) {
			t.Errorf("%s: after %d runs the model differs", similarity, breaks)
		}
	}
}

func TestCustomLossOfRequests(t *testing.T) {
	world := testlog.New(20, 3, 0.8, 10)
	requests, s := world.Requests(200, 6, 2), embedded(world)
	s.Prior = new(0.0)
	want := fitRequests(t, testlog.Schema, requests[:100], s)
	s.Loss = func(r choice.Request, p choice.Probabilities) float64 {
		if slices.IndexFunc(requests, func(other choice.Request) bool { return other.ID == r.ID }) >= 100 {
			return 0
		}
		p.AddGradient(r.Chosen(), -1)
		return -p.Log(r.Chosen())
	}
	m := fitRequests(t, testlog.Schema, requests, s)
	got := coefficient(m, "score")
	if math.Abs(got.Value-coefficient(want, "score").Value) > 1e-5 || math.Abs(m.Findings().Weight.Value-want.Findings().Weight.Value) > 1e-5 {
		t.Errorf("a loss on half the requests gave %v, and a fit to that half %v", m.Describe(), want.Describe())
	}
	if !m.Training.CustomLoss || got.StandardError != nil {
		t.Error("a custom loss got the likelihood's errors")
	}
	s.Loss = func(_ choice.Request, p choice.Probabilities) float64 { return p.Log([]int{99}) }
	if _, err := learn.FitRequests(t.Context(), world.Log(20, 4, 2), s); err == nil || !strings.Contains(err.Error(), "panicked") {
		t.Errorf("a loss that panics gave %v", err)
	}
}

func TestStartOfRequests(t *testing.T) {
	world := testlog.New(10, 3, 0.8, 11)
	s := embedded(world)
	s.Start = fitRequests(t, testlog.Schema, world.Requests(200, 6, 2), s)
	requests := world.Requests(200, 6, 2)
	got := fitRequests(t, testlog.Schema, requests, s)
	s.Prior, s.Start = &s.Start.Training.Prior, nil
	want := fitRequests(t, testlog.Schema, requests, s)
	if len(got.Training.Trials) > 0 || math.Abs(got.Training.LogLikelihood-want.Training.LogLikelihood) > 1e-7 {
		t.Errorf("from a start the likelihood is %v, and afresh %v", got.Training.LogLikelihood, want.Training.LogLikelihood)
	}
}
