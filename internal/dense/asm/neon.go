package main

import (
	"fmt"
	"slices"
	"strings"
)

// A neon is the machine for arm64. A vector is a pair of its 32 registers of two
// lanes, which gives it the shape and the rounding of AVX2.
type neon struct {
	listing
	frame     frame
	constants *neonConstants
	vectors   []pair
	// sums remembers base + index·scale within straight code, since pairs are loaded by an offset alone.
	sums map[memory]integer
}

// A pair has the same register twice if all its lanes are equal.
type pair struct {
	halves    [2]simd
	firstLane bool // only that is set
}

// constantsRegister holds the address of the constants.
const constantsRegister = "R26"

// neonConstants lists the constants of all the kernels, each stored as a whole vector.
type neonConstants []uint64

func (c *neonConstants) place(bits uint64) string {
	if !slices.Contains(*c, bits) {
		*c = append(*c, bits)
	}
	return fmt.Sprintf("%d(%s)", 32*slices.Index(*c, bits), constantsRegister)
}

func (c neonConstants) data() string {
	var text strings.Builder
	for i := range 4 * len(c) {
		fmt.Fprintf(&text, "DATA constants<>+%d(SB)/8, $%#016x\n", 8*i, c[i/4])
	}
	return fmt.Sprintf("%sGLOBL constants<>(SB), RODATA|NOPTR, $%d\n", text.String(), 32*len(c))
}

// function returns the assembly of all that has been emitted.
func (m *neon) function(name string) string {
	body := m.assemble()
	if strings.Contains(body, constantsRegister) {
		body = fmt.Sprintf("\tMOVD $constants<>(SB), %s\n%s", constantsRegister, body)
	}
	return fmt.Sprintf("\nTEXT ·%s(SB), NOSPLIT, $0-%d\n%s\tRET\n", name, 8*len(m.frame), body)
}

func (m *neon) lanes() int          { return 4 }
func (m *neon) newInteger() integer { return integer(m.newRegister()) }
func (m *neon) newSIMD() simd       { return simd(m.newRegister()) }
func (m *neon) newVector() vector   { return m.vector(pair{halves: [2]simd{m.newSIMD(), m.newSIMD()}}) }

func (m *neon) vector(p pair) vector {
	m.vectors = append(m.vectors, p)
	return vector(len(m.vectors) - 1)
}

// source returns the registers of a vector, or of a memory that it loads.
func (m *neon) source(x operand) [2]simd {
	if from, ok := x.(memory); ok {
		x = m.newVector()
		m.load(x.(vector), from, nil)
	}
	p := m.vectors[x.(vector)]
	if p.firstLane {
		panic("a multiplier is used as a vector")
	}
	return p.halves
}

func (m *neon) target(x vector) [2]simd {
	halves := m.vectors[x].halves
	if halves[0] == halves[1] {
		panic("a broadcast is changed")
	}
	return halves
}

func (m *neon) inFrame(a argument) string { return fmt.Sprintf("%s+%d(FP)", a, m.frame.offset(a)) }

// register returns an integer operand in a register.
func (m *neon) register(x operand) integer {
	r, ok := x.(integer)
	if !ok {
		r = m.newInteger()
		m.set(r, x)
	}
	return r
}

// unindexed returns the same address as a base and an offset.
func (m *neon) unindexed(a memory) memory {
	if a.index == 0 {
		return a
	}
	key := a.plus(-a.offset)
	if _, ok := m.sums[key]; !ok {
		sum := m.register(key)
		m.sums[key] = sum
	}
	return at(m.sums[key]).plus(a.offset)
}

// scalarAt returns an address in a form that a scalar load or store can take.
func (m *neon) scalarAt(a memory, bytes int) memory {
	if a.offset == 0 && (a.scale == 1 || a.scale == bytes) {
		return a
	}
	return m.unindexed(a)
}

// changed forgets the sums that hold a register.
func (m *neon) changed(r integer) {
	for a := range m.sums {
		if a.base == r || a.index == r {
			delete(m.sums, a)
		}
	}
}

