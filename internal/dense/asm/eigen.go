package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// stripBytes is the size of one row of a strip.
const stripBytes = 32 * 8

func (v isa) reduceRow() {
	a, vs, w, u, p := base("a"), base("v"), base("w"), base("u"), base("p")
	vi, wi, ui := v.broadcast(arg("vi")), v.broadcast(arg("wi")), v.broadcast(arg("ui"))
	sums := times(2, v.zero)
	v.each(length("a"), func(c cursor) {
		x, y := c.get(a), c.get(p)
		VFNMADD231PD(c.get(w), vi, x)
		VFNMADD231PD(c.get(vs), wi, x)
		VFMADD231PD(c.get(u), x, sums[c.slot%2])
		VFMADD231PD(x, ui, y)
		c.put(x, a)
		c.put(y, p)
	})
	v.returnSum(sums)
}

func (v isa) reflectStrip() {
	sums := times(stripBytes/v.bytes(), v.zero)
	pass := func(body func(entry Mem, f, sum VecVirtual)) {
		z, p, end := base("z"), base("v"), length("v")
		LEAQ(Mem{Base: p, Index: end, Scale: 8}, end)
		while(p, 8, end, func() {
			f := v.broadcast(at(p))
			for j, sum := range sums {
				body(at(z).Offset(j*v.bytes()), f, sum)
			}
			ADDQ(I32(stripBytes), z)
		})
	}
	pass(func(entry Mem, f, sum VecVirtual) { VFMADD231PD(entry, f, sum) })
	pass(func(entry Mem, f, sum VecVirtual) {
		x := v.op(VMOVUPD, entry)
		VFNMADD231PD(sum, f, x)
		VMOVUPD(x, entry)
	})
}

// rotateStrip keeps the row that two successive rotations share in registers.
func (v isa) rotateStrip() {
	z, p, end := base("z"), base("turns"), length("turns")
	offset := clone(end)
	IMUL3Q(U32(stripBytes/2), offset, offset)
	ADDQ(offset, z)
	LEAQ(Mem{Base: p, Index: end, Scale: 8}, end)
	carry := times(stripBytes/v.bytes(), v.vec)
	for j, y := range carry {
		VMOVUPD(at(z).Offset(j*v.bytes()), y)
	}
	while(p, 16, end, func() {
		c, s := v.broadcast(at(p)), v.broadcast(at(p).Offset(8))
		for j, y := range carry {
			entry := at(z).Offset(j * v.bytes())
			upper, lower := v.turn(v.op(VMOVUPD, entry.Offset(-stripBytes)), y, c, s)
			VMOVUPD(lower, entry)
			VMOVAPD(upper, y)
		}
		SUBQ(I32(stripBytes), z)
	})
	for j, y := range carry {
		VMOVUPD(y, at(z).Offset(j*v.bytes()))
	}
}
