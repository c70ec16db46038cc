package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/conditional"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// A Similarity says how the candidates of a request repel.
type Similarity = conditional.Similarity

// The similarities S. Row i of Φ is candidate i's embedding, at unit length.
const (
	NoSimilarity   = conditional.None    // I, which is conditional logistic regression
	Cosine         = conditional.Cosine  // (1 − w) I + w ΦΦᵀ
	LearnedMetric  = conditional.Learned // corr(I + ΦMΦᵀ)
	FullSimilarity = conditional.Full    // a kernel of the items, restricted to those on offer
)

// RequestSettings describe a model of choices among candidates. The zero value
// is what `dppfit train --chosen-column` does with no other flags.
type RequestSettings struct {
	// Law is kdpp by default, which takes the number of choices as given, or dpp.
	Law likelihood.Law
	// Similarity is by default Cosine if there are embeddings, and otherwise NoSimilarity.
	Similarity Similarity
	// Embeddings has a row for each item that Labels names, unless the candidates have their
	// own. The model keeps every row, so it serves those items even if the log lacks them.
	Labels     []string
	Embeddings mat.Matrix
	// ItemEffects gives each item its own effect on quality. Without features it has one anyway.
	ItemEffects bool
	// Interacting is how many items FullSimilarity relates. Zero means at most 1,000.
	Interacting int

	// These are as in Settings.
	Prior *float64
	Valid *choice.Log
	Start *model.Model
	Seed  uint64
	// Loss, if set, takes the place of the negative log-likelihood of each request.
	Loss choice.Loss

	Control
}

// FitRequests returns the conditional DPP that best explains what was chosen from
// each request's candidates. It stops, saves and resumes as [Fit] does.
func FitRequests(ctx context.Context, log *choice.Log, settings RequestSettings) (*model.Model, error) {
	plan, err := planOfRequests(log, settings)
	if err != nil {
		return nil, err
	}
	return fit(ctx, plan)
}

// DescribeRequests is [Describe] for [FitRequests].
func DescribeRequests(log *choice.Log, s RequestSettings) (model.Settings, error) {
	p, err := planOfRequests(log, s)
	return p.described, err
}

func planOfRequests(log *choice.Log, r RequestSettings) (plan, error) {
	if log == nil || log.Total() == 0 {
		return plan{}, errors.New("there are no requests")
	}
	s := Settings{Family: conditional.Family{}, Law: r.Law, Prior: r.Prior, Start: r.Start, Seed: r.Seed, Control: r.Control}
	if err := s.Check(); err != nil {
		return plan{}, err
	}
	s = s.withDefaults()
	work := core.NewWorkspace(s.Threads)
	defer work.Close()
	options := conditional.Options{
		Law: s.Law, Similarity: r.Similarity, Labels: r.Labels, Vectors: r.Embeddings,
		Effects: r.ItemEffects, Interacting: r.Interacting, Loss: r.Loss,
	}
	if r.Start != nil {
		options = options.Like(r.Start.Fitted().Params, log.Dimension() > 0)
	}
	f, err := conditional.New(log, options, work)
	if err != nil {
		return plan{}, err
	}
	s.Family = f
	p, err := configure(log, s)
	if r.Loss != nil {
		p.described["loss"] = "custom"
	}
	switch {
	case err != nil, s.Prior != nil:
	case r.Valid != nil:
		p.train, p.valid, p.described["valid"] = log, r.Valid, cmp.Or(r.Valid.Fingerprint(), "a part")
		if err := f.Accepts(r.Valid); err != nil {
			return p, fmt.Errorf("the validation requests: %w", err)
		}
	default:
		p.holdBackRequests(log, f.Parameters())
	}
	return p, err
}

// A search needs no more requests than the larger of these: in all, and for each parameter.
// More would choose the same prior, which by then hardly matters.
const searchRequests, searchRequestsEach = 50_000, 100

// holdBackRequests splits whole requests, taken in the log's own order, so the order of rows plays no part.
func (p *plan) holdBackRequests(log *choice.Log, parameters int) {
	share := min(1, float64(max(searchRequests, searchRequestsEach*parameters))/log.Total())
	part := func(from, to float64) *choice.Log {
		rng := family.Problem{Seed: p.Seed}.Rand(family.HoldBackStream)
		return log.Part(func(int32) bool {
			u := rng.Float64() / share
			return from <= u && u < to
		})
	}
	train, valid := part(heldBackShare, 1), part(0, heldBackShare)
	if len(train.Sizes()) > 1 && len(valid.Sizes()) > 1 {
		p.train, p.valid = train, valid
	}
}
