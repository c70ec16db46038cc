package main

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// A simd is a virtual register of two lanes.
type simd int

// A listing is arm64 assembly whose registers are still to be chosen.
type listing struct {
	lines     []line
	registers int // the number of virtual ones, of both kinds
}

// A line is an instruction or a label. Its operands may hold virtual registers.
type line struct {
	format   string
	operands []any
	opcode   uint32 // if set, the instruction is this word with its three registers

	label, target string
}

// An encoding is an instruction on three registers.
type encoding struct {
	name   string
	opcode uint32
}

func (l *listing) newRegister() int {
	l.registers++
	return l.registers
}

func (l *listing) emit(format string, operands ...any) {
	l.lines = append(l.lines, line{format: format, operands: operands})
}

func (l *listing) encode(e encoding, dst, x, y simd) {
	l.lines = append(l.lines, line{format: e.name + " v%d, v%d, v%d", operands: []any{dst, x, y}, opcode: e.opcode})
}

func (l *listing) mark(label string) { l.lines = append(l.lines, line{label: label}) }

func (l *listing) branch(instruction, target string) {
	l.lines = append(l.lines, line{format: instruction + " " + target, target: target})
}

// virtuals returns the line's virtual registers, each an integer or a simd.
func (l line) virtuals() (registers []any) {
	for _, x := range l.operands {
		switch x := x.(type) {
		case integer, simd:
			registers = append(registers, x)
		case memory:
			registers = append(registers, x.base)
			if x.index != 0 {
				registers = append(registers, x.index)
			}
		}
	}
	return registers
}

// lastUses returns the last line for which each register must keep its value.
// One that enters a loop is kept to the loop's end.
func (l *listing) lastUses() map[any]int {
	first, last, labels := map[any]int{}, map[any]int{}, map[string]int{}
	for i, line := range l.lines {
		for _, r := range line.virtuals() {
			if _, seen := first[r]; !seen {
				first[r] = i
			}
			last[r] = i
		}
		if line.label != "" {
			labels[line.label] = i
		}
		top, loops := labels[line.target]
		for r := range first {
			if loops && first[r] < top && last[r] > top {
				last[r] = i
			}
		}
	}
	return last
}

// assemble gives each virtual register the lowest real one that is free at its first use.
func (l *listing) assemble() string {
	// R18 belongs to the platform, and those from R26 on to the constants and to Go.
	const integers, simds = (1<<26 - 1) &^ (1 << 18), 1<<32 - 1
	free := map[bool]uint64{false: integers, true: simds}
	last, chosen := l.lastUses(), map[any]int{}
	var text strings.Builder
	for i, line := range l.lines {
		for _, r := range line.virtuals() {
			_, isSIMD := r.(simd)
			if _, ok := chosen[r]; ok {
				continue
			}
			if free[isSIMD] == 0 {
				panic("a kernel needs too many registers")
			}
			chosen[r] = bits.TrailingZeros64(free[isSIMD])
			free[isSIMD] &^= 1 << chosen[r]
		}
		text.WriteString(line.text(chosen))
		for r, number := range chosen {
			if _, isSIMD := r.(simd); last[r] == i {
				free[isSIMD] |= 1 << number
				delete(chosen, r)
			}
		}
	}
	return text.String()
}

func (l line) text(chosen map[any]int) string {
	if l.label != "" {
		return "\n" + l.label + ":\n"
	}
	operands := slices.Clone(l.operands)
	for i, x := range operands {
		switch x := x.(type) {
		case integer:
			operands[i] = fmt.Sprint("R", chosen[x])
		case simd:
			operands[i] = chosen[x]
		case memory:
			operands[i] = x.text(chosen)
		}
	}
	instruction := fmt.Sprintf(l.format, operands...)
	if l.opcode != 0 {
		word := l.opcode | uint32(operands[0].(int)|operands[1].(int)<<5|operands[2].(int)<<16)
		return fmt.Sprintf("\tWORD $%#x // %s\n", word, instruction)
	}
	return "\t" + instruction + "\n"
}

func (m memory) text(chosen map[any]int) string {
	switch {
	case m.index == 0:
		return fmt.Sprintf("%d(R%d)", m.offset, chosen[m.base])
	case m.scale == 1:
		return fmt.Sprintf("(R%d)(R%d)", chosen[m.base], chosen[m.index])
	}
	return fmt.Sprintf("(R%d)(R%d<<%d)", chosen[m.base], chosen[m.index], log2(m.scale))
}

func log2(powerOfTwo int) int { return bits.TrailingZeros(uint(powerOfTwo)) }
