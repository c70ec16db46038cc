package elementary

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// A lightPart is the eigenvalues that each have a small chance of being chosen,
// which in a large catalogue is nearly all. Their e_k follow from their power sums
// p_j = Σ x^j by Newton's identities,
//
//	k e_k = p_1 e_{k−1} − p_2 e_{k−2} + …
//
// The terms fall geometrically, so few are needed and they do not cancel. That
// takes a few vector operations where the recurrence takes a step for each eigenvalue.
type lightPart struct {
	x     []float64 // each light eigenvalue times scale, and 0 for the others
	scale float64   // makes the sum of x the largest size

	heavy  []int32   // the places of the others
	terms  int       // of the identities
	ratios []float64 // e_{k+1}/e_k of x

	series []float64 // the p_j, or the coefficients of the derivative
	powers []float64 // a buffer
}

const (
	// lightest bounds x, and so each term of the identities is at most a third of the one before.
	lightest = 0.25
	// With fewer eigenvalues than lightPerSize for each size, and lightAtLeast besides, the recurrence is as quick.
	lightPerSize, lightAtLeast = 16, 64
	// mostCuts is the most passes that take heavy eigenvalues out. A spectrum that needs more falls too fast to have a light part.
	mostCuts = 8
	// lightBlock is the number of eigenvalues whose powers fit the first cache.
	lightBlock = 512
	// negligibleTerm is a share of a sum that is below its rounding.
	negligibleTerm = 1e-17
)

// find separates the light eigenvalues for sizes up to the given one, and reports whether there are any.
func (p *lightPart) find(lambda []float64, size int) bool {
	if len(lambda) < lightPerSize*size+lightAtLeast {
		return false
	}
	p.x, p.heavy = append(p.x[:0], lambda...), slices.Grow(p.heavy[:0], len(lambda))
	total := dense.Sum(p.x)
	for range mostCuts {
		// This limit serves if what it leaves has at least half of the total.
		limit := lightest * total / 2 / float64(size)
		largest := p.cut(limit)
		total = dense.Sum(p.x)
		p.scale = float64(size) / total
		if !(p.scale > 0 && p.scale <= math.MaxFloat64) {
			return false
		}
		if x := largest * p.scale; x <= lightest {
			dense.Scale(p.scale, p.x)
			p.terms = min(size, 1+int(math.Log(negligibleTerm)/math.Log(x/(1-x))))
			p.sumPowers()
			p.findRatios(size)
			return true
		}
	}
	return false
}

// cut moves the eigenvalues above a limit to the heavy ones, and returns the largest that is left.
func (p *lightPart) cut(limit float64) (largest float64) {
	for i, x := range p.x {
		if x > limit {
			p.heavy, p.x[i] = append(p.heavy, int32(i)), 0
		} else if x > largest {
			largest = x
		}
	}
	return largest
}

// sumPowers sets series[j−1] = p_j. Each pass takes a running power against the first four.
func (p *lightPart) sumPowers() {
	const step = dense.DotsAtOnce
	p.series = dense.Resized(p.series, p.terms+step)
	clear(p.series)
	powers := dense.Carve(&p.powers, step, lightBlock)
	for x := range slices.Chunk(p.x, lightBlock) {
		first, running := [step][]float64{x}, powers.Row(0)[:len(x)]
		for j := 1; j < step; j++ {
			first[j] = powers.Row(j)[:len(x)]
			dense.MulTo(first[j], first[j-1], x)
		}
		p.series[0] += dense.Sum(x)
		copy(running, x)
		for j := 1; j < p.terms; j += step {
			var sums [step]float64
			dense.Dots(sums[:], running, first[:])
			dense.Axpy(1, sums[:], p.series[j:j+step])
			dense.MulTo(running, running, first[step-1])
		}
	}
}

func (p *lightPart) findRatios(size int) {
	p.ratios = dense.Resized(p.ratios, size)
	for k := range p.ratios {
		var later float64 // the terms after p_j, in units of the e that p_j multiplies
		for j := min(k+1, p.terms) - 1; j > 0; j-- {
			later = (p.series[j] - later) / p.ratios[k-j]
		}
		p.ratios[k] = (p.series[0] - later) / float64(k+1)
	}
}

// gradient sets mu to the derivative of Σ_k weights[k] log e_k(x) in log x. That is
// a polynomial in each x_i, as e_{k−1} without it is e_{k−1} − x_i e_{k−2} + ….
func (p *lightPart) gradient(mu, weights []float64) {
	coefficients := p.series[:p.terms]
	clear(coefficients)
	for k, term := range weights {
		for j := range min(k, p.terms) {
			term /= -p.ratios[k-1-j]
			coefficients[j] -= term
		}
	}
	for start := 0; start < len(mu); start += lightBlock {
		end := min(start+lightBlock, len(mu))
		clear(mu[start:end])
		for _, c := range slices.Backward(coefficients) {
			dense.HornerStep(mu[start:end], p.x[start:end], c)
		}
	}
}