func (m *neon) set(dst integer, x operand) {
	switch x := x.(type) {
	case int:
		m.emit("MOVD $%d, %s", x, dst)
	case integer:
		m.emit("MOVD %s, %s", x, dst)
	case argument:
		m.emit("MOVD %s, %s", m.inFrame(x), dst)
	case memory:
		if x.index != 0 {
			m.emit("ADD %s<<%d, %s, %s", x.index, log2(x.scale), x.base, dst)
			x.base = dst
		}
		if x.index == 0 || x.offset != 0 {
			m.emit("ADD $%d, %s, %s", x.offset, x.base, dst)
		}
	}
	m.changed(dst)
}

func (m *neon) update(dst integer, op operation, y operand) {
	name := map[operation]string{add: "ADD", subtract: "SUB", multiply: "MUL", and: "AND", shiftLeft: "LSL", shiftRight: "LSR"}[op]
	if constant, ok := y.(int); ok && op != multiply {
		m.emit("%s $%d, %s", name, constant, dst)
	} else {
		m.emit("%s %s, %s", name, m.register(y), dst)
	}
	m.changed(dst)
}

func (m *neon) loadUnsigned(dst integer, from memory, bytes int) {
	m.emit("%s %s, %s", map[int]string{2: "MOVHU", 4: "MOVWU"}[bytes], m.scalarAt(from, bytes), dst)
	m.changed(dst)
}

func (m *neon) label(name string) {
	m.mark(name)
	m.sums = map[memory]integer{}
}

func (m *neon) jump(name string)     { m.branch("B", name) }
func (m *neon) prefetch(from memory) { m.emit("PRFM %s, PLDL1KEEP", m.unindexed(from)) }

func (m *neon) jumpIf(x integer, c condition, y operand, name string) {
	if constant, ok := y.(int); ok {
		m.emit("CMP $%d, %s", constant, x)
	} else {
		m.emit("CMP %s, %s", m.register(y), x)
	}
	m.branch(map[condition]string{below: "BLT", notBelow: "BGE", same: "BEQ", different: "BNE"}[c], name)
}

// firstLanes keeps the count: NEON has no masks, so load and store branch on it.
func (m *neon) firstLanes(n integer) mask { return n }

// byLanes emits a move of one lane, and then of two, for each half as far as the count goes.
func (m *neon) byLanes(count integer, move func(instruction string, half int)) {
	done := fmt.Sprint("lanes", len(m.lines))
	for lane := range 4 {
		if lane > 0 {
			m.jumpIf(count, same, lane, done)
		}
		move([]string{"FMOVD", "FMOVQ"}[lane%2], lane/2)
	}
	m.mark(done)
}

func (m *neon) load(dst vector, from memory, only mask) {
	x, from := m.target(dst), m.unindexed(from)
	if only == nil {
		m.emit("FLDPQ %s, (F%d, F%d)", from, x[0], x[1])
		return
	}
	m.clear(x[1])
	m.byLanes(only.(integer), func(move string, half int) { m.emit("%s %s, F%d", move, from.plus(16*half), x[half]) })
}

func (m *neon) store(from vector, to memory, only mask) {
	x, to := m.source(from), m.unindexed(to)
	if only == nil {
		m.emit("FSTPQ (F%d, F%d), %s", x[0], x[1], to)
		return
	}
	m.byLanes(only.(integer), func(move string, half int) { m.emit("%s F%d, %s", move, x[half], to.plus(16*half)) })
}

// scalarIn returns the place of a number in a memory or an argument.
func (m *neon) scalarIn(x operand) any {
	if a, ok := x.(argument); ok {
		return m.inFrame(a)
	}
	return m.scalarAt(x.(memory), 8)
}

func (m *neon) storeSum(sum vector, to operand) {
	x := m.target(sum)
	m.encode(neonOperations[add], x[0], x[0], x[1])
	m.encode(encoding{"faddp", 0x6e60d400}, x[0], x[0], x[0])
	m.emit("FMOVD F%d, %s", x[0], m.scalarIn(to))
}

func (m *neon) clear(x simd) { m.emit("VMOVI $0, V%d.B16", x) }

