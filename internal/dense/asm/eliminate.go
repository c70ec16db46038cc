package main

import "math"

// A determinant is the product of a batch's pivots, with the lanes where all were large enough.
type determinant struct {
	product
	good vector
}

func (v program) newDeterminant() determinant {
	return determinant{v.newProduct(), v.filled(math.MaxUint64)}
}

// take includes a pivot, which must exceed its floor, and returns its inverse.
func (d determinant) take(pivot vector, floor operand) vector {
	inverse := d.op(d.constant(1), divide, pivot)
	d.apply(d.good, and, d.good, d.op(pivot, exceeds, floor))
	d.include(pivot)
	return inverse
}

// eachBatch emits a loop that writes the logarithm of each batch's determinant,
// or −Inf. The body must move minors on to the next batch.
func (v program) eachBatch(body func(minors integer, d determinant)) {
	minors, done := v.base("minors"), v.integer(0)
	v.repeat(done, v.lanes(), argument("logDets_len"), func() {
		d := v.newDeterminant()
		body(minors, d)
		v.write(v.choose(d.good, d.log(), v.constant(math.Inf(-1))), element(v.base("logDets"), done))
	})
}

// roundingPerItem and rounding are as in the portable twin.
const roundingPerItem = 0x1p-50

func (v program) rounding(tolerance vector, diagonal memory) vector {
	return v.op(v.constant(leastNormal), greatest, v.op(tolerance, multiply, diagonal))
}

// raiseFloor adds f² times an earlier row's rounding to a pivot's floor.
func (v program) raiseFloor(floor memory, f vector, noise operand) {
	sum := v.read(floor)
	v.mulAdd(sum, add, v.op(f, multiply, noise), f)
	v.write(sum, floor)
}

func (v program) factorMinors() { v.eliminate(false) }

func (v program) sweepMinors() {
	v.cases(v.integer(argument("k")), largestUnrolled, v.invertUnrolled, func() { v.eliminate(true) })
}

// fused is the number of pivots that share one pass over the triangle. A large
// triangle does not fit the first cache, and its loads and stores set the pace.
const fused = 4

// An elimination is Gaussian elimination on a batch of any k. Rows and columns are
// known by their offsets in bytes within a row. The work space is vectors: k for
// the rounding in the diagonal, k floors for the pivots, and k + 1 for each fused
// column, the last of which is its pivot's inverse.
type elimination struct {
	determinant
	invert bool // sweep the whole triangle, which leaves minus the inverse there

	minors, span, floors, columns integer
	p, pivotRow                   integer // the next pivot, and the start of its row
}

func (v program) eliminate(invert bool) {
	span := v.combined(argument("k"), multiply, v.bytes())
	floors := v.combined(span, add, argument("work_base"))
	columns := v.integer(indexed(floors, span))
	v.eachBatch(func(minors integer, d determinant) {
		e := elimination{d, invert, minors, span, floors, columns, v.integer(0), v.integer(minors)}
		e.setFloors()
		spare := v.combined(argument("k"), and, fused-1)
		v.cases(spare, fused-1, e.pivots, func() {})
		v.while(e.p, 0, span, func() { e.pivots(fused) })
		v.set(minors, e.pivotRow)
	})
}

func (e elimination) setFloors() {
	tolerance, each := e.zero(), e.constant(roundingPerItem)
	e.repeat(e.integer(0), e.bytes(), e.span, func() { e.apply(tolerance, add, tolerance, each) })
	i, row, noise := e.integer(0), e.integer(e.minors), e.base("work")
	e.repeat(i, 0, e.span, func() {
		x := e.rounding(tolerance, indexed(row, i))
		e.write(x, indexed(noise, i))
		e.write(x, indexed(e.floors, i))
		e.update(i, add, e.bytes())
		e.update(row, add, i)
	})
}

// column returns the place of row i in the copy of a fused pivot's column.
func (e elimination) column(pivot int, i integer) memory {
	return memory{base: e.columns, index: i, scale: fused, offset: pivot * e.bytes()}
}

