package columnar

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v17/parquet"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// The encodings of https://parquet.apache.org/docs/file-format/data-pages/encodings/.
// Each yields a value at a time, so a page needs no memory beyond its bytes.

const byteStreamSplit parquet.Encoding = 9

// decoder returns a function that yields the values of a page in turn.
func (l *leaf) decoder(encoding parquet.Encoding, data []byte) func() grid.Value {
	if encoding == parquet.Encodings.RLEDict || encoding == parquet.Encodings.PlainDict {
		must(data[0] <= 32, "a dictionary's indices are too wide")
		indices, dictionary := hybrid{data: data[1:], width: uint(data[0])}, l.dictionary
		return func() grid.Value { return dictionary[indices.next()] }
	}
	next := l.physical(encoding, data[:len(data):len(data)])
	if l.convert == nil {
		return next
	}
	return func() grid.Value { return l.convert(next()) }
}

func (l *leaf) physical(encoding parquet.Encoding, data []byte) func() grid.Value {
	switch encoding {
	case parquet.Encodings.Plain:
		return l.plain(data)
	case byteStreamSplit:
		joined, width := make([]byte, len(data)), l.width()
		for at, n := 0, len(data)/width; at < len(data); at++ {
			joined[at%n*width+at/n] = data[at]
		}
		return l.plain(joined)
	case parquet.Encodings.RLE:
		flags := hybrid{data: data[4:], width: 1}
		return func() grid.Value { return grid.BoolOf(flags.next() != 0) }
	case parquet.Encodings.DeltaBinaryPacked:
		numbers := newDeltas(data)
		if l.PhysicalType() == parquet.Types.Int32 {
			return func() grid.Value { return grid.IntOf(int64(int32(numbers.next()))) }
		}
		return func() grid.Value { return grid.IntOf(numbers.next()) }
	case parquet.Encodings.DeltaLengthByteArray:
		next := deltaLengths(data)
		return func() grid.Value { return textOf(next()) }
	case parquet.Encodings.DeltaByteArray:
		prefixes, last := newDeltas(data), ""
		suffixes := deltaLengths(prefixes.after())
		return func() grid.Value {
			last = last[:int32(prefixes.next())] + string(suffixes())
			return grid.TextOf(last)
		}
	}
	panic("a page has an unknown encoding")
}

func (l *leaf) width() int {
	if l.PhysicalType() == parquet.Types.FixedLenByteArray {
		return l.TypeLength()
	}
	return l.PhysicalType().ByteSize()
}

func (l *leaf) plain(data []byte) func() grid.Value {
	le := binary.LittleEndian
	take := func(n int) (b []byte) { b, data = data[:n], data[n:]; return b }
	switch l.PhysicalType() {
	case parquet.Types.Boolean:
		at := -1
		return func() grid.Value { at++; return grid.BoolOf(data[at/8]>>(at%8)&1 != 0) }
	case parquet.Types.Int32:
		return func() grid.Value { return grid.IntOf(int64(int32(le.Uint32(take(4))))) }
	case parquet.Types.Int64:
		return func() grid.Value { return grid.IntOf(int64(le.Uint64(take(8)))) }
	case parquet.Types.Int96: // nanoseconds, then days
		return func() grid.Value {
			b := take(12)
			return grid.Value{Kind: grid.Time, Int: int64(le.Uint64(b)) + int64(le.Uint32(b[8:]))*86400e9}
		}
	case parquet.Types.Float:
		return func() grid.Value { return grid.FloatOf(float64(math.Float32frombits(le.Uint32(take(4))))) }
	case parquet.Types.Double:
		return func() grid.Value { return grid.FloatOf(math.Float64frombits(le.Uint64(take(8)))) }
	case parquet.Types.ByteArray:
		return func() grid.Value { return textOf(take(int(le.Uint32(take(4))))) }
	}
	return func() grid.Value { return textOf(take(l.width())) }
}

// bitsAt returns width bits of data, from the given one on, least significant first.
func bitsAt(data []byte, bit, width uint) uint64 {
	if at := bit / 8; width <= 56 && at+8 <= uint(len(data)) {
		return binary.LittleEndian.Uint64(data[at:]) >> (bit % 8) & (1<<width - 1)
	}
	var value uint64
	for got := uint(0); got < width; got += 8 - (bit+got)%8 {
		value |= uint64(data[(bit+got)/8]>>((bit+got)%8)) << got
	}
	return value & (1<<width - 1)
}

func uvarint(data []byte) (uint64, []byte) {
	value, n := binary.Uvarint(data)
	must(n > 0, "a page ends early")
	return value, data[n:]
}

func varint(data []byte) (int64, []byte) {
	value, rest := uvarint(data)
	return int64(value>>1) ^ -int64(value&1), rest
}

// hybrid decodes runs that are either one repeated value or packed bits.
type hybrid struct {
	data   []byte // after the run
	packed []byte // from the start of the run, if it is packed
	width  uint
	bit    uint
	left   uint64
	value  uint64
}

func (h *hybrid) next() uint64 {
	for h.left == 0 {
		h.nextRun()
	}
	h.left--
	if h.packed == nil {
		return h.value
	}
	h.bit += h.width
	return bitsAt(h.packed, h.bit-h.width, h.width)
}

func (h *hybrid) nextRun() {
	header, data := uvarint(h.data)
	if header&1 == 0 {
		size := (h.width + 7) / 8
		h.left, h.value, h.packed, h.data = header/2, bitsAt(data, 0, 8*size), nil, data[size:]
		return
	}
	h.left, h.packed, h.bit = header/2*8, data, 0
	h.data = data[min(header/2*uint64(h.width), uint64(len(data))):]
}

// deltas decodes blocks of packed differences.
type deltas struct {
	data, widths, packed []byte
	miniblocks, perMini  uint64
	left, leftInMini     uint64
	bit, width           uint
	value, least         int64
}

func newDeltas(data []byte) *deltas {
	d := &deltas{}
	perBlock, data := uvarint(data)
	d.miniblocks, data = uvarint(data)
	d.left, data = uvarint(data)
	d.value, d.data = varint(data)
	d.perMini = perBlock / d.miniblocks
	must(d.perMini > 0 && d.perMini < 1<<32, "a block of differences has no size")
	return d
}

func (d *deltas) next() int64 {
	must(d.left > 0, "a page ends early")
	value := d.value
	if d.left--; d.left > 0 {
		if d.leftInMini == 0 {
			d.nextMiniblock()
		}
		d.value += d.least + int64(bitsAt(d.packed, d.bit, d.width))
		d.bit, d.leftInMini = d.bit+d.width, d.leftInMini-1
	}
	return value
}

func (d *deltas) nextMiniblock() {
	if len(d.widths) == 0 {
		d.least, d.data = varint(d.data)
		d.widths, d.data = d.data[:d.miniblocks], d.data[d.miniblocks:]
	}
	d.width, d.widths = uint(d.widths[0]), d.widths[1:]
	must(d.width <= 64, "differences are too wide")
	d.packed, d.bit, d.leftInMini = d.data, 0, d.perMini
	d.data = d.data[min(d.perMini*uint64(d.width)/8, uint64(len(d.data))):]
}

// after returns the bytes that follow all the numbers, of which none has been read.
func (d deltas) after() []byte {
	for covered := uint64(1); covered < d.left; covered += d.perMini {
		d.nextMiniblock()
	}
	return d.data
}

func deltaLengths(data []byte) func() []byte {
	lengths := newDeltas(data)
	data = lengths.after()
	return func() (b []byte) {
		n := int32(lengths.next())
		b, data = data[:n], data[n:]
		return b
	}
}
