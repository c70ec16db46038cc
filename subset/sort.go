package subset

import (
	"math/bits"
	"slices"
)

// sorted returns a table of the distinct rows whose weight is not zero.
func sorted(rows *Rows, weights []float64) *Table {
	var bySize [][]uint64
	count, members, largest := 0, 0, int32(1)
	for row, w := range weights {
		if w == 0 {
			continue
		}
		set := rows.At(row)
		for len(bySize) <= len(set) {
			bySize = append(bySize, nil)
		}
		bySize[len(set)] = append(bySize[len(set)], uint64(row))
		count, members = count+1, members+len(set)
		if len(set) > 0 {
			largest = max(largest, set[len(set)-1])
		}
	}
	s := sorter{rows: rows, rowBits: bits.Len(uint(len(weights))), itemBits: bits.Len32(uint32(largest))}
	out := &Rows{catalogue: rows.catalogue, members: make([]int32, 0, members), starts: make([]int, 1, count+1)}
	outWeights := make([]float64, 0, count)
	for size, keys := range bySize {
		s.sort(keys, 0, size)
		for _, key := range keys {
			out.members = append(out.members, rows.At(s.row(key))...)
			out.starts = append(out.starts, len(out.members))
			outWeights = append(outWeights, weights[s.row(key)])
		}
	}
	return newTable(out, outWeights)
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
