package conditional

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/spectral"
)

const (
	// A loss is flat at each end of w's range, and in an eigenvalue of M at zero, so no fit starts near them.
	firstWeight, leastFirstWeight, mostFirstWeight = 0.5, 0.1, 0.99
	// firstNoise is the share of a random kernel in the start of a full one.
	firstNoise = 0.3
)

// method fits by descent, and then finds what the data says of the result.
type method struct{ Family }

// Start implements family.Method.
func (m method) Start(p family.Problem, from family.From) (family.Params, family.Stage, error) {
	start := &Params{Design: m.design, Beta: make([]float64, m.design.columns()), Similarity: None}
	if !p.Independent {
		start.Similarity = m.options.Similarity
	}
	if m.options.Effects {
		start.Effects = make([]float64, m.design.Items.Len())
	}
	near := new(Params)
	if given := cmp.Or(from.Same, from.Independent); given != nil {
		near = given.(*Params)
		copy(start.Beta, near.Beta)
		copy(start.Effects, near.Effects)
	}
	if near.Similarity != start.Similarity {
		near = new(Params)
	}
	switch start.Similarity {
	case Cosine:
		start.Weight = firstWeight
		if near.Design != nil {
			start.Weight = max(leastFirstWeight, min(near.Weight, mostFirstWeight))
		}
	case Learned:
		start.Matrix = spectral.FirstMetric(p.Work, start.Dimension, near.Matrix)
	case Full:
		start.Matrix = near.Matrix
		if start.Matrix == nil {
			return start, family.Descent, m.correlate(p, start)
		}
		start.Effects = nil
	}
	return start, family.Descent, nil
}

// correlate turns the effects into a kernel whose most chosen items have random correlations.
func (m method) correlate(p family.Problem, start *Params) (err error) {
	block := mostChosen(p.All.(*choice.Log), m.blockSize())
	diagonal := make([]float64, len(start.Effects))
	for i, effect := range start.Effects {
		diagonal[i] = math.Exp(effect)
	}
	entries := spectral.Random(len(block), p.Seed).Entries().Correlations()
	for a, i := range block {
		for b, j := range block {
			entries.Row(a)[b] *= firstNoise * math.Sqrt(diagonal[i]*diagonal[j])
		}
		entries.Set(a, a, diagonal[i])
	}
	start.Effects = nil
	start.Matrix, err = spectral.FromBlock(p.Work, diagonal, block, entries)
	return err
}

// mostChosen returns so many items, in increasing order.
func mostChosen(log *choice.Log, size int) []int32 {
	chosen := make([]float64, log.Catalogue().Len())
	var places []int
	for _, offer := range log.Offers() {
		for _, r := range offer {
			places = log.AppendChosen(places[:0], r)
			for _, at := range places {
				chosen[log.Item(log.Rows(r)[at])]++
			}
		}
	}
	var items []int32
	for _, item := range highest.Of(chosen, size) {
		items = append(items, item.Value)
	}
	slices.Sort(items)
	return items
}

func (m method) target(p family.Problem, like *Params) target {
	log, _ := bind(m.design, like.Similarity, p.Data.(*choice.Log)) // New has bound the whole log
	return target{newSweep(p.Work, p.Law, log), m.options.Loss, newPrior(like, p.Prior)}
}

// Chart implements family.Charted.
func (m method) Chart(p family.Problem, like family.Params) family.Chart {
	return newChart(m.target(p, like.(*Params)), like.(*Params), p.Work)
}

// Solve implements family.Solver. It follows the descent of the final fit.
func (m method) Solve(ctx context.Context, r *family.Run) error {
	if r.Phase != family.Final || r.Stage != family.Escape {
		return nil
	}
	r.Enter(Estimating)
	r.Report(family.Step{Loss: r.Loss()})
	defer r.Enter(family.Escape) // a fit that is resumed comes here again
	p := *r.Params.(*Params)
	t := m.target(r.Problem, &p)
	t.polishWeight(&p)
	if err := t.conclude(ctx, &p); err != nil {
		return err
	}
	if r.Prior > 0 && p.Weight > 0 && p.Findings != nil && !p.Findings.Weight.Repels() {
		if err := t.dropWeight(ctx, r, &p); err != nil {
			return err
		}
	}
	r.Params = &p
	return nil
}

func (t target) conclude(ctx context.Context, p *Params) (err error) {
	p.fixScale()
	p.Findings, err = t.findings(ctx, p)
	return err
}

// refitIterations is plenty for qualities that are already near their best.
const refitIterations = 25

// dropWeight refits without a weight that the data cannot tell from zero, and keeps its bound.
// Half of all logs without repulsion have a positive best w, and slates should not follow that noise.
func (t target) dropWeight(ctx context.Context, r *family.Run, p *Params) error {
	bound := *p.Findings.Weight.Upper
	p.Weight = 0
	chart := newChart(t, p, r.Work)
	centre, err := chart.Centre(p)
	if err != nil {
		return err
	}
	epoch, err := r.Optimiser.Minimise(ctx, chart, centre, refitIterations)
	if err != nil {
		return err
	}
	if epoch.X != nil {
		*p = *chart.Params(epoch.X).(*Params)
	}
	if err := t.conclude(ctx, p); err != nil {
		return err
	}
	p.Findings.Weight.setInterval(0, bound)
	return nil
}

// Estimating is the stage that finds the standard errors.
const Estimating family.Stage = "standard errors"

// Finish implements family.Method. Solve has done its work.
func (method) Finish(_ family.Problem, p family.Params, _ bool) family.Params { return p }

// polishWeight puts w exactly at an end of its range, if the loss is no higher there.
// So w is zero too if the data cannot tell one value from another.
func (t target) polishWeight(p *Params) {
	if p.Weight == 0 {
		return
	}
	inside, err := t.evaluate(p, false)
	ends := []float64{0}
	if p.Weight > mostFirstWeight {
		ends = append(ends, maxWeight)
	}
	for _, w := range ends {
		end := *p
		end.Weight = w
		atEnd, failure := t.evaluate(&end, false)
		if err == nil && failure == nil && family.NoWorse(atEnd.loss, inside.loss) {
			p.Weight = w
			return
		}
	}
}

// fixScale makes the mean effect zero, which is that of an unknown item.
func (p *Params) fixScale() {
	var mean float64
	switch {
	case p.Similarity == Full:
		mean = meanLogDiagonal(p.Matrix)
		p.Matrix = p.Matrix.Scaled(math.Exp(-mean)).(*spectral.Kernel)
	case p.Effects != nil:
		mean, p.Effects = floats.Sum(p.Effects)/float64(len(p.Effects)), slices.Clone(p.Effects)
		floats.AddConst(-mean, p.Effects)
	}
	if p.Constant {
		p.Beta = slices.Clone(p.Beta)
		p.Beta[0] += mean
	}
}
