// Package strength is what the families of features and of networks share: a
// fixed pattern of similarities, whose strength is the one number to learn.
package strength

import (
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/param"
)

// Family has the methods of family.KernelFamily that are the same for both.
type Family struct{}

// Prior acts on the qualities alone.
func (Family) Prior(p family.Problem) objective.Prior { return objective.Prior{Strength: p.Prior} }

// Coordinates implements family.KernelFamily.
func (Family) Coordinates(like kernel.Kernel, work *core.Workspace) param.Chart {
	return param.Structured(like.(structured.Kernel), 0, work)
}

// Polish puts the strength exactly at an end of its range, if the fit was taking it
// there when it stopped: that is, if the loss is no higher there.
func (Family) Polish(p family.Problem, last kernel.Kernel, loss kernel.Loss, converged bool) kernel.Kernel {
	k := last.(structured.Kernel)
	if t, most := k.Strength(); converged && t > 0 {
		value := family.Value(p.Work, loss, k)
		for _, end := range []float64{0, most} {
			if at := k.With(k.Diagonal(), end); family.NoWorse(family.Value(p.Work, loss, at), value) {
				k = at
				break
			}
		}
	}
	if kernel.GaugesOf(loss).Has(kernel.Scale) {
		return param.FixStructuredScale(k, family.MeanSize(p.Data), p.Work)
	}
	return k
}

// Likeliest gives independent items the likeliest of so many strengths inside
// the range. The information is zero at t = 0, so a fit would never leave it.
func Likeliest(p family.Problem, independent structured.Kernel, trials int) (best kernel.Kernel, err error) {
	_, most := independent.Strength()
	least := math.Inf(1)
	for trial := range trials {
		share := (1 - math.Cos(math.Pi*(float64(trial)+0.5)/float64(trials))) / 2 // closer together near the ends
		k := independent.With(independent.Diagonal(), share*most)
		if p.Law != likelihood.KDPP {
			k = param.FixStructuredScale(k, family.MeanSize(p.Data), p.Work)
		}
		tape := structured.NewTape(k, p.Work) // it finds e_k only for the sizes that occur
		value, err := likelihood.Loss{Law: p.Law, Subsets: p.Subsets()}.Evaluate(tape.Move(), kernel.NewGradient(tape))
		if err != nil {
			return nil, err
		}
		if best == nil || value < least {
			best, least = k, value
		}
	}
	return best, nil
}
