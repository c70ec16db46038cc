package kernel

import (
	"strings"

	"github.com/dppfit/dppfit/internal/core"
)

// A Loss is a function of a kernel, to be minimised.
type Loss interface {
	// Evaluate returns the loss at k, and adds to g its derivative with respect
	// to each thing that it read from k. It must give the same answer each time.
	// A value of +Inf means that k is out of bounds; the learner steps back.
	Evaluate(k Kernel, g Gradient) (float64, error)
}

// LossFunc makes a Loss of a function.
type LossFunc func(k Kernel, g Gradient) (float64, error)

// Evaluate calls f.
func (f LossFunc) Evaluate(k Kernel, g Gradient) (float64, error) { return f(k, g) }

// Gauges is a set of changes to a kernel that leave a loss as it is.
//
// The third gauge, a rotation among eigenvectors with one eigenvalue, does not
// change L at all. It holds for every loss and needs no declaring.
type Gauges uint8

// The gauges that a loss may declare.
const (
	Scale Gauges = 1 << iota // L → cL
	Sign                     // L → DLD, with D diagonal and ±1
)

// Has reports whether all of h is in g.
func (g Gauges) Has(h Gauges) bool { return g&h == h }

func (g Gauges) String() string {
	var names []string
	if g.Has(Scale) {
		names = append(names, "scale")
	}
	if g.Has(Sign) {
		names = append(names, "sign")
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, " and ")
}

// An Invariant is a Loss that declares its gauges, so that the learner can remove them.
type Invariant interface {
	Loss
	Gauges() Gauges
}

// GaugesOf returns the gauges that the loss declares. None is assumed.
func GaugesOf(loss Loss) Gauges {
	if l, ok := loss.(Invariant); ok {
		return l.Gauges()
	}
	return 0
}

// A Term is a loss with its weight in a Sum.
type Term struct {
	Weight float64
	Loss   Loss
}

// Sum is a weighted sum of losses.
type Sum []Term

// Evaluate adds up the terms, leaving out those of weight zero.
func (s Sum) Evaluate(k Kernel, g Gradient) (float64, error) {
	var total float64
	for _, term := range s {
		if term.Weight == 0 {
			continue
		}
		value, err := term.Loss.Evaluate(k, g.Times(term.Weight))
		if err != nil {
			return 0, err
		}
		total += term.Weight * value
	}
	return total, nil
}

// Gauges returns the gauges that all the terms share.
func (s Sum) Gauges() Gauges {
	shared := Scale | Sign
	for _, term := range s {
		if term.Weight != 0 {
			shared &= GaugesOf(term.Loss)
		}
	}
	return shared
}

// Value returns a loss at k, without its derivative.
func Value(loss Loss, k Kernel) (float64, error) {
	work := core.NewWorkspace(0)
	defer work.Close()
	return loss.Evaluate(k, NewGradient(core.Values{Kernel: k, Work: work}))
}
