// Package score holds the score of a subset A along a symmetric matrix H,
//
//	S_H(A) = tr(L_A⁻¹H_A) − E[tr(L_S⁻¹H_S)],
//
// and its parts, from which both the Fisher rank and the standard errors follow.
package score

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

var errSingular = errors.New("the score needs a positive definite kernel")

// Along returns S_H(A) for each row A of the table.
func Along(k *kernel.Spectral, law likelihood.Law, h mat.Symmetric, t *subset.Table) ([]float64, error) {
	if err := law.Check(); err != nil {
		return nil, err
	}
	if n := k.Len(); h.SymmetricDim() != n || t.Catalogue().Len() != n {
		return nil, fmt.Errorf("the kernel has %d items, the direction %d and the subsets %d", n, h.SymmetricDim(), t.Catalogue().Len())
	}
	if k.Rank() < k.Len() {
		return nil, errSingular
	}
	dTheta, minors := thetaAlong(k, h), NewBlockMinors(k)
	scores, expected := make([]float64, t.Len()), 0.0
	for r := range scores {
		items := t.At(r)
		if r == 0 || len(items) != len(t.At(r-1)) {
			size := make([]float64, len(items)+1)
			size[len(items)] = 1
			expected = dense.Dot(NewChoice(law, k.Lambda(), size).Mean(), dTheta)
		}
		ok := minors.Load(items)
		if !ok {
			return nil, errSingular
		}
		scores[r] = -expected
		for i, x := range minors.inverse {
			scores[r] += x * h.At(i[0], i[1])
		}
	}
	return scores, nil
}

// thetaAlong returns (UᵀHU)_aa / λ_a, the derivative of θ along H.
func thetaAlong(k *kernel.Spectral, h mat.Symmetric) []float64 {
	d, block, u := make([]float64, k.Len()), k.Block(), k.Vectors()
	for i, l := range k.Lambda() {
		if k.Slot(i) < 0 {
			d[i] = h.At(i, i) / l
		}
	}
	hu := make([]float64, len(block))
	for a, i := range block {
		clear(hu)
		for b, j := range block {
			dense.Axpy(h.At(int(i), int(j)), u.Row(b), hu)
		}
		for e, at := range block {
			d[at] += u.At(a, e) * hu[e] / k.Lambda()[at]
		}
	}
	return d
}

// BlockMinors inverts the minors of a kernel, one at a time.
type BlockMinors struct {
	k      *kernel.Spectral
	c      dense.Matrix
	root   []float64
	items  []int32
	Places []int // of the items that are in the block
	Minor  Minor // of the correlations at those places
}

// NewBlockMinors returns the minors of k, with none loaded.
func NewBlockMinors(k *kernel.Spectral) *BlockMinors {
	return &BlockMinors{k: k, c: Correlations(k), root: Roots(k)}
}

// Load reports whether the subset's minor could be inverted.
func (m *BlockMinors) Load(items []int32) bool {
	m.items, m.Places = items, m.Places[:0]
	for _, i := range items {
		if a := m.k.Slot(int(i)); a >= 0 {
			m.Places = append(m.Places, a)
		} else if m.k.Lambda()[i] == 0 {
			return false
		}
	}
	return m.Minor.Invert(m.c, m.Places)
}

// inverse yields the entries of L_A⁻¹ that can be nonzero, in both triangles, by their items.
func (m *BlockMinors) inverse(yield func([2]int, float64) bool) {
	for _, i := range m.items {
		if m.k.Slot(int(i)) < 0 && !yield([2]int{int(i), int(i)}, 1/m.k.Lambda()[i]) {
			return
		}
	}
	block := m.k.Block()
	for a, p := range m.Places {
		for b, q := range m.Places {
			if !yield([2]int{int(block[p]), int(block[q])}, m.Minor.Inverse.At(a, b)/(m.root[p]*m.root[q])) {
				return
			}
		}
	}
}

// logDet returns log det L_A.
func (m *BlockMinors) logDet() float64 {
	sum := m.Minor.logDet()
	for _, i := range m.items {
		sum += math.Log(m.k.At(int(i), int(i)))
	}
	return sum
}
