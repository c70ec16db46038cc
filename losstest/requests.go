package losstest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/choice"
)

// CheckRequests tests a loss of requests on each of those given: its value must be
// finite and the same each time, and its gradient must match finite differences.
//
// A loss sees a model only through log-probabilities, so the test needs none. It
// makes up one for each set that the loss reads, and moves them all at once.
func CheckRequests(loss choice.Loss, requests ...choice.Request) error {
	for _, r := range requests {
		if err := checkRequest(loss, r); err != nil {
			return fmt.Errorf("request %q: %w", r.ID, err)
		}
	}
	return nil
}

func checkRequest(loss choice.Loss, r choice.Request) error {
	p := &madeUp{candidates: len(r.Candidates), rng: rand.New(rand.NewPCG(1, 1)), lines: map[string]line{}}
	value := loss(r, p)
	claimed, typical := p.slope, p.steepest
	switch again := loss(r, p); {
	case p.fault != nil:
		return p.fault
	case math.IsNaN(value) || math.IsInf(value, 0):
		return fmt.Errorf("%w: it is %v", ErrValue, value)
	case again != value:
		return fmt.Errorf("%w: the same probabilities gave %v and then %v", ErrValue, value, again)
	}
	return compareSlopes(claimed, typical, value, func(h float64) float64 {
		p.step = h
		return loss(r, p)
	})
}

// madeUp implements choice.Probabilities. Each set's log-probability lies on a line of its own.
type madeUp struct {
	candidates int
	rng        *rand.Rand
	lines      map[string]line
	step       float64

	slope, steepest float64 // along the lines, as the loss has claimed: in all, and the largest term
	fault           error
}

type line struct{ start, rate float64 }

func (p *madeUp) line(set []int) line {
	sorted := slices.Compact(slices.Sorted(slices.Values(set)))
	if len(sorted) < len(set) || len(set) > 0 && (sorted[0] < 0 || sorted[len(set)-1] >= p.candidates) {
		p.fault = fmt.Errorf("%w: %v is not a set of places among %d candidates", ErrValue, set, p.candidates)
	}
	key := fmt.Sprint(sorted)
	if _, ok := p.lines[key]; !ok {
		// Every set is unlikely, so that no sum of a few of their probabilities passes one.
		p.lines[key] = line{-math.Log(float64(p.candidates)+1) - 1 - p.rng.Float64(), p.rng.NormFloat64()}
	}
	return p.lines[key]
}

func (p *madeUp) Log(set []int) float64 {
	l := p.line(set)
	return l.start + p.step*l.rate
}

func (p *madeUp) AddGradient(set []int, c float64) {
	term := c * p.line(set).rate
	p.slope, p.steepest = p.slope+term, max(p.steepest, math.Abs(term))
}
