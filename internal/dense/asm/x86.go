package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// An x86 is the machine for AVX2, with four lanes, or AVX-512, with eight. avo allocates its registers.
type x86 struct {
	width    int
	frame    frame
	integers []GPVirtual
	vectors  []VecVirtual
}

func (m *x86) lanes() int { return m.width }
func (m *x86) wide() bool { return m.width == 8 }

func (m *x86) newInteger() integer {
	m.integers = append(m.integers, GP64())
	return integer(len(m.integers))
}

func (m *x86) newVector() vector {
	if m.wide() {
		m.vectors = append(m.vectors, ZMM())
	} else {
		m.vectors = append(m.vectors, YMM())
	}
	return vector(len(m.vectors) - 1)
}

// of returns an operand in avo's terms.
func (m *x86) of(x operand) Op {
	switch x := x.(type) {
	case int:
		return I32(x)
	case integer:
		return m.integers[x-1]
	case vector:
		return m.vectors[x]
	case argument:
		return NewParamAddr(string(x), m.frame.offset(x))
	case uint64:
		return x86Constant(x)
	case memory:
		address := Mem{Base: m.integers[x.base-1], Disp: x.offset}
		if x.index != 0 {
			address.Index, address.Scale = m.integers[x.index-1], uint8(x.scale)
		}
		return address
	}
	panic(fmt.Sprintf("%T is no operand", x))
}

var x86Constants = map[uint64]Mem{}

func x86Constant(bits uint64) Mem {
	if _, ok := x86Constants[bits]; !ok {
		x86Constants[bits] = ConstData(fmt.Sprintf("c%016x", bits), U64(bits))
	}
	return x86Constants[bits]
}

func (m *x86) set(dst integer, x operand) {
	if _, ok := x.(memory); ok {
		LEAQ(m.of(x), m.of(dst))
	} else {
		MOVQ(m.of(x), m.of(dst))
	}
}

func (m *x86) update(dst integer, op operation, y operand) {
	constant, isConstant := y.(int)
	switch {
	case op == shiftLeft:
		SHLQ(U8(constant), m.of(dst))
	case op == shiftRight:
		SHRQ(U8(constant), m.of(dst))
	case op == multiply && isConstant:
		IMUL3Q(U32(constant), m.of(dst), m.of(dst))
	case op == multiply:
		IMULQ(m.of(y), m.of(dst))
	default:
		map[operation]func(Op, Op){add: ADDQ, subtract: SUBQ, and: ANDQ}[op](m.of(y), m.of(dst))
	}
}

func (m *x86) loadUnsigned(dst integer, from memory, bytes int) {
	map[int]func(Op, Op){2: MOVWLZX, 4: MOVL}[bytes](m.of(from), m.integers[dst-1].As32())
}

func (m *x86) label(name string)    { Label(name) }
func (m *x86) jump(name string)     { JMP(LabelRef(name)) }
func (m *x86) prefetch(from memory) { PREFETCHT0(m.of(from)) }

func (m *x86) jumpIf(x integer, c condition, y operand, name string) {
	CMPQ(m.of(x), m.of(y))
	map[condition]func(Op){below: JLT, notBelow: JGE, same: JEQ, different: JNE}[c](LabelRef(name))
}

var maskTable *Mem

func (m *x86) firstLanes(n integer) mask {
	t := GP64()
	if m.wide() {
		k := K()
		MOVQ(I32(-1), t)
		BZHIQ(m.of(n), t, t)
		KMOVW(t.As32(), k)
		return k
	}
	if maskTable == nil {
		maskTable = new(GLOBL("masks", RODATA|NOPTR))
		for i := range 8 {
			DATA(8*i, I64(i/4-1))
		}
	}
	back, selected := GP64(), YMM()
	MOVQ(m.of(n), back)
	NEGQ(back)
	LEAQ(*maskTable, t)
	VMOVUPD(Mem{Base: t, Index: back, Scale: 8, Disp: 32}, selected)
	return selected
}

