package query

import (
	"errors"
	"math/rand/v2"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/rerank"
)

// Rerank asks for a slate from each request's candidates.
type Rerank struct {
	Size      int     `json:"size"`
	Window    int     `json:"window"`
	Diversity float64 `json:"diversity"`
	Include   Labels  `json:"include"`
	Random    bool    `json:"random"`
	Seed      uint64  `json:"seed"`
}

// DefaultRerank holds the defaults of the flags and of the keys.
var DefaultRerank = Rerank{Size: 10, Diversity: 1, Seed: DefaultSeed}

// A Slate holds the picks in their order.
type Slate struct {
	ID             *string  `json:"id"`
	Items          []string `json:"items"`
	LogProbability *float64 `json:"log_probability,omitzero"` // of a random slate
}

// A diverse reranker is the model's at one diversity.
type diverse struct {
	*rerank.Reranker
	diversity float64
}

// Reranker returns the model's, and keeps it for as long as the diversity stays the same.
func (a *Answerer) Reranker(diversity float64) (*rerank.Reranker, error) {
	if kept := a.reranker.Load(); kept != nil && kept.diversity == diversity {
		return kept.Reranker, nil
	}
	reranker, err := rerank.FromModel(a.Model, diversity)
	if err == nil {
		a.reranker.Store(&diverse{reranker, diversity})
	}
	return reranker, err
}

// Rerank picks one slate. Each place in a series of requests has its own random numbers, so that none depends on the threads.
func (a *Answerer) Rerank(r Rerank, offer choice.Request, place int) (s Slate, err error) {
	reranker, err := a.Reranker(r.Diversity)
	if err != nil {
		return s, err
	}
	if r.Size < 1 {
		return s, errors.New("size is 1 or more")
	}
	request := rerank.Request{ID: offer.ID, Candidates: offer.Candidates, Size: r.Size, Window: r.Window}
	request.Include = request.Places(r.Include)
	var picks []int
	if r.Random {
		s.LogProbability = new(float64)
		picks, *s.LogProbability, err = reranker.Sample(nil, request, rand.New(rand.NewPCG(r.Seed, uint64(place))))
	} else {
		picks, err = reranker.Select(nil, request)
	}
	if offer.ID != "" {
		s.ID = &offer.ID
	}
	s.Items = request.Items(picks)
	return s, err
}
