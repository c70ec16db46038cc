// Package network is the family of kernels over the edges of graphs.
package network

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/strength"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// Family learns the quality ν of an edge, and the similarity ρ of two that meet. It takes no prior.
type Family struct{ shared }

type shared = strength.Family

const (
	// A few small graphs can have two peaks in ρ, and each trial is cheap, so a start tries many.
	startingRhos = 48
	// The density is kept from 0 and 1 by so much, so that ν is positive and finite.
	leastDensity, leastSparsity = 1e-100, 1e-12
)

// Traits implements family.Family.
func (Family) Traits() family.Traits {
	return family.Traits{Name: "network", Stored: "network", Law: likelihood.KDPP, FormerLaw: likelihood.DPP, Graphs: true}
}

// Configure implements family.Family.
func (f Family) Configure(d family.Data, _ int) (family.Shape, error) {
	if !d.Catalogue().IsNetwork() {
		return family.Shape{}, errors.New("the network kernel needs graphs, and these subsets are not of edges")
	}
	return family.Shape{Interacting: d.Catalogue().Len()}, core.CheckSubsets(f.Independent(family.Problem{Data: d}), family.Subsets(d))
}

// Search implements family.Family.
func (f Family) Search(s family.Search) error { return s.Priors(f.Traits(), 1) }

// Method implements family.Family.
func (f Family) Method(family.Candidate) family.Method { return family.Single{Of: f} }

// Independent returns the Erdős–Rényi graph with the observed density.
func (Family) Independent(p family.Problem) kernel.Kernel {
	t := p.Subsets()
	density := t.Members() / t.Total() / float64(t.Catalogue().Len())
	nu := math.Sqrt(max(density, leastDensity) / max(1-density, leastSparsity))
	k, _ := structured.NewNetwork(len(t.Catalogue().Names()), nu, 0) // a graph with an edge has two nodes
	return k
}

// Interact implements family.KernelFamily.
func (Family) Interact(p family.Problem, independent kernel.Kernel, _ *rand.Rand) (kernel.Kernel, error) {
	return strength.Likeliest(p, independent.(structured.Kernel), startingRhos)
}

// CarryKernel implements family.KernelCarrier. Two parameters take no time to find afresh.
func (f Family) CarryKernel(p family.Problem, _ kernel.Kernel, _ subset.Catalogue) (kernel.Kernel, error) {
	return f.Interact(p, f.Independent(p), nil)
}

// Describe implements family.Family.
func (Family) Describe(f family.Fitted) family.Description {
	k := family.KernelOf(f.Params).(*structured.Network)
	return family.Description{
		Words: "a kernel over the edges between " + prose.Counted(k.Nodes(), "node"),
		Parameters: []family.Parameter{
			{Name: "nu", Title: "Quality", Symbol: "ν", Value: k.Nu()},
			{Name: "rho", Title: "Similarity", Symbol: "ρ", Value: k.Rho()},
		},
	}
}

// Decode implements family.Family.
func (Family) Decode(r family.Record) (family.Params, error) {
	return family.Decode(r, structured.NetworkFromArrays)
}
