package conditional

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/dense"
)

// A derivative is of a sum over offers.
type derivative struct {
	beta, effects, similarity []float64
}

// An evaluation is a loss with its derivative and, if that was asked for, how it curves.
type evaluation struct {
	loss float64
	derivative
	spread      float64      // Σ slope², for each offer's slope in the log of the similarity's strength
	betaCurve   dense.Matrix // the lower triangle
	effectCurve []float64
}

// A target is what a fit minimises: the negative log-likelihood of a log, or a custom loss, with a prior.
type target struct {
	*sweep
	custom choice.Loss
	prior  prior
}

// evaluate returns the sum in nats, without the prior on a matrix.
func (t target) evaluate(p *Params, withCurves bool) (evaluation, error) {
	return newEvaluator(t).evaluate(p, withCurves)
}

// An evaluator is memory for evaluations of a target. Each lasts until the next.
type evaluator struct {
	target
	summation    summation
	similarities similarities

	// These are of the evaluation under way.
	p          *Params
	s          similarity
	size       int // of a sum, without the curves
	withCurves bool
	failure    atomic.Pointer[error]
}

func newEvaluator(t target) *evaluator {
	v := &evaluator{target: t}
	v.summation.add = v.addOffer
	return v
}

func (v *evaluator) evaluate(p *Params, withCurves bool) (evaluation, error) {
	columns, curves := len(p.Beta), 0
	v.p, v.s, v.size, v.withCurves = p, v.similarities.of(p), 2+columns+len(p.Effects), withCurves
	if v.s != nil {
		v.size += v.s.size()
	}
	if withCurves {
		curves = columns*columns + len(p.Effects)
	}
	sum := v.summation.over(v.sweep, v.size+curves)
	e := v.view(sum)
	e.loss, e.spread = sum[0]+v.prior.addQualities(e.derivative, p), sum[1]
	if math.IsNaN(e.loss) || math.IsInf(e.loss, 0) { // a step so long that the numbers overflow
		e.loss = math.Inf(1)
	}
	failure := v.failure.Swap(nil)
	if failure != nil {
		return e, *failure
	}
	return e, nil
}

// view names the parts of a sum that follow the loss and the spread.
func (v *evaluator) view(sum []float64) (e evaluation) {
	columns, effects := len(v.p.Beta), len(v.p.Effects)
	e.beta, e.effects, e.similarity = sum[2:2+columns], sum[2+columns:][:effects], sum[2+columns+effects:v.size]
	if v.withCurves {
		e.betaCurve, e.effectCurve = dense.FromSlice(columns, columns, sum[v.size:][:columns*columns]), sum[v.size+columns*columns:]
	}
	return e
}

func (v *evaluator) addOffer(o *offer, sum []float64) {
	o.setKernel(v.p, v.s)
	loss, err := v.addLoss(o)
	if err != nil {
		v.failure.CompareAndSwap(nil, new(err))
	}
	sum[0] += loss
	if v.s != nil && v.withCurves {
		slope := o.strengthSlope()
		sum[1] += slope * slope
	}
	o.pull(v.view(sum), v.s)
}

// pull takes an offer's derivative back to the parameters.
func (o *offer) pull(e evaluation, s similarity) {
	for at, column := range o.columns {
		e.beta[column] += dense.Dot(o.x.Row(at), o.dEta)
	}
	if len(e.effects) > 0 {
		for i, item := range o.items {
			e.effects[item] += o.dEta[i]
		}
	}
	if len(e.effectCurve) > 0 {
		for i, item := range o.items {
			e.effectCurve[item] += o.variance[i]
		}
	}
	if s != nil {
		s.pull(e.similarity, o)
	}
	if e.betaCurve.Rows > 0 {
		o.addCovariance(e.betaCurve)
	}
}

// addLoss returns the loss of an offer's requests, and leaves its derivative on the offer.
func (t target) addLoss(o *offer) (loss float64, err error) {
	if t.custom != nil {
		return addCustom(o, t.custom)
	}
	for _, r := range o.requests {
		loss += o.addScore(o.chosen(r), -1)
	}
	return loss + o.settle(), nil
}

// addCustom turns a panic into an error, since the optimiser calls it on a goroutine of its own.
func addCustom(o *offer, custom choice.Loss) (loss float64, err error) {
	var request choice.Request
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the loss panicked on request %q: %v", request.ID, r)
		}
	}()
	for _, r := range o.requests {
		request = o.log.Request(r)
		value := custom(request, newProbabilities(o, r))
		if math.IsNaN(value) || math.IsInf(value, -1) {
			return 0, fmt.Errorf("the loss returned %g on request %q", value, request.ID)
		}
		loss += value
	}
	o.settle()
	// The normalisers of a custom loss may cancel, so they do not tell how it curves. Even chances stand in.
	chance := (float64(len(request.Chosen())) + 1) / float64(o.n+2)
	clear(o.variance)
	floats.AddConst(float64(len(o.requests))*chance*(1-chance), o.variance)
	return loss, nil
}

// probabilities implements choice.Probabilities.
type probabilities struct {
	*offer
	placeOf []int // on the offer, of each candidate as the request gave it
}

func newProbabilities(o *offer, request int32) probabilities {
	rows := o.log.Rows(request)
	places := make([]int, len(rows))
	for at := range places {
		places[at] = at
	}
	slices.SortFunc(places, func(a, b int) int { return int(rows[a] - rows[b]) })
	return probabilities{o, places}
}

func (p probabilities) onOffer(set []int) []int {
	p.set = p.set[:0]
	for at, i := range set {
		if slices.Contains(set[:at], i) {
			panic(fmt.Sprintf("the set %v holds a candidate twice", set))
		}
		p.set = append(p.set, p.placeOf[i])
	}
	return p.set
}

func (p probabilities) Log(set []int) float64 { return p.logProbability(p.onOffer(set)) }

func (p probabilities) AddGradient(set []int, c float64) { p.addScore(p.onOffer(set), c) }
