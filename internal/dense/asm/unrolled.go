package main

// A smallMinor is straight code for a batch of one size k. Stores would set the pace
// of a sweep, so each of its three passes keeps a row in registers, and stores it once.
type smallMinor struct {
	determinant
	k            int
	minors, work integer
}

// invertUnrolled does what a sweep does, by A = L D Lᵀ and A⁻¹ = L⁻ᵀ D⁻¹ L⁻¹.
func (v program) invertUnrolled(k int) {
	work := v.base("work")
	v.eachBatch(func(minors integer, d determinant) {
		m := smallMinor{d, k, minors, work}
		for i := range k {
			m.factorRow(i)
		}
		for i := range k {
			m.invertRow(i)
		}
		for i := range k {
			m.multiplyRow(i)
		}
		v.update(minors, add, triangle(k)*v.bytes())
	})
}

func (m smallMinor) entry(i, j int) memory { return at(m.minors).plus((triangle(i) + j) * m.bytes()) }
func (m smallMinor) noise(i int) memory    { return at(m.work).plus(i * m.bytes()) }

// factorRow leaves row i of L, with 1/D on the diagonal.
func (m smallMinor) factorRow(i int) {
	pivot := m.read(m.entry(i, i))
	floor := m.rounding(m.constant(roundingPerItem*float64(m.k)), m.entry(i, i))
	m.write(floor, m.noise(i))
	var row []vector // of L D
	for j := range i {
		x := m.read(m.entry(i, j))
		for p, y := range row {
			m.mulAdd(x, subtract, y, m.entry(j, p))
		}
		row = append(row, x)
		f := m.op(x, multiply, m.entry(j, j))
		m.write(f, m.entry(i, j))
		m.mulAdd(pivot, subtract, f, x)
		m.mulAdd(floor, add, m.op(f, multiply, m.noise(j)), f)
	}
	m.write(m.take(pivot, floor), m.entry(i, i))
}

// invertRow turns row i of L into that of W = −L⁻¹, whose diagonal of −1 is not stored.
func (m smallMinor) invertRow(i int) {
	var row []vector
	for j := range i {
		f := m.read(m.entry(i, j))
		for p, x := range row {
			m.mulAdd(x, subtract, f, m.entry(j, p))
		}
		row = append(row, f)
	}
	for j := range i - 1 {
		m.write(row[j], m.entry(i, j))
	}
}

// multiplyRow turns row i of W into that of −Wᵀ D⁻¹ W. It reads only the rows from i on.
func (m smallMinor) multiplyRow(i int) {
	inverse := m.read(m.entry(i, i))
	var row []vector
	for j := range i {
		row = append(row, m.op(inverse, multiply, m.entry(i, j)))
	}
	row = append(row, m.op(m.zero(), subtract, inverse))
	for p := i + 1; p < m.k; p++ {
		f := m.op(m.read(m.entry(p, i)), multiply, m.entry(p, p))
		for j, x := range row {
			m.mulAdd(x, subtract, f, m.entry(p, j))
		}
	}
	for j, x := range row {
		m.write(x, m.entry(i, j))
	}
}
