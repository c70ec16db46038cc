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
	"github.com/dppfit/dppfit/internal/spectral"
)

// A sizeLaw holds a probability for each number of items beyond the given ones.
// Nil stands for the full DPP's own law.
type sizeLaw []float64

// A process is the DPP of the items that join some given ones. Its kernel is
// the Schur complement L − L_{·A} L_A⁻¹ L_{A·}, in which the given and the
// excluded items have quality zero. It is safe for concurrent use.
type process struct {
	form
	view  *view
	given factor
}

// A form is a representation of a kernel L. K(z) = zL(I + zL)⁻¹ is the
// marginal kernel of the full DPP of zL.
type form interface {
	rank() int
	// logDetPlusI is logDet at z = 1, precise even where it is tiny.
	logDetPlusI(e *dense.Engine) float64
	// logDet returns the function that gives log det(I + zL).
	logDet(e *dense.Engine) func(z complex128) complex128
	// marginalKernel returns the function that gives K(z) among some items.
	marginalKernel(e *dense.Engine, items []int32) func(z complex128) symmetric
	// logElementary returns log e_k, at least wherever wanted[k] > 0.
	logElementary(ctx context.Context, e *dense.Engine, wanted []float64) ([]float64, error)
	marginals(ctx context.Context, e *dense.Engine, sizes sizeLaw) ([]float64, error)
	// fullDPP returns the full DPP of scale·L, ready to be drawn from.
	fullDPP(scale float64) (*fullDPP, error)
}

func newProcess(ctx context.Context, work *core.Workspace, k core.Kernel, c Conditions) (*process, error) {
	v, err := newView(k)
	if err != nil {
		return nil, err
	}
	p := &process{view: v}
	if err := p.given.reset(v, c.Given); err != nil {
		return nil, err
	}
	k, err = narrowed(work, k, c.Excluded)
	if err != nil {
		return nil, err
	}
	switch k := k.(type) {
	case core.Decomposed:
		p.form, err = newSpectral(ctx, work, k, c)
	case core.LowRank:
		p.form, err = newLowRank(ctx, work, k, c)
	default:
		err = fmt.Errorf("a kernel of the family %s has neither a spectrum nor factors", k.Family())
	}
	return p, err
}

// mostNarrowed is the most items that are decomposed apart from their kernel, which takes under a second.
const mostNarrowed = 1000

// narrowed returns a low-rank kernel as a dense block of the items that are left, if those
// are few and under half of all. Their questions then cost nothing for each of the others.
func narrowed(work *core.Workspace, k core.Kernel, excluded []int32) (core.Kernel, error) {
	left := k.Len() - len(excluded)
	if _, lowRank := k.(core.LowRank); !lowRank || left > mostNarrowed || left >= len(excluded) {
		return k, nil
	}
	return spectral.Restricted(work, k, Complement(excluded, k.Len()))
}

// probability returns the probability that all of some items join the given ones.
func (p *process) probability(ctx context.Context, e *dense.Engine, sizes sizeLaw, items []int32) (float64, error) {
	if len(items) > p.rank() {
		return 0, nil
	}
	both := p.given.clone()
	for _, i := range items {
		err := both.add(p.view, i)
		if errors.Is(err, ErrImpossible) {
			return 0, nil
		} else if err != nil {
			return 0, err
		}
	}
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
	logDet := p.logDet(e)
	holding := elementary.Polynomial{
		Log: func(z complex128) complex128 { return logDet(z) + logMinor(z) },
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

// addPairs adds, below the diagonal, a multiple of the probability that both of two items join the given ones.
func (p *process) addPairs(ctx context.Context, e *dense.Engine, pairs dense.Matrix, weight float64, sizes sizeLaw, items []int32) error {
	sizes = slices.Clone(sizes)
	clear(sizes[:min(2, len(sizes))]) // these hold no pair, and would only add rounding
	nodes, err := rule(ctx, e, p.form, sizes)
	if err != nil {
		return err
	}
	among := p.marginalKernel(e, items)
	for _, node := range nodes {
		if err := ctx.Err(); err != nil {
			return err
		}
		k := among(node.Z)
		for a := range k {
			row := pairs.Row(a)
			for b, kab := range k[a][:a] {
				row[b] += weight * real(node.Weight*(k[a][a]*k[b][b]-kab*kab))
			}
		}
	}
	return nil
}

// polynomial returns det(I + zL).
func polynomial(e *dense.Engine, f form) elementary.Polynomial {
	return elementary.Polynomial{Log: f.logDet(e), High: f.rank()}
}

// rule writes the process as a mixture of full DPPs.
func rule(ctx context.Context, e *dense.Engine, f form, sizes sizeLaw) ([]elementary.Node, error) {
	if sizes == nil {
		return []elementary.Node{{Z: 1, Weight: 1}}, nil
	}
	return polynomial(e, f).Rule(ctx, sizes)
}
