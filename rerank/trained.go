package rerank

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family/conditional"
	"github.com/dppfit/dppfit/internal/slate"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// FromModel returns the Reranker of a model that was fitted to a log, or of one
// kernel that was fitted to subsets. Its requests have Candidates.
//
// The diversity multiplies each learned similarity, for as far as similarities
// can go. So 1 is the model itself, and 0 ranks by quality alone.
func FromModel(m *model.Model, diversity float64) (*Reranker, error) {
	if !(diversity >= 0 && diversity <= math.MaxFloat64) {
		return nil, fmt.Errorf("the diversity is %g, and must be a number from 0 on", diversity)
	}
	params, ofLog := m.Fitted().Params.(*conditional.Params)
	if !ofLog {
		return fromKernel(m, diversity)
	}
	scorer, repulsion := params.Scorer(), func() repulsion { return nil }
	switch {
	case diversity == 0:
	case params.Similarity == conditional.Full:
		repulsion = correlations(params.Matrix, diversity)
	case params.Similarity == conditional.Learned:
		repulsion = learnedMetric(scorer, diversity)
	case params.Weight > 0:
		repulsion = cosine(scorer, min(1, diversity*params.Weight))
	}
	return newReranker(func() source { return &trained{quality: scorer.LogQuality, repulsion: repulsion()} }), nil
}

func fromKernel(m *model.Model, diversity float64) (*Reranker, error) {
	if len(m.Components) != 1 {
		return nil, errors.New("a slate is picked by one kernel, and the model has several: train it on a log, or with one component")
	}
	k := m.Kernel()
	quality := func(c *choice.Candidate) (float64, int, error) {
		item, ok := m.Catalogue.Index(subset.Clean(c.Item))
		if !ok {
			return 0, 0, model.ErrUnknownItem
		}
		return math.Log(k.At(item, item)), item, nil
	}
	repulsion := correlations(k, diversity)
	return newReranker(func() source { return &trained{quality: quality, repulsion: repulsion()} }), nil
}

// trained is the source of a Reranker whose model gives the qualities and the similarity.
type trained struct {
	quality   func(*choice.Candidate) (logSquare float64, item int, err error)
	repulsion repulsion // nil if there is none

	qualities []float64
	items     []int
	seen      map[string]bool
}

// A repulsion gives the similarity of a request's candidates, for one goroutine at a time.
// The items are their numbers in the model, or −1.
type repulsion interface {
	of(r Request, items []int) (slate.Similarity, error)
}

func (t *trained) kernel(r Request, _ bool) ([]float64, slate.Similarity, error) {
	if len(r.Qualities) > 0 || len(r.Embeddings) > 0 {
		return nil, nil, errors.New("the Reranker of a model takes Request.Candidates, and finds their qualities itself")
	}
	if t.seen == nil {
		t.seen = map[string]bool{}
	}
	defer clear(t.seen)
	t.qualities, t.items = dense.Resized(t.qualities, len(r.Candidates)), dense.Resized(t.items, len(r.Candidates))
	for i := range r.Candidates {
		c := &r.Candidates[i]
		if c.Item != "" && t.seen[c.Item] {
			return nil, nil, r.blame(i, choice.ErrTwice)
		}
		t.seen[c.Item] = true
		var err error
		t.qualities[i], t.items[i], err = t.quality(c)
		if err != nil {
			return nil, nil, r.blame(i, err)
		}
	}
	if len(r.Candidates) == 0 {
		return nil, nil, nil
	}
	best := max(slices.Max(t.qualities), -math.MaxFloat64)
	for i, eta := range t.qualities {
		t.qualities[i] = math.Exp((eta - best) / 2)
	}
	if t.repulsion == nil {
		return t.qualities, nil, nil
	}
	s, err := t.repulsion.of(r, t.items)
	return t.qualities, s, err
}

func (r Request) blame(candidate int, fault error) error {
	return &choice.Error{Request: r.ID, Item: r.Candidates[candidate].Item, Err: fault}
}

// Places returns the indices of the candidates that are those items, for Include. Items that are not on offer are left out.
func (r Request) Places(items []string) (places []int) {
	for _, item := range items {
		item = subset.Clean(item)
		at := slices.IndexFunc(r.Candidates, func(c choice.Candidate) bool { return subset.Clean(c.Item) == item })
		if at >= 0 && !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	return places
}

// Items returns the labels of the candidates in a slate.
func (r Request) Items(picks []int) []string {
	items := make([]string, len(picks))
	for place, i := range picks {
		items[place] = r.Candidates[i].Item
	}
	return items
}
