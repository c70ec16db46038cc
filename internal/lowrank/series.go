// Package lowrank finds det(I + zL) and its derivatives for L = diag(d) + Σ s_i f_i f_iᵀ,
// where the f_i are short. With g_i = 1/(1 + z d_i), the determinant lemma gives
//
//	det(I + zL) = det M / Π g_i      M = I + z Σ s_i g_i f_i f_iᵀ.
package lowrank

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"
	"sort"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
)

// A Series gives M at many complex z, for the cost of a few passes over the f_i.
//
// Most items are light: |z| d_i is small, and g_i is a short geometric series.
// So their part of M is a power series in z, whose matrices are found once.
// The heavy items, which are few, are added at each z.
type Series struct {
	Sweep
	d, scale []float64
	items    []int32 // by falling d
	reach    float64 // the largest |z| that the terms serve
	heavy    []int32
	terms    []term

	m, inverse       Split
	matrices         []dense.Matrix // for the terms, and then for the moments of Differentiate
	powers, previous []float64      // for each item
}

// A term is Σ s_i (−reach·d_i)^m f_i f_iᵀ over the light items for which that matters.
type term struct {
	items []int32
	gram  dense.Matrix
}

const (
	lightest   = 0.25  // the largest reach·d of a light item
	negligible = 1e-17 // a power of reach·d that is left out
	termCost   = 4.5   // in heavy items: a term is read from memory at each z
)

// NewSeries returns a Series for the rows of f. Once warm, it allocates nothing.
func NewSeries(e *dense.Engine, f dense.Matrix) *Series {
	n := f.Cols
	return &Series{Sweep: NewSweep(e, f), m: Split{dense.New(n, n), dense.New(n, n)}, inverse: Split{dense.New(n, n), dense.New(n, n)}}
}

// Reset takes up a kernel in which only some items are present, and sorts those. It keeps the slices.
// The work is least if the kernel is scaled so that |z| stays near 1.
func (s *Series) Reset(items []int32, d, scale []float64) {
	const reach = 2
	s.items, s.d, s.scale = items, d, scale
	slices.SortFunc(items, func(i, j int32) int { return cmp.Or(cmp.Compare(d[j], d[i]), cmp.Compare(i, j)) })
	s.expand(reach)
}

// reachTo makes the terms serve z.
func (s *Series) reachTo(z complex128) {
	isConstant := len(s.items) == 0 || s.d[s.items[0]] == 0
	if size := cmplx.Abs(z); size > s.reach && !isConstant {
		s.expand(2 * size)
	}
}

// zeroMatrix clears one of the matrices, and makes it if it is the next.
func (s *Series) zeroMatrix(index int) dense.Matrix {
	if index == len(s.matrices) {
		s.matrices = append(s.matrices, dense.New(s.f.Cols, s.f.Cols))
	}
	s.matrices[index].Zero()
	return s.matrices[index]
}

// expand finds the terms for all |z| up to reach.
func (s *Series) expand(reach float64) {
	above := func(x float64) int {
		return sort.Search(len(s.items), func(a int) bool { return reach*s.d[s.items[a]] <= x })
	}
	s.reach, s.terms = reach, s.terms[:0]
	s.heavy = s.items[:s.cheapestCut(above(lightest))]
	s.powers = append(s.powers[:0], s.scale...)
	powers := s.powers
	for light := s.items[len(s.heavy):]; len(light) > 0; {
		gram := s.zeroMatrix(len(s.terms))
		s.AddGram(gram, light, func(i int32) float64 { return powers[i] })
		s.terms = append(s.terms, term{light, gram})
		for _, i := range light {
			powers[i] *= -reach * s.d[i]
		}
		light = s.items[len(s.heavy):max(len(s.heavy), above(math.Pow(negligible, 1/float64(len(s.terms)))))]
	}
}

// cheapestCut returns how many items, no fewer than least, to treat as heavy. The next one sets the number of terms.
func (s *Series) cheapestCut(least int) (heavy int) {
	lowest := math.Inf(1)
	for count := least; count <= len(s.items) && float64(count) < lowest; count++ {
		cost := float64(count)
		if count < len(s.items) {
			cost += termCost * math.Log(negligible) / math.Log(s.reach*s.d[s.items[count]])
		}
		if cost < lowest {
			heavy, lowest = count, cost
		}
	}
	return heavy
}

