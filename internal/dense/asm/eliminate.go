package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// fused is the number of pivots that share one pass over the triangle. A large
// triangle does not fit the first cache, and its loads and stores set the pace.
const fused = 4

// An elimination is the state of Gaussian elimination on a batch's triangle.
type elimination struct {
	isa
	invert bool

	span, least, columns Register
	p, pivotRow          Register // the next pivot's offset in a row, and its row
	good                 VecVirtual
	det                  product
}

// eliminate returns the log-determinants, −Inf where a pivot is too small. With
// invert it sweeps the whole triangle, which leaves minus the inverse there.
func (v isa) eliminate(invert bool) VecVirtual {
	e := elimination{
		isa: v, invert: invert, span: v.span(), least: base("work"), columns: GP64(),
		p: counter(), pivotRow: v.triangle(), good: v.bits(math.MaxUint64), det: v.newProduct(),
	}
	ADDQ(e.span, e.least)
	LEAQ(indexed(e.least, e.span), e.columns)
	spare, odd := clone(e.span), AllocLocal(8)
	ANDQ(I32(fused*v.bytes()-1), spare)
	MOVQ(spare, odd)
	while(e.p, 0, odd, func() { e.pivots(1) })
	while(e.p, 0, e.span, func() { e.pivots(fused) })
	return v.op(VORPD, v.op(VANDPD, e.good, e.det.log()), v.op(VANDNPD, v.constant(math.Inf(-1)), e.good))
}

// A group is the pivots whose update of the triangle is still to come.
type group struct {
	column   func(pivot int, i Register) Mem
	inverses []VecVirtual
}

// pivots takes the next n pivots, and updates the triangle once for them all.
func (e elimination) pivots(n int) {
	g := group{column: func(pivot int, i Register) Mem {
		return Mem{Base: e.columns, Index: i, Scale: uint8(n), Disp: pivot * e.bytes()}
	}}
	for range n {
		g.inverses = append(g.inverses, e.pivot(g))
	}
	if e.invert {
		e.update(g, e.triangle(), counter())
	} else {
		e.update(g, clone(e.pivotRow), e.p)
	}
}

// pivot adds the next pivot's column to the group, as the group's update would
// leave it, and returns the pivot's inverse.
func (e elimination) pivot(g group) VecVirtual {
	size, p, own := e.bytes(), e.p, len(g.inverses)
	factors := e.factors(g, p)
	// With zeros in the pivot's row and column, and −1 for the pivot in their
	// copy, the update also gives them their new values.
	take := func(entry Mem, i Register) VecVirtual {
		x := e.updated(g, factors, entry, i)
		VMOVUPD(x, g.column(own, i))
		if e.invert {
			VMOVUPD(e.zero(), entry)
		}
		return x
	}
	pivot := take(indexed(e.pivotRow, p), p)
	inverse := e.op(VDIVPD, pivot, e.constant(1))
	VANDPD(e.compare(pivot, greater, indexed(e.least, p)), e.good, e.good)
	e.det.multiply(pivot)
	if e.invert {
		j := counter()
		while(j, size, p, func() { take(indexed(e.pivotRow, j), j) })
		for earlier := range own {
			VMOVUPD(e.zero(), g.column(earlier, p))
		}
		VMOVUPD(e.constant(-1), g.column(own, p))
	}
	i, row, noise := GP64(), clone(e.pivotRow), e.op(VMOVUPD, indexed(base("work"), p))
	LEAQ(at(p).Offset(size), i)
	ADDQ(i, e.pivotRow)
	while(i, size, e.span, func() {
		ADDQ(i, row)
		f := e.op(VMULPD, take(indexed(row, p), i), inverse)
		VFMADD213PD(indexed(e.least, i), e.op(VMULPD, noise, f), f)
		VMOVUPD(f, indexed(e.least, i))
	})
	ADDQ(I8(size), p)
	return inverse
}

// update subtracts column·columnᵀ/pivot, for each pivot of the group, from the
// triangle's rows and columns from first on. The first of those rows starts at row.
func (e elimination) update(g group, row, first Register) {
	size, i := e.bytes(), clone(first)
	while(i, size, e.span, func() {
		factors, j, end := e.factors(g, i), clone(first), GP64()
		LEAQ(at(i).Offset(size), end)
		repeat(j, size, end, func() { VMOVUPD(e.updated(g, factors, indexed(row, j), j), indexed(row, j)) })
		ADDQ(end, row)
	})
}

// factors returns the multiple of each of the group's columns that row i loses.
func (e elimination) factors(g group, i Register) (factors []VecVirtual) {
	for pivot, inverse := range g.inverses {
		factors = append(factors, e.op(VMULPD, g.column(pivot, i), inverse))
	}
	return factors
}

// updated returns the entry in column j of the row with those factors, after the group's update.
func (e elimination) updated(g group, factors []VecVirtual, entry Mem, j Register) VecVirtual {
	x := e.op(VMOVUPD, entry)
	for pivot, f := range factors {
		VFNMADD231PD(g.column(pivot, j), f, x)
	}
	return x
}

// A product of positive normal numbers keeps its exponent apart, so that it
// cannot overflow and needs one logarithm.
type product struct {
	isa
	mantissa, exponent VecVirtual
}

const (
	fractionBits = 52
	fractionMask = 1<<fractionBits - 1
	// An integer added to the bits of anchor is also added to its value.
	anchor = 0x1.8p52
)

func (v isa) newProduct() product { return product{v, v.constant(1), v.constant(anchor)} }

// split adds x's exponent to the product's, and returns the rest, in [low, 2·low).
func (p product) split(x Op, low float64) VecVirtual {
	lowBits, oneBits := math.Float64bits(low), math.Float64bits(1)
	if lowBits != oneBits {
		x = p.op(VPADDQ, p.bits(oneBits-lowBits), x)
	}
	VPADDQ(p.op(VPSRLQ, U8(fractionBits), x), p.exponent, p.exponent)
	VPSUBQ(p.bits(oneBits>>fractionBits), p.exponent, p.exponent)
	return p.op(VPADDQ, p.bits(lowBits), p.op(VANDPD, p.bits(fractionMask), x))
}

func (p product) multiply(x Op) { VMULPD(p.split(x, 1), p.mantissa, p.mantissa) }

// log uses log m = 2 artanh s, with s = (m−1)/(m+1) and |s| < 0.172.
func (p product) log() VecVirtual {
	m, one := p.split(p.mantissa, math.Sqrt2/2), p.constant(1)
	s := p.op(VDIVPD, p.op(VADDPD, one, m), p.op(VSUBPD, one, m))
	square, sum := p.op(VMULPD, s, s), p.constant(2.0/19)
	for odd := 17; odd > 0; odd -= 2 {
		VFMADD213PD(p.constant(2/float64(odd)), square, sum)
	}
	VMULPD(s, sum, sum)
	VFMADD231PD(p.op(VSUBPD, p.constant(anchor), p.exponent), p.constant(math.Ln2), sum)
	return sum
}
