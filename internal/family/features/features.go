// Package features is the family of kernels whose similarities come from given features.
package features

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/internal/family/strength"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// Family learns each item's quality, and the weight w of the given features.
// Its prior acts on the qualities alone.
type Family struct {
	// Labels names each row of Vectors. Rows of items that the subsets' catalogue lacks are ignored.
	Labels  []string
	Vectors mat.Matrix

	shared
}

type shared = strength.Family

// ErrFeatures is in each error about the features themselves.
var ErrFeatures = errors.New("the features do not suit the items")

// startingWeights is how many values of w are tried for a start. Each costs an evaluation, and there is one peak.
const startingWeights = 4

// Traits implements family.Family.
func (Family) Traits() family.Traits {
	return family.Traits{Name: "features", Stored: "features", Law: likelihood.KDPP, FormerLaw: likelihood.DPP, Prior: true}
}

// Configure implements family.Family.
func (f Family) Configure(d family.Data, _ int) (family.Shape, error) {
	if err := family.CheckListed(d); err != nil {
		return family.Shape{}, err
	}
	if err := f.checkMemory(d, pairBytes); err != nil {
		return family.Shape{}, err
	}
	k, err := f.kernel(d.Catalogue())
	if err != nil {
		return family.Shape{}, fmt.Errorf("%w: %w", ErrFeatures, err)
	}
	return family.Shape{Interacting: k.Len(), Settings: map[string]string{"features": family.Fingerprint(family.One(k))[:16]}}, nil
}

// Search implements family.Family.
func (f Family) Search(s family.Search) error { return s.Priors(f.Traits(), 1) }

// Method implements family.Family.
func (f Family) Method(c family.Candidate) family.Method {
	if c.Independent {
		return full.Diagonal{}.Method(c)
	}
	return family.Single{Of: f}
}

// Independent implements family.KernelFamily.
func (Family) Independent(p family.Problem) kernel.Kernel { return full.Diagonal{}.Independent(p) }

// Interact implements family.KernelFamily.
func (f Family) Interact(p family.Problem, independent kernel.Kernel, _ *rand.Rand) (kernel.Kernel, error) {
	if p.Law == likelihood.KDPP {
		if err := f.checkMemory(p.All, kdppPairBytes); err != nil {
			return nil, err
		}
	}
	k, err := f.kernel(p.All.Catalogue())
	if err != nil {
		return nil, err
	}
	return strength.Likeliest(p, k.With(core.Diagonal(independent), 0), startingWeights)
}

// Describe implements family.Family.
func (Family) Describe(f family.Fitted) family.Description {
	k := family.KernelOf(f.Params).(*structured.Features)
	return family.Description{
		Words:      "a kernel from " + prose.Counted(k.Dimension(), "feature") + " of each item",
		Parameters: []family.Parameter{{Name: "weight", Title: "Weight", Symbol: "w", Value: k.Weight()}},
	}
}

// Decode implements family.Family.
func (Family) Decode(r family.Record) (family.Params, error) {
	return family.Decode(r, structured.FeaturesFromArrays)
}

// kernel returns a kernel with the features of the catalogue's items.
func (f Family) kernel(c subset.Catalogue) (*structured.Features, error) {
	if f.Vectors == nil {
		return nil, errors.New("there are none")
	}
	rows, columns := f.Vectors.Dims()
	if rows != len(f.Labels) || columns == 0 {
		return nil, fmt.Errorf("there are %d labels for %d rows of %d numbers", len(f.Labels), rows, columns)
	}
	vectors, found := mat.NewDense(c.Len(), columns, nil), make([]bool, c.Len())
	for row, label := range f.Labels {
		i, ok := c.Index(subset.Clean(label))
		if !ok {
			continue
		}
		if found[i] {
			return nil, fmt.Errorf("the item %q has two rows", label)
		}
		found[i] = true
		mat.Row(vectors.RawRowView(i), row, f.Vectors)
	}
	if err := checkFound(c, found); err != nil {
		return nil, err
	}
	k, err := structured.NewFeatures(vectors, nil, 0)
	if bad, ok := errors.AsType[*structured.FeatureError](err); ok {
		return nil, fmt.Errorf("those of the item %q %s", c.Label(bad.Item), bad.Reason)
	}
	return k, err
}

func checkFound(c subset.Catalogue, found []bool) error {
	var missing []int32
	for i, ok := range found {
		if !ok {
			missing = append(missing, int32(i))
		}
	}
	switch len(missing) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("the item %q has no row", c.Label(int(missing[0])))
	}
	return fmt.Errorf("%d of the %d items have no row, such as %q", len(missing), c.Len(), c.Labels(missing[:min(3, len(missing))]))
}
