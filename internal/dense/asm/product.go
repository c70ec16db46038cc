package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const tileRows = 6

// tile keeps up to 6 rows of C, of 4 or 2 vectors each, in registers.
func (v isa) tile() {
	// Rows past m repeat the last one, and are not stored.
	m, ai := integer("m"), stride("ai")
	rows := []Register{base("a")}
	for i := 1; i < tileRows; i++ {
		row := GP64()
		LEAQ(indexed(rows[i-1], ai), row)
		CMPQ(m, I8(i))
		CMOVQLE(rows[i-1], row)
		rows = append(rows, row)
	}
	most, n, done := v.lanes/2, integer("n"), newLabel("done")
	variant := func(limit, vectors int, masked bool) {
		next := newLabel("wider")
		CMPQ(n, I8(limit))
		JGT(LabelRef(next))
		var mask Register
		if masked {
			SUBQ(I8((vectors-1)*v.lanes), n)
			mask = v.mask(n)
		}
		v.tileOf(rows, vectors, mask, done)
		Label(next)
	}
	for vectors := 1; vectors <= most; vectors++ {
		variant(min(vectors*v.lanes, most*v.lanes-1), vectors, true)
	}
	v.tileOf(rows, most, nil, done)
	Label(done)
}

// tileOf emits the tile for one width. The mask is for each row's last vector.
func (v isa) tileOf(rows []Register, vectors int, mask Register, done string) {
	maskOf := func(j int) Register {
		if j < vectors-1 {
			return nil
		}
		return mask
	}
	c, ldc := base("c"), stride("ldc")
	sums := times(tileRows, func() []VecVirtual {
		for j := 0; j < vectors*v.bytes(); j += 64 {
			PREFETCHT0(at(c).Offset(j))
		}
		ADDQ(ldc, c)
		return times(vectors, v.zero)
	})

	b, ldb, ak, k, offset := base("b"), stride("ldb"), stride("ak"), integer("k"), counter()
	top := newLabel("loop")
	Label(top)
	bs := times(vectors, v.vec)
	for j, x := range bs {
		v.load(at(b).Offset(j*v.bytes()), maskOf(j), x)
	}
	for i, row := range rows {
		a := v.broadcast(indexed(row, offset))
		for j, x := range bs {
			VFMADD231PD(x, a, sums[i][j])
		}
	}
	ADDQ(ldb, b)
	ADDQ(ak, offset)
	DECQ(k)
	JNZ(LabelRef(top))

	c, ldc = base("c"), stride("ldc")
	m, alpha, beta := integer("m"), v.broadcast(arg("alpha")), v.broadcast(arg("beta"))
	write := func(add bool) {
		for _, row := range sums {
			for j, sum := range row {
				entry := at(c).Offset(j * v.bytes())
				VMULPD(alpha, sum, sum)
				if add {
					old := v.vec()
					v.load(entry, maskOf(j), old)
					VFMADD231PD(old, beta, sum)
				}
				v.store(sum, maskOf(j), entry)
			}
			ADDQ(ldc, c)
			DECQ(m)
			JZ(LabelRef(done))
		}
		JMP(LabelRef(done))
	}
	bits, overwrite := GP64(), newLabel("overwrite")
	MOVQ(arg("beta"), bits)
	ADDQ(bits, bits) // zero for ±0
	JZ(LabelRef(overwrite))
	write(true)
	Label(overwrite)
	write(false)
}

// transposeQuads works in 4×4 blocks at either width: it is bound by memory.
func (isa) transposeQuads() {
	v := isa{lanes: 4}
	dst, src, ldd, lds := base("dst"), base("src"), stride("ldd"), stride("lds")
	m, n, sign := integer("m"), integer("n"), v.broadcast(arg("sign"))
	line := func(p, ld Register, i int) Mem { // row i%2 of a pair
		if i%2 == 0 {
			return at(p)
		}
		return indexed(p, ld)
	}
	while(counter(), 4, n, func() {
		from, to := clone(src), clone(dst)
		while(counter(), 4, m, func() {
			from2, to2 := GP64(), GP64()
			LEAQ(Mem{Base: from, Index: lds, Scale: 2}, from2)
			LEAQ(Mem{Base: to, Index: ldd, Scale: 2}, to2)
			for half, out := range []Register{to, to2} {
				x := times(2, v.vec)
				for i := range x {
					VMOVUPD(line(from, lds, i).Offset(16*half), x[i].AsX())
					VINSERTF128(U8(1), line(from2, lds, i).Offset(16*half), x[i], x[i])
				}
				VMOVUPD(v.op(VMULPD, sign, v.op(VUNPCKLPD, x[1], x[0])), line(out, ldd, 0))
				VMOVUPD(v.op(VMULPD, sign, v.op(VUNPCKHPD, x[1], x[0])), line(out, ldd, 1))
			}
			LEAQ(Mem{Base: from, Index: lds, Scale: 4}, from)
			ADDQ(I8(32), to)
		})
		ADDQ(I8(32), src)
		LEAQ(Mem{Base: dst, Index: ldd, Scale: 4}, dst)
	})
}
