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

// eachList emits body for each list of k rows. Each has an entry in one slice, and a row as long as like in another.
func (v program) eachList(entries, rows, like string, body func(list integer, entry memory, row integer)) {
	list, entry, row := v.base("lists"), v.base(entries), v.base(rows)
	v.repeat(entry, 8, v.integer(element(entry, v.length(entries))), func() {
		body(list, at(entry), row)
		v.set(list, memory{base: list, index: v.integer(argument("k")), scale: 4})
		v.set(row, element(row, v.length(like)))
	})
}

func (v program) listProducts() {
	v.eachList("totals", "products", "first", func(list integer, total memory, x integer) {
		sum := v.zero()
		v.passes(v.length("first"), rowPasses, func(pass []cursor) {
			var products []vector
			first := v.base("first")
			for _, c := range pass {
				products = append(products, c.get(first))
			}
			v.rowsFrom(v.integer(list), v.integer(argument("k")), func(row integer) {
				for i, c := range pass {
					v.apply(products[i], multiply, products[i], c.operand(row))
				}
			})
			for i, c := range pass {
				c.put(products[i], x)
				v.apply(sum, add, sum, products[i])
			}
		})
		v.storeSum(sum, total)
	})
}

func (v program) addToLists() {
	v.eachList("factors", "x", "sum", func(list integer, entry memory, x integer) {
		factor := v.broadcast(entry)
		v.passes(v.length("sum"), rowPasses, func(pass []cursor) {
			var terms []vector
			for _, c := range pass {
				terms = append(terms, v.op(factor, multiply, c.operand(x)))
			}
			addTo := func(row integer) {
				for i, c := range pass {
					c.put(v.op(terms[i], add, c.operand(row)), row)
				}
			}
			addTo(v.base("sum"))
			v.rowsFrom(v.integer(list), v.integer(argument("k")), addTo)
		})
	})
}
