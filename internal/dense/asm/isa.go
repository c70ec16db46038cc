package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// An isa hides the differences between the two instruction sets.
type isa struct {
	name  string
	lanes int
}

func (v isa) wide() bool { return v.lanes == 8 }
func (v isa) bytes() int { return 8 * v.lanes }

func (v isa) vec() VecVirtual {
	if v.wide() {
		return ZMM()
	}
	return YMM()
}

func (v isa) zero() VecVirtual {
	x := v.vec()
	VXORPD(x, x, x)
	return x
}

func (v isa) broadcast(m Mem) VecVirtual {
	x := v.vec()
	VBROADCASTSD(m, x)
	return x
}

var constants = map[uint64]Mem{}

// bits returns a vector with the bit pattern b in each lane.
func (v isa) bits(b uint64) VecVirtual {
	if _, ok := constants[b]; !ok {
		constants[b] = ConstData(fmt.Sprintf("c%016x", b), U64(b))
	}
	return v.broadcast(constants[b])
}

func (v isa) constant(f float64) VecVirtual { return v.bits(math.Float64bits(f)) }

// op returns a new vector, the result of an instruction on the operands.
func (v isa) op(instruction func(...Op), operands ...Op) VecVirtual {
	x := v.vec()
	instruction(append(operands, x)...)
	return x
}

// Predicates of compare.
const (
	unequal = 0x04
	greater = 0x1e // false for NaN
)

// compare returns all ones in the lanes where the predicate holds of (x, y).
func (v isa) compare(x Op, predicate uint8, y Op) VecVirtual {
	if !v.wide() {
		return v.op(VCMPPD, U8(predicate), y, x)
	}
	k, out := K(), v.vec()
	VCMPPD(U8(predicate), y, x, k)
	VPMOVM2Q(k, out)
	return out
}

// jumpIfNone jumps if a result of compare holds in no lane.
func (v isa) jumpIfNone(x Op, target string) {
	if v.wide() {
		k := K()
		VPMOVQ2M(x, k)
		KORTESTB(k, k)
	} else {
		VTESTPD(x, x)
	}
	JZ(LabelRef(target))
}

var maskTable *Mem

// mask returns a mask of the first n lanes, for 0 ≤ n ≤ lanes.
func (v isa) mask(n Register) Register {
	t := GP64()
	if v.wide() {
		k := K()
		MOVQ(I32(-1), t)
		BZHIQ(n, t, t)
		KMOVW(t.As32(), k)
		return k
	}
	if maskTable == nil {
		maskTable = new(GLOBL("masks", RODATA|NOPTR))
		for i := range 8 {
			DATA(8*i, I64(i/4-1))
		}
	}
	back := clone(n)
	NEGQ(back)
	LEAQ(*maskTable, t)
	return v.op(VMOVUPD, Mem{Base: t, Index: back, Scale: 8, Disp: 32})
}

// load reads the lanes in mask, or all if it is nil, and zeroes the others.
func (v isa) load(m Mem, mask, x Register) {
	switch {
	case mask == nil:
		VMOVUPD(m, x)
	case v.wide():
		VMOVUPD_Z(m, mask, x)
	default:
		VMASKMOVPD(m, mask, x)
	}
}

// store writes the lanes in mask, or all if it is nil.
func (v isa) store(x, mask Register, m Mem) {
	switch {
	case mask == nil:
		VMOVUPD(x, m)
	case v.wide():
		VMOVUPD(x, mask, m)
	default:
		VMASKMOVPD(x, mask, m)
	}
}

// returnSum makes the sum of all lanes of the vectors the function's result.
func (v isa) returnSum(xs []VecVirtual) {
	result, _ := ReturnIndex(0).Resolve()
	v.storeSum(xs, result.Addr)
}

func (v isa) storeSum(xs []VecVirtual, to Mem) {
	x, t := xs[0], YMM()
	for _, y := range xs[1:] {
		VADDPD(y, x, x)
	}
	if v.wide() {
		VEXTRACTF64X4(U8(1), x, t)
		VADDPD(t, x.AsY(), x.AsY())
	}
	VEXTRACTF128(U8(1), x.AsY(), t.AsX())
	VADDPD(t.AsX(), x.AsX(), x.AsX())
	VUNPCKHPD(x.AsX(), x.AsX(), t.AsX())
	VADDSD(t.AsX(), x.AsX(), x.AsX())
	VMOVSD(x.AsX(), to)
}

func times[T any](n int, f func() T) []T {
	xs := make([]T, n)
	for i := range xs {
		xs[i] = f()
	}
	return xs
}

// arg returns the place of a scalar argument.
func arg(name string) Mem {
	p, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return p.Addr
}

func integer(name string) Register { return Load(Param(name), GP64()) }
func base(name string) Register    { return Load(Param(name).Base(), GP64()) }
func length(name string) Register  { return Load(Param(name).Len(), GP64()) }

// stride returns an argument that counts float64 values, in bytes.
func stride(name string) Register {
	r := integer(name)
	SHLQ(U8(3), r)
	return r
}

func clone(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func counter() Register {
	r := GP64()
	XORQ(r, r)
	return r
}

func at(p Register) Mem         { return Mem{Base: p} }
func indexed(p, i Register) Mem { return Mem{Base: p, Index: i, Scale: 1} }

var labels int

func newLabel(stem string) string {
	labels++
	return fmt.Sprint(stem, labels)
}

// repeat emits: do { body; i += step } while i < end. With a step of 0, body moves i.
func repeat(i Register, step int, end Op, body func()) {
	top := newLabel("loop")
	Label(top)
	body()
	if step != 0 {
		ADDQ(I32(step), i)
	}
	CMPQ(i, end)
	JLT(LabelRef(top))
}

// while is repeat with a test before the first pass.
func while(i Register, step int, end Op, body func()) {
	done := newLabel("done")
	CMPQ(i, end)
	JGE(LabelRef(done))
	repeat(i, step, end, body)
	Label(done)
}
