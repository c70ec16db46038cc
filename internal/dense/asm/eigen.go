package main

// stripBytes is the size of one row of a strip.
const stripBytes = 32 * 8

func (v program) reduceRow() {
	a, vs, w, u, p := v.base("a"), v.base("v"), v.base("w"), v.base("u"), v.base("p")
	vi, wi, ui := v.scalar("vi"), v.scalar("wi"), v.scalar("ui")
	sums := times(2, v.zero)
	v.each(v.length("a"), func(c cursor) {
		x, y := c.get(a), c.get(p)
		v.mulAdd(x, subtract, vi, c.operand(w))
		v.mulAdd(x, subtract, wi, c.operand(vs))
		v.mulAdd(sums[c.slot%2], add, x, c.operand(u))
		v.mulAdd(y, add, ui, x)
		c.put(x, a)
		c.put(y, p)
	})
	v.writeSum(sums, result)
}

func (v program) reflectStrip() {
	sums := times(stripBytes/v.bytes(), v.zero)
	pass := func(body func(entry memory, f, sum vector)) {
		z, p := v.base("z"), v.base("v")
		v.while(p, 8, v.integer(element(p, v.length("v"))), func() {
			f := v.multiplier(at(p))
			for j, sum := range sums {
				body(at(z).plus(j*v.bytes()), f, sum)
			}
			v.update(z, add, stripBytes)
		})
	}
	pass(func(entry memory, f, sum vector) { v.mulAdd(sum, add, f, entry) })
	pass(func(entry memory, f, sum vector) {
		x := v.read(entry)
		v.mulAdd(x, subtract, f, sum)
		v.write(x, entry)
	})
}

// rotateStrip keeps the row that two successive rotations share in registers.
func (v program) rotateStrip() {
	z, p, count := v.base("z"), v.base("turns"), v.length("turns")
	v.update(z, add, v.combined(count, multiply, stripBytes/2))
	var carry []vector
	for j := 0; j < stripBytes; j += v.bytes() {
		carry = append(carry, v.read(at(z).plus(j)))
	}
	v.while(p, 16, v.integer(element(p, count)), func() {
		c, s := v.broadcast(at(p)), v.broadcast(at(p).plus(8))
		for j, y := range carry {
			entry := at(z).plus(j * v.bytes())
			upper, lower := v.turn(v.read(entry.plus(-stripBytes)), y, c, s)
			v.write(lower, entry)
			v.move(y, upper)
		}
		v.update(z, subtract, stripBytes)
	})
	for j, y := range carry {
		v.write(y, at(z).plus(j*v.bytes()))
	}
}
