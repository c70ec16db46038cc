package infer

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// negligible is a probability far below the resolution of a random number, or of a sum.
const negligible = 1e-20

// kernels is the Subsets of one kernel, or of a mixture of several.
type kernels struct {
	list family.Kernels
	law  likelihood.Law
}

func (ks kernels) Rank() (rank int) {
	for _, c := range ks.list {
		rank = max(rank, c.Kernel.Rank())
	}
	return rank
}

func (ks kernels) LogProbabilities(work *core.Workspace, t *subset.Table) (logP []float64, segment []int, err error) {
	if err := core.CheckSubsets(ks.list[0].Kernel, t); err != nil {
		return nil, nil, err
	}
	logP, chances := ks.list.Responsibilities(work, ks.law, t)
	segment = make([]int, t.Len())
	for c, chance := range chances {
		for r := range chance {
			if chance[r] > chances[segment[r]][r] {
				segment[r] = c
			}
		}
	}
	return logP, segment, nil
}

// posterior is the Distribution of kernels.
type posterior struct {
	Conditions
	parts []*part
	// mass is what the conditions keep of the parts. It is 1 unless the empty
	// subset is ruled out, and nonEmpty is set.
	mass     float64
	nonEmpty bool
}

// A part is a component that the conditions leave possible.
type part struct {
	*process
	component int
	weight    float64
	sizes     sizeLaw
	sampler   func() (*sampler, error)
}

// Condition takes one eigendecomposition for each component in which a given or an excluded item interacts.
func (ks kernels) Condition(ctx context.Context, c Conditions) (Distribution, error) {
	work := core.NewWorkspace(c.Threads)
	defer work.Close()
	d := &posterior{Conditions: c, mass: 1}
	for i, component := range ks.list {
		process, err := newProcess(ctx, work, component.Kernel, c)
		if errors.Is(err, ErrImpossible) {
			continue
		} else if err != nil {
			return nil, err
		}
		p := &part{process: process, component: i, weight: 1}
		p.sampler = sync.OnceValues(func() (*sampler, error) { return newSampler(p.form, p.sizes) })
		d.parts = append(d.parts, p)
	}
	switch {
	case len(d.parts) == 0:
		return nil, ErrImpossible
	case c.LogSizes != nil:
		return d, d.weigh(ctx, work.Engine, ks.list)
	case ks.law == likelihood.NonEmpty && len(c.Given) == 0:
		if d.parts[0].rank() == 0 {
			return nil, ErrNoSize
		}
		d.nonEmpty, d.mass = true, -math.Expm1(-d.parts[0].logDetPlusI(work.Engine))
	}
	return d, nil
}

// weigh finds the joint law of the component and the size, and drops the parts that have no weight.
func (d *posterior) weigh(ctx context.Context, e *dense.Engine, list family.Kernels) error {
	weights := make([]float64, len(d.parts))
	for at, p := range d.parts {
		logs, err := d.logWeights(ctx, e, p, list)
		if err != nil {
			return err
		}
		p.sizes, weights[at] = logs, math.Inf(-1)
		if len(logs) > 0 {
			weights[at] = dense.Softmax(p.sizes)
		}
	}
	logTotal := dense.Softmax(weights)
	if math.IsInf(logTotal, -1) {
		return ErrNoSize
	}
	for at, p := range d.parts {
		p.weight = weights[at]
	}
	d.parts = slices.DeleteFunc(d.parts, func(p *part) bool { return p.weight < negligible*negligible })
	for _, p := range d.parts {
		for p.sizes[len(p.sizes)-1] < negligible {
			p.sizes = p.sizes[:len(p.sizes)-1]
		}
	}
	return nil
}

// logWeights returns log P(component, size, the conditions), up to a constant,
// for each number of items beyond the given ones.
func (d *posterior) logWeights(ctx context.Context, e *dense.Engine, p *part, list family.Kernels) ([]float64, error) {
	component, held := list[p.component], len(d.Given)
	logs := make([]float64, max(0, min(len(d.LogSizes)-held, p.rank()+1)))
	wanted, choices := make([]float64, len(logs)), 0
	for k := range logs {
		logs[k] = d.LogSizes[held+k]
		if len(list) > 1 {
			logs[k] += math.Log(component.WeightAt(held + k))
		}
		if !math.IsInf(logs[k], -1) {
			wanted[k] = 1
			choices++
		}
	}
	if held+len(d.Excluded) == 0 || choices == 0 || choices == 1 && len(d.parts) == 1 {
		return logs, nil
	}
	logE, err := p.logElementary(ctx, e, wanted)
	if err != nil {
		return nil, err
	}
	logZ := make([]float64, held+len(logs))
	likelihood.KDPP.LogNormalisers(logZ, component.Kernel)
	for k := range logs {
		logs[k] += p.given.logDet + logE[k] - logZ[held+k]
	}
	return logs, nil
}

func (d *posterior) Segments(ctx context.Context) ([]Segment, error) {
	e := dense.NewEngine(d.Threads)
	defer e.Close()
	segments := make([]Segment, len(d.parts))
	for at, p := range d.parts {
		marginals, err := p.marginals(ctx, e, p.sizes)
		if err != nil {
			return nil, err
		}
		floats.Scale(1/d.mass, marginals)
		segments[at] = Segment{p.component, p.weight, marginals}
	}
	return segments, nil
}

func (d *posterior) Marginals(ctx context.Context) ([]float64, error) {
	segments, err := d.Segments(ctx)
	if err != nil {
		return nil, err
	}
	overall := make([]float64, len(segments[0].Marginals))
	for _, s := range segments {
		floats.AddScaled(overall, s.Weight, s.Marginals)
	}
	return overall, nil
}

func (d *posterior) Probability(ctx context.Context, items []int32) (sum float64, err error) {
	e := dense.NewEngine(d.Threads)
	defer e.Close()
	for _, p := range d.parts {
		own, err := p.probability(ctx, e, p.sizes, items)
		if err != nil {
			return 0, err
		}
		sum += p.weight * own / d.mass
	}
	return sum, nil
}

func (d *posterior) Pairs(ctx context.Context, items []int32) (dense.Matrix, error) {
	e := dense.NewEngine(d.Threads)
	defer e.Close()
	pairs := dense.New(len(items), len(items))
	for _, p := range d.parts {
		if err := p.addPairs(ctx, e, pairs, p.weight/d.mass, p.sizes, items); err != nil {
			return pairs, err
		}
	}
	return pairs, nil
}

func (d *posterior) Draw(ctx context.Context, s *Scratch) ([]int32, error) {
	parts, u := d.parts, s.Rand.Float64()
	for len(parts) > 1 && u >= parts[0].weight {
		u, parts = u-parts[0].weight, parts[1:]
	}
	sampler, err := parts[0].sampler()
	if err != nil {
		return nil, err
	}
	return sampler.draw(ctx, s, d.nonEmpty)
}
