package conditional

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/internal/testlog"
	"github.com/dppfit/dppfit/likelihood"
)

// A fixture is random parameters for a log with every size, and some offers that repeat.
type fixture struct {
	world   *testlog.World
	log     *choice.Log
	method  method
	problem family.Problem
	params  *Params
}

func eachModel(t *testing.T, loss choice.Loss, test func(*testing.T, fixture)) {
	for _, law := range []likelihood.Law{likelihood.KDPP, likelihood.DPP} {
		for _, s := range []Similarity{None, Cosine, Learned, Full} {
			t.Run(fmt.Sprint(law, " ", s), func(t *testing.T) { test(t, newFixture(t, law, s, loss)) })
		}
	}
}

func newFixture(t *testing.T, law likelihood.Law, s Similarity, loss choice.Loss) fixture {
	f := fixture{world: testlog.New(10, 3, 0.7, 1)}
	requests := f.world.Requests(24, 7, 0, 1, 2, 3, 4, 5, 6, 7)
	for _, r := range requests[:6] {
		again := choice.Request{ID: r.ID + " again", Candidates: slices.Clone(r.Candidates)}
		slices.Reverse(again.Candidates)
		f.world.Choose(again, 3)
		requests = append(requests, again)
	}
	f.log = enumerate.Must(choice.NewLog(testlog.Schema, requests))
	work := core.NewWorkspace(2)
	t.Cleanup(work.Close)
	options := Options{Law: law, Similarity: s, Labels: f.world.Labels, Vectors: f.world.Embeddings, Effects: true, Interacting: 8, Loss: loss}
	f.method = method{enumerate.Must(New(f.log, options, work))}
	f.problem = family.Problem{Candidate: family.Candidate{Prior: 0.7}, Data: f.log, All: f.log, Law: law, Seed: 1, Work: work}
	start, _, err := f.method.Start(f.problem, family.From{})
	if err != nil {
		t.Fatal(err)
	}
	f.params = start.(*Params)
	for _, values := range [][]float64{f.params.Beta, f.params.Effects} {
		for i := range values {
			values[i] = f.world.Rand.NormFloat64() / 2
		}
	}
	if s == Learned {
		f.params.Matrix = spectral.Random(3, 2)
	}
	return f
}

// kernel writes out L from the definitions, with the coefficients as users see them.
func (f fixture) kernel(r choice.Request) *mat.Dense {
	p, n := f.params, len(r.Candidates)
	beta := map[string]float64{}
	for _, e := range p.Estimates().Coefficients {
		beta[e.Name] = e.Value
	}
	item := func(a int) int { return slices.Index(f.world.Labels, r.Candidates[a].Item) }
	q := func(a int) float64 {
		c := r.Candidates[a]
		return math.Exp((beta[constantName] + beta["score"]*c.Numbers[0] + beta["price"]*c.Numbers[1] + beta["colour="+c.Categories[0]] + p.effect(int32(item(a)))) / 2)
	}
	form := func(i, j int) float64 {
		return mat.Inner(f.world.Embeddings.RowView(i), mat.NewDense(3, 3, p.Matrix.Entries().Flat()), f.world.Embeddings.RowView(j))
	}
	l := mat.NewDense(n, n, nil)
	l.Apply(func(a, b int, _ float64) float64 {
		i, j, s := item(a), item(b), 0.0
		switch {
		case p.Similarity == Full:
			s = p.Matrix.At(i, j)
		case a == b:
			s = 1
		case p.Similarity == Cosine:
			s = p.Weight * mat.Dot(f.world.Embeddings.RowView(i), f.world.Embeddings.RowView(j))
		case p.Similarity == Learned:
			s = form(i, j) / math.Sqrt((1+form(i, i))*(1+form(j, j)))
		}
		return q(a) * s * q(b)
	}, l)
	return l
}

// Steep qualities take the normaliser from its traces to its spectrum.
func TestProbabilitiesMatchEnumeration(t *testing.T) {
	eachModel(t, nil, func(t *testing.T, f fixture) {
		for _, steepness := range []float64{1, 4, 3} {
			floats.Scale(steepness, f.params.Beta)
			logP := enumerate.Must(f.params.LogProbabilities(f.problem.Work, f.problem.Law, f.log))
			for r, request := range f.log.Requests() {
				want := testlog.LogProbability(f.kernel(request), request, f.problem.Law == likelihood.KDPP)
				if !(math.Abs(logP[r]-want) < 1e-9) {
					t.Errorf("request %s has log P = %v, want %v", request.ID, logP[r], want)
				}
			}
		}
	})
}

func TestQualitiesBeyondTheRangeOfExp(t *testing.T) {
	eachModel(t, nil, func(t *testing.T, f fixture) {
		floats.Scale(1e4, f.params.Beta)
		for r, logP := range enumerate.Must(f.params.LogProbabilities(f.problem.Work, f.problem.Law, f.log)) {
			if !(logP < 1e-9) || math.IsInf(logP, 0) {
				t.Errorf("request %d has log P = %v", r, logP)
			}
		}
	})
}

// contrast is not linear in the probabilities, and reads sets of several sizes.
func contrast(r choice.Request, p choice.Probabilities) float64 {
	chosen, rival := r.Chosen(), []int{4, 0}
	gap := p.Log(rival) - p.Log(chosen)
	slope := 1 / (1 + math.Exp(-gap))
	p.AddGradient(rival, slope)
	p.AddGradient(chosen, -slope)
	return math.Log1p(math.Exp(gap))
}

