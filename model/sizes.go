package model

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/likelihood"
)

// farthestSize is the distance from a seen size past which a weight of 2^(−distance) adds nothing to a sum.
const farthestSize = 64

// SeenSizes returns the sizes that the model was trained on or given, in increasing order.
func (m *Model) SeenSizes() []int {
	var seen []int
	for size, w := range m.Sizes {
		if w > 0 {
			seen = append(seen, size)
		}
	}
	return seen
}

// logSizeLaw returns log P(|A| = k) for k from 0 to largest. For the full DPP
// it is log e_k(λ) − log det(L + I), and under kdpp it is log π(k).
func (m *Model) logSizeLaw(largest int) []float64 {
	if m.Law == likelihood.KDPP {
		return m.logPi(largest)
	}
	law, logZ := make([]float64, largest+1), make([]float64, largest+1)
	m.Kernel().LogElementary(law)
	m.Law.LogNormalisers(logZ, m.Kernel())
	floats.Sub(law, logZ)
	return law
}

// logSizeFactors returns, for each size, what turns the law's own log P(A) into the joint one.
func (m *Model) logSizeFactors(largest int) []float64 {
	if m.Law == likelihood.KDPP {
		return m.logPi(largest)
	}
	return make([]float64, largest+1)
}

// logPi is the observed share of each size. Unless all subsets had one size, a
// trained model of n draws keeps 1/(n+1) for the possible sizes that it has not seen, in
// proportion to 2^(−distance to the nearest seen size).
func (m *Model) logPi(largest int) []float64 {
	seen, n := m.SeenSizes(), floats.Sum(m.Sizes)
	rank := m.Rank()
	for _, c := range m.Components {
		rank = min(rank, c.Kernel.Rank())
	}
	distance := func(size int) (d int) {
		d = math.MaxInt
		for _, s := range seen {
			d = min(d, max(s-size, size-s))
		}
		return d
	}
	var unseen float64
	if m.Training != nil && len(seen) > 1 {
		for size := range min(rank, len(m.Sizes)+farthestSize) + 1 {
			if d := distance(size); d > 0 {
				unseen += math.Ldexp(1, -d)
			}
		}
	}
	one := m.Training.weightOfDraw(n)
	if unseen > 0 {
		n += one
	}
	law := make([]float64, largest+1)
	for size := range law {
		switch d := distance(size); {
		case d == 0:
			law[size] = math.Log(m.Sizes[size] / n)
		case unseen > 0 && size <= rank:
			law[size] = -float64(d)*math.Ln2 - math.Log(unseen*n/one)
		default:
			law[size] = math.Inf(-1)
		}
	}
	return law
}

// SizeLaw returns P(|A| = k) from k = 0, until less than 1e-12 is left.
func (m *Model) SizeLaw() []float64 {
	const (
		enough = 1e-12
		// Rounding can leave this much of a long sum, which has ended if a term is that small.
		roundingLeft, lastTerm = 1e-6, 1e-15
	)
	if _, err := m.subsets(); err != nil {
		return nil
	}
	for largest := len(m.Sizes) + farthestSize; ; largest *= 2 {
		law, left := m.logSizeLaw(min(largest, m.Rank())), 1.0
		for k, logP := range law {
			law[k] = math.Exp(logP)
			left -= law[k]
			if left < enough || left < roundingLeft && m.Law != likelihood.KDPP && law[k] < lastTerm {
				return law[:k+1]
			}
		}
		if largest >= m.Rank() || math.IsNaN(left) {
			return law
		}
	}
}

// Rank returns the size of the largest subset that the model can give.
func (m *Model) Rank() int {
	subsets, err := m.subsets()
	if err != nil {
		return 0
	}
	return subsets.Rank()
}

// CheckSize returns an error unless some subset of the size is possible.
func (m *Model) CheckSize(size int) error { return m.checkSize(size, 0) }

func (m *Model) checkSize(size, given int) error {
	switch _, err := m.subsets(); {
	case err != nil:
		return err
	case size < 0:
		return fmt.Errorf("the size %d is negative", size)
	case size < given:
		return impossible("the size %d is below the number of given items, %d", size, given)
	case size > m.Rank():
		return impossible("the size %d is above the kernel's rank, %d", size, m.Rank())
	case size == 0 && m.Law == likelihood.NonEmpty:
		return impossible("nonempty rules out the size 0")
	}
	return nil
}
