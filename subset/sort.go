package subset

import (
	"math/bits"
	"slices"
)

// Subsets are sorted in two steps, so that no second copy of them is needed. They are
// distributed to bins by their size and the top bits of their first item, and each bin is then sorted alone.
const binBits = 8

// A bin is a range of rows, and of their members.
type bin struct{ rows, members int }

// binned holds subsets whose bins are in order.
type binned struct {
	ends     [][]bin // by size, and by first item
	members  []int32
	weights  []float64
	itemBits int
}

func (b *Builder) distribute(number func(int32) int32) *binned {
	d := &binned{}
	shift := max(0, bits.Len(uint(b.catalogue.Len()))-binBits)
	binOf := func(set []int32) *bin {
		for len(d.ends) <= len(set) {
			d.ends = append(d.ends, nil)
		}
		if d.ends[len(set)] == nil {
			d.ends[len(set)] = make([]bin, 1<<binBits)
		}
		if len(set) == 0 {
			return &d.ends[0][0]
		}
		return &d.ends[len(set)][min(slices.Min(set)>>shift, 1<<binBits-1)]
	}
	used := int32(1)
	b.each(number, func(set []int32, _ float64) {
		in := binOf(set)
		in.rows, in.members = in.rows+1, in.members+len(set)
		for _, i := range set {
			used |= i
		}
	})
	var total bin
	for _, bins := range d.ends {
		for at, in := range bins {
			bins[at] = total // its start, which filling moves to its end
			total = bin{total.rows + in.rows, total.members + in.members}
		}
	}
	d.members, d.weights, d.itemBits = make([]int32, total.members), make([]float64, total.rows), bits.Len32(uint32(used))
	b.each(number, func(set []int32, weight float64) {
		in := binOf(set)
		copy(d.members[in.members:], ordered(set))
		d.weights[in.rows] = weight
		in.rows, in.members = in.rows+1, in.members+len(set)
	})
	return d
}

// table sorts each bin.
func (d *binned) table(c Catalogue) *Table {
	rows := &Rows{catalogue: c, members: d.members, starts: make([]int, 1, len(d.weights)+1)}
	s := sorter{rows: rows, rowBits: bits.Len(uint(len(d.weights))), itemBits: d.itemBits}
	var keys []uint64
	var members []int32
	var weights []float64
	for size, bins := range d.ends {
		for _, end := range bins {
			first := rows.Len()
			keys, members, weights = keys[:0], members[:0], weights[:0]
			for row := first; row < end.rows; row++ {
				keys, rows.starts = append(keys, uint64(row)), append(rows.starts, rows.starts[row]+size)
			}
			s.sort(keys, 0, size)
			for _, key := range keys {
				members, weights = append(members, rows.At(s.row(key))...), append(weights, d.weights[s.row(key)])
			}
			copy(d.members[rows.starts[first]:], members)
			copy(d.weights[first:], weights)
		}
	}
	return newTable(rows, d.weights)
}

// A sorter orders rows through keys that pack a few items above the row's
// number, so that comparisons touch no other memory.
type sorter struct {
	rows              *Rows
	rowBits, itemBits int
}

func (s sorter) row(key uint64) int { return int(key & (1<<s.rowBits - 1)) }

// sort orders rows of one size that agree in the items before from.
func (s sorter) sort(keys []uint64, from, size int) {
	if len(keys) < 2 || from == size {
		return
	}
	to := min(size, from+(64-s.rowBits)/s.itemBits)
	for k, key := range keys {
		packed := uint64(0)
		for _, i := range s.rows.At(s.row(key))[from:to] {
			packed = packed<<s.itemBits | uint64(i)
		}
		keys[k] = packed<<s.rowBits | uint64(s.row(key))
	}
	slices.Sort(keys)
	for len(keys) > 0 {
		tied := 1
		for tied < len(keys) && keys[tied]>>s.rowBits == keys[0]>>s.rowBits {
			tied++
		}
		s.sort(keys[:tied], to, size)
		keys = keys[tied:]
	}
}
