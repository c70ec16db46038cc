// Package families is the table of all families, and reads and writes their parameters.
package families

import (
	"fmt"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/conditional"
	"github.com/dppfit/dppfit/internal/family/features"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/internal/family/mixture"
	"github.com/dppfit/dppfit/internal/family/network"
	"github.com/dppfit/dppfit/internal/family/pooled"
	"github.com/dppfit/dppfit/kernel"
)

// Table lists the families. Where two store their parameters under one name, the first reads them.
var Table = []family.Family{
	full.Family{},
	full.Diagonal{},
	features.Family{},
	network.Family{},
	features.Learned{},
	conditional.Family{},
	Predictor,
}

// Predictor is the family that is fitted in order to predict.
var Predictor family.Family = pooled.Family{}

// Names returns the names by which users ask for the families.
func Names() (names []string) {
	for _, f := range Table {
		if !f.Traits().Unlisted {
			names = append(names, f.Traits().Name)
		}
	}
	return names
}

// Named returns the family that users know by a name, or nil.
func Named(name string) family.Family {
	for _, f := range Table {
		if t := f.Traits(); t.Name == name && !t.Unlisted {
			return f
		}
	}
	return nil
}

// Of returns the family of some parameters.
func Of(p family.Params) (family.Family, error) {
	if p.Family() != family.Mixture {
		return stored(p.Family())
	}
	components := p.(family.Kernels)
	of, err := OfKernel(components[0].Kernel)
	return mixture.Family{Of: of, Components: len(components)}, err
}

// OfKernel returns the family of a kernel.
func OfKernel(k kernel.Kernel) (family.KernelFamily, error) {
	f, err := stored(k.Family())
	if err != nil {
		return nil, err
	}
	return f.(family.KernelFamily), nil
}

func stored(name string) (family.Family, error) {
	for _, f := range Table {
		if f.Traits().Stored == name {
			return f, nil
		}
	}
	return nil, fmt.Errorf("kernels of the family %q are unknown to this version", name)
}

// Like returns the family that would fit a model's kernels, or its other parameters, again.
func Like(m family.Fitted) family.Family {
	if components, ok := m.Params.(family.Kernels); ok {
		m.Params = components[:1]
	}
	f, _ := stored(m.Params.Family()) // all parameters come from a family in the table
	if repeater, ok := f.(family.Repeater); ok {
		return repeater.Like(m)
	}
	return f
}