func (m *neon) filled(bits uint64) vector {
	dst := m.newVector()
	x := m.target(dst)
	if bits == 0 {
		m.clear(x[0])
		m.clear(x[1])
	} else {
		m.emit("FLDPQ %s, (F%d, F%d)", m.constants.place(bits), x[0], x[1])
	}
	return dst
}

func (m *neon) broadcast(from operand) vector {
	x := m.newSIMD()
	if bits, ok := from.(uint64); ok {
		m.emit("FMOVQ %s, F%d", m.constants.place(bits), x)
	} else {
		m.emit("FMOVD %s, F%d", m.scalarIn(from), x)
		m.emit("VDUP V%d.D[0], V%d.D2", x, x)
	}
	return m.vector(pair{halves: [2]simd{x, x}})
}

func (m *neon) multiplier(from memory) vector {
	x := m.newSIMD()
	m.emit("FMOVD %s, F%d", m.scalarIn(from), x)
	return m.vector(pair{[2]simd{x, x}, true})
}

func (m *neon) move(dst, x vector) { m.apply(dst, or, x, x) }

// neonOperations are written as words, since Go's assembler lacks most of them.
var neonOperations = map[operation]encoding{
	add: {"fadd", 0x4e60d400}, subtract: {"fsub", 0x4ee0d400}, multiply: {"fmul", 0x6e60dc00}, divide: {"fdiv", 0x6e60fc00},
	least: {"fmin", 0x4ee0f400}, greatest: {"fmax", 0x4e60f400}, exceeds: {"fcmgt", 0x6ee0e400}, equals: {"fcmeq", 0x4e60e400},
	and: {"and", 0x4e201c00}, or: {"orr", 0x4ea01c00}, andNot: {"bic", 0x4e601c00},
	addBits: {"add", 0x4ee08400}, subtractBits: {"sub", 0x6ee08400},
}

func (m *neon) apply(dst vector, op operation, x vector, y operand) {
	first, second := m.source(x), m.source(y)
	if op == andNot { // bic clears the bits of its second operand
		first, second = second, first
	}
	for half, to := range m.target(dst) {
		m.encode(neonOperations[op], to, first[half], second[half])
	}
}

func (m *neon) mulAdd(dst vector, op operation, x vector, y operand) {
	factor, other := m.vectors[x], m.source(y)
	code := map[operation]encoding{add: {"fmla", 0x4e60cc00}, subtract: {"fmls", 0x4ee0cc00}}[op]
	if factor.firstLane {
		code = map[operation]encoding{add: {"fmla, by lane 0,", 0x4fc01000}, subtract: {"fmls, by lane 0,", 0x4fc05000}}[op]
	}
	for half, to := range m.target(dst) {
		m.encode(code, to, other[half], factor.halves[half])
	}
}

func (m *neon) shiftBits(dst, x vector, by int) {
	name := "VSHL"
	if by < 0 {
		name, by = "VUSHR", -by
	}
	for half, to := range m.target(dst) {
		m.emit("%s $%d, V%d.D2, V%d.D2", name, by, m.source(x)[half], to)
	}
}

func (m *neon) transposed(rows [4]memory) (columns [4]vector) {
	var x [4][2]simd
	for i, row := range rows {
		x[i] = m.source(row)
	}
	for j := range columns {
		columns[j] = m.newVector()
		for half, to := range m.target(columns[j]) {
			m.emit("VZIP%d V%d.D2, V%d.D2, V%d.D2", j%2+1, x[2*half+1][j/2], x[2*half][j/2], to)
		}
	}
	return columns
}

func (m *neon) copyScalar(to, from memory) {
	t := m.newInteger()
	m.emit("MOVD %s, %s", m.scalarIn(from), t)
	m.emit("MOVD %s, %s", t, m.scalarIn(to))
}

func (m *neon) subtractScalar(dst memory, x vector, y memory) {
	sum, t := m.newSIMD(), m.newSIMD()
	m.emit("FMOVD %s, F%d", m.scalarIn(y), t)
	m.emit("FMOVD %s, F%d", m.scalarIn(dst), sum)
	m.emit("FMSUBD F%d, F%d, F%d, F%d", t, sum, m.vectors[x].halves[0], sum)
	m.emit("FMOVD F%d, %s", sum, m.scalarIn(dst))
}
