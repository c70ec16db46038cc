package subset

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// A Builder merges subsets of a catalogue into a Table. Its memory grows with
// the number of distinct subsets, of which it holds up to 2³¹.
type Builder struct {
	rows    Rows
	weights []float64
	// lost holds what rounding took from each weight, so that a sum is exact
	// whatever the order of its terms. Counts lose nothing.
	lost map[int]*big.Float
	// slots is an open hash table: 32 bits of hash, then the row plus one.
	slots []uint64
}

// NewBuilder returns an empty Builder.
func NewBuilder(c Catalogue) *Builder {
	return &Builder{rows: Rows{catalogue: c, starts: []int{0}}, slots: make([]uint64, 1024)}
}

// Add counts the subset weight more times, and returns its size. Its items may
// come in any order, and more than once.
func (b *Builder) Add(items []int32, weight float64) int {
	start := len(b.rows.members)
	b.rows.members = append(roomFor(b.rows.members, len(items)), items...)
	set := ordered(b.rows.members[start:])
	hash := hashOf(set)
	mask := uint64(len(b.slots) - 1)
	at := hash & mask
	for ; b.slots[at] != 0; at = (at + 1) & mask {
		if row := int(uint32(b.slots[at])) - 1; b.slots[at]>>32 == hash && slices.Equal(b.rows.At(row), set) {
			b.rows.members = b.rows.members[:start]
			b.addWeight(row, weight)
			return len(set)
		}
	}
	b.rows.members = b.rows.members[:start+len(set)]
	b.rows.starts = append(roomFor(b.rows.starts, 1), len(b.rows.members))
	b.weights = append(roomFor(b.weights, 1), weight)
	b.slots[at] = hash<<32 | uint64(len(b.weights))
	if 3*len(b.weights) > 2*len(b.slots) { // probes grow long in a table that is over two thirds full
		b.growSlots()
	}
	return len(set)
}

// roomFor doubles a full slice, where append would copy a large one far more often.
func roomFor[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, 2*cap(s)+n+256), s...)
}

// ordered sorts items in place and drops their repeats.
func ordered(items []int32) []int32 {
	for a := 1; a < len(items); a++ {
		if items[a-1] >= items[a] {
			slices.Sort(items)
			return slices.Compact(items)
		}
	}
	return items
}

// hashOf returns 32 well-mixed bits.
func hashOf(set []int32) uint64 {
	h := uint64(len(set))
	for _, i := range set {
		hi, lo := bits.Mul64(h^uint64(i)^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
		h = hi ^ lo
	}
	return h * 0x9e3779b97f4a7c15 >> 32
}

func (b *Builder) growSlots() {
	slots := make([]uint64, 2*len(b.slots))
	mask := uint64(len(slots) - 1)
	for _, slot := range b.slots {
		if slot != 0 {
			at := slot >> 32 & mask
			for slots[at] != 0 {
				at = (at + 1) & mask
			}
			slots[at] = slot
		}
	}
	b.slots = slots
}

// exactBits is enough precision for any sum of float64 values.
const exactBits = 2200

func (b *Builder) addWeight(row int, weight float64) {
	old := b.weights[row]
	sum := old + weight
	b.weights[row] = sum
	part := sum - old
	lost := (old - (sum - part)) + (weight - part) // Knuth's two-sum
	if lost == 0 || math.IsNaN(lost) {
		return
	}
	if b.lost == nil {
		b.lost = map[int]*big.Float{}
	}
	if b.lost[row] == nil {
		b.lost[row] = new(big.Float).SetPrec(exactBits)
	}
	b.lost[row].Add(b.lost[row], big.NewFloat(lost))
}

// Table returns the subsets that were added, but for those of total weight zero.
func (b *Builder) Table() *Table {
	for row, lost := range b.lost {
		sum := big.NewFloat(b.weights[row])
		if !sum.IsInf() {
			b.weights[row], _ = lost.Add(lost, sum).Float64()
			lost.Sub(lost, big.NewFloat(b.weights[row]))
		}
	}
	return sorted(&b.rows, b.weights)
}

// Renumbered is Table for a caller that learns the catalogue last. Item i, as
// it was added, becomes item number(i) of c; no two may become the same.
// The Builder cannot be used afterwards.
func (b *Builder) Renumbered(c Catalogue, number func(int32) int32) *Table {
	b.slots, b.rows.catalogue = nil, c
	for a, i := range b.rows.members {
		b.rows.members[a] = number(i)
	}
	for row := range b.weights {
		ordered(b.rows.At(row))
	}
	return b.Table()
}
