// Package model holds a fitted model: its file, its probabilities, and the
// samples, completions and marginals that follow from them.
//
// [Model.LogTerms], and whatever takes an internal type, serve this module's own
// packages, and may change.
package model

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// A Model is a distribution over the subsets of a catalogue. Under kdpp,
//
//	P(A) = π(|A|) Σ_c w(c | |A|) det L^c_A / e_|A|(λ^c),
//
// with a size law π and usually one component c. The other laws have one kernel
// and no size law of their own.
type Model struct {
	Catalogue  subset.Catalogue
	Law        likelihood.Law
	Components []Component

	// Sizes[k] is the weight of the training subsets of size k. In a model that
	// was not trained, it is in proportion to π(k).
	Sizes []float64

	// Training is nil for a model that was made from a given kernel.
	Training *Training
}

// A Component is one kernel of a mixture.
type Component struct {
	Kernel kernel.Kernel
	Weight float64   // w(c)
	BySize []float64 // w(c | k); Weight stands in past its end
}

// WeightAt returns w(c | size).
func (c Component) WeightAt(size int) float64 {
	if size < len(c.BySize) {
		return c.BySize[size]
	}
	return c.Weight
}

// New returns the model of a given kernel. Under kdpp it takes the sizes, which
// are equally likely. The other laws take none.
func New(c subset.Catalogue, law likelihood.Law, k kernel.Kernel, sizes ...int) (*Model, error) {
	m := &Model{Catalogue: c, Law: law, Components: []Component{{Kernel: k, Weight: 1}}}
	if law != likelihood.KDPP && len(sizes) > 0 {
		return nil, fmt.Errorf("the model %s has its own law of sizes, and takes none", law)
	}
	for _, size := range sizes {
		if size < 0 || size > k.Rank() {
			return nil, fmt.Errorf("a subset of size %d is impossible: the kernel's rank is %d", size, k.Rank())
		}
		m.Sizes = append(m.Sizes, make([]float64, max(0, size+1-len(m.Sizes)))...)
		m.Sizes[size] = 1
	}
	if err := m.Check(); err != nil {
		return nil, err
	}
	return m, nil
}

// Kernel returns the kernel of the first component, which is the heaviest.
func (m *Model) Kernel() kernel.Kernel { return m.Components[0].Kernel }

// Interacting returns how many items the family of the model's kernels lets
// interact. A kernel cannot tell, since a fit may cut items loose.
func (m *Model) Interacting() int {
	if t := m.Training; t != nil {
		if t.Independent {
			return 0
		}
		if n, err := strconv.Atoi(t.Settings["interacting"]); err == nil {
			return n
		}
	}
	return m.Catalogue.Len()
}

// Check returns an error if the parts of the model do not fit together.
func (m *Model) Check() error {
	if err := m.Law.Check(); err != nil {
		return err
	}
	switch {
	case len(m.Components) == 0:
		return errors.New("the model has no kernel")
	case len(m.Components) > 1 && m.Law != likelihood.KDPP:
		return errors.New("a mixture needs the model kdpp")
	case !nonNegative(m.Sizes...) || len(m.Sizes) > m.Catalogue.Len()+1:
		return errors.New("the counts of sizes are not valid")
	case m.Law == likelihood.KDPP && len(m.SeenSizes()) == 0:
		return errors.New("the model kdpp needs at least one size")
	}
	for _, c := range m.Components {
		switch {
		case c.Kernel.Len() != m.Catalogue.Len():
			return fmt.Errorf("the kernel has %d items, and the catalogue has %d", c.Kernel.Len(), m.Catalogue.Len())
		case !nonNegative(c.Weight) || !nonNegative(c.BySize...):
			return errors.New("the weights of the components are not valid")
		case m.Law == likelihood.NonEmpty && c.Kernel.Rank() == 0:
			return errors.New("a kernel of zeros gives only the empty subset, which the model nonempty rules out")
		}
	}
	return nil
}

func nonNegative(values ...float64) bool {
	for _, v := range values {
		if !(v >= 0) || math.IsInf(v, 1) {
			return false
		}
	}
	return true
}
