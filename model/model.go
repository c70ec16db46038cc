// Package model holds a fitted model: its file, its probabilities, and the
// samples, completions and marginals that follow from them.
package model

import (
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/family"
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

	// Names holds, by label, a name to show beside it. Not every item need have one.
	Names map[string]string

	// Training is nil for a model that was made from a given kernel.
	Training *Training

	// Threads is the most that any one call on the model takes, or 0 for all cores.
	// It changes no result, and is not saved.
	Threads int

	params family.Params // in place of Components, for a family that is not a list of kernels
}

// A Component is one Kernel of a mixture, with its Weight w(c). BySize holds
// w(c | k), and the method WeightAt reads it.
type Component = family.Component

// New returns the model of a given kernel. Under kdpp it takes the sizes, which
// are equally likely. The other laws take none. Row i of the kernel is item i of
// the catalogue, which is sorted: for labels in an order of your own, use [FromMatrix].
func New(c subset.Catalogue, law likelihood.Law, k kernel.Kernel, sizes ...int) (*Model, error) {
	if err := c.CheckOrder(); err != nil {
		return nil, fmt.Errorf("%w: use model.FromMatrix, or place the kernel's rows by Catalogue.Index", err)
	}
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

// Kernel returns the kernel of the first component, which is the heaviest, or nil if there is none.
func (m *Model) Kernel() kernel.Kernel {
	if len(m.Components) == 0 {
		return nil
	}
	return m.Components[0].Kernel
}

// Fitted returns the model as its family reads it. It serves this module's own packages.
func (m *Model) Fitted() family.Fitted {
	f := family.Fitted{Params: m.params, Catalogue: m.Catalogue, Law: m.Law, Sizes: m.Sizes, Interacting: m.Catalogue.Len()}
	if m.params == nil {
		f.Params = family.Kernels(m.Components)
	}
	if t := m.Training; t != nil {
		f.Interacting, f.Candidate = t.Interacting, t.Chosen
		f.Candidate.Prior, f.Candidate.Independent, f.Candidate.Pilot = t.Prior, t.Interacting == 0, false
	}
	f.Candidate.Components = max(1, len(m.Components))
	return f
}

// SetParams gives the model its parameters. It serves this module's own packages.
func (m *Model) SetParams(p family.Params) {
	m.Components, m.params = nil, p
	if kernels, ok := p.(family.Kernels); ok {
		m.Components, m.params = kernels, nil
	}
}

// A Description is a model in Words, and its named Parameters.
type Description = family.Description

// Describe returns what kind of model this is, such as "a kernel of independent items".
func (m *Model) Describe() Description {
	fitted := m.Fitted()
	f, err := families.Of(fitted.Params)
	if err != nil {
		return Description{Words: "a kernel of the family " + fitted.Params.Family()}
	}
	return f.Describe(fitted)
}

// Check returns an error if the parts of the model do not fit together.
func (m *Model) Check() error {
	if err := m.Law.Check(); err != nil {
		return err
	}
	switch {
	case len(m.Components) == 0 && m.params == nil:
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
