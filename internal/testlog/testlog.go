// Package testlog simulates logs of choices for tests. It draws them by listing
// every subset, so it shares no mathematics with the code under test.
package testlog

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/subset"
)

// Schema is that of a World's requests.
var Schema = choice.Schema{Numbers: []string{"score", "price"}, Categories: []string{"colour"}}

// Coefficients are the truth in every World.
var Coefficients = map[string]float64{"score": 0.8, "price": -0.05, "colour=green": 0.4, "colour=red": -0.3}

var colours = []string{"blue", "green", "red"}

// A World is items with embeddings, and the truth about how they are chosen.
type World struct {
	Labels     []string
	Embeddings *mat.Dense // at unit length
	Effects    []float64
	// Metric is M. It is w/(1 − w) I for the cosine.
	Metric *mat.Dense
	Rand   *rand.Rand
}

// New returns a world whose similarity is the cosine at the weight w.
func New(items, dimension int, w float64, seed uint64) *World {
	world := &World{
		Labels: subset.Numbered(items).Names(), Embeddings: mat.NewDense(items, dimension, nil), Effects: make([]float64, items),
		Metric: mat.NewDense(dimension, dimension, nil), Rand: rand.New(rand.NewPCG(seed, 0)),
	}
	for i := range items {
		row := world.Embeddings.RawRowView(i)
		for a := range row {
			row[a] = world.Rand.NormFloat64()
		}
		floats.Scale(1/floats.Norm(row, 2), row)
	}
	for a := range dimension {
		world.Metric.Set(a, a, w/(1-w))
	}
	return world
}

// Kernel returns the true L of some candidates.
func (w *World) Kernel(candidates []choice.Candidate) *mat.Dense {
	n := len(candidates)
	l, q, phi := mat.NewDense(n, n, nil), make([]float64, n), make([]mat.Vector, n)
	for a, c := range candidates {
		i := slices.Index(w.Labels, c.Item)
		eta := w.Effects[i] + Coefficients["score"]*c.Numbers[0] + Coefficients["price"]*c.Numbers[1] + Coefficients["colour="+c.Categories[0]]
		phi[a] = w.Embeddings.RowView(i)
		q[a] = math.Sqrt(math.Exp(eta) / (1 + mat.Inner(phi[a], w.Metric, phi[a])))
		for b := range a + 1 {
			entry := mat.Inner(phi[a], w.Metric, phi[b])
			if a == b {
				entry++
			}
			l.Set(a, b, q[a]*q[b]*entry)
			l.Set(b, a, q[a]*q[b]*entry)
		}
	}
	return l
}

// Requests returns requests of so many candidates. Each has one of the sizes chosen or, if there are none, is drawn under dpp.
func (w *World) Requests(count, candidates int, sizes ...int) []choice.Request {
	requests := make([]choice.Request, count)
	for r := range requests {
		request := choice.Request{ID: fmt.Sprint("r", r)}
		for _, i := range w.Rand.Perm(len(w.Labels))[:candidates] {
			request.Candidates = append(request.Candidates, choice.Candidate{
				Item: w.Labels[i], Numbers: []float64{w.Rand.NormFloat64(), 20 + 10*w.Rand.NormFloat64()},
				Categories: []string{colours[w.Rand.IntN(len(colours))]},
			})
		}
		size := -1
		if len(sizes) > 0 {
			size = sizes[w.Rand.IntN(len(sizes))]
		}
		w.Choose(request, size)
		requests[r] = request
	}
	return requests
}

// Choose draws a request's choices afresh, of that size or, if it is −1, of any.
func (w *World) Choose(r choice.Request, size int) {
	l := w.Kernel(r.Candidates)
	var total float64
	var chosen uint
	for mask := range uint(1) << len(r.Candidates) {
		if size < 0 || bits.OnesCount(mask) == size {
			minor := enumerate.Minor(l, enumerate.Members(mask))
			total += minor
			if w.Rand.Float64()*total < minor {
				chosen = mask
			}
		}
	}
	for i := range r.Candidates {
		r.Candidates[i].Chosen = chosen>>i&1 == 1
	}
}

// Log is Requests as a log.
func (w *World) Log(count, candidates int, sizes ...int) *choice.Log {
	return enumerate.Must(choice.NewLog(Schema, w.Requests(count, candidates, sizes...)))
}

// LogProbability returns log P(chosen) under a kernel of the request's candidates, given the size or not.
func LogProbability(l enumerate.Entries, r choice.Request, givenSize bool) float64 {
	var total float64
	for mask := range uint(1) << len(r.Candidates) {
		if !givenSize || bits.OnesCount(mask) == len(r.Chosen()) {
			total += enumerate.Minor(l, enumerate.Members(mask))
		}
	}
	return math.Log(enumerate.Minor(l, r.Chosen()) / total)
}
