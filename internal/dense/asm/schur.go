package main

func (v program) complementRow() {
	l, g, from, factors := v.base("l"), v.base("g"), v.base("from"), v.base("factors")
	entry, zero := v.scalar("entry"), v.zero()
	v.each(v.length("l"), func(c cursor) {
		x := c.get(from)
		v.mulAdd(x, subtract, entry, c.operand(factors))
		c.put(x, l)
		c.put(zero, g)
	})
}

func (v program) foldRow() {
	g, to, factors, product := v.base("g"), v.base("to"), v.base("factors"), v.base("product")
	factor, sums := v.scalar("factor"), times(2, v.zero)
	v.each(v.length("g"), func(c cursor) {
		x, y := c.get(g), c.get(product)
		v.mulAdd(sums[c.slot%2], add, x, c.operand(factors))
		v.mulAdd(y, add, factor, x)
		c.put(y, product)
		c.put(v.op(x, add, c.operand(to)), to)
	})
	v.writeSum(sums, result)
}
