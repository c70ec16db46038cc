package main

// unroll is the number of vectors in a pass of the main loop over a slice.
const unroll = 4

// A cursor reads and writes one vector's worth of several slices.
type cursor struct {
	program
	offset integer
	mask   mask
	slot   int // the place within an unrolled pass
}

func (c cursor) place(p integer) memory  { return indexed(p, c.offset).plus(c.slot * c.bytes()) }
func (c cursor) get(p integer) vector    { return c.getShifted(p, 0) }
func (c cursor) put(x vector, p integer) { c.store(x, c.place(p), c.mask) }

func (c cursor) getShifted(p integer, shift int) vector {
	x := c.newVector()
	c.load(x, c.place(p).plus(8*shift), c.mask)
	return x
}

// operand is get for a value that one instruction reads, which may then do the load itself.
func (c cursor) operand(p integer) operand {
	if c.mask == nil {
		return c.place(p)
	}
	return c.get(p)
}

// passes emits body for n elements in ascending order: in passes of each number
// of vectors in turn, which must end with 1, and for the last few under a mask. It spoils n.
func (v program) passes(n integer, counts []int, body func([]cursor)) {
	offset := v.integer(0)
	for _, count := range counts {
		end := v.combined(n, and, -count*v.lanes())
		v.update(end, shiftLeft, 3)
		var pass []cursor
		for slot := range count {
			pass = append(pass, cursor{v, offset, nil, slot})
		}
		v.while(offset, count*v.bytes(), end, func() { body(pass) })
	}
	v.update(n, and, v.lanes()-1)
	v.unless(n, same, 0, func() { body([]cursor{{v, offset, v.firstLanes(n), 0}}) })
}

// each is passes for a body that takes one vector at a time.
func (v program) each(n integer, body func(cursor)) {
	v.passes(n, []int{unroll, 1}, func(pass []cursor) {
		for _, c := range pass {
			body(c)
		}
	})
}

func (v program) dot() {
	x, y, sums := v.base("x"), v.base("y"), times(unroll, v.zero)
	v.each(v.length("x"), func(c cursor) { v.mulAdd(sums[c.slot], add, c.get(x), c.operand(y)) })
	v.writeSum(sums, result)
}

func (v program) fourDots() {
	x, rows := v.base("x"), []integer{v.base("a"), v.base("b"), v.base("c"), v.base("d")}
	sums := times(len(rows), func() []vector { return times(2, v.zero) })
	v.each(v.length("x"), func(c cursor) {
		shared := c.get(x)
		for i, row := range rows {
			v.mulAdd(sums[i][c.slot%2], add, shared, c.operand(row))
		}
	})
	out := v.integer(argument("out"))
	for i, sum := range sums {
		v.writeSum(sum, at(out).plus(8*i))
	}
}

func (v program) total() {
	x, sums := v.base("x"), times(unroll, v.zero)
	v.each(v.length("x"), func(c cursor) { v.apply(sums[c.slot], add, sums[c.slot], c.operand(x)) })
	v.writeSum(sums, result)
}

func (v program) axpy() {
	x, y, alpha := v.base("x"), v.base("y"), v.scalar("alpha")
	v.each(v.length("x"), func(c cursor) {
		t := c.get(y)
		v.mulAdd(t, add, alpha, c.operand(x))
		c.put(t, y)
	})
}

func (v program) scale() {
	x, alpha := v.base("x"), v.scalar("alpha")
	v.each(v.length("x"), func(c cursor) { c.put(v.op(alpha, multiply, c.operand(x)), x) })
}

func (v program) mulTo() {
	dst, x, y := v.base("dst"), v.base("x"), v.base("y")
	v.each(v.length("dst"), func(c cursor) { c.put(v.op(c.get(x), multiply, c.operand(y)), dst) })
}

func (v program) hornerStep() {
	y, x, term := v.base("y"), v.base("x"), v.scalar("c")
	v.each(v.length("y"), func(c cursor) { c.put(v.op(v.op(term, add, c.operand(y)), multiply, c.operand(x)), y) })
}

// turn returns cx − sy and sx + cy.
func (v program) turn(x, y, c, s vector) (vector, vector) {
	p, q := v.op(x, multiply, c), v.op(x, multiply, s)
	v.mulAdd(p, subtract, s, y)
	v.mulAdd(q, add, c, y)
	return p, q
}

func (v program) rotate() {
	x, y, cos, sin := v.base("x"), v.base("y"), v.scalar("c"), v.scalar("s")
	v.each(v.length("x"), func(c cursor) {
		p, q := v.turn(c.get(x), c.get(y), cos, sin)
		c.put(p, x)
		c.put(q, y)
	})
}

// listedRows emits body with the address of each row of a that is listed in rows, which has some.
func (v program) listedRows(body func(row integer)) {
	v.rowsFrom(v.base("rows"), v.length("rows"), body)
}

// rowsFrom is listedRows for a list of count at the address p, which it spoils.
func (v program) rowsFrom(p, count integer, body func(row integer)) {
	a, stride := v.base("a"), v.stride("lda")
	v.repeat(p, 4, v.integer(memory{base: p, index: count, scale: 4}), func() {
		row := v.newInteger()
		v.loadUnsigned(row, at(p), 4)
		v.update(row, multiply, stride)
		v.update(row, add, a)
		body(row)
	})
}

func (v program) prefetchRows() {
	v.listedRows(func(row integer) { v.prefetch(at(row)) })
}

// rowPasses keep much of a short row in registers, so that the list of rows is read few times.
var rowPasses = []int{8, 4, 2, 1}

func (v program) mulRows() {
	x := v.base("x")
	v.passes(v.length("x"), rowPasses, func(pass []cursor) {
		var sums []vector
		for _, c := range pass {
			sums = append(sums, c.get(x))
		}
		v.listedRows(func(row integer) {
			for i, c := range pass {
				v.apply(sums[i], multiply, sums[i], c.operand(row))
			}
		})
		for i, c := range pass {
			c.put(sums[i], x)
		}
	})
}

func (v program) addToRows() {
	x, alpha := v.base("x"), v.scalar("alpha")
	v.passes(v.length("x"), rowPasses, func(pass []cursor) {
		var terms []vector
		for _, c := range pass {
			terms = append(terms, v.op(alpha, multiply, c.operand(x)))
		}
		v.listedRows(func(row integer) {
			for i, c := range pass {
				c.put(v.op(terms[i], add, c.operand(row)), row)
			}
		})
	})
}

func (v program) ratios() {
	next, q, r, lambda := v.base("next"), v.base("q"), v.base("r"), v.scalar("lambda")
	v.each(v.length("next"), func(c cursor) {
		lower, sum := c.get(r), v.op(c.getShifted(r, 1), add, lambda)
		keep := v.op(lower, divide, v.op(lower, add, lambda))
		c.put(v.op(lambda, divide, sum), q)
		c.put(v.op(sum, multiply, keep), next)
	})
}

func (v program) flows() {
	w, q, sum := v.base("w"), v.base("q"), v.zero()
	v.each(v.combined(v.length("q"), subtract, 1), func(c cursor) {
		old, in := c.get(w), v.op(c.getShifted(w, 1), multiply, c.getShifted(q, 1))
		kept := v.op(old, subtract, v.op(old, multiply, c.get(q)))
		c.put(v.op(kept, add, in), w)
		v.apply(sum, add, sum, in)
	})
	v.storeSum(sum, result)
}
