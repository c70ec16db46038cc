package choice

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// ErrTwice is the fault of a request that offers one item twice.
var ErrTwice = errors.New("it is a candidate twice")

// NewLog returns the log of some requests. One without an ID is known by its place, from 1.
func NewLog(schema Schema, requests []Request) (*Log, error) {
	b, err := NewBuilder(schema)
	if err != nil {
		return nil, err
	}
	for r, request := range requests {
		id := cmp.Or(request.ID, fmt.Sprint(r+1))
		switch {
		case len(request.Candidates) == 0:
			return nil, fmt.Errorf("request %q has no candidates", id)
		case int(b.requests.number(id)) != r:
			return nil, fmt.Errorf("two requests have the ID %q", id)
		}
		for i := range request.Candidates {
			if err := b.Add(id, &request.Candidates[i]); err != nil {
				return nil, err
			}
		}
	}
	return b.Log()
}

// A Builder collects candidates into a Log. Those of one request may come in any order, and among others.
type Builder struct {
	*table
	requests, items dictionary
	categories      []dictionary

	runs   []run
	latest []int32 // by item, its last embedding, which the next candidate most often shares
	unit   []float64
}

// A run is neighbouring rows of one request.
type run struct{ request, rows int32 }

// NewBuilder returns an empty Builder.
func NewBuilder(schema Schema) (*Builder, error) {
	t := &table{schema: schema}
	t.numbers.width, t.codes.width = len(schema.Numbers), 1+len(schema.Categories)
	if schema.Embedding != "" {
		t.codes.width++
	}
	return &Builder{table: t, categories: make([]dictionary, len(schema.Categories))}, schema.Check()
}

// Add copies a candidate into the request with that ID.
func (b *Builder) Add(id string, c *Candidate) error {
	if err := b.check(c); err != nil {
		return &Error{subset.Clean(id), subset.Clean(c.Item), err}
	}
	if last := len(b.runs) - 1; last < 0 || id != b.requests.labels[b.runs[last].request] {
		b.runs = append(b.runs, run{request: b.requests.number(id)})
	}
	b.runs[len(b.runs)-1].rows++
	b.chosen = append(b.chosen, c.Chosen)
	copy(b.numbers.add(), c.Numbers)
	codes := b.codes.add()
	codes[0] = b.items.number(c.Item)
	for j, level := range c.Categories {
		codes[1+j] = b.categories[j].number(level)
	}
	if b.schema.Embedding != "" {
		codes[len(codes)-1] = b.addEmbedding(codes[0])
	}
	return nil
}

// check leaves the direction of the candidate's embedding in b.unit.
func (b *Builder) check(c *Candidate) error {
	switch err := b.schema.CheckFeatures(c); {
	case err != nil:
		return err
	case c.Item == "":
		return errors.New("the item has no label")
	case b.codes.len == math.MaxInt32:
		return fmt.Errorf("a log holds at most %d candidates", math.MaxInt32)
	case b.schema.Embedding == "" && len(c.Embedding) > 0:
		return errors.New("it has an embedding, and Schema.Embedding names none")
	case b.schema.Embedding == "":
		return nil
	case len(c.Embedding) == 0:
		return fmt.Errorf("column %q: the embedding is missing", b.schema.Embedding)
	case b.vectors.len > 0 && len(c.Embedding) != b.vectors.width:
		return fmt.Errorf("column %q: the embedding has %d numbers, and the first has %d", b.schema.Embedding, len(c.Embedding), b.vectors.width)
	}
	b.vectors.width, b.unit = len(c.Embedding), append(b.unit[:0], c.Embedding...)
	if reason := dense.Normalise(b.unit); reason != "" {
		return fmt.Errorf("column %q: the numbers %s", b.schema.Embedding, reason)
	}
	return nil
}

func (b *Builder) addEmbedding(item int32) int32 {
	if int(item) == len(b.latest) {
		b.latest = append(b.latest, 0)
	} else if slices.Equal(b.vectors.at(b.latest[item]), b.unit) {
		return b.latest[item]
	}
	b.latest[item] = int32(b.vectors.len)
	copy(b.vectors.add(), b.unit)
	return b.latest[item]
}

// Log returns what was added. The Builder cannot be used afterwards.
func (b *Builder) Log() (*Log, error) {
	if b.codes.len == 0 {
		return nil, errors.New("there are no requests")
	}
	b.ids = b.requests.labels
	b.renumber()
	b.groupRows()
	for r, id := range b.ids {
		rows := b.Rows(int32(r))
		slices.SortFunc(rows, func(x, y int32) int { return cmp.Compare(b.Item(x), b.Item(y)) })
		for at, row := range rows[1:] {
			if b.Item(row) == b.Item(rows[at]) {
				return nil, &Error{id, b.catalogue.Label(int(b.Item(row))), b.twice()}
			}
		}
	}
	return b.merge(), nil
}

func (b *Builder) twice() error {
	if b.schema.Item == "" {
		return ErrTwice
	}
	return fmt.Errorf("column %q: %w", b.schema.Item, ErrTwice)
}

// renumber puts items and levels in the order of their labels.
func (b *Builder) renumber() {
	numbers := make([][]int32, 1+len(b.categories))
	b.catalogue, numbers[0] = b.items.sorted()
	b.levels = make([]subset.Catalogue, len(b.categories))
	for j := range b.categories {
		b.levels[j], numbers[1+j] = b.categories[j].sorted()
	}
	for row := range int32(b.codes.len) {
		codes := b.codes.at(row)
		for j, number := range numbers {
			codes[j] = number[codes[j]]
		}
	}
}

// groupRows lists the rows of each request together.
func (b *Builder) groupRows() {
	b.starts, b.rows = make([]int32, len(b.ids)+1), make([]int32, b.codes.len)
	for _, r := range b.runs {
		b.starts[r.request+1] += r.rows
	}
	for r := range b.ids {
		b.starts[r+1] += b.starts[r]
	}
	next, row := slices.Clone(b.starts), int32(0)
	for _, r := range b.runs {
		for range r.rows {
			b.rows[next[r.request]] = row
			next[r.request]++
			row++
		}
	}
	b.runs = nil
}
