package server

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/query"
)

func rerank(_ context.Context, c call) (any, error) {
	var r struct {
		named
		query.Rerank
		ID         string           `json:"id"`
		Candidates []map[string]any `json:"candidates"`
		Packed     *packed          `json:"packed"`
	}
	r.Rerank = query.DefaultRerank
	if err := decode(c.body, &r); err != nil {
		return nil, err
	}
	schema, _ := c.Model.Schema()
	candidates, err := schema.Candidates(r.Candidates)
	if (r.Candidates == nil) == (r.Packed == nil) {
		return nil, errors.New(`a request has either "candidates", a list with an object for each, or "packed"`)
	} else if r.Packed != nil {
		if len(c.attached) > 0 {
			r.Packed.Embeddings = c.attached
		}
		candidates, err = r.Packed.candidates(schema)
	}
	switch {
	case err != nil:
		return nil, err
	case len(candidates) > c.limits.Count:
		return nil, fmt.Errorf("there are more than %d candidates, which is the limit that --max-count sets", c.limits.Count)
	case r.Random && len(candidates) > c.limits.Count/drawnShare:
		return nil, fmt.Errorf("a random slate takes at most %d candidates, a tenth of --max-count", c.limits.Count/drawnShare)
	}
	return c.Rerank(r.Rerank, choice.Request{ID: r.ID, Candidates: candidates}, 0)
}

// drawnShare keeps a random slate to about a second: its cost is cubic in the candidates, and it cannot be cut short.
const drawnShare = 10

// packed are candidates by columns, which are read several times as fast as objects.
// Numbers are little-endian float64, in base64.
type packed struct {
	Items      query.Labels   `json:"items"`
	Numbers    [][]byte       `json:"numbers"`    // a column for each of the schema's
	Categories []query.Labels `json:"categories"` // likewise
	Embeddings []byte         `json:"embeddings"` // one after another
}

const floatBytes = 8

func (p *packed) candidates(s choice.Schema) ([]choice.Candidate, error) {
	n, numbers, categories := len(p.Items), len(s.Numbers), len(s.Categories)
	fits := len(p.Numbers) == numbers && len(p.Categories) == categories && len(p.Embeddings)%(floatBytes*max(n, 1)) == 0
	for _, column := range p.Numbers {
		fits = fits && len(column) == floatBytes*n
	}
	for _, column := range p.Categories {
		fits = fits && len(column) == n
	}
	if !fits {
		return nil, fmt.Errorf("each of the %d items needs the numbers %q, the categories %q, and embeddings of one length if any", n, s.Numbers, s.Categories)
	}
	candidates, values, levels := make([]choice.Candidate, n), make([]float64, n*numbers), make([]string, n*categories)
	embeddings := make([]float64, len(p.Embeddings)/floatBytes)
	for at := range embeddings {
		embeddings[at] = floatAt(p.Embeddings, at)
	}
	for i, item := range p.Items {
		d := len(embeddings) / n
		c := choice.Candidate{Item: item, Numbers: values[i*numbers:][:numbers], Categories: levels[i*categories:][:categories], Embedding: embeddings[i*d:][:d]}
		for j, column := range p.Numbers {
			c.Numbers[j] = floatAt(column, i)
		}
		for j, column := range p.Categories {
			c.Categories[j] = column[i]
		}
		candidates[i] = c
	}
	return candidates, nil
}

func floatAt(column []byte, at int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(column[floatBytes*at:]))
}
