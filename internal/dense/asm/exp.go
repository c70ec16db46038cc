package main

import "math"

const (
	fractionBits = 52
	fractionMask = 1<<fractionBits - 1
	exponentBias = 1023
	// An integer added to the bits of anchor is also added to its value, and the reverse.
	anchor = 0x1.8p52
	// leastNormal is the smallest number with all its digits.
	leastNormal = 0x1p-1022
)

// exp uses e^x = 2^(n−1) · 2e^r, with |r| ≤ (log 2)/2.
func (v program) exp(x vector) vector {
	const (
		underflow, overflow = -708, 710
		ln2High             = 0x1.62e42fee00000p-1 // so few digits that its multiples are exact
		degree              = 13                   // r^14/14! is under 1e-17
	)
	r, power := v.op(v.constant(overflow), least, x), v.variable(anchor+exponentBias-1)
	v.mulAdd(power, add, v.constant(math.Log2E), r)
	n := v.op(power, subtract, v.constant(anchor+exponentBias-1))
	v.mulAdd(r, subtract, v.constant(ln2High), n)
	v.mulAdd(r, subtract, v.constant(math.Ln2-ln2High), n)
	series := []float64{2}
	for j := 1; j <= degree; j++ {
		series = append(series, series[j-1]/float64(j))
	}
	value := v.op(v.polynomial(r, series), multiply, v.shifted(power, fractionBits))
	return v.op(v.op(v.constant(underflow), exceeds, x), andNot, value)
}

func (v program) exps() {
	dst, x, shift, sum := v.base("dst"), v.base("x"), v.scalar("shift"), v.zero()
	v.passes(v.length("dst"), []int{1}, func(pass []cursor) {
		c := pass[0]
		value := v.exp(v.op(c.get(x), subtract, shift))
		c.put(value, dst)
		if c.mask != nil { // the other lanes must not count
			value = c.get(dst)
		}
		v.apply(sum, add, sum, value)
	})
	v.storeSum(sum, result)
}

func (v program) logs() {
	const lift = 54 // doublings that make any positive number normal
	dst, from := v.base("dst"), v.base("x")
	v.passes(v.length("dst"), []int{1}, func(pass []cursor) {
		x := pass[0].get(from)
		small := v.op(v.constant(leastNormal), exceeds, x)
		p := product{
			v, v.op(x, multiply, v.choose(small, v.constant(1<<lift), v.constant(1))),
			v.choose(small, v.constant(anchor-lift), v.constant(anchor)),
		}
		value := v.choose(v.op(v.constant(math.Inf(1)), exceeds, x), p.log(), x)
		outside := v.choose(v.op(x, equals, v.zero()), v.constant(math.Inf(-1)), v.constant(math.NaN()))
		pass[0].put(v.choose(v.op(x, exceeds, v.zero()), value, outside), dst)
	})
}

// A product of positive normal numbers keeps its exponent apart, so that it
// cannot overflow and needs one logarithm.
type product struct {
	program
	mantissa, exponent vector // the exponent is added to anchor
}

func (v program) newProduct() product { return product{v, v.variable(1), v.variable(anchor)} }

// split adds x's exponent to the product's, and returns the rest, in [low, 2·low).
func (p product) split(x vector, low float64) vector {
	lowBits, oneBits := math.Float64bits(low), math.Float64bits(1)
	if lowBits != oneBits {
		x = p.op(x, addBits, p.broadcast(oneBits-lowBits))
	}
	p.apply(p.exponent, addBits, p.exponent, p.shifted(x, -fractionBits))
	p.apply(p.exponent, subtractBits, p.exponent, p.broadcast(uint64(exponentBias)))
	return p.op(p.op(x, and, p.broadcast(uint64(fractionMask))), addBits, p.broadcast(lowBits))
}

func (p product) include(x vector) { p.apply(p.mantissa, multiply, p.mantissa, p.split(x, 1)) }

// log uses log m = 2 artanh s, with s = (m−1)/(m+1) and |s| < 0.172.
func (p product) log() vector {
	const degree = 19 // s^20/21 is under 1e-16
	m, one := p.split(p.mantissa, math.Sqrt2/2), p.constant(1)
	s := p.op(p.op(m, subtract, one), divide, p.op(m, add, one))
	var series []float64
	for odd := 1.0; odd <= degree; odd += 2 {
		series = append(series, 2/odd)
	}
	sum := p.op(p.polynomial(p.op(s, multiply, s), series), multiply, s)
	p.mulAdd(sum, add, p.op(p.exponent, subtract, p.constant(anchor)), p.constant(math.Ln2))
	return sum
}
