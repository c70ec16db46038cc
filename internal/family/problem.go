package family

import (
	"math/rand/v2"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// A Candidate is one of the models that a search chooses among.
type Candidate struct {
	Prior       float64 `json:"prior"`
	Components  int     `json:"components"`
	Independent bool    `json:"independent"` // its kernels are diagonal
	// Pilot is set if a smaller model stands in for it in the search.
	Pilot bool `json:"pilot,omitempty"`
	// Pool is set if it is a pool of mixtures, each with so many components.
	Pool PoolShape `json:"pool,omitzero"`
}

// Like reports whether two candidates differ in their priors and their anchors alone.
func (c Candidate) Like(d Candidate) bool {
	d.Prior, d.Pool.Anchors = c.Prior, c.Pool.Anchors
	return c == d
}

// A Phase is the purpose of a fit.
type Phase string

// The phases, in order.
const (
	Baseline Phase = "independent items"
	Trying   Phase = "search"
	Sampled  Phase = "sample"
	Final    Phase = "fit"
)

// A Problem is one candidate to be fitted to some data.
type Problem struct {
	Candidate
	Phase Phase
	Data  Data // nil for a loss that needs none
	All   Data // the whole, of which Data may be a part; it decides the shape
	Law   likelihood.Law
	// Custom, if set, makes the loss that takes the place of the likelihood.
	Custom func(*subset.Table) kernel.Loss
	// Continues is set if the fit goes on from a given model, whose segments keep their numbers.
	Continues bool
	Seed      uint64
	Work      *core.Workspace
}

// Subsets returns the data if that is a table of subsets, and otherwise nil.
func (p Problem) Subsets() *subset.Table { return Subsets(p.Data) }

// Subsets returns the data if that is a table of subsets, and otherwise nil.
func Subsets(d Data) *subset.Table {
	t, _ := d.(*subset.Table)
	return t
}

// Objective returns the objective of one kernel under a prior.
func (p Problem) Objective(prior objective.Prior) objective.Objective {
	return objective.Objective{Subsets: p.Subsets(), Law: p.Law, Custom: p.Custom, Prior: prior}
}

// MeanSize returns the mean size of the data's subsets, or 0 without data.
func MeanSize(d Data) (mean float64) {
	if d == nil {
		return 0
	}
	for size, w := range d.Sizes() {
		mean += float64(size) * w / d.Total()
	}
	return mean
}

// LawDraws stands for the evidence in an exact law: far more draws than any test asks for.
const LawDraws = 1e9

// ManySubsets is the number of distinct subsets from which a sample of them is worth taking.
const ManySubsets = 200_000

// MaxComponents is the most kernels that a mixture may have.
const MaxComponents = 256

// The streams of random numbers that one seed gives.
const (
	HoldBackStream = 0
	EscapeStream   = 1
	PilotStream    = -1
	SampleStream   = -2
	StartStream    = 2                           // and up, one for each component
	SeedStream     = StartStream + MaxComponents // and up, one for each start of a mixture
)

// Rand returns one of the seed's streams, from its beginning.
func (p Problem) Rand(stream int) *rand.Rand { return rand.New(rand.NewPCG(p.Seed, uint64(stream))) }
