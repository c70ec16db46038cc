package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The kernels here hold one subset in each lane. A batch is vectors of int32:
// the row numbers, the sizes, and then k of items. The work space is vectors of
// float64: k for the rounding in the diagonal, k least pivots, k for a column,
// and a packed lower triangle.

func (v isa) batchLogDets() {
	v.gatherMinors(v.sizes())
	VMOVUPD(v.eliminate(false), at(integer("out")))
}

func (v isa) batchInverses() {
	weights := base("weights")
	w := v.gather(times(v.lanes, func() Register { return weights }), base("batch"))
	used, done := v.compare(w, unequal, v.zero()), newLabel("done")
	v.jumpIfNone(used, done)
	sizes := v.op(VANDPD, used, v.sizes()) // an unused lane holds the identity
	v.gatherMinors(sizes)
	logDet := v.eliminate(true)
	out := at(integer("out"))
	VFMADD213PD(out, w, logDet)
	VMOVUPD(logDet, out)
	v.scatterMinors(sizes, v.op(VMULPD, w, v.broadcast(arg("c"))))
	Label(done)
}

func (v isa) sizes() VecVirtual {
	return v.op(VCVTDQ2PD, at(base("batch")).Offset(4*v.lanes))
}

// span returns the bytes in k vectors of float64.
func (v isa) span() Register {
	k := length("batch")
	SUBQ(I8(2*v.lanes), k)
	SHLQ(U8(3), k)
	return k
}

func (v isa) triangle() Register {
	p, span := base("work"), v.span()
	LEAQ(Mem{Base: p, Index: span, Scale: 2}, p)
	ADDQ(span, p)
	return p
}

// element returns the place of rows[lane][index[lane]].
func element(rows []Register, index Register, lane int) Mem {
	j := GP64()
	MOVL(at(index).Offset(4*lane), j.As32())
	return Mem{Base: rows[lane], Index: j, Scale: 8}
}

// gather uses scalar loads, which beat the gather instructions on most processors.
func (v isa) gather(rows []Register, index Register) VecVirtual {
	pairs := times(v.lanes/2, v.vec)
	for i, x := range pairs {
		VMOVSD(element(rows, index, 2*i), x.AsX())
		VMOVHPD(element(rows, index, 2*i+1), x.AsX(), x.AsX())
		if i%2 == 1 {
			VINSERTF128(U8(1), x.AsX(), pairs[i-1].AsY(), pairs[i-1].AsY())
		}
	}
	if v.wide() {
		VINSERTF64X4(U8(1), pairs[2].AsY(), pairs[0], pairs[0])
	}
	return pairs[0]
}

// eachRow emits a loop over the rows of the minors. It gives body the rows of
// the matrix, the lanes whose subsets reach so far, and a loop over the columns.
func (v isa) eachRow(matrix, ld string, sizes Op, body func(rows []Register, live Op, columns func(func(index Register)))) {
	step, end := 4*v.lanes, AllocLocal(8)
	item, n := base("batch"), length("batch")
	LEAQ(Mem{Base: item, Index: n, Scale: 4}, n)
	MOVQ(n, end)
	ADDQ(I8(2*step), item)
	left, one := v.op(VMOVAPD, sizes), v.constant(1)
	top := newLabel("row")
	Label(top)
	data := base(matrix)
	rows := make([]Register, v.lanes)
	for lane := range rows {
		row := GP64()
		MOVL(at(item).Offset(4*lane), row.As32())
		IMULQ(arg(ld), row)
		LEAQ(Mem{Base: data, Index: row, Scale: 8}, row)
		rows[lane] = row
	}
	ADDQ(I8(step), item)
	body(rows, v.compare(left, greater, v.zero()), func(column func(Register)) {
		index := base("batch")
		ADDQ(I8(2*step), index)
		repeat(index, step, item, func() { column(index) })
	})
	VSUBPD(one, left, left)
	CMPQ(item, end)
	JLT(LabelRef(top))
}

// gatherMinors fills the triangle, and pads short subsets with the identity.
func (v isa) gatherMinors(sizes Op) {
	p, noise := v.triangle(), base("work")
	tolerance, normal, one := v.op(VMULPD, sizes, v.constant(0x1p-50)), v.constant(0x1p-1022), v.constant(1)
	v.eachRow("l", "ldl", sizes, func(rows []Register, live Op, columns func(func(Register))) {
		x := v.vec()
		columns(func(index Register) {
			VANDPD(v.gather(rows, index), live, x)
			VMOVUPD(x, at(p))
			ADDQ(I8(v.bytes()), p)
		})
		VORPD(v.op(VANDNPD, one, live), x, x)
		VMOVUPD(x, at(p).Offset(-v.bytes()))
		x = v.op(VMAXPD, normal, v.op(VMULPD, tolerance, x))
		VMOVUPD(x, at(noise))
		VMOVUPD(x, indexed(noise, v.span()))
		ADDQ(I8(v.bytes()), noise)
	})
}

