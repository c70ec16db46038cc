// Package full is the family of kernels with a dense block of interacting items,
// and the family of independent items, whose block is empty.
package full

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/descent"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/param"
)

// The default and the largest size of the dense block.
const (
	DefaultInteracting = 1000
	MaxInteracting     = 10000
)

// Family is a dense block of the most frequent items, with the others independent.
type Family struct {
	// Interacting is the size of the block. Zero means at most DefaultInteracting
	// of the items that the data shows beside others.
	Interacting int
}

// Traits implements family.Family.
func (Family) Traits() family.Traits {
	return family.Traits{Name: "full", Stored: "spectral", Law: likelihood.KDPP, Prior: true, Mixes: true, Nests: true}
}

// Configure implements family.Family.
func (f Family) Configure(d family.Data, components int) (family.Shape, error) {
	if f.Interacting < 0 {
		return family.Shape{}, fmt.Errorf("the number of interacting items is %d, and must be positive", f.Interacting)
	}
	if err := family.CheckListed(d); err != nil {
		return family.Shape{}, err
	}
	s := shape(f.size(d))
	block, pruned := f.block(d)
	s.Underdetermined = isUnderdetermined(block, d)
	s.StartsOnSample = components == 1 && startsOnSample(block, family.Subsets(d))
	if pruned {
		s.Interacting = len(block)
	}
	return s, CheckMemory(d, len(block), components)
}

func shape(interacting int) family.Shape {
	return family.Shape{Interacting: interacting, Settings: map[string]string{"interacting": strconv.Itoa(interacting)}}
}

// Search implements family.Family.
func (f Family) Search(s family.Search) error { return s.Priors(f.Traits(), 1) }

// Method implements family.Family.
func (f Family) Method(family.Candidate) family.Method { return method{family.Single{Of: f}} }

type method struct{ family.Single }

// Start does not go on from a fit to a part of the data, since the pairs of all
// of it lead to a better optimum. Under a weak prior, the walk down from stronger
// ones is better still.
func (m method) Start(p family.Problem, from family.From) (family.Params, family.Stage, error) {
	if from.OfPart && !p.Independent && p.Prior >= family.DefaultPrior {
		from.Same = nil
	}
	return m.Single.Start(p, from)
}

// Independent implements family.KernelFamily.
func (Family) Independent(p family.Problem) kernel.Kernel { return oddsKernel(p.Subsets(), p.Prior) }

// Interact implements family.KernelFamily. It takes the more promising of two starts.
func (f Family) Interact(p family.Problem, independent kernel.Kernel, rng *rand.Rand) (kernel.Kernel, error) {
	diagonal := independent.(*spectral.Kernel)
	block := f.blockOf(p)
	if len(block) < 2 {
		return diagonal, nil
	}
	diagonal = withFiniteOdds(diagonal, p.Law)
	start := fromPairs(p, diagonal, block, rng)
	if p.Components > 1 { // the moments of a share are biased until the shares have settled
		return start, nil
	}
	other := fromTriples(p, diagonal, block)
	if other != nil && f.promise(p, other) < f.promise(p, start) {
		return other, nil
	}
	return start, nil
}

// trialEpochs is enough to show which of two starts leads to the better optimum.
const trialEpochs = 5

// promise returns the loss that a short descent reaches from a start.
func (f Family) promise(p family.Problem, k kernel.Kernel) float64 {
	p.Custom = nil
	optimiser, chart, loss := descent.New(p.Work.Engine), f.Coordinates(k, p.Work), p.Objective(f.Prior(p)).Loss()
	for epochs := range trialEpochs {
		k, _, _ = optimiser.Improve(context.Background(), chart, k, loss, descent.Length(epochs)) // a failure leaves k as it was
	}
	return family.Value(p.Work, loss, k)
}

// Prior implements family.KernelFamily.
func (Family) Prior(p family.Problem) objective.Prior {
	prior := objective.Prior{Strength: p.Prior}
	if p.Independent {
		return prior
	}
	prior.Correlations, prior.Barrier = true, kernel.Term{Weight: p.Data.Total(), Loss: conditioning{}}
	if p.Prior == 0 {
		prior.Barrier.Loss = newResolution(p.Subsets())
	}
	return prior
}

// Coordinates implements family.KernelFamily.
func (Family) Coordinates(like kernel.Kernel, work *core.Workspace) param.Chart {
	return param.ThinCayley(like.(*spectral.Kernel), work)
}

// Describe implements family.Family.
func (Family) Describe(f family.Fitted) family.Description {
	switch {
	case f.Interacting == 0:
		return family.Description{Words: "a kernel of independent items"}
	case f.Interacting < f.Catalogue.Len():
		return family.Description{Words: "a kernel in which the " + prose.Count(f.Interacting) + " most frequent items may interact"}
	}
	return family.Description{Words: "a kernel in which all items may interact"}
}

// Decode implements family.Family.
func (Family) Decode(r family.Record) (family.Params, error) {
	return family.Decode(r, spectral.FromArrays)
}

// Diagonal is the family of independent items.
type Diagonal struct{ blockless }

type blockless = Family

// Traits implements family.Family.
func (Diagonal) Traits() family.Traits {
	return family.Traits{Name: "diagonal", Stored: "spectral", Law: likelihood.KDPP, Prior: true, Mixes: true, Independent: true}
}

// Configure implements family.Family.
func (Diagonal) Configure(d family.Data, components int) (family.Shape, error) {
	if err := family.CheckListed(d); err != nil {
		return family.Shape{}, err
	}
	return shape(0), CheckMemory(d, 0, components)
}

// Search implements family.Family.
func (f Diagonal) Search(s family.Search) error { return s.Priors(f.Traits(), 1) }
