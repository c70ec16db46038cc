package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// unroll is the number of vectors in a pass of the main loop of each.
const unroll = 4

// A cursor reads and writes one vector's worth of several slices.
type cursor struct {
	isa
	offset Register
	mask   Register
	slot   int // the place within an unrolled pass
}

func (c cursor) place(p Register, shift int) Mem {
	return indexed(p, c.offset).Offset(c.slot*c.bytes() + 8*shift)
}

func (c cursor) get(p Register) VecVirtual { return c.getShifted(p, 0) }

// operand is get for a value that one instruction reads, which can then do the load itself.
func (c cursor) operand(p Register) Op {
	if c.mask == nil {
		return c.place(p, 0)
	}
	return c.get(p)
}

func (c cursor) getShifted(p Register, shift int) VecVirtual {
	x := c.vec()
	c.load(c.place(p, shift), c.mask, x)
	return x
}

func (c cursor) put(x, p Register) { c.store(x, c.mask, c.place(p, 0)) }

// each emits body for n elements in ascending order, the last few under a mask.
func (v isa) each(n Register, body func(cursor)) {
	offset := counter()
	for _, count := range []int{unroll, 1} {
		end := clone(n)
		ANDQ(I32(-count*v.lanes), end)
		SHLQ(U8(3), end)
		while(offset, count*v.bytes(), end, func() {
			for slot := range count {
				body(cursor{v, offset, nil, slot})
			}
		})
	}
	done := newLabel("done")
	ANDQ(I32(v.lanes-1), n)
	JZ(LabelRef(done))
	body(cursor{v, offset, v.mask(n), 0})
	Label(done)
}

func (v isa) dot() {
	x, y, sums := base("x"), base("y"), times(unroll, v.zero)
	v.each(length("x"), func(c cursor) { VFMADD231PD(c.get(x), c.get(y), sums[c.slot]) })
	v.returnSum(sums)
}

func (v isa) fourDots() {
	x, rows := base("x"), []Register{base("a"), base("b"), base("c"), base("d")}
	sums := times(len(rows), func() []VecVirtual { return times(2, v.zero) })
	v.each(length("x"), func(c cursor) {
		shared := c.get(x)
		for i, row := range rows {
			VFMADD231PD(c.operand(row), shared, sums[i][c.slot%2])
		}
	})
	out := integer("out")
	for i, sum := range sums {
		v.storeSum(sum, at(out).Offset(8*i))
	}
}

func (v isa) axpy() {
	x, y, alpha := base("x"), base("y"), v.broadcast(arg("alpha"))
	v.each(length("x"), func(c cursor) {
		t := c.get(y)
		VFMADD231PD(c.get(x), alpha, t)
		c.put(t, y)
	})
}

func (v isa) scale() {
	x, alpha := base("x"), v.broadcast(arg("alpha"))
	v.each(length("x"), func(c cursor) { c.put(v.op(VMULPD, c.get(x), alpha), x) })
}

func (v isa) mulTo() {
	dst, x, y := base("dst"), base("x"), base("y")
	v.each(length("dst"), func(c cursor) { c.put(v.op(VMULPD, c.get(x), c.get(y)), dst) })
}

// turn returns cx − sy and sx + cy.
func (v isa) turn(x, y, c, s Op) (VecVirtual, VecVirtual) {
	p, q := v.op(VMULPD, x, c), v.op(VMULPD, x, s)
	VFNMADD231PD(y, s, p)
	VFMADD231PD(y, c, q)
	return p, q
}

func (v isa) rotate() {
	x, y, cos, sin := base("x"), base("y"), v.broadcast(arg("c")), v.broadcast(arg("s"))
	v.each(length("x"), func(c cursor) {
		p, q := v.turn(c.get(x), c.get(y), cos, sin)
		c.put(p, x)
		c.put(q, y)
	})
}

func (v isa) ratios() {
	next, q, r, lambda := base("next"), base("q"), base("r"), v.broadcast(arg("lambda"))
	v.each(length("next"), func(c cursor) {
		below, sum := c.get(r), v.op(VADDPD, c.getShifted(r, 1), lambda)
		keep := v.op(VDIVPD, v.op(VADDPD, below, lambda), below)
		c.put(v.op(VDIVPD, sum, lambda), q)
		c.put(v.op(VMULPD, sum, keep), next)
	})
}

func (v isa) flows() {
	w, q, n, sum := base("w"), base("q"), length("q"), v.zero()
	DECQ(n)
	v.each(n, func(c cursor) {
		old, in := c.get(w), v.op(VMULPD, c.getShifted(w, 1), c.getShifted(q, 1))
		kept := v.op(VSUBPD, v.op(VMULPD, old, c.get(q)), old)
		c.put(v.op(VADDPD, in, kept), w)
		VADDPD(in, sum, sum)
	})
	v.returnSum([]VecVirtual{sum})
}
