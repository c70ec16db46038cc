package family

import (
	"errors"
	"slices"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// A Carrier is a Method that can begin from a model of another catalogue.
type Carrier interface {
	// Carry returns the model's parameters for the problem's catalogue, with a
	// fresh start for the items that are new.
	Carry(p Problem, from Fitted) (Params, error)
}

// A KernelCarrier is a KernelFamily that can do the same for one kernel, of the old catalogue.
type KernelCarrier interface {
	CarryKernel(p Problem, k kernel.Kernel, old subset.Catalogue) (kernel.Kernel, error)
}

// A Repeater is a Family with settings of its own, which it can read from a model.
type Repeater interface {
	// Like returns the family that would fit such a model again.
	Like(f Fitted) Family
}

// Carry returns the parameters of a model as a start for the problem.
func Carry(m Method, p Problem, from Fitted) (Params, error) {
	if carrier, ok := m.(Carrier); ok {
		return carrier.Carry(p, from)
	}
	if !from.Catalogue.Equal(p.All.Catalogue()) {
		return nil, errOtherItems
	}
	return from.Params, nil
}

var errOtherItems = errors.New("a model of this kind can go on only with the same items: leave out Settings.Start")

// Carry implements Carrier.
func (s Single) Carry(p Problem, from Fitted) (Params, error) { return CarryKernels(s.Of, p, from) }

// CarryKernels carries each component of a model, and keeps their weights.
func CarryKernels(f KernelFamily, p Problem, from Fitted) (Params, error) {
	carrier, ok := f.(KernelCarrier)
	if !ok {
		return Carry(nil, p, from)
	}
	components := slices.Clone(from.Params.(Kernels))
	for c := range components {
		k, err := carrier.CarryKernel(p, components[c].Kernel, from.Catalogue)
		if err != nil {
			return nil, err
		}
		components[c].Kernel = k
	}
	return components, nil
}

// OldPlaces returns each item's number in an old catalogue, or −1 if it is new.
func OldPlaces(c, old subset.Catalogue) []int {
	places := make([]int, c.Len())
	for i := range places {
		place, known := old.Index(c.Label(i))
		if !known {
			place = -1
		}
		places[i] = place
	}
	return places
}

// CarryDiagonal returns an old kernel's L_ii at some old places. An item that is new, or
// had none, gets that of a fresh kernel, in the scale that the other items show.
func CarryDiagonal(old kernel.Kernel, places []int, fresh kernel.Kernel) []float64 {
	diagonal := make([]float64, len(places))
	var oldTrace, freshTrace float64
	for i, place := range places {
		if place >= 0 && old.At(place, place) > 0 {
			diagonal[i] = old.At(place, place)
			oldTrace, freshTrace = oldTrace+diagonal[i], freshTrace+fresh.At(i, i)
		}
	}
	scale := 1.0
	if freshTrace > 0 {
		scale = oldTrace / freshTrace
	}
	for i := range diagonal {
		if diagonal[i] == 0 {
			diagonal[i] = scale * fresh.At(i, i)
		}
	}
	return diagonal
}
