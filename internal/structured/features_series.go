package structured

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"
	"sort"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
)

// A series gives det(I + zL) for a Features kernel at many complex z, for the
// cost of a few passes over the features.
//
// Most items are light: |z|(1 − w)λ_i is small, and g_i is a short geometric
// series. So their part of M is a power series in z, whose matrices are found
// once. The heavy items, which are few, are added at each z.
type series struct {
	sweep
	w      float64
	lambda []float64 // in the unit that reset was given
	d      []float64 // (1 − w)λ
	items  []int32   // by falling quality
	reach  float64   // the largest |z| that the terms serve
	heavy  []int32
	terms  []term

	m, inverse       split
	matrices         []dense.Matrix // for the terms, and then for the moments of differentiate
	powers, previous []float64      // for each item
}

// A term is Σ λ_i (−reach·d_i)^m φ_i φ_iᵀ over the light items for which that matters.
type term struct {
	items []int32
	gram  dense.Matrix
}

const (
	lightest   = 0.25  // the largest reach·d of a light item
	negligible = 1e-17 // a power of reach·d that is left out
	termCost   = 4.5   // in heavy items: a term is read from memory at each z
)

// reset takes up the kernel L/unit, whose present items are in s.items.
func (s *series) reset(k *Features, unit float64) {
	const reach = 2 // with the unit of findCoefficients, that serves the largest size unless the repulsion is strong
	if n := s.phi.Cols; s.m.im.Data == nil {
		s.m.im, s.inverse = dense.New(n, n), split{dense.New(n, n), dense.New(n, n)}
	}
	s.w, s.lambda, s.d = k.t, dense.Resized(s.lambda, k.Len()), dense.Resized(s.d, k.Len())
	for i, l := range k.diagonal {
		s.lambda[i] = l / unit
		s.d[i] = (1 - s.w) * s.lambda[i]
	}
	slices.SortFunc(s.items, func(i, j int32) int { return cmp.Or(cmp.Compare(s.lambda[j], s.lambda[i]), cmp.Compare(i, j)) })
	s.expand(reach)
}

// zeroMatrix clears one of the matrices, and makes it if it is the next.
func (s *series) zeroMatrix(index int) dense.Matrix {
	if index == len(s.matrices) {
		s.matrices = append(s.matrices, dense.New(s.phi.Cols, s.phi.Cols))
	}
	s.matrices[index].Zero()
	return s.matrices[index]
}

// expand finds the terms for all |z| up to reach.
func (s *series) expand(reach float64) {
	above := func(x float64) int {
		return sort.Search(len(s.items), func(a int) bool { return reach*s.d[s.items[a]] <= x })
	}
	s.reach, s.terms = reach, s.terms[:0]
	s.heavy = s.items[:s.cheapestCut(above(lightest))]
	s.powers = append(s.powers[:0], s.lambda...)
	powers := s.powers
	for light := s.items[len(s.heavy):]; len(light) > 0; {
		gram := s.zeroMatrix(len(s.terms))
		s.addGram(gram, light, func(i int32) float64 { return powers[i] })
		s.terms = append(s.terms, term{light, gram})
		for _, i := range light {
			powers[i] *= -reach * s.d[i]
		}
		light = s.items[len(s.heavy):max(len(s.heavy), above(math.Pow(negligible, 1/float64(len(s.terms)))))]
	}
}

// cheapestCut returns how many items, no fewer than least, to treat as heavy. The next one sets the number of terms.
func (s *series) cheapestCut(least int) (heavy int) {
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

func (s *series) g(z complex128, i int32) complex128 {
	re, im := 1+real(z)*s.d[i], imag(z)*s.d[i]
	scale := 1 / (re*re + im*im)
	return complex(re*scale, -im*scale)
}

// inner returns M times a turn of half z's angle backwards, which makes its real
// part positive definite: each z g_i lies between the positive axis and z.
func (s *series) inner(z complex128) (m split, turn complex128) {
	if size := cmplx.Abs(z); size > s.reach {
		s.expand(2 * size)
	}
	turn = cmplx.Rect(1, -cmplx.Phase(z)/2)
	m = s.m
	m.zero()
	c := turn * z * complex(s.w, 0)
	heavy := func(i int32) complex128 { return c * complex(s.lambda[i], 0) * s.g(z, i) }
	s.addGram(m.re, s.heavy, func(i int32) float64 { return real(heavy(i)) })
	s.addGram(m.im, s.heavy, func(i int32) float64 { return imag(heavy(i)) })
	for a := range m.re.Rows {
		re, im, power := m.re.Row(a)[:a+1], m.im.Row(a)[:a+1], c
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

// logDet returns log det(I + zL).
func (s *series) logDet(z complex128) complex128 {
	m, turn := s.inner(z)
	return elementary.LogDet(s.d, z) + m.factorise(s.e, s.inverse, false) - complex(0, float64(m.re.Rows)*cmplx.Phase(turn))
}

// differentiate adds to d the derivative of Re Σ Weight · log det(I + ZL) over the rule.
func (s *series) differentiate(rule []elementary.Node, d *derivative) {
	n := s.phi.Cols
	for _, node := range rule {
		if size := cmplx.Abs(node.Z); size > s.reach {
			s.expand(2 * size)
		}
	}
	// moments[m] = Re Σ Weight z (z/reach)^m M⁻¹, from which light items read their sums.
	for m := range len(s.terms) + 1 {
		s.zeroMatrix(len(s.terms) + m)
	}
	moments := s.matrices[len(s.terms):][:len(s.terms)+1]
	add := func(i int32, first, second float64) { // Re Σ Weight z g² p, and the same with z²
		l := s.lambda[i]
		d.theta[i] += s.w * l * first
		d.t += l * (first + l*second)
	}
	for _, node := range rule {
		z := node.Z
		m, turn := s.inner(z)
		m.invert(s.e, s.inverse)
		inverse, weight := s.inverse, node.Weight*turn*z
		d.addStretch(node.Weight, turn, inverse)
		for _, i := range s.items {
			share := s.lambda[i] * real(node.Weight*z*s.g(z, i))
			d.theta[i] += (1 - s.w) * share
			d.t -= share
		}
		addHeavy := func(part dense.Matrix, unit complex128) {
			s.forms(part, s.heavy, func(i int32, p float64) {
				g := s.g(z, i)
				first := weight * g * g * unit * complex(p, 0)
				add(i, real(first), real(first*z))
			})
		}
		addHeavy(inverse.re, 1)
		addHeavy(inverse.im, 1i)
		for a := range n {
			power := weight
			for _, moment := range moments {
				dense.Axpy(real(power), inverse.re.Row(a)[:a+1], moment.Row(a)[:a+1])
				dense.Axpy(-imag(power), inverse.im.Row(a)[:a+1], moment.Row(a)[:a+1])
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
		s.forms(moment, s.terms[max(m-1, 0)].items, func(i int32, p float64) {
			add(i, float64(m+1)*power[i]*p, float64(m)*previous[i]*s.reach*p)
			previous[i], power[i] = power[i], power[i]*-s.reach*s.d[i]
		})
	}
}
