package rerank

import (
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/slate"
)

// alwaysChecked is the number of values in a request's embeddings that take too little time to leave unchecked.
const alwaysChecked = 4096

// givenWeight is the source of a Reranker whose requests bring their own qualities and embeddings.
type givenWeight struct {
	weight float64
	cosine slate.Cosine
}

func (g *givenWeight) kernel(r Request, thorough bool) ([]float64, slate.Similarity, error) {
	if len(r.Candidates) > 0 {
		return nil, nil, errors.New("Request.Candidates need a model: make the Reranker with FromModel")
	}
	for i, q := range r.Qualities {
		if !(q >= 0 && q <= math.MaxFloat64) {
			return nil, nil, fmt.Errorf("Request.Qualities[%d] is %g, and must be finite and not negative", i, q)
		}
	}
	if len(r.Embeddings) == 0 && (g.weight == 0 || len(r.Qualities) == 0) {
		return r.Qualities, nil, nil
	}
	if len(r.Embeddings) != len(r.Qualities) {
		return nil, nil, fmt.Errorf("Request.Embeddings has %d candidates, and Request.Qualities has %d", len(r.Embeddings), len(r.Qualities))
	}
	dimension := len(r.Embeddings[0])
	for i, v := range r.Embeddings {
		if len(v) != dimension {
			return nil, nil, fmt.Errorf("Request.Embeddings[%d] has %d values, and the first has %d", i, len(v), dimension)
		}
	}
	if dimension == 0 {
		return nil, nil, errors.New("Request.Embeddings are all empty")
	}
	g.cosine.Reset(r.Embeddings, g.weight, 0)
	if thorough || len(r.Embeddings)*dimension <= alwaysChecked {
		for i := range r.Embeddings {
			if err := g.cosine.Measure(i); err != nil {
				return nil, nil, err
			}
		}
	}
	if g.weight == 0 {
		return r.Qualities, nil, nil
	}
	return r.Qualities, &g.cosine, nil
}
