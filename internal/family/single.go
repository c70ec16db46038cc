package family

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/guard"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/param"
)

// A KernelFamily is a family whose parameters are one kernel. Single is its Method.
type KernelFamily interface {
	Family
	// Independent returns the start of a fit with no interactions.
	Independent(p Problem) kernel.Kernel
	// Interact returns the start of the family's own fit, given that of independent items.
	Interact(p Problem, independent kernel.Kernel, rng *rand.Rand) (kernel.Kernel, error)
	// Prior returns the prior of the problem's strength.
	Prior(p Problem) objective.Prior
	// Coordinates returns a chart for kernels of the same shape as like.
	Coordinates(like kernel.Kernel, work *core.Workspace) param.Chart
	// Polish puts on the boundary what a fit was taking there, and fixes the loss's gauges.
	Polish(p Problem, k kernel.Kernel, loss kernel.Loss, converged bool) kernel.Kernel
}

// An Escaper is a KernelFamily with a way out of a local optimum. It runs the stage Escape.
type Escaper interface {
	Escape(ctx context.Context, r *Run, loss kernel.Loss) error
}

// Single fits one kernel by descent.
type Single struct{ Of KernelFamily }

// Start implements Method.
func (s Single) Start(p Problem, from From) (Params, Stage, error) {
	if from.Same != nil {
		return from.Same, Descent, nil
	}
	if from.Independent == nil {
		from.Independent = One(s.Of.Independent(p))
	}
	if p.Independent {
		return from.Independent, Descent, nil
	}
	k, err := s.Of.Interact(p, KernelOf(from.Independent), p.Rand(StartStream))
	return One(k), Descent, err
}

func (s Single) objective(p Problem) objective.Objective {
	if p.Data == nil {
		return p.Objective(objective.Prior{})
	}
	return p.Objective(s.Of.Prior(p))
}

// Objectives implements the interface of that name.
func (s Single) Objectives(p Problem, _ Kernels) []objective.Objective {
	return []objective.Objective{s.objective(p)}
}

// Chart implements Charted.
func (s Single) Chart(p Problem, like Params) Chart {
	return kernelChart{s.Of.Coordinates(KernelOf(like), p.Work), guard.Loss(s.objective(p).Loss())}
}

// Solve implements Solver.
func (s Single) Solve(ctx context.Context, r *Run) error {
	if escaper, ok := s.Of.(Escaper); ok && r.Stage == Escape {
		return escaper.Escape(ctx, r, s.objective(r.Problem).Loss())
	}
	return nil
}

// Finish implements Method.
func (s Single) Finish(p Problem, params Params, converged bool) Params {
	return One(s.Of.Polish(p, KernelOf(params), s.objective(p).Loss(), converged))
}

type kernelChart struct {
	param.Chart
	loss kernel.Loss
}

func (c kernelChart) Centre(p Params) (param.Point, error) {
	return c.Chart.Centre(KernelOf(p), c.loss)
}

func (c kernelChart) Params(x []float64) Params { return One(c.Kernel(x)) }

// maxListedEdges is the most edges of a network that can each have a quality: 80 MB a vector.
const maxListedEdges = 10_000_000

// CheckListed refuses data that has too many items to give each its own quality.
func CheckListed(d Data) error {
	if d.Catalogue().IsNetwork() && d.Catalogue().Len() > maxListedEdges {
		return errors.New("the network has too many possible edges to learn each one's quality: use the network kernel")
	}
	return nil
}

// Value returns a loss at k, or +Inf if it fails there.
func Value(work *core.Workspace, loss kernel.Loss, k kernel.Kernel) float64 {
	value, err := guard.Value(work, loss, k)
	if err != nil {
		return math.Inf(1)
	}
	return value
}

// rounding is the relative error of a loss that is a sum over many subsets.
const rounding = 1e-13

// NoWorse reports whether a finite loss is at most another, up to rounding.
func NoWorse(loss, other float64) bool {
	return loss < math.Inf(1) && loss <= other+rounding*(1+math.Abs(other))
}
