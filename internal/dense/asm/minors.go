package main

// The kernels for minors take subsets of k items in batches, with one subset in
// each lane. A batch's items are k vectors of uint16, and the next batch's start
// width vectors later. Its minors are a packed lower triangle of vectors.

const (
	itemBytes = 2
	// largestUnrolled is the largest k with code of its own, whose indices or column fit the registers.
	largestUnrolled = 8
	// together is the number of larger subsets that share a loop over their entries.
	together = 4
)

func triangle(k int) int { return k * (k + 1) / 2 }

// A transfer emits the move of one entry between a matrix and a minor. The lane
// counts from the subset for which the transfer was made.
type transfer func(inMatrix, inMinor memory, lane int)

func (v program) gatherMinors() {
	v.eachEntry(func(integer, int) transfer {
		return func(inMatrix, inMinor memory, _ int) { v.copyScalar(inMinor, inMatrix) }
	})
}

func (v program) scatterMinors() {
	v.eachEntry(func(subset integer, count int) transfer {
		weights, factors := v.base("weights"), make([]vector, count)
		for lane := range factors {
			factors[lane] = v.multiplier(element(weights, subset).plus(8 * lane))
		}
		return func(inMatrix, inMinor memory, lane int) { v.subtractScalar(inMatrix, factors[lane], inMinor) }
	})
}

// eachEntry emits a transfer for each entry of each minor. It asks for one for every few subsets.
// Scalar moves beat the gather instructions on most processors.
func (v program) eachEntry(transferFor func(subset integer, count int) transfer) {
	subset, k := v.integer(0), v.integer(argument("k"))
	v.cases(k, largestUnrolled, func(k int) {
		a, stride := v.base("a"), v.stride("lda")
		v.repeat(subset, 1, argument("count"), func() {
			move := transferFor(subset, 1)
			items, minor := v.locate(subset, "items", itemBytes, argument("width")), v.locate(subset, "minors", 8, triangle(k))
			columns := times(k, v.newInteger)
			for i, item := range columns {
				v.loadUnsigned(item, at(items).plus(i*itemBytes*v.lanes()), itemBytes)
			}
			for i, item := range columns {
				row := v.combined(item, multiply, stride)
				v.update(row, add, a)
				for j, column := range columns[:i+1] {
					move(element(row, column), at(minor).plus((triangle(i)+j)*v.bytes()), 0)
				}
			}
		})
	}, func() {
		v.repeat(subset, together, argument("count"), func() { v.loopOverEntries(subset, transferFor(subset, together)) })
	})
}

// locate returns the address of a subset's first value, in a slice that has so many for each subset.
func (v program) locate(subset integer, slice string, bytes int, values operand) integer {
	before := v.combined(subset, and, -v.lanes()) // the subsets of earlier batches
	v.update(before, multiply, values)
	v.update(before, add, v.combined(subset, and, v.lanes()-1))
	v.set(before, memory{base: v.base(slice), index: before, scale: bytes})
	return before
}

func (v program) loopOverEntries(subset integer, move transfer) {
	const k = argument("k")
	entries := v.combined(k, add, 1)
	v.update(entries, multiply, k)
	v.update(entries, shiftRight, 1)
	minor := v.locate(subset, "minors", 8, entries)
	first, step := v.locate(subset, "items", itemBytes, argument("width")), itemBytes*v.lanes()
	item := func(p integer, lane int) integer {
		r := v.newInteger()
		v.loadUnsigned(r, at(p).plus(lane*itemBytes), itemBytes)
		return r
	}
	p, end := v.integer(first), v.combined(k, multiply, step)
	v.update(end, add, first)
	v.repeat(p, 0, end, func() {
		rows := make([]integer, together)
		for lane := range rows {
			rows[lane] = item(p, lane)
			v.update(rows[lane], multiply, argument("lda"))
			v.set(rows[lane], element(v.base("a"), rows[lane]))
		}
		v.update(p, add, step)
		q := v.integer(first)
		v.repeat(q, step, p, func() {
			for lane, row := range rows {
				move(element(row, item(q, lane)), at(minor).plus(8*lane), lane)
			}
			v.update(minor, add, v.bytes())
		})
	})
}
