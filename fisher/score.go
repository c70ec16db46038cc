package fisher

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

// Score returns S_H(A) = tr(L_A⁻¹H_A) − E[tr(L_S⁻¹H_S)] for each row A of the
// table: the derivative of log P(A) as L moves along H. Under kdpp the
// expectation is over the subsets of A's size.
func Score(k *kernel.Spectral, law likelihood.Law, h mat.Symmetric, t *subset.Table) ([]float64, error) {
	if err := law.Check(); err != nil {
		return nil, err
	}
	if n := k.Len(); h.SymmetricDim() != n || t.Catalogue().Len() != n {
		return nil, fmt.Errorf("the kernel has %d items, the direction %d and the subsets %d", n, h.SymmetricDim(), t.Catalogue().Len())
	}
	if k.Rank() < k.Len() {
		return nil, errSingular
	}
	s := spectralFamily{k}
	dTheta, minors := s.thetaAlong(h), newBlockMinors(s)
	scores, expected := make([]float64, t.Len()), 0.0
	for r := range scores {
		items := t.At(r)
		if r == 0 || len(items) != len(t.At(r-1)) {
			size := make([]float64, len(items)+1)
			size[len(items)] = 1
			expected = dense.Dot(newChoice(law, k.Lambda(), size).mean(), dTheta)
		}
		if !minors.load(items) {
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
func (k spectralFamily) thetaAlong(h mat.Symmetric) []float64 {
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

// blockMinors inverts the minors of a kernel, one at a time.
type blockMinors struct {
	k      spectralFamily
	c      dense.Matrix
	root   []float64
	items  []int32
	places []int // of the items that are in the block
	minor  minor // of the correlations at those places
}

func newBlockMinors(k spectralFamily) *blockMinors {
	return &blockMinors{k: k, c: k.correlations(), root: k.roots()}
}

// load reports whether the subset's minor could be inverted.
func (m *blockMinors) load(items []int32) bool {
	m.items, m.places = items, m.places[:0]
	for _, i := range items {
		if a := m.k.Slot(int(i)); a >= 0 {
			m.places = append(m.places, a)
		} else if m.k.Lambda()[i] == 0 {
			return false
		}
	}
	return m.minor.invert(m.c, m.places)
}

// inverse yields the entries of L_A⁻¹ that can be nonzero, in both triangles, by their items.
func (m *blockMinors) inverse(yield func([2]int, float64) bool) {
	for _, i := range m.items {
		if m.k.Slot(int(i)) < 0 && !yield([2]int{int(i), int(i)}, 1/m.k.Lambda()[i]) {
			return
		}
	}
	block := m.k.Block()
	for a, p := range m.places {
		for b, q := range m.places {
			if !yield([2]int{int(block[p]), int(block[q])}, m.minor.x.At(a, b)/(m.root[p]*m.root[q])) {
				return
			}
		}
	}
}

// logDet returns log det L_A.
func (m *blockMinors) logDet() float64 {
	sum := m.minor.logDet()
	for _, i := range m.items {
		sum += math.Log(m.k.At(int(i), int(i)))
	}
	return sum
}
