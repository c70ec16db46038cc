package main

import (
	"fmt"
	"math"
)

// A program is the language of the kernels' descriptions: a machine with expressions and loops.
type program struct {
	machine
	labels *int
}

func (v program) bytes() int { return 8 * v.lanes() }

// integer returns a new integer that is set to x.
func (v program) integer(x operand) integer {
	r := v.newInteger()
	v.set(r, x)
	return r
}

// combined returns a new integer, the result of an operation.
func (v program) combined(x operand, op operation, y operand) integer {
	r := v.integer(x)
	v.update(r, op, y)
	return r
}

func (v program) base(slice string) integer   { return v.integer(argument(slice + "_base")) }
func (v program) length(slice string) integer { return v.integer(argument(slice + "_len")) }

// stride returns an argument that counts float64 values, in bytes.
func (v program) stride(name argument) integer { return v.combined(name, shiftLeft, 3) }

func (v program) zero() vector              { return v.filled(0) }
func (v program) variable(f float64) vector { return v.filled(math.Float64bits(f)) }
func (v program) constant(f float64) vector { return v.broadcast(math.Float64bits(f)) }
func (v program) scalar(a argument) vector  { return v.broadcast(a) }
func (v program) write(x vector, m memory)  { v.store(x, m, nil) }

func (v program) read(m memory) vector {
	x := v.newVector()
	v.load(x, m, nil)
	return x
}

// op returns a new vector, the result of an operation.
func (v program) op(x vector, op operation, y operand) vector {
	result := v.newVector()
	v.apply(result, op, x, y)
	return result
}

func (v program) shifted(x vector, by int) vector {
	result := v.newVector()
	v.shiftBits(result, x, by)
	return result
}

// choose returns x in the lanes where a comparison holds, and y in the others.
func (v program) choose(holds, x, y vector) vector {
	return v.op(v.op(holds, and, x), or, v.op(holds, andNot, y))
}

// polynomial returns Σ coefficients[j] x^j, by Horner's rule.
func (v program) polynomial(x vector, coefficients []float64) vector {
	if len(coefficients) == 1 {
		return v.constant(coefficients[0])
	}
	rest := v.polynomial(x, coefficients[1:])
	sum := v.variable(coefficients[0])
	v.mulAdd(sum, add, x, rest)
	return sum
}

// writeSum stores the sum of all lanes of the vectors.
func (v program) writeSum(xs []vector, to operand) {
	for _, y := range xs[1:] {
		v.apply(xs[0], add, xs[0], y)
	}
	v.storeSum(xs[0], to)
}

const result argument = "ret"

func (v program) newLabel(stem string) string {
	*v.labels++
	return fmt.Sprint(stem, *v.labels)
}

// repeat emits: do { body; i += step } while i < end. With a step of 0, body moves i.
func (v program) repeat(i integer, step int, end operand, body func()) {
	top := v.newLabel("loop")
	v.label(top)
	body()
	if step != 0 {
		v.update(i, add, step)
	}
	v.jumpIf(i, below, end, top)
}

// while is repeat with a test before the first pass.
func (v program) while(i integer, step int, end operand, body func()) {
	v.unless(i, notBelow, end, func() { v.repeat(i, step, end, body) })
}

// unless emits a body that is skipped if the condition holds.
func (v program) unless(x integer, c condition, y operand, body func()) {
	skip := v.newLabel("skip")
	v.jumpIf(x, c, y, skip)
	body()
	v.label(skip)
}

// cases emits a body for each value of x from 1 to last, and one for all others.
func (v program) cases(x integer, last int, body func(value int), others func()) {
	done := v.newLabel("done")
	for value := 1; value <= last; value++ {
		v.unless(x, different, value, func() {
			body(value)
			v.jump(done)
		})
	}
	others()
	v.label(done)
}

func times[T any](n int, f func() T) []T {
	xs := make([]T, n)
	for i := range xs {
		xs[i] = f()
	}
	return xs
}
