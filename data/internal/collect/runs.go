package collect

import (
	"context"
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// A run is neighbouring rows that share an id.
type run struct {
	id        id
	weight    float64
	row, file int
	items     []int32
}

// A runLog keeps runs in their order, and can tell whether an id has more than one.
// Its memory hardly grows, since all that it keeps goes through a spool.
type runLog struct {
	spool  spool
	count  int
	runs   stream
	hashes [hashParts]stream // of the ids, in parts that are checked one at a time
}

const (
	hashParts  = 256
	blockBytes = 16 << 10 // so the streams' open blocks take 4 MB together
)

// A stream is records, none of which is split between blocks.
type stream struct {
	blocks []block
	open   []byte
}

func (s *stream) endRecord(to *spool) {
	if len(s.open) >= blockBytes {
		s.blocks, s.open = append(s.blocks, to.put(s.open)), s.open[:0]
	}
}

func (s *stream) each(ctx context.Context, from *spool, visit func([]byte) error) error {
	for _, b := range append(slices.Clip(s.blocks), block{held: s.open}) {
		records, err := from.get(b)
		if err == nil {
			err = visit(records)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var hashSeed = maphash.MakeSeed()

func (l *runLog) add(r *run) {
	b := l.runs.open
	for _, n := range [...]uint64{uint64(r.id.key.Int), bits.ReverseBytes64(math.Float64bits(r.weight)), uint64(r.row), uint64(r.file), uint64(len(r.items))} {
		b = binary.AppendUvarint(b, n)
	}
	for _, i := range r.items {
		b = binary.AppendUvarint(b, uint64(i))
	}
	for _, text := range [...]string{r.id.key.Text, r.id.written} {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	l.runs.open = b
	l.runs.endRecord(&l.spool)

	hash := maphash.Comparable(hashSeed, r.id.key.Int) ^ maphash.String(hashSeed, r.id.key.Text)
	part := &l.hashes[hash%hashParts]
	part.open = binary.LittleEndian.AppendUint64(part.open, hash)
	part.endRecord(&l.spool)
	l.count++
}

func (l *runLog) each(ctx context.Context, visit func(*run) error) error {
	var r run
	return l.runs.each(ctx, &l.spool, func(b []byte) error {
		number := func() uint64 {
			value, n := binary.Uvarint(b)
			b = b[n:]
			return value
		}
		text := func() string {
			n := number()
			s := string(b[:n])
			b = b[n:]
			return s
		}
		for len(b) > 0 {
			r.id.key, r.weight = grid.IntOf(int64(number())), math.Float64frombits(bits.ReverseBytes64(number()))
			r.row, r.file, r.items = int(number()), int(number()), r.items[:0]
			for range number() {
				r.items = append(r.items, int32(number()))
			}
			if key := text(); key != "" {
				r.id.key = grid.TextOf(key)
			}
			r.id.written = text()
			if err := visit(&r); err != nil {
				return err
			}
		}
		return nil
	})
}

// mayRepeat reports whether two runs have ids with the same hash.
func (l *runLog) mayRepeat(ctx context.Context) (bool, error) {
	var hashes []uint64
	for p := range l.hashes {
		hashes = hashes[:0]
		err := l.hashes[p].each(ctx, &l.spool, func(b []byte) error {
			for hash := range slices.Chunk(b, 8) {
				hashes = append(hashes, binary.LittleEndian.Uint64(hash))
			}
			return nil
		})
		slices.Sort(hashes)
		if n := len(hashes); err != nil || len(slices.Compact(hashes)) < n {
			return true, err
		}
	}
	return false, nil
}
