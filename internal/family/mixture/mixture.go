// Package mixture is the family of mixtures of k-DPPs,
//
//	P(A | size) = Σ_c w(c | size) P_c(A),
//
// which it fits by EM: first diagonal components, which are cheap and find the
// segments, and then a kernel for each.
package mixture

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/family"
)

// Auto is the number of components that lets held-back subsets choose it.
const Auto = -1

// Family is a mixture of the kernels of another family.
type Family struct {
	Of         family.KernelFamily
	Components int // or Auto
}

// Traits implements family.Family. They are those of its components.
func (f Family) Traits() family.Traits { return f.Of.Traits() }

// Configure implements family.Family.
func (f Family) Configure(d family.Data, components int) (family.Shape, error) {
	return f.Of.Configure(d, components)
}

// Method implements family.Family.
func (f Family) Method(c family.Candidate) family.Method {
	if c.Components == 1 {
		return f.Of.Method(c)
	}
	return em{f.Of}
}

// Describe implements family.Family.
func (f Family) Describe(m family.Fitted) family.Description {
	kind := strings.TrimPrefix(f.Of.Describe(m).Words, "a kernel")
	return family.Description{Words: fmt.Sprintf("a mixture of %d kernels%s", len(m.Params.(family.Kernels)), kind)}
}

// Decode implements family.Family. A mixture has a record for each component.
func (f Family) Decode(r family.Record) (family.Params, error) { return f.Of.Decode(r) }

// The stages of EM, in order. A fit need not have them all.
const (
	seeding     family.Stage = "seeds"
	segmenting  family.Stage = "segments"
	interacting              = family.Descent
)

// em is the method of several components.
type em struct{ of family.KernelFamily }

func (m em) Start(p family.Problem, from family.From) (family.Params, family.Stage, error) {
	switch {
	case from.Same != nil && p.Independent:
		return from.Same, segmenting, nil
	case from.Same != nil:
		return from.Same, interacting, nil
	case from.Independent == nil:
		return family.One(m.overall(p)), seeding, nil
	}
	components, err := m.interact(p, from.Independent.(family.Kernels))
	return components, interacting, err
}

func (m em) Solve(ctx context.Context, r *family.Run) error {
	if err := r.Repeat(ctx, seeding, func(ctx context.Context) error { return m.trySeed(ctx, r) }); err != nil {
		return err
	}
	if err := r.Repeat(ctx, segmenting, func(ctx context.Context) error { return m.fitSegments(ctx, r) }); err != nil {
		return err
	}
	// All the components have one block, so one chart serves them in turn.
	chart := m.of.Coordinates(family.KernelOf(r.Params), r.Work)
	return r.Repeat(ctx, interacting, func(ctx context.Context) error { return m.fitKernels(ctx, r, chart) })
}

// Carry implements family.Carrier.
func (m em) Carry(p family.Problem, from family.Fitted) (family.Params, error) {
	return family.CarryKernels(m.of, p, from)
}

// Finish drops the empty components, calibrates and polishes the rest, and orders them
// by weight. The segments of a given model all stay, in their order.
func (m em) Finish(p family.Problem, params family.Params, converged bool) family.Params {
	components := slices.Clone(params.(family.Kernels))
	if !p.Continues {
		components = dropEmpty(p, components)
	}
	if f, ok := m.of.(rescaler); ok && p.Prior > 0 {
		calibrate(p, f, components)
	}
	for c, o := range m.Objectives(p, components) {
		own := p
		own.Data = o.Subsets
		components[c].Weight = floats.Sum(sizesOf(components[c], p.Data)) / p.Data.Total()
		components[c].Kernel = m.of.Polish(own, components[c].Kernel, o.Loss(), converged)
	}
	if !p.Continues {
		slices.SortStableFunc(components, func(a, b family.Component) int { return cmp.Compare(b.Weight, a.Weight) })
	}
	return components
}

const (
	// roundTolerance is coarse, since EM creeps on long after its predictions have settled.
	roundTolerance = 1e-3
	// A candidate of the search needs even less.
	searchFactor = 4
)

// endRound takes a step of EM, and reports whether it gained less than the tolerance.
func endRound(r *family.Run, step family.Step) (converged bool) {
	tolerance := cmp.Or(r.GivenTolerance, roundTolerance)
	if r.Phase == family.Trying {
		tolerance *= searchFactor
	}
	if len(r.Course) == 0 {
		r.Take(step)
		return false
	}
	gain := r.Loss() - step.Loss
	r.Take(step)
	r.Estimate(gain, tolerance)
	return !(gain >= tolerance) // NaN must end the rounds too
}