func (m *x86) load(dst vector, from memory, only mask) {
	switch {
	case only == nil:
		VMOVUPD(m.of(from), m.of(dst))
	case m.wide():
		VMOVUPD_Z(m.of(from), only.(Op), m.of(dst))
	default:
		VMASKMOVPD(m.of(from), only.(Op), m.of(dst))
	}
}

func (m *x86) store(x vector, to memory, only mask) {
	switch {
	case only == nil:
		VMOVUPD(m.of(x), m.of(to))
	case m.wide():
		VMOVUPD(m.of(x), only.(Op), m.of(to))
	default:
		VMASKMOVPD(m.of(x), only.(Op), m.of(to))
	}
}

func (m *x86) storeSum(sum vector, to operand) {
	x, t := m.vectors[sum], YMM()
	if m.wide() {
		VEXTRACTF64X4(U8(1), x, t)
		VADDPD(t, x.AsY(), x.AsY())
	}
	VEXTRACTF128(U8(1), x.AsY(), t.AsX())
	VADDPD(t.AsX(), x.AsX(), x.AsX())
	VUNPCKHPD(x.AsX(), x.AsX(), t.AsX())
	VADDSD(t.AsX(), x.AsX(), x.AsX())
	VMOVSD(x.AsX(), m.of(to))
}

func (m *x86) filled(bits uint64) vector {
	if bits != 0 {
		return m.broadcast(bits)
	}
	x := m.newVector()
	VXORPD(m.of(x), m.of(x), m.of(x))
	return x
}

func (m *x86) broadcast(from operand) vector {
	x := m.newVector()
	VBROADCASTSD(m.of(from), m.of(x))
	return x
}

func (m *x86) multiplier(from memory) vector { return m.broadcast(from) }
func (m *x86) move(dst, x vector)            { VMOVAPD(m.of(x), m.of(dst)) }

func (m *x86) apply(dst vector, op operation, x vector, y operand) {
	predicate, compares := map[operation]U8{exceeds: 0x1e, equals: 0x00}[op]
	switch {
	case compares && m.wide():
		k := K()
		VCMPPD(predicate, m.of(y), m.of(x), k)
		VPMOVM2Q(k, m.of(dst))
	case compares:
		VCMPPD(predicate, m.of(y), m.of(x), m.of(dst))
	default:
		map[operation]func(...Op){
			add: VADDPD, subtract: VSUBPD, multiply: VMULPD, divide: VDIVPD, least: VMINPD, greatest: VMAXPD,
			and: VANDPD, or: VORPD, andNot: VANDNPD, addBits: VPADDQ, subtractBits: VPSUBQ,
		}[op](m.of(y), m.of(x), m.of(dst))
	}
}

func (m *x86) mulAdd(dst vector, op operation, x vector, y operand) {
	map[operation]func(...Op){add: VFMADD231PD, subtract: VFNMADD231PD}[op](m.of(y), m.of(x), m.of(dst))
}

func (m *x86) shiftBits(dst, x vector, by int) {
	if by < 0 {
		VPSRLQ(U8(-by), m.of(x), m.of(dst))
	} else {
		VPSLLQ(U8(by), m.of(x), m.of(dst))
	}
}

func (m *x86) transposed(rows [4]memory) (columns [4]vector) {
	for half := range 2 {
		pairs := times(2, YMM) // this half of rows i and i+2
		for i, x := range pairs {
			VMOVUPD(m.of(rows[i].plus(16*half)), x.AsX())
			VINSERTF128(U8(1), m.of(rows[i+2].plus(16*half)), x, x)
		}
		columns[2*half], columns[2*half+1] = m.newVector(), m.newVector()
		VUNPCKLPD(pairs[1], pairs[0], m.of(columns[2*half]))
		VUNPCKHPD(pairs[1], pairs[0], m.of(columns[2*half+1]))
	}
	return columns
}

func (m *x86) copyScalar(to, from memory) {
	t := GP64()
	MOVQ(m.of(from), t)
	MOVQ(t, m.of(to))
}

func (m *x86) subtractScalar(dst memory, x vector, y memory) {
	t := XMM()
	VMOVSD(m.of(y), t)
	VFNMADD213SD(m.of(dst), m.vectors[x].AsX(), t)
	VMOVSD(t, m.of(dst))
}