// scatterMinors subtracts scale times the triangle from g.
func (v isa) scatterMinors(sizes, scale Op) {
	p := v.triangle()
	v.eachRow("g", "ldg", sizes, func(rows []Register, live Op, columns func(func(Register))) {
		f := v.op(VANDPD, live, scale)
		columns(func(index Register) {
			all := v.op(VMULPD, at(p), f)
			for lane := 0; lane < v.lanes; lane += 2 {
				x := XMM()
				switch {
				case lane == 0:
					VMOVAPD(all.AsX(), x)
				case v.wide():
					VEXTRACTF64X2(U8(lane/2), all, x)
				default:
					VEXTRACTF128(U8(1), all, x)
				}
				for half := range 2 {
					if half == 1 {
						VUNPCKHPD(x, x, x)
					}
					entry, t := element(rows, index, lane+half), XMM()
					VMOVSD(entry, t)
					VSUBSD(x, t, t)
					VMOVSD(t, entry)
				}
			}
			ADDQ(I8(v.bytes()), p)
		})
	})
}

// eliminate returns the log-determinants, −Inf where a pivot is too small. With
// invert it sweeps the whole triangle, which leaves minus the inverse there.
func (v isa) eliminate(invert bool) VecVirtual {
	size := v.bytes()
	span, least, column, triangle := v.span(), base("work"), GP64(), v.triangle()
	ADDQ(span, least)
	LEAQ(indexed(least, span), column)
	one, good, det := v.constant(1), v.bits(math.MaxUint64), v.newProduct()
	p, pivotRow := counter(), clone(triangle)
	repeat(p, size, span, func() {
		pivot := v.op(VMOVUPD, indexed(pivotRow, p))
		inverse := v.op(VDIVPD, pivot, one)
		VANDPD(v.compare(pivot, greater, indexed(least, p)), good, good)
		det.multiply(pivot)

		// With zeros in the pivot's row and column, and −1 for the pivot in
		// their copy, one update of rank one also gives them their new values.
		zero := v.zero()
		take := func(entry Mem, i Register) VecVirtual {
			x := v.op(VMOVUPD, entry)
			VMOVUPD(x, indexed(column, i))
			if invert {
				VMOVUPD(zero, entry)
			}
			return x
		}
		if invert {
			j := counter()
			while(j, size, p, func() { take(indexed(pivotRow, j), j) })
			VMOVUPD(zero, indexed(pivotRow, p))
			VMOVUPD(v.constant(-1), indexed(column, p))
		}
		first := GP64()
		LEAQ(at(p).Offset(size), first)
		i, row, noise := clone(first), clone(pivotRow), v.op(VMOVUPD, indexed(base("work"), p))
		while(i, size, span, func() {
			ADDQ(i, row)
			f := v.op(VMULPD, take(indexed(row, p), i), inverse)
			VFMADD213PD(indexed(least, i), v.op(VMULPD, noise, f), f)
			VMOVUPD(f, indexed(least, i))
		})
		ADDQ(first, pivotRow)
		MOVQ(pivotRow, row)
		if invert {
			XORQ(first, first)
			MOVQ(triangle, row)
		}
		v.update(row, column, first, span, inverse)
	})
	return v.op(VORPD, v.op(VANDPD, good, det.log()), v.op(VANDNPD, v.constant(math.Inf(-1)), good))
}

// update subtracts f·column·columnᵀ from the triangle's rows and columns from
// first on. The first of those rows starts at row.
func (v isa) update(row, column, first, span Register, f Op) {
	size, i := v.bytes(), clone(first)
	while(i, size, span, func() {
		fi, j, end := v.op(VMULPD, indexed(column, i), f), clone(first), GP64()
		LEAQ(at(i).Offset(size), end)
		repeat(j, size, end, func() {
			x := v.op(VMOVUPD, indexed(row, j))
			VFNMADD231PD(indexed(column, j), fi, x)
			VMOVUPD(x, indexed(row, j))
		})
		ADDQ(end, row)
	})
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
