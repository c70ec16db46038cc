package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/likelihood"
)

// The errors of a question that a model cannot answer, for use with [errors.Is].
var (
	ErrUnknownItem = errors.New("the model does not know the item")
	ErrImpossible  = errors.New("impossible under the model")
	// ErrNeedsCandidates is for a model of choices among candidates, which is no law of a catalogue's subsets.
	ErrNeedsCandidates = errors.New("the model chooses among given candidates, and has no law of subsets without them: it can score a log, and rerank")
	// ErrTooLarge is for a structured kernel past its stated size.
	ErrTooLarge = infer.ErrTooLarge
)

func impossible(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrImpossible, fmt.Sprintf(format, args...))
}

// A Distribution is a model's law of subsets under some conditions. It gives
// samples and inclusion probabilities, and is safe for concurrent use.
type Distribution struct {
	model *Model
	where infer.Conditions
	law   infer.Distribution
}

// Distribution returns the model's law of subsets, under any conditions. Those
// update the weights of the sizes and of the components, by Bayes' rule.
func (m *Model) Distribution(ctx context.Context, where ...Condition) (*Distribution, error) {
	subsets, err := m.subsets()
	if err != nil {
		return nil, err
	}
	c := gather(where)
	offer, err := m.offer(c)
	if err != nil {
		return nil, err
	}
	given, err := m.items(c.given)
	if err != nil {
		return nil, err
	}
	d := &Distribution{model: m, where: infer.Conditions{Given: given, Threads: m.Threads}}
	d.where.Excluded = without(offer.withheld(m.Catalogue.Len()), given)
	switch {
	case c.sized:
		if err := m.checkSize(c.size, len(given)); err != nil {
			return nil, err
		}
		d.where.LogSizes = append(slices.Repeat([]float64{math.Inf(-1)}, c.size), 0)
	case m.Law == likelihood.KDPP:
		// Unseen sizes halve in weight, and given items favour a size by at most its power |A|.
		d.where.LogSizes = m.logPi(min(m.Rank(), len(m.Sizes)+4*len(given)+farthestSize))
	}
	d.law, err = subsets.Condition(ctx, d.where)
	switch {
	case errors.Is(err, infer.ErrImpossible):
		return nil, m.neverTogether(given)
	case errors.Is(err, infer.ErrNoSize) && c.sized:
		return nil, impossible("the size %d is out of reach%s", c.size, offer.words())
	case errors.Is(err, infer.ErrNoSize) && len(d.where.Excluded) > 0:
		return nil, impossible("no size that the model allows can be reached%s", offer.words())
	case errors.Is(err, infer.ErrNoSize):
		return nil, impossible("no size that the model allows has room for %s; ask for a size", m.list(given))
	case err != nil:
		return nil, err
	}
	return d, nil
}

// subsets returns what answers the model's questions.
func (m *Model) subsets() (infer.Subsets, error) {
	if s := infer.Of(m.Fitted().Params, m.Law); s != nil {
		return s, nil
	}
	return nil, ErrNeedsCandidates
}

func (m *Model) neverTogether(given []int32) error {
	if len(given) > m.Rank() {
		return impossible("the number of given items, %d, is above the kernel's rank, %d", len(given), m.Rank())
	}
	return impossible("no subset holds %s, whose minor is zero", m.list(given))
}
