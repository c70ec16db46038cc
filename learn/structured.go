package learn

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/guard"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

// Features is the family of [kernel.Features]: each item's quality is learnt, and
// the weight w of the given features. Its prior acts on the qualities alone.
type Features struct {
	// Labels names each row of Vectors. Rows of items that the subsets' catalogue lacks are ignored.
	Labels  []string
	Vectors mat.Matrix
}

// ErrFeatures is in each error about the features themselves.
var ErrFeatures = errors.New("the features do not suit the items")

func (Features) traits() traits { return traits{name: "features", law: likelihood.DPP, prior: true} }

func (f Features) describe(t *subset.Table, _ Settings, described model.Settings) error {
	if err := checkListed(t); err != nil {
		return err
	}
	k, err := f.kernel(t.Catalogue())
	if err != nil {
		return fmt.Errorf("%w: %w", ErrFeatures, err)
	}
	described["features"] = fingerprint(k)[:16]
	return nil
}

// kernel returns a kernel with the features of the catalogue's items.
func (f Features) kernel(c subset.Catalogue) (*kernel.Features, error) {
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
	k, err := kernel.NewFeatures(vectors, nil, 0)
	if bad, ok := errors.AsType[*kernel.FeatureError](err); ok {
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

func (Features) independent(t *subset.Table, alpha float64) kernel.Kernel {
	return oddsKernel(t, alpha/4)
}

func (f Features) interact(independent kernel.Kernel, o origin) (kernel.Kernel, error) {
	k, err := f.kernel(o.all.Catalogue())
	if err != nil {
		return nil, err
	}
	return withStrength(k.With(independent.(*kernel.Spectral).Lambda(), 0), 4, o)
}

// Network is the family of [kernel.Network], for subsets that are graphs: the
// quality ν of an edge is learnt, and the similarity ρ. It takes no prior.
type Network struct{}

func (Network) traits() traits { return traits{name: "network", law: likelihood.DPP} }

func (Network) describe(t *subset.Table, _ Settings, _ model.Settings) error {
	if !t.Catalogue().IsNetwork() {
		return errors.New("the network kernel needs graphs, and these subsets are not of edges")
	}
	return kernel.CheckSubsets(Network{}.independent(t, 0), t)
}

// independent returns the Erdős–Rényi graph with the observed density.
func (Network) independent(t *subset.Table, _ float64) kernel.Kernel {
	density := t.Members() / t.Total() / float64(t.Catalogue().Len())
	nu := math.Sqrt(max(density, 1e-100) / max(1-density, 1e-12))
	k, _ := kernel.NewNetwork(len(t.Catalogue().Names()), nu, 0) // a graph with an edge has two nodes
	return k
}

func (Network) interact(independent kernel.Kernel, o origin) (kernel.Kernel, error) {
	// A few small graphs can have two peaks in ρ, and here each trial is cheap.
	return withStrength(independent.(kernel.Structured), 48, o)
}

// withStrength gives independent items the likeliest of so many strengths inside
// the range. The information is zero at t = 0, so a fit would never leave it.
func withStrength(independent kernel.Structured, trials int, o origin) (best kernel.Kernel, err error) {
	_, most := independent.Strength()
	least := math.Inf(1)
	for trial := range trials {
		share := (1 - math.Cos(math.Pi*(float64(trial)+0.5)/float64(trials))) / 2 // closer together near the ends
		var k kernel.Kernel = independent.With(independent.Diagonal(), share*most)
		if o.law != likelihood.KDPP {
			k = param.FixScale(k, meanSize(o.subsets))
		}
		tape := kernel.NewStructuredTape(k.(kernel.Structured), o.work) // it finds e_k only for the sizes that occur
		value, err := likelihood.Loss{Law: o.law, Subsets: o.subsets}.Evaluate(tape.Move(), kernel.NewGradient(tape))
		if err != nil {
			return nil, err
		}
		if best == nil || value < least {
			best, least = k, value
		}
	}
	return best, nil
}

// snap puts the strength exactly at an end of its range, if the fit was taking it
// there when it stopped: that is, if the loss is no higher there.
func snap(work *kernel.Workspace, k kernel.Structured, loss kernel.Loss) kernel.Kernel {
	t, most := k.Strength()
	least, err := work.Value(guard.Loss(loss), k)
	if t == 0 || err != nil {
		return k
	}
	for _, end := range []float64{0, most} {
		at := k.With(k.Diagonal(), end)
		if value, err := work.Value(guard.Loss(loss), at); err == nil && value <= least+1e-13*(1+math.Abs(least)) {
			return at
		}
	}
	return k
}
