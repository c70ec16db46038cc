package model

import (
	"context"
	"errors"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/internal/parallel"
)

// A Completer tells which item comes next. For a subset A, item i has a
// probability in proportion to det L_{A∪i} under every law. In a mixture that is
//
//	Σ_c w(c | |A|+1) P_c(A ∪ i),
//
// so the given items choose the components. Keep a Completer for many questions.
// It is safe for concurrent use.
type Completer struct {
	model   *Model
	err     error // why there is no answer to any question
	offer   offer
	scratch *sync.Pool // of infer.Completion
}

// Completer returns the model's Completer.
func (m *Model) Completer() *Completer {
	predictor, err := m.predictor()
	return &Completer{model: m, err: err, scratch: &sync.Pool{New: func() any { return predictor.Completion() }}}
}

// Where returns a Completer that adds only what [Among] and [Exclude] allow, in place
// of what c does. It shares c's preparation. Probabilities are conditional on that.
func (c *Completer) Where(where ...Condition) (*Completer, error) {
	conditions := gather(where)
	if conditions.sized || len(conditions.given) > 0 {
		return nil, errors.New("a Completer takes only Among and Exclude: Next and Fill take the given items and the size")
	}
	offer, err := c.model.offer(conditions)
	if err != nil {
		return nil, err
	}
	return &Completer{c.model, c.err, offer, c.scratch}, c.err
}

func (m *Model) predictor() (infer.Predictor, error) {
	subsets, err := m.subsets()
	if err != nil {
		return nil, err
	}
	return subsets.Predictor()
}

// Next returns the top items that can follow the given ones, likeliest first, or
// all of them for top ≤ 0. The probabilities of all of them sum to 1.
func (c *Completer) Next(ctx context.Context, given []string, top int) ([]Item, error) {
	if c.err != nil {
		return nil, c.err
	}
	items, err := c.model.items(given)
	if err != nil {
		return nil, err
	}
	completion, err := c.start(ctx, items)
	if err != nil {
		return nil, err
	}
	defer c.scratch.Put(completion)
	scores, item := c.offer.scores(completion.Scores())
	total := floats.Sum(scores)
	if total == 0 {
		return nil, impossible("no item can follow %s%s; the kernel's rank is %d", c.model.list(items), c.offer.words(), c.model.Rank())
	}
	if top <= 0 {
		top = len(scores)
	}
	return c.model.best(scores, item, total, top), nil
}

// Fill grows the given items to a subset of the size, taking the likeliest next
// item each time. It returns the given items, then the others as they were chosen.
// The result is likely and diverse, but need not be the likeliest of its size.
func (c *Completer) Fill(ctx context.Context, given []string, size int) ([]string, error) {
	if c.err != nil {
		return nil, c.err
	}
	items, err := c.model.items(given)
	if err != nil {
		return nil, err
	}
	if err := c.model.checkSize(size, len(items)); err != nil {
		return nil, err
	}
	completion, err := c.start(ctx, items)
	if err != nil {
		return nil, err
	}
	defer c.scratch.Put(completion)
	for len(items) < size {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		scores, item := c.offer.scores(completion.Scores())
		best := highest.Of(scores, 1)
		if len(best) == 0 {
			return nil, impossible("no item can follow the first %d, so the size %d is out of reach%s", len(items), size, c.offer.words())
		}
		items = append(items, item(best[0].Value))
		if len(items) < size {
			if err := completion.Add(item(best[0].Value)); err != nil {
				return nil, err
			}
		}
	}
	return c.model.Catalogue.Labels(items), nil
}

// start returns a completion from the scratch pool, to which the caller gives it back.
func (c *Completer) start(ctx context.Context, given []int32) (infer.Completion, error) {
	completion := c.scratch.Get().(infer.Completion)
	pool := parallel.NewPool(c.model.Threads) // it starts no thread for a catalogue that is one piece of work
	defer pool.Close()
	err := completion.Start(ctx, pool, given, c.offer.among)
	if errors.Is(err, infer.ErrImpossible) {
		err = c.model.neverTogether(given)
	}
	if err != nil {
		c.scratch.Put(completion)
		return nil, err
	}
	return completion, nil
}