// pivots takes the next n pivots, and updates the triangle once for them all.
func (e elimination) pivots(n int) {
	var inverses []vector
	for range n {
		inverses = append(inverses, e.pivot(inverses))
	}
	if e.invert {
		e.updateRows(inverses, e.integer(e.minors), e.integer(0))
	} else {
		e.updateRows(inverses, e.integer(e.pivotRow), e.p)
	}
}

// pivot copies the next pivot's column, as the update for the earlier ones
// would leave it, and returns the pivot's inverse.
func (e elimination) pivot(earlier []vector) vector {
	size, p, own := e.bytes(), e.p, len(earlier)
	factors := e.factors(earlier, p)
	// With zeros in the pivot's row and column, and −1 for the pivot in their
	// copy, the update also gives them their new values.
	take := func(entry memory, i integer) vector {
		x := e.updated(factors, entry, i)
		e.write(x, e.column(own, i))
		if e.invert {
			e.write(e.zero(), entry)
		}
		return x
	}
	inverse := e.take(take(indexed(e.pivotRow, p), p), indexed(e.floors, p))
	if e.invert {
		j := e.integer(0)
		e.while(j, size, p, func() { take(indexed(e.pivotRow, j), j) })
		for pivot := range own {
			e.write(e.zero(), e.column(pivot, p))
		}
		e.write(e.constant(-1), e.column(own, p))
	}
	i, row, noise := e.integer(at(p).plus(size)), e.integer(e.pivotRow), e.read(indexed(e.base("work"), p))
	e.update(e.pivotRow, add, i)
	e.while(i, size, e.span, func() {
		e.update(row, add, i)
		e.raiseFloor(indexed(e.floors, i), e.op(take(indexed(row, p), i), multiply, inverse), noise)
	})
	e.update(p, add, size)
	return inverse
}

// updateRows subtracts column·columnᵀ/pivot, for each of the pivots, from the
// triangle's rows and columns from first on. The first of those rows starts at row.
// Rows go in pairs, which share the loads of the columns.
func (e elimination) updateRows(inverses []vector, row, first integer) {
	size, i := e.bytes(), e.integer(first)
	for pivot, inverse := range inverses { // the pair's factors need their registers
		e.write(inverse, e.column(pivot, e.span))
	}
	factorsOfRow := func() (factors []vector) {
		for pivot := range inverses {
			factors = append(factors, e.op(e.read(e.column(pivot, e.span)), multiply, e.column(pivot, i)))
		}
		return factors
	}
	diagonal := func(factors []vector) {
		e.write(e.updated(factors, indexed(row, i), i), indexed(row, i))
		e.update(i, add, size)
		e.update(row, add, i)
	}
	odd := e.combined(e.span, subtract, first)
	e.update(odd, and, size)
	e.unless(odd, same, 0, func() { diagonal(factorsOfRow()) })
	e.while(i, 0, e.span, func() {
		upperFactors, upper := factorsOfRow(), e.integer(row)
		e.update(i, add, size)
		e.update(row, add, i)
		lowerFactors, j := factorsOfRow(), e.integer(first)
		e.repeat(j, size, i, func() {
			x, y := e.read(indexed(upper, j)), e.read(indexed(row, j))
			for pivot := range inverses {
				shared := e.read(e.column(pivot, j))
				e.mulAdd(x, subtract, upperFactors[pivot], shared)
				e.mulAdd(y, subtract, lowerFactors[pivot], shared)
			}
			e.write(x, indexed(upper, j))
			e.write(y, indexed(row, j))
		})
		diagonal(lowerFactors)
	})
}

// factors returns the multiple of each pivot's column that row i loses.
func (e elimination) factors(inverses []vector, i integer) (factors []vector) {
	for pivot, inverse := range inverses {
		factors = append(factors, e.op(inverse, multiply, e.column(pivot, i)))
	}
	return factors
}

// updated returns the entry in column j of the row with those factors, after the update.
func (e elimination) updated(factors []vector, entry memory, j integer) vector {
	x := e.read(entry)
	for pivot, f := range factors {
		e.mulAdd(x, subtract, f, e.column(pivot, j))
	}
	return x
}
