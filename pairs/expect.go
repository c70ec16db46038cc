package pairs

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/model"
)

// An expectation gives how often each pair would meet if the items were independent
// within each segment. It is the mean over several mixtures, and its matrices have
// a row for each item and a column for each component of them all.
type expectation struct {
	lambda dense.Matrix // the qualities
	mu     dense.Matrix // the expected number of subsets that hold the item
	// scale gives each item its observed frequency. The prior evens the frequencies
	// out, which would make complements of any two common items.
	scale []float64
	reach []float64 // no pair is expected more often than the product of its items' reaches
}

func newExpectation(frequencies []float64, mixtures ...*model.Model) expectation {
	n, sizes, columns := mixtures[0].Catalogue.Len(), mixtures[0].Sizes, 0
	for _, m := range mixtures {
		columns += len(m.Components)
	}
	e := expectation{lambda: dense.New(n, columns), mu: dense.New(n, columns), scale: make([]float64, n), reach: make([]float64, n)}
	var sums elementary.Recurrence
	subsets, logE, mu := make([]float64, len(sizes)), make([]float64, len(sizes)), make([]float64, n)
	column := 0
	for _, m := range mixtures {
		for _, c := range m.Components {
			lambda := withoutTies(core.Diagonal(c.Kernel))
			sums.Log(logE, lambda)
			// P(i, j | k) ≤ λ_i λ_j e_{k−2}/e_k, and Cauchy and Schwarz turn the sum of those into reaches.
			var bound float64
			for k, count := range sizes {
				subsets[k] = count * c.WeightAt(k) / float64(len(mixtures))
				if k >= 2 && count > 0 {
					bound += subsets[k] * math.Exp(logE[k-2]-logE[k])
				}
			}
			sums.Gradient(mu, lambda, subsets)
			for i, l := range lambda {
				e.lambda.Set(i, column, l)
				e.mu.Set(i, column, mu[i])
				e.reach[i] += bound * l * l
			}
			column++
		}
	}
	for i, square := range e.reach {
		e.scale[i] = frequencies[i] / floats.Sum(e.mu.Row(i))
		e.reach[i] = e.scale[i] * math.Sqrt(square)
	}
	return e
}

// of returns the expected count of a pair. In a diagonal k-DPP,
//
//	P(i, j) = (λ_i P(j) − λ_j P(i)) / (λ_i − λ_j),
//
// which is linear in the marginals, so it holds for their sums over the sizes too.
func (e expectation) of(i, j int32) (count float64) {
	lambdaI, lambdaJ, muI, muJ := e.lambda.Row(int(i)), e.lambda.Row(int(j)), e.mu.Row(int(i)), e.mu.Row(int(j))
	for c, l := range lambdaI {
		count += (l*muJ[c] - lambdaJ[c]*muI[c]) / (l - lambdaJ[c])
	}
	return max(count, 0) * e.scale[i] * e.scale[j]
}

// leastGap is the relative distance that is put between equal qualities. It is
// far below their sampling error, and leaves their difference nine digits.
const leastGap = 1e-7

// withoutTies moves qualities apart in place, since the formula for a pair divides by their difference.
func withoutTies(lambda []float64) []float64 {
	order := ordered(len(lambda), func(i, j int32) int { return cmp.Compare(lambda[i], lambda[j]) })
	for a := 1; a < len(order); a++ {
		lambda[order[a]] = max(lambda[order[a]], lambda[order[a-1]]*(1+leastGap))
	}
	return lambda
}

// ordered returns the numbers below n, sorted by a comparison. Equals keep their order.
func ordered(n int, compare func(i, j int32) int) []int32 {
	order := make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, compare)
	return order
}
