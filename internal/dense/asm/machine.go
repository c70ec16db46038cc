package main

// An integer is a virtual register for a whole number or an address. Zero is none.
type integer int

// A vector is a virtual register with a float64 in each lane.
type vector int

// A memory is the address base + index·scale + offset.
type memory struct {
	base, index   integer
	scale, offset int
}

func at(p integer) memory              { return memory{base: p} }
func indexed(p, i integer) memory      { return memory{base: p, index: i, scale: 1} }
func element(p, i integer) memory      { return memory{base: p, index: i, scale: 8} }
func (m memory) plus(bytes int) memory { m.offset += bytes; return m }

// An argument is a word of a kernel's frame, as Go's assembler names it: n, x_base, x_len or ret.
type argument string

// An operand is an int, an integer, a vector, a memory or an argument, as each method says.
type operand any

// An operation has two operands, x and y.
type operation int

const (
	add operation = iota
	subtract
	multiply
	and
	// Integers only.
	shiftLeft
	shiftRight
	// Vectors only.
	divide
	or
	andNot       // y without the bits of x
	least        // NaN if y is
	greatest     // NaN if y is
	addBits      // as 64-bit integers
	subtractBits // the same
	exceeds      // all ones if x > y, which is false for NaN
	equals
)

// A condition compares two signed integers.
type condition int

const (
	below condition = iota
	notBelow
	same
	different
)

// A mask selects the first lanes of a vector, and nil selects all.
type mask any

// A machine turns the steps of a kernel into one processor's instructions.
type machine interface {
	lanes() int
	newInteger() integer
	newVector() vector

	// set and update take an int, an integer or an argument. set also takes a memory, for its address.
	set(dst integer, x operand)
	update(dst integer, op operation, y operand)
	// loadUnsigned reads 2 or 4 bytes.
	loadUnsigned(dst integer, m memory, bytes int)
	label(name string)
	jump(name string)
	jumpIf(x integer, c condition, y operand, name string)
	prefetch(m memory)

	// firstLanes returns the mask of n lanes, for 0 < n ≤ lanes. It may keep n.
	firstLanes(n integer) mask
	// load zeroes the lanes outside the mask.
	load(dst vector, m memory, only mask)
	store(x vector, m memory, only mask)
	// storeSum writes the sum of x's lanes to a memory or an argument, and spoils x.
	storeSum(x vector, to operand)

	// filled returns a vector with those bits in each lane.
	filled(bits uint64) vector
	// broadcast is like it, but of a uint64, a memory or an argument, and cannot be changed.
	broadcast(x operand) vector
	// multiplier is like broadcast of a memory, but can only be the x of mulAdd or subtractScalar.
	multiplier(m memory) vector

	move(dst, x vector)
	// apply and mulAdd take a vector or a memory for y.
	apply(dst vector, op operation, x vector, y operand)
	// mulAdd adds xy to dst or subtracts it, with one rounding.
	mulAdd(dst vector, op operation, x vector, y operand)
	// shiftBits moves each lane's bits to the left, or to the right if by is negative.
	shiftBits(dst, x vector, by int)
	// transposed returns the columns of a 4×4 block. It needs four lanes.
	transposed(rows [4]memory) [4]vector

	copyScalar(to, from memory)
	// subtractScalar takes x times the number at y from the number at dst.
	subtractScalar(dst memory, x vector, y memory)
}
