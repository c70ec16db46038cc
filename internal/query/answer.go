package query

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dppfit/dppfit/model"
)

// An Answerer answers for one model, and keeps what is slow to prepare. It is safe for concurrent use.
type Answerer struct {
	Model     *model.Model
	completer func() (*model.Completer, error)
	// A conditional distribution can be as large as the model, so only the latest is kept.
	plain, latest atomic.Pointer[prepared]
	reranker      atomic.Pointer[diverse]
}

type prepared struct {
	Conditions
	distribution *model.Distribution
}

// New returns the Answerer of a model.
func New(m *model.Model) *Answerer {
	return &Answerer{Model: m, completer: sync.OnceValues(func() (*model.Completer, error) { return m.Completer().Where() })}
}

// Complete answers one request.
func (a *Answerer) Complete(ctx context.Context, r Complete) (Completion, error) {
	complete, err := a.Completer(r)
	if err != nil {
		return Completion{}, err
	}
	return complete(ctx, r.Given)
}

// A Completer answers a request with any given items in place of its own.
type Completer func(ctx context.Context, given []string) (Completion, error)

// Completer prepares a request for many subsets.
func (a *Answerer) Completer(r Complete) (Completer, error) {
	completer, err := a.completer()
	if err != nil {
		return nil, err
	}
	completer, err = completer.Where(r.offer(a.Model)...)
	top := DefaultTop
	switch {
	case err != nil:
		return nil, err
	case r.Size != nil && r.Top != nil:
		return nil, errors.New("size fills a subset and top lists next items: ask for one")
	case r.Size != nil:
		return func(ctx context.Context, given []string) (Completion, error) {
			filled, err := completer.Fill(ctx, r.Unknown.Apply(a.Model, given), *r.Size)
			return Completion{Subset: filled}, err
		}, a.Model.CheckSize(*r.Size)
	case r.Top != nil:
		top = *r.Top
	}
	if top < 0 {
		return nil, errNegativeTop
	}
	return func(ctx context.Context, given []string) (Completion, error) {
		next, err := completer.Next(ctx, r.Unknown.Apply(a.Model, given), top)
		return Completion{Next: next}, err
	}, nil
}

// Distribution returns the model's law under the conditions.
func (a *Answerer) Distribution(ctx context.Context, c Conditions) (*model.Distribution, error) {
	kept := &a.latest
	if c.equal(Conditions{Unknown: c.Unknown}) {
		kept = &a.plain
	}
	if p := kept.Load(); p != nil && p.equal(c) {
		return p.distribution, nil
	}
	where := append(c.offer(a.Model), model.Given(c.Unknown.Apply(a.Model, c.Given)...))
	if c.Size != nil {
		where = append(where, model.Size(*c.Size))
	}
	d, err := a.Model.Distribution(ctx, where...)
	if err == nil {
		kept.Store(&prepared{c, d})
	}
	return d, err
}

func (c Conditions) equal(d Conditions) bool {
	sameSize := c.Size == d.Size || c.Size != nil && d.Size != nil && *c.Size == *d.Size
	sameAmong := (c.Among == nil) == (d.Among == nil) && slices.Equal(c.Among, d.Among)
	return sameSize && sameAmong && c.Unknown == d.Unknown && slices.Equal(c.Given, d.Given) && slices.Equal(c.Exclude, d.Exclude)
}

// Marginals answers one request. An unknown item of a set is never dropped, for that would raise its probability.
func (a *Answerer) Marginals(ctx context.Context, r Marginals) (Inclusion, error) {
	switch {
	case r.Top < 0:
		return Inclusion{}, errNegativeTop
	case r.Top > 0 && r.Of != nil:
		return Inclusion{}, errors.New("of asks about one set and top lists items: ask for one")
	}
	d, err := a.Distribution(ctx, r.Conditions)
	if err != nil {
		return Inclusion{}, err
	}
	if r.Of != nil {
		p, err := d.Probability(ctx, r.Of...)
		return Inclusion{Probability: &p}, err
	}
	items, err := d.Likeliest(ctx, r.Top)
	return Inclusion{Marginals: items}, err
}
