package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The kernels here hold one subset in each lane. A batch is vectors of int32:
// the row numbers, the sizes, and then k of items. The work space is vectors of
// float64: k for the rounding in the diagonal, k least pivots, k for each fused
// column, and a packed lower triangle.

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
	LEAQ(Mem{Base: p, Index: span, Scale: fused}, p)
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
