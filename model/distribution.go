package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/likelihood"
)

// The errors of a question that a model cannot answer, for use with [errors.Is].
var (
	ErrUnknownItem = errors.New("the model does not know the item")
	ErrImpossible  = errors.New("impossible under the model")
	// ErrTooLarge is for a structured kernel past its stated size.
	ErrTooLarge = infer.ErrTooLarge
)

func impossible(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrImpossible, fmt.Sprintf(format, args...))
}

// A Condition narrows the subsets of a [Distribution].
type Condition func(*conditions)

type conditions struct {
	given []string
	size  int
	sized bool
}

// Given keeps the subsets that hold all the items.
func Given(labels ...string) Condition {
	return func(c *conditions) { c.given = append(c.given, labels...) }
}

// Size keeps the subsets of one size, which counts the given items. Under any
// law that is the k-DPP, even for a size that the model has never seen.
func Size(size int) Condition {
	return func(c *conditions) { c.size, c.sized = size, true }
}

// A Distribution is a model's law of subsets under some conditions. It gives
// samples and inclusion probabilities, and is safe for concurrent use.
type Distribution struct {
	model *Model
	given []int32
	parts []*part
	// mass is what the conditions keep of the parts. It is 1 unless the empty
	// subset is ruled out, and nonEmpty is set.
	mass     float64
	nonEmpty bool
}

// A part is a component that the conditions leave possible.
type part struct {
	component int
	weight    float64
	process   *infer.Process
	sizes     infer.Sizes
	sampler   func() (*infer.Sampler, error)
}

// Distribution returns the model's law of subsets, under any conditions. Given
// items update the weights of the sizes and of the components, by Bayes' rule.
// Each component in which they interact takes one eigendecomposition.
func (m *Model) Distribution(ctx context.Context, where ...Condition) (*Distribution, error) {
	var c conditions
	for _, condition := range where {
		condition(&c)
	}
	given, err := m.items(c.given)
	if err != nil {
		return nil, err
	}
	if c.sized {
		if err := m.checkSize(c.size, len(given)); err != nil {
			return nil, err
		}
	}
	d := &Distribution{model: m, given: given, mass: 1}
	for i, component := range m.Components {
		process, err := infer.Condition(ctx, component.Kernel, given)
		if errors.Is(err, infer.ErrImpossible) {
			continue
		} else if err != nil {
			return nil, err
		}
		p := &part{component: i, weight: 1, process: process}
		p.sampler = sync.OnceValues(func() (*infer.Sampler, error) { return process.Sampler(p.sizes) })
		d.parts = append(d.parts, p)
	}
	switch {
	case len(d.parts) == 0:
		err = m.neverTogether(given)
	case c.sized:
		logLaw := slices.Repeat([]float64{math.Inf(-1)}, c.size+1)
		logLaw[c.size] = 0
		err = d.weigh(ctx, logLaw)
	case m.Law == likelihood.KDPP:
		// Unseen sizes halve in weight, and given items favour a size by at most its power |A|.
		err = d.weigh(ctx, m.logSizeLaw(min(m.Rank(), len(m.Sizes)+4*len(given)+64)))
	case m.Law == likelihood.NonEmpty && len(given) == 0:
		d.nonEmpty, d.mass = true, -math.Expm1(-m.Kernel().LogDetPlusI())
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// weigh finds the joint law of the component and the size, from the log of the
// sizes' law before any item is given, and drops the parts that have no weight.
func (d *Distribution) weigh(ctx context.Context, logLaw []float64) error {
	const negligible = 1e-20 // far below the resolution of a random number, or of a sum
	top := math.Inf(-1)
	for _, p := range d.parts {
		var err error
		if p.sizes, err = d.logWeights(ctx, p, logLaw); err != nil {
			return err
		}
		for _, w := range p.sizes {
			top = max(top, w)
		}
	}
	if math.IsInf(top, -1) {
		return impossible("no size that the model allows has room for %s; ask for a size", d.model.list(d.given))
	}
	var total float64
	for _, p := range d.parts {
		for k, w := range p.sizes {
			p.sizes[k] = math.Exp(w - top)
		}
		p.weight = floats.Sum(p.sizes)
		total += p.weight
	}
	d.parts = slices.DeleteFunc(d.parts, func(p *part) bool { return p.weight < negligible*negligible })
	for _, p := range d.parts {
		floats.Scale(1/p.weight, p.sizes)
		p.weight /= total
		for p.sizes[len(p.sizes)-1] < negligible {
			p.sizes = p.sizes[:len(p.sizes)-1]
		}
	}
	return nil
}

// logWeights returns log P(component, size, the given items), up to a constant,
// for each number of items beyond those.
func (d *Distribution) logWeights(ctx context.Context, p *part, logLaw []float64) ([]float64, error) {
	component, held := d.model.Components[p.component], len(d.given)
	logs := make([]float64, max(0, min(len(logLaw)-held, p.process.Rank()+1)))
	wanted, choices := make([]float64, len(logs)), 0
	for k := range logs {
		if logs[k] = logLaw[held+k]; len(d.model.Components) > 1 {
			logs[k] += math.Log(component.WeightAt(held + k))
		}
		if !math.IsInf(logs[k], -1) {
			wanted[k] = 1
			choices++
		}
	}
	if held == 0 || choices == 0 || choices == 1 && len(d.parts) == 1 {
		return logs, nil
	}
	masses, err := p.process.LogMasses(ctx, wanted)
	if err != nil {
		return nil, err
	}
	logZ := make([]float64, held+len(logs))
	likelihood.KDPP.LogNormalisers(logZ, component.Kernel)
	floats.Add(logs, masses)
	floats.Sub(logs, logZ[held:])
	return logs, nil
}

func (m *Model) neverTogether(given []int32) error {
	if len(given) > m.Rank() {
		return impossible("the number of given items, %d, is above the kernel's rank, %d", len(given), m.Rank())
	}
	return impossible("no subset holds %s, whose minor is zero", m.list(given))
}
