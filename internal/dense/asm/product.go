package main

const (
	tileRows  = 6
	lineBytes = 64 // of the cache
)

// tile keeps up to 6 rows of C, of 4 or 2 vectors each, in registers.
func (v program) tile() {
	// Rows past m repeat the last one, and are not stored.
	m, ai := v.integer(argument("m")), v.stride("ai")
	rows := []integer{v.base("a")}
	for i := 1; i < tileRows; i++ {
		rows = append(rows, v.integer(rows[i-1]))
		v.unless(m, below, i+1, func() { v.update(rows[i], add, ai) })
	}
	most, n, done := v.lanes()/2, v.integer(argument("n")), v.newLabel("done")
	for vectors := 1; vectors <= most; vectors++ {
		widest := min(vectors*v.lanes(), most*v.lanes()-1)
		v.unless(n, notBelow, widest+1, func() {
			v.tileOf(rows, vectors, v.firstLanes(v.combined(n, subtract, (vectors-1)*v.lanes())), done)
		})
	}
	v.tileOf(rows, most, nil, done)
	v.label(done)
}

// tileOf emits the tile for one width. The mask is for each row's last vector.
func (v program) tileOf(rows []integer, vectors int, last mask, done string) {
	masks := make([]mask, vectors)
	masks[vectors-1] = last
	c, ldc := v.base("c"), v.stride("ldc")
	sums := times(tileRows, func() []vector {
		for j := 0; j < vectors*v.bytes(); j += lineBytes {
			v.prefetch(at(c).plus(j))
		}
		v.update(c, add, ldc)
		return times(vectors, v.zero)
	})

	b, ldb, ak, offset := v.base("b"), v.stride("ldb"), v.stride("ak"), v.integer(0)
	v.repeat(offset, 0, v.combined(ak, multiply, argument("k")), func() {
		bs := times(vectors, v.newVector)
		for j, x := range bs {
			v.load(x, at(b).plus(j*v.bytes()), masks[j])
		}
		for i, row := range rows {
			a := v.multiplier(indexed(row, offset))
			for j, x := range bs {
				v.mulAdd(sums[i][j], add, a, x)
			}
		}
		v.update(b, add, ldb)
		v.update(offset, add, ak)
	})
	v.writeTile(sums, masks, done)
}

// writeTile sets C to alpha times the sums plus beta C, and jumps to done.
func (v program) writeTile(sums [][]vector, masks []mask, done string) {
	c, ldc, m := v.base("c"), v.stride("ldc"), v.integer(argument("m"))
	alpha, beta := v.scalar("alpha"), v.scalar("beta")
	write := func(keep bool) {
		for i, row := range sums {
			for j, sum := range row {
				entry := at(c).plus(j * v.bytes())
				v.apply(sum, multiply, sum, alpha)
				if keep {
					old := v.newVector()
					v.load(old, entry, masks[j])
					v.mulAdd(sum, add, beta, old)
				}
				v.store(sum, entry, masks[j])
			}
			v.update(c, add, ldc)
			v.jumpIf(m, same, i+1, done)
		}
		v.jump(done)
	}
	magnitude := v.combined(argument("beta"), shiftLeft, 1) // zero for ±0
	v.unless(magnitude, same, 0, func() { write(true) })
	write(false)
}

func (v program) transposeQuads() {
	dst, src, ldd, lds := v.base("dst"), v.base("src"), v.stride("ldd"), v.stride("lds")
	m, n, sign := v.integer(argument("m")), v.integer(argument("n")), v.scalar("sign")
	fourRows := func(p, stride integer) [4]memory {
		third := v.integer(memory{base: p, index: stride, scale: 2})
		return [4]memory{at(p), indexed(p, stride), at(third), indexed(third, stride)}
	}
	v.while(v.integer(0), 4, n, func() {
		from, to := v.integer(src), v.integer(dst)
		v.while(v.integer(0), 4, m, func() {
			columns := v.transposed(fourRows(from, lds))
			for j, row := range fourRows(to, ldd) {
				v.write(v.op(sign, multiply, columns[j]), row)
			}
			v.set(from, memory{base: from, index: lds, scale: 4})
			v.update(to, add, v.bytes())
		})
		v.update(src, add, v.bytes())
		v.set(dst, memory{base: dst, index: ldd, scale: 4})
	})
}
