package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// A Family is a kind of kernel to fit: [Full], [Diagonal], [Features] or [Network].
type Family interface {
	traits() traits
	// describe checks that the family suits the subsets, and adds its own settings.
	describe(t *subset.Table, s Settings, described model.Settings) error
	// independent returns the start for a fit with no interactions.
	independent(t *subset.Table, alpha float64) kernel.Kernel
	// interact returns the start for the family's own fit, given that of independent items.
	interact(independent kernel.Kernel, o origin) (kernel.Kernel, error)
}

type traits struct {
	name  string
	law   likelihood.Law // the default
	prior bool           // whether it takes one
	mixes bool           // whether it can be a component
	dense bool           // whether it has a block, whose prior acts on correlations too
}

// An origin is what a starting kernel is made from.
type origin struct {
	work    *kernel.Workspace
	all     *subset.Table // the whole data, which decides the shape
	subsets *subset.Table // those to be fitted
	law     likelihood.Law
	rng     *rand.Rand
}

// The default and the largest size of the dense block.
const (
	DefaultInteracting = 1000
	MaxInteracting     = 10000
)

// Full is a dense block of the most frequent items, with the others independent.
type Full struct {
	// Interacting is the size of the block. Zero means at most DefaultInteracting.
	Interacting int
}

func (Full) traits() traits {
	return traits{name: "full", law: likelihood.KDPP, prior: true, mixes: true, dense: true}
}

func (f Full) size(t *subset.Table) int {
	return min(cmp.Or(f.Interacting, DefaultInteracting), t.Catalogue().Len())
}

func (f Full) describe(t *subset.Table, s Settings, described model.Settings) error {
	if f.Interacting < 0 {
		return fmt.Errorf("the number of interacting items is %d, and must be positive", f.Interacting)
	}
	described["interacting"] = strconv.Itoa(f.size(t))
	return cmp.Or(checkListed(t), checkMemory(len(mostFrequent(t, f.size(t))), s.Components))
}

func (Full) independent(t *subset.Table, alpha float64) kernel.Kernel { return oddsKernel(t, alpha/4) }

func (f Full) interact(independent kernel.Kernel, o origin) (kernel.Kernel, error) {
	return correlate(independent.(*kernel.Spectral), mostFrequent(o.all, f.size(o.all)), o), nil
}

// Diagonal is the family of independent items.
type Diagonal struct{}

func (Diagonal) traits() traits {
	return traits{name: "diagonal", law: likelihood.KDPP, prior: true, mixes: true}
}

func (Diagonal) describe(t *subset.Table, _ Settings, described model.Settings) error {
	described["interacting"] = "0"
	return checkListed(t)
}

func (Diagonal) independent(t *subset.Table, alpha float64) kernel.Kernel {
	return oddsKernel(t, alpha/4)
}

func (Diagonal) interact(independent kernel.Kernel, _ origin) (kernel.Kernel, error) {
	return independent, nil
}

// checkListed refuses the edges of a network that is too large to give each its own quality.
func checkListed(t *subset.Table) error {
	const most = 10_000_000
	if t.Catalogue().IsNetwork() && t.Catalogue().Len() > most {
		return errors.New("the network has too many possible edges to learn each one's quality: use the network kernel")
	}
	return nil
}
