// Package rerank picks a slate that is both good and diverse from a ranker's candidates.
//
// Candidate i has a quality q_i, and two candidates have a similarity S_ij. A
// slate A is worth det L_A, for the kernel L = Q S Q. That is the product of its
// squared qualities, times a factor that falls from 1 to 0 as its items grow alike.
package rerank

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/dppfit/dppfit/internal/slate"
)

// A Reranker picks slates. It is safe for concurrent use. Each call runs on the
// caller's goroutine, and allocates nothing once the Reranker has served a
// request as large, provided that dst has room for the slate.
type Reranker struct {
	workers sync.Pool // of *worker
}

// A source makes the kernel of a request, for one goroutine at a time. It may
// reuse its memory from one request to the next.
type source interface {
	// kernel returns each candidate's quality, which is finite and not negative,
	// and their similarity, or nil if there is none. It may leave an embedding
	// unchecked until the similarity reads it, unless thorough is set.
	kernel(r Request, thorough bool) (qualities []float64, s slate.Similarity, err error)
}

// A worker is the memory of one call.
type worker struct {
	source
	greedy slate.Greedy
	law    slate.Law
	marks  []bool
}

// New returns a Reranker with the similarity S = (1 − weight) I + weight ΦΦᵀ, where
// the rows of Φ are a request's embeddings at unit length. At a weight of 0 it
// ranks by quality alone, and at 1 it repels as strongly as the embeddings allow.
func New(weight float64) (*Reranker, error) {
	if !(weight >= 0 && weight <= 1) {
		return nil, fmt.Errorf("the weight is %g, and must be from 0 to 1", weight)
	}
	return newReranker(func() source { return &givenWeight{weight: weight} }), nil
}

func newReranker(newSource func() source) *Reranker {
	return &Reranker{sync.Pool{New: func() any { return &worker{source: newSource()} }}}
}

// run calls use with a request's problem, and a worker that no other call has.
func (r *Reranker) run(request Request, thorough bool, use func(*worker, slate.Problem) error) error {
	w, ok := r.workers.Get().(*worker)
	if !ok {
		return errors.New("the Reranker is a zero value: make it with New or FromModel")
	}
	defer r.workers.Put(w)
	p, err := w.problem(request, thorough)
	if err != nil {
		return err
	}
	return use(w, p)
}

// Select appends a slate to dst, as indices of the request's candidates in the
// order of picking. Each pick is the candidate that raises det L_A most, and the
// first of them if several do. After an error it returns dst as it was.
//
// Select is fast because it reads only the embeddings of candidates whose quality
// could win a place. So in a request of over 4,096 numbers, a fault in another's
// values, which could not change the slate, is found only by [Reranker.Check].
func (r *Reranker) Select(dst []int, request Request) ([]int, error) {
	err := r.run(request, false, func(w *worker, p slate.Problem) (err error) {
		dst, err = w.greedy.Select(dst, p)
		return err
	})
	return dst, err
}

// Check returns an error if anything in the request is wrong.
func (r *Reranker) Check(request Request) error {
	return r.run(request, true, func(*worker, slate.Problem) error { return nil })
}

// Sample appends a random slate to dst, and returns the log of its probability
// as a set. Of all slates with the request's size and included candidates, A is
// drawn in exact proportion to det L_A. The included candidates come first, and
// then the others by falling quality.
//
// The time grows as the cube of the number of candidates, which may be at most
// 4,096. The request must have no window. Goroutines must not share rng.
func (r *Reranker) Sample(dst []int, request Request, rng *rand.Rand) (picks []int, logProbability float64, err error) {
	if rng == nil {
		return dst, 0, errors.New("a random slate needs a source of random numbers, and rng is nil")
	}
	picks = dst
	err = r.run(request, true, func(w *worker, p slate.Problem) error {
		if err := w.findLaw(p); err != nil {
			return err
		}
		picks = w.law.Sample(dst, rng)
		logProbability = w.law.LogProbability(picks[len(dst):])
		return nil
	})
	return picks, logProbability, err
}

// LogProbability returns the log of the probability that [Reranker.Sample] draws
// those candidates, in any order. It is −Inf if they lack an included one.
func (r *Reranker) LogProbability(request Request, picks []int) (logProbability float64, err error) {
	err = r.run(request, true, func(w *worker, p slate.Problem) error {
		if len(picks) != p.Size {
			return fmt.Errorf("the slate has %d candidates, and the request's slates have %d", len(picks), p.Size)
		}
		if err := w.checkIndices("the slate", picks, len(p.Qualities)); err != nil {
			return err
		}
		if err := w.findLaw(p); err != nil {
			return err
		}
		logProbability = w.law.LogProbability(picks)
		return nil
	})
	return logProbability, err
}

func (w *worker) findLaw(p slate.Problem) error {
	if p.Window > 0 && p.Window < p.Size {
		return errors.New("a random slate is a set, with no order for Request.Window to apply to: leave it at 0")
	}
	return w.law.Reset(p)
}
