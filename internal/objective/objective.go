// Package objective owns what the fit of one kernel minimises. The learner, the
// M step of a mixture and the standard errors all take it from here.
package objective

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// An Objective is the likelihood of some subsets, or a custom loss, with a prior.
type Objective struct {
	Subsets *subset.Table // nil if Custom needs no data
	Law     likelihood.Law
	// Custom, if set, makes the loss that takes the place of the likelihood.
	Custom func(*subset.Table) kernel.Loss
	Prior  Prior
	// Divisor turns summed nats into the loss. Zero means the number of subsets.
	Divisor float64
}

// A Prior is likelihood.Prior, or a part of it.
type Prior struct {
	Strength     float64 // α
	Correlations bool    // whether it acts on corr(L) as well as on the qualities
	// Counts, if set, take the place of the α/4 pseudo-counts of each item.
	Counts []float64
	// Barrier keeps the eigenvalues clear of rounding, and is negligible elsewhere.
	Barrier kernel.Term
}

// Loss returns the objective as a function of the kernel.
func (o Objective) Loss() kernel.Loss {
	var fit kernel.Loss = likelihood.Loss{Law: o.Law, Subsets: o.Subsets}
	if o.Custom != nil {
		fit = o.Custom(o.Subsets)
	}
	if o.Subsets == nil {
		return fit
	}
	n := o.Subsets.Total()
	divisor := cmp.Or(o.Divisor, n)
	return append(kernel.Sum{{Weight: n / divisor, Loss: fit}}, o.Prior.Loss(divisor)...)
}

// Loss returns the negative log of the prior, divided by a number.
func (p Prior) Loss(divisor float64) kernel.Sum {
	terms := likelihood.Prior(p.Strength, divisor)
	correlations, qualities := &terms[0], &terms[1]
	if !p.Correlations {
		correlations.Weight = 0
	}
	if p.Counts != nil && p.Strength > 0 {
		*qualities = kernel.Term{Weight: 1 / divisor, Loss: likelihood.Qualities{Counts: p.Counts}}
	}
	return kernel.Sum{{Weight: 1, Loss: terms}, {Weight: p.Barrier.Weight / divisor, Loss: p.Barrier.Loss}}
}

// SharedCounts returns the Counts of a mixture's component, given how often each
// item occurs in all the data. There are α/4 an item, as for one kernel, but they
// are shared out by the square roots of the frequencies, which predicts better.
func SharedCounts(alpha float64, frequencies []float64) []float64 {
	counts := make([]float64, len(frequencies))
	for i, f := range frequencies {
		counts[i] = math.Sqrt(f + 0.5)
	}
	floats.Scale(alpha/4*float64(len(counts))/floats.Sum(counts), counts)
	return counts
}