func TestTaylorErrorFallsAsTheSquareOfTheStep(t *testing.T) {
	for _, loss := range []choice.Loss{nil, contrast} {
		eachModel(t, loss, func(t *testing.T, f fixture) {
			for _, steepness := range []float64{1, 8} {
				floats.Scale(steepness, f.params.Beta)
				checkTaylor(t, f.method.Chart(f.problem, f.params), f.params, f.world.Rand)
			}
		})
	}
}

func checkTaylor(t *testing.T, chart family.Chart, p *Params, rng *rand.Rand) {
	centre := enumerate.Must(chart.Centre(p))
	n := len(centre.Gradient)
	random := func(length float64) []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = rng.NormFloat64()
		}
		return floats.ScaleTo(v, length/floats.Norm(v, 2), v)
	}
	grad, scratch := make([]float64, n), make([]float64, n)
	atZero := enumerate.Must(chart.Evaluate(grad, make([]float64, n)))
	if math.Abs(atZero-centre.Loss) > 1e-10 || !floats.EqualApprox(grad, centre.Gradient, 1e-9) {
		t.Errorf("the centre has the loss %v and the origin %v, or their gradients differ", centre.Loss, atZero)
	}
	x, v := random(0.1), random(1)
	value := enumerate.Must(chart.Evaluate(grad, x))
	remainder := func(h float64) float64 {
		moved := enumerate.Must(chart.Evaluate(scratch, floats.AddScaledTo(make([]float64, n), x, h, v)))
		return moved - value - h*floats.Dot(grad, v)
	}
	if order := math.Log10(remainder(1e-3) / remainder(1e-4)); !(math.Abs(order-2) < 0.05) {
		t.Errorf("the Taylor error has the order %v", order)
	}
}

func TestLossIsTheLikelihood(t *testing.T) {
	asCustom := func(r choice.Request, p choice.Probabilities) float64 {
		p.AddGradient(r.Chosen(), -1)
		return -p.Log(r.Chosen())
	}
	for _, loss := range []choice.Loss{nil, asCustom} {
		eachModel(t, loss, func(t *testing.T, f fixture) {
			f.problem.Prior = 0
			got := enumerate.Must(f.method.Chart(f.problem, f.params).Centre(f.params)).Loss
			if want := -f.params.LogLikelihood(f.problem.Work, f.problem.Law, f.log); math.Abs(got-want) > 1e-10 {
				t.Errorf("the loss is %v, want %v", got, want)
			}
		})
	}
}

func TestCovarianceMatchesEnumeration(t *testing.T) {
	eachModel(t, nil, func(t *testing.T, f fixture) {
		for _, tied := range []bool{false, true} {
			if tied {
				clear(f.params.Beta)
				clear(f.params.Effects)
			}
			o := &f.method.target(f.problem, f.params).offers[0]
			o.load(f.log.Offers()[3])
			request := f.log.Request(o.requests[0])
			slices.SortFunc(request.Candidates, func(a, b choice.Candidate) int {
				return slices.Index(f.world.Labels, a.Item) - slices.Index(f.world.Labels, b.Item)
			})
			for size := 1; size < o.n; size++ {
				o.setKernel(f.params, f.params.similarity())
				got, identity := dense.New(o.n, o.n), dense.New(o.n, o.n)
				addDiagonal(identity, 1)
				o.covariance(got, identity, size)
				want := enumeratedCovariance(f.kernel(request), o.n, size, f.problem.Law)
				if !floats.EqualApprox(got.Flat(), want, 1e-8) {
					t.Fatalf("size %d: the covariance is\n%.6f, want\n%.6f", size, got.Flat(), want)
				}
			}
		}
	})
}

func enumeratedCovariance(l *mat.Dense, n, size int, law likelihood.Law) []float64 {
	both, total := make([]float64, n*n), 0.0
	for mask := range uint(1) << n {
		if law == likelihood.KDPP && bits.OnesCount(mask) != size {
			continue
		}
		items := enumerate.Members(mask)
		minor := enumerate.Minor(l, items)
		total += minor
		for _, i := range items {
			for _, j := range items {
				both[int(i)*n+int(j)] += minor
			}
		}
	}
	covariance := make([]float64, n*n)
	for at, p := range both {
		covariance[at] = p/total - both[at/n*(n+1)]*both[at%n*(n+1)]/(total*total)
	}
	return covariance
}

func TestRecordsRoundTrip(t *testing.T) {
	eachModel(t, nil, func(t *testing.T, f fixture) {
		f.params.Findings = enumerate.Must(f.method.target(f.problem, f.params).findings(t.Context(), f.params))
		record := f.params.Records()[0]
		back := enumerate.Must(Family{}.Decode(record))
		if record.Texts["findings"] == "" || !reflect.DeepEqual(back.Records()[0].Texts, record.Texts) {
			t.Errorf("the texts changed: %v", record.Texts)
		}
		if got, want := back.LogLikelihood(f.problem.Work, f.problem.Law, f.log), f.params.LogLikelihood(f.problem.Work, f.problem.Law, f.log); got != want {
			t.Errorf("the likelihood went from %v to %v", want, got)
		}
		for name, values := range record.Arrays {
			record.Arrays[name] = append(slices.Clone(values), 1)
			if _, err := (Family{}).Decode(record); err == nil {
				t.Errorf("a record with too many %s was accepted", name)
			}
			record.Arrays[name] = values
		}
	})
}