// G returns g_i.
func (s *Series) G(z complex128, i int32) complex128 {
	re, im := 1+real(z)*s.d[i], imag(z)*s.d[i]
	scale := 1 / (re*re + im*im)
	return complex(re*scale, -im*scale)
}

// inner returns M times a turn of half z's angle backwards, which makes its real
// part positive definite: each z g_i lies between the positive axis and z.
func (s *Series) inner(z complex128) (m Split, turn complex128) {
	s.reachTo(z)
	turn = cmplx.Rect(1, -cmplx.Phase(z)/2)
	m = s.m
	m.zero()
	c := turn * z
	heavy := func(i int32) complex128 { return c * complex(s.scale[i], 0) * s.G(z, i) }
	s.AddGram(m.Re, s.heavy, func(i int32) float64 { return real(heavy(i)) })
	s.AddGram(m.Im, s.heavy, func(i int32) float64 { return imag(heavy(i)) })
	for a := range m.Re.Rows {
		re, im, power := m.Re.Row(a)[:a+1], m.Im.Row(a)[:a+1], c
		for _, term := range s.terms {
			dense.Axpy(real(power), term.gram.Row(a)[:a+1], re)
			dense.Axpy(imag(power), term.gram.Row(a)[:a+1], im)
			power *= z * complex(1/s.reach, 0)
		}
		re[a] += real(turn)
		im[a] += imag(turn)
	}
	return m, turn
}

// LogDet returns log det(I + zL).
func (s *Series) LogDet(z complex128) complex128 {
	m, turn := s.inner(z)
	return elementary.LogDet(s.d, z) + m.factorise(s.e, s.inverse, false) - complex(0, float64(m.Re.Rows)*cmplx.Phase(turn))
}

// Inverse returns M⁻¹ as a product of two factors. The matrix lasts until the next call.
func (s *Series) Inverse(z complex128) (inverse Split, turn complex128) {
	m, turn := s.inner(z)
	m.invert(s.e, s.inverse)
	return s.inverse, turn
}

// Differentiate finds what the derivatives of Re Σ Weight · log det(I + ZL) over a rule are made of.
// It calls atNode with each node and its Inverse. With p_i = f_iᵀM⁻¹f_i, the calls of add
// for an item sum to Re Σ Weight Z g_i² p_i, and to the same with Z².
func (s *Series) Differentiate(rule []elementary.Node, atNode func(elementary.Node, Split, complex128), add func(i int32, first, second float64)) {
	n := s.f.Cols
	for _, node := range rule {
		s.reachTo(node.Z)
	}
	// moments[m] = Re Σ Weight z (z/reach)^m M⁻¹, from which light items read their sums.
	for m := range len(s.terms) + 1 {
		s.zeroMatrix(len(s.terms) + m)
	}
	moments := s.matrices[len(s.terms):][:len(s.terms)+1]
	for _, node := range rule {
		z := node.Z
		inverse, turn := s.Inverse(z)
		atNode(node, inverse, turn)
		weight := node.Weight * turn * z
		addHeavy := func(part dense.Matrix, unit complex128) {
			s.Forms(part, s.heavy, func(i int32, p float64) {
				g := s.G(z, i)
				first := weight * g * g * unit * complex(p, 0)
				add(i, real(first), real(first*z))
			})
		}
		addHeavy(inverse.Re, 1)
		addHeavy(inverse.Im, 1i)
		for a := range n {
			power := weight
			for _, moment := range moments {
				dense.Axpy(real(power), inverse.Re.Row(a)[:a+1], moment.Row(a)[:a+1])
				dense.Axpy(-imag(power), inverse.Im.Row(a)[:a+1], moment.Row(a)[:a+1])
				power *= z * complex(1/s.reach, 0)
			}
		}
	}
	// g² = Σ (m + 1)(−zd)^m, and the sum with z² takes the moments one place later.
	s.previous = dense.Resized(s.previous, len(s.d))
	power, previous := s.powers, s.previous
	for i := range power {
		power[i], previous[i] = 1, 0
	}
	for m, moment := range moments {
		if len(s.terms) == 0 {
			break
		}
		s.e.Mirror(moment, 1)
		s.Forms(moment, s.terms[max(m-1, 0)].items, func(i int32, p float64) {
			add(i, float64(m+1)*power[i]*p, float64(m)*previous[i]*s.reach*p)
			previous[i], power[i] = power[i], power[i]*-s.reach*s.d[i]
		})
	}
}
