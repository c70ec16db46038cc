package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/internal/query"
	"github.com/dppfit/dppfit/subset"
)

// A request is JSON, with any raw bytes that came before it.
type request struct{ body, attached []byte }

// A call is one request, with the model that answers all of it.
type call struct {
	*loaded
	limits Limits
	request
}

var commands = map[string]func(context.Context, call) (any, error){
	"complete":  complete,
	"sample":    sample,
	"marginals": marginals,
	"score":     score,
	"rerank":    rerank,
	"health":    func(_ context.Context, c call) (any, error) { return c.health(), nil },
}

func commandNames() string { return strings.Join(slices.Sorted(maps.Keys(commands)), ", ") }

// named lets a request hold the key that names its command.
type named struct {
	Command string `json:"command"`
}

func (l *loaded) health() any {
	reply := map[string]any{"status": "ok", "model": l.Model.Describe().Words, "items": l.Model.Catalogue.Len(), "loads": l.number}
	if schema, ofLog := l.Model.Schema(); ofLog {
		reply["columns"] = schema
	}
	return reply
}

func complete(ctx context.Context, c call) (any, error) {
	var r struct {
		named
		query.Complete
	}
	if err := decode(c.body, &r); err != nil {
		return nil, err
	}
	return c.Complete(ctx, r.Complete)
}

func marginals(ctx context.Context, c call) (any, error) {
	var r struct {
		named
		query.Marginals
	}
	if err := decode(c.body, &r); err != nil {
		return nil, err
	}
	return c.Marginals(ctx, r.Marginals)
}

// itemsPerSample is the mean size of a sample that the limit on the count allows for.
const itemsPerSample = 100

func sample(ctx context.Context, c call) (any, error) {
	var r struct {
		named
		query.Sample
	}
	r.Count, r.Seed = query.DefaultCount, query.DefaultSeed
	if err := decode(c.body, &r); err != nil {
		return nil, err
	}
	if r.Count < 0 || r.Count > c.limits.Count {
		return nil, fmt.Errorf("the count is %d, and must be from 0 to %d, which is the limit that --max-count sets", r.Count, c.limits.Count)
	}
	d, err := c.Distribution(ctx, r.Conditions)
	if err != nil {
		return nil, err
	}
	samples, items := [][]string{}, 0
	for labels, err := range d.Samples(ctx, r.Seed, r.Count) {
		if err != nil {
			return nil, err
		}
		if items/itemsPerSample > c.limits.Count {
			return nil, fmt.Errorf("the samples hold more than %d items, which is the limit that --max-count sets", itemsPerSample*c.limits.Count)
		}
		samples, items = append(samples, labels), items+len(labels)
	}
	return map[string][][]string{"samples": samples}, nil
}

func score(ctx context.Context, c call) (any, error) {
	var r struct {
		named
		Unknown query.Unknown  `json:"unknown"`
		Ranking bool           `json:"ranking"`
		Subsets []query.Labels `json:"subsets"`
	}
	if err := decode(c.body, &r); err != nil {
		return nil, err
	}
	if len(r.Subsets) == 0 || len(r.Subsets) > c.limits.Count {
		return nil, fmt.Errorf(`the key "subsets" holds %d lists of items, and must hold from 1 to %d, which is the limit that --max-count sets`, len(r.Subsets), c.limits.Count)
	}
	sets := make([][]string, len(r.Subsets))
	for at, labels := range r.Subsets {
		sets[at] = labels
	}
	table, err := subset.FromLabels(sets, nil, nil)
	if err != nil {
		return nil, err
	}
	known := r.Unknown.Known(c.Model, table)
	scores, err := query.Score(c.Model, known)
	if err == nil && r.Ranking {
		scores.Ranking, err = query.Rank(ctx, c.Model, known)
	}
	return scores, err
}
