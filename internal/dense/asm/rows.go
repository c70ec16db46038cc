package main

func (v program) addProducts() {
	dst, x, y := v.base("dst"), v.base("x"), v.base("y")
	v.each(v.length("dst"), func(c cursor) {
		t := c.get(dst)
		v.mulAdd(t, add, c.get(x), c.operand(y))
		c.put(t, dst)
	})
}

func (v program) divideBy() {
	x, y, floor := v.base("x"), v.base("y"), v.scalar("least")
	v.each(v.length("x"), func(c cursor) {
		by := c.get(y)
		c.put(v.op(v.op(c.get(x), divide, by), and, v.op(by, exceeds, floor)), x)
	})
}

func (v program) correlate() {
	dst, x, taps, count := v.base("dst"), v.base("x"), v.base("taps"), v.length("taps")
	v.passes(v.length("dst"), rowPasses, func(pass []cursor) {
		sums, j, from := times(len(pass), v.zero), v.integer(0), v.integer(x)
		v.repeat(j, 1, count, func() {
			tap := v.multiplier(element(taps, j))
			for i, c := range pass {
				v.mulAdd(sums[i], add, tap, c.operand(from))
			}
			v.update(from, add, 8)
		})
		for i, c := range pass {
			c.put(sums[i], dst)
		}
	})
}

func (v program) mulRows() { v.foldRows(multiply) }
