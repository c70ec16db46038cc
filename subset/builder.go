package subset

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"runtime"
	"runtime/debug"
	"slices"
)

// A Builder merges subsets of a catalogue into a Table. Its memory grows with
// the number of distinct subsets, which it packs into about a byte an item.
type Builder struct {
	catalogue Catalogue
	// chunks hold a record for each subset: its weight in eight bytes, then as varints
	// its size and the gaps between its items. A record's place is its chunk and its offset there.
	chunks [][]byte
	count  int
	// slots is an open hash table: the top bits of a hash above a place plus one.
	slots []uint64
	// lost holds what rounding took from the weight at a place, so that a sum is exact
	// whatever the order of its terms. Counts lose nothing.
	lost map[uint64]*big.Float

	set    []int32
	packed []byte
}

const (
	offsetBits = 20 // records start in the first megabyte of a chunk
	placeBits  = 36 // so 64 GB of them can be held
	weightSize = 8
	// The collector lets garbage grow as large as what is in use. These chunks hold no
	// pointers and cost it nothing, so a large builder calls it after each so many.
	largeChunks = 16
)

// NewBuilder returns an empty Builder.
func NewBuilder(c Catalogue) *Builder {
	return &Builder{catalogue: c, chunks: [][]byte{nil}, slots: make([]uint64, 1024)}
}

// Add counts the subset weight more times, and returns its size. Its items may
// come in any order, and more than once.
func (b *Builder) Add(items []int32, weight float64) int {
	b.set = ordered(append(b.set[:0], items...))
	packed, last := binary.AppendUvarint(b.packed[:0], uint64(len(b.set))), int32(0)
	for _, i := range b.set {
		packed, last = binary.AppendUvarint(packed, uint64(uint32(i-last))), i
	}
	b.packed = packed
	hash := hashOf(b.set) >> placeBits << placeBits
	at := home(hash, b.slots)
	for ; b.slots[at] != 0; at = (at + 1) & (len(b.slots) - 1) {
		if place := b.slots[at] - hash - 1; place < 1<<placeBits && bytes.HasPrefix(b.record(place)[weightSize:], packed) {
			b.addWeight(place, weight)
			return len(b.set)
		}
	}
	b.slots[at] = hash | (b.store(packed, weight) + 1)
	if 4*b.count > 3*len(b.slots) { // probes grow long in a table that is fuller
		b.growSlots()
	}
	return len(b.set)
}

// record returns a chunk from a place on.
func (b *Builder) record(place uint64) []byte {
	return b.chunks[place>>offsetBits][place&(1<<offsetBits-1):]
}

func weightIn(record []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(record)) }

func setWeight(record []byte, w float64) { binary.LittleEndian.PutUint64(record, math.Float64bits(w)) }

// store adds a record, and returns its place.
func (b *Builder) store(packed []byte, weight float64) uint64 {
	if len(b.chunks[len(b.chunks)-1])+weightSize+len(packed) > 1<<offsetBits {
		b.chunks = append(b.chunks, make([]byte, 0, 1<<offsetBits))
		if len(b.chunks)%largeChunks == 0 {
			runtime.GC()
		}
	}
	last := len(b.chunks) - 1
	place := uint64(last)<<offsetBits | uint64(len(b.chunks[last]))
	b.chunks[last] = append(binary.LittleEndian.AppendUint64(b.chunks[last], math.Float64bits(weight)), packed...)
	b.count++
	return place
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

// hashOf returns a hash whose top bits are well mixed.
func hashOf(set []int32) uint64 {
	h := uint64(len(set))
	for _, i := range set {
		hi, lo := bits.Mul64(h^uint64(i)^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
		h = hi ^ lo
	}
	return h * 0x9e3779b97f4a7c15
}

// home returns the slot at which the search for a hash starts.
func home(hash uint64, slots []uint64) int {
	at, _ := bits.Mul64(hash>>placeBits<<placeBits, uint64(len(slots)))
	return int(at)
}

func (b *Builder) growSlots() {
	slots := make([]uint64, 2*len(b.slots))
	for _, slot := range b.slots {
		if slot != 0 {
			at := home(slot, slots)
			for slots[at] != 0 {
				at = (at + 1) & (len(slots) - 1)
			}
			slots[at] = slot
		}
	}
	b.slots = slots
}

// exactBits is enough precision for any sum of float64 values.
const exactBits = 2200

func (b *Builder) addWeight(place uint64, weight float64) {
	record := b.record(place)
	old := weightIn(record)
	sum := old + weight
	setWeight(record, sum)
	part := sum - old
	lost := (old - (sum - part)) + (weight - part) // Knuth's two-sum
	if lost == 0 || math.IsNaN(lost) {
		return
	}
	if b.lost == nil {
		b.lost = map[uint64]*big.Float{}
	}
	if b.lost[place] == nil {
		b.lost[place] = new(big.Float).SetPrec(exactBits)
	}
	b.lost[place].Add(b.lost[place], big.NewFloat(lost))
}

// roundWeights makes each weight the nearest float64 to its exact sum.
func (b *Builder) roundWeights() {
	for place, lost := range b.lost {
		record := b.record(place)
		if sum := big.NewFloat(weightIn(record)); !sum.IsInf() {
			rounded, _ := lost.Add(lost, sum).Float64()
			lost.Sub(lost, big.NewFloat(rounded))
			setWeight(record, rounded)
		}
	}
}

// each visits the subsets whose weight is not zero, with their items renumbered and so in no order.
func (b *Builder) each(number func(int32) int32, visit func(set []int32, weight float64)) {
	var set []int32
	for _, rest := range b.chunks {
		for len(rest) > 0 {
			weight := weightIn(rest)
			size, n := binary.Uvarint(rest[weightSize:])
			rest, set = rest[weightSize+n:], set[:0]
			item := int32(0)
			for range size {
				gap, n := binary.Uvarint(rest)
				item, rest = item+int32(gap), rest[n:]
				set = append(set, number(item))
			}
			if weight != 0 {
				visit(set, weight)
			}
		}
	}
}

// Table returns the subsets that were added, but for those of total weight zero.
func (b *Builder) Table() *Table {
	b.roundWeights()
	return b.distribute(func(i int32) int32 { return i }).table(b.catalogue)
}

// Renumbered is Table for a caller that learns the catalogue last. Item i, as
// it was added, becomes item number(i) of c; no two may become the same.
// The Builder cannot be used afterwards, and gives up its memory as the table takes shape.
func (b *Builder) Renumbered(c Catalogue, number func(int32) int32) *Table {
	release := func() {}
	if len(b.chunks) >= largeChunks {
		release = debug.FreeOSMemory // the table's long slices would not fit in the gaps
	}
	b.roundWeights()
	b.slots, b.catalogue = nil, c
	release()
	unsorted := b.distribute(number)
	b.chunks = nil
	release()
	return unsorted.table(c)
}
