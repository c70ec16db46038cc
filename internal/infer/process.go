// Package infer is the mathematics of using a kernel: conditioning, inclusion
// probabilities, exact samples, the next item and its rank. Items are numbers.
//
// A [Process] answers questions about whole subsets. It needs a kernel's
// spectrum, or its form as a diagonal plus a low rank. A [Mixture] answers
// questions about one more item, and needs only entries.
package infer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/kernel"
)

// ErrImpossible is the error for given items whose minor is singular.
var ErrImpossible = errors.New("the given items have probability zero")

// ErrTooLarge is the error for a kernel that cannot give its factors, or has too many items to list.
var ErrTooLarge = errors.New("the model is too large")

// Sizes holds a probability for each number of items beyond the given ones.
// Nil stands for the full DPP's own law.
type Sizes []float64

// A Process is the DPP of the items that join some given ones. Its kernel is
// the Schur complement L − L_{·A} L_A⁻¹ L_{A·}, in which the given items have
// quality zero. It is safe for concurrent use.
type Process struct {
	form
	view  *view
	given factor
}

// A form is a representation of a kernel L. K(z) = zL(I + zL)⁻¹ is the
// marginal kernel of the full DPP of zL.
type form interface {
	rank() int
	// logDet returns log det(I + zL).
	logDet(e *dense.Engine, z complex128) complex128
	// marginalKernel returns the function that gives K(z) among some items.
	marginalKernel(e *dense.Engine, items []int32) func(z complex128) symmetric
	// logElementary returns log e_k, at least wherever wanted[k] > 0.
	logElementary(ctx context.Context, e *dense.Engine, wanted []float64) ([]float64, error)
	marginals(ctx context.Context, e *dense.Engine, sizes Sizes) ([]float64, error)
	// urn returns the full DPP of scale·L, ready to be drawn from.
	urn(scale float64) (*urn, error)
}

// Condition returns the process of a kernel, given that it holds some distinct items.
func Condition(ctx context.Context, k kernel.Kernel, given []int32) (*Process, error) {
	v, err := newView(k)
	if err != nil {
		return nil, err
	}
	p := &Process{view: v}
	if err := p.given.reset(p.view, given); err != nil {
		return nil, err
	}
	work := core.NewWorkspace(0)
	defer work.Close()
	switch k := k.(type) {
	case *kernel.Spectral:
		p.form, err = newSpectral(ctx, work, k, given)
	case core.LowRank:
		p.form, err = newLowRank(ctx, work, k, given)
	default:
		err = fmt.Errorf("a kernel of type %T has neither a spectrum nor factors", k)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Rank returns the most items that can join the given ones.
func (p *Process) Rank() int { return p.rank() }

// LogMasses returns, for each k with wanted[k] > 0, the log of the sum of
// det L_S over the subsets S that hold the given items and k more.
func (p *Process) LogMasses(ctx context.Context, wanted []float64) ([]float64, error) {
	e := dense.NewEngine(0)
	defer e.Close()
	masses, err := p.logElementary(ctx, e, wanted)
	for k := range masses {
		masses[k] += p.given.logDet
	}
	return masses, err
}

// Marginals returns the probability that each item joins the given ones.
func (p *Process) Marginals(ctx context.Context, sizes Sizes) ([]float64, error) {
	e := dense.NewEngine(0)
	defer e.Close()
	return p.marginals(ctx, e, sizes)
}

// Probability returns the probability that all of some distinct items join the given ones.
func (p *Process) Probability(ctx context.Context, sizes Sizes, items []int32) (float64, error) {
	both := p.given.clone()
	for _, i := range items {
		if err := both.add(p.view, i); errors.Is(err, ErrImpossible) {
			return 0, nil
		} else if err != nil {
			return 0, err
		}
	}
	e := dense.NewEngine(0)
	defer e.Close()
	// An independent item stays out of the matrix, so that any number of them is cheap.
	minors := []func(z complex128) symmetric{p.marginalKernel(e, both.linked[len(p.given.linked):])}
	for _, i := range items {
		if !p.view.isLinked(i) {
			minors = append(minors, p.marginalKernel(e, []int32{i}))
		}
	}
	logMinor := func(z complex128) (sum complex128) {
		for _, minor := range minors {
			sum += minor(z).factorise()
		}
		return sum
	}
	if sizes == nil {
		return math.Exp(real(logMinor(1))), nil
	}
	// det(I + zL) det K(z)_B sums z^|S| det L_S over the subsets that hold B. Its own
	// circles keep the relative precision of a set that is very unlikely.
	holding := elementary.Polynomial{
		Log: func(z complex128) complex128 { return p.logDet(e, z) + logMinor(z) },
		Low: len(items), High: p.rank(),
	}
	part, err := holding.LogCoefficients(ctx, sizes)
	if err != nil {
		return 0, err
	}
	whole, err := p.logElementary(ctx, e, sizes)
	if err != nil {
		return 0, err
	}
	var sum float64
	for k, w := range sizes {
		if w > 0 {
			sum += w * math.Exp(part[k]-whole[k])
		}
	}
	return sum, nil
}

// Pairs returns, below the diagonal, the probability that both of two items join the given ones.
func (p *Process) Pairs(ctx context.Context, sizes Sizes, items []int32) (dense.Matrix, error) {
	e := dense.NewEngine(0)
	defer e.Close()
	sizes = slices.Clone(sizes)
	clear(sizes[:min(2, len(sizes))]) // these hold no pair, and would only add rounding
	nodes, err := rule(ctx, e, p.form, sizes)
	if err != nil {
		return dense.Matrix{}, err
	}
	pairs, among := dense.New(len(items), len(items)), p.marginalKernel(e, items)
	for _, node := range nodes {
		if err := ctx.Err(); err != nil {
			return dense.Matrix{}, err
		}
		k := among(node.Z)
		for a := range k {
			row := pairs.Row(a)
			for b, kab := range k[a][:a] {
				row[b] += real(node.Weight * (k[a][a]*k[b][b] - kab*kab))
			}
		}
	}
	return pairs, nil
}

// polynomial returns det(I + zL).
func polynomial(e *dense.Engine, f form) elementary.Polynomial {
	return elementary.Polynomial{Log: func(z complex128) complex128 { return f.logDet(e, z) }, High: f.rank()}
}

// rule writes the process as a mixture of full DPPs.
func rule(ctx context.Context, e *dense.Engine, f form, sizes Sizes) ([]elementary.Node, error) {
	if sizes == nil {
		return []elementary.Node{{Z: 1, Weight: 1}}, nil
	}
	return polynomial(e, f).Rule(ctx, sizes)
}
