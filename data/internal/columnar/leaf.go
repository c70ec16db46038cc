package columnar

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// A leaf is a Parquet column, and the place reached in it.
type leaf struct {
	*schema.Column
	// The definition levels of a list that is empty, and of a value that is there.
	empty, present int16
	unreadable     string                      // what the column holds, if that cannot be read
	convert        func(grid.Value) grid.Value // from the physical type to the logical, or nil

	unread                   int64  // levels of this row group after the batch
	decode                   func() // reads the next batch
	definitions, repetitions []int16
	values                   []grid.Value
	level, value             int // the next of each in the batch
}

// batchLevels keeps the batches of a wide table in the processor's cache together.
const batchLevels = 512

// start moves to the column's part of a row group.
func (l *leaf) start(f File, meta *metadata.ColumnChunkMetaData) {
	source := &pages{source: f, column: l.Column, meta: meta, offset: meta.DataPageOffset(), unread: meta.NumValues()}
	if at := meta.DictionaryPageOffset(); meta.HasDictionaryPage() && at > 0 && at < source.offset {
		source.offset = at
	}
	node := l.SchemaNode().(*schema.PrimitiveNode)
	if l.PhysicalType() == parquet.Types.FixedLenByteArray { // see decodable
		node = schema.NewByteArrayNode(l.Name(), parquet.Repetitions.Optional, -1)
	}
	column := schema.NewColumn(node, l.present, l.MaxRepetitionLevel())
	l.unread = meta.NumValues()
	switch r := file.NewColumnReader(column, source, &boundedAllocator{stored: f.Size()}, nil).(type) {
	case *file.BooleanColumnChunkReader:
		l.decode = decoder(l, r.ReadBatch, grid.BoolOf)
	case *file.Int32ColumnChunkReader:
		l.decode = decoder(l, r.ReadBatch, func(i int32) grid.Value { return grid.IntOf(int64(i)) })
	case *file.Int64ColumnChunkReader:
		l.decode = decoder(l, r.ReadBatch, grid.IntOf)
	case *file.Int96ColumnChunkReader:
		l.decode = decoder(l, r.ReadBatch, int96Of)
	case *file.Float32ColumnChunkReader:
		l.decode = decoder(l, r.ReadBatch, func(x float32) grid.Value { return grid.FloatOf(float64(x)) })
	case *file.Float64ColumnChunkReader:
		l.decode = decoder(l, r.ReadBatch, grid.FloatOf)
	case *file.ByteArrayColumnChunkReader:
		l.decode = decoder(l, r.ReadBatch, func(b parquet.ByteArray) grid.Value { return textOf(b) })
	}
}

// int96Of returns a time as Spark stores it: the nanoseconds of the day, and then the Julian day.
func int96Of(t parquet.Int96) grid.Value {
	const julian1970 = 2440588
	v := grid.TimeOf(int64(int32(binary.LittleEndian.Uint32(t[8:])))-julian1970, day)
	v.Int += int64(binary.LittleEndian.Uint64(t[:]))
	return v
}

func decoder[T any](l *leaf, read func(int64, []T, []int16, []int16) (int64, int, error), valueOf func(T) grid.Value) func() {
	n := max(0, min(batchLevels, l.unread))
	stored, values, definitions, repetitions := make([]T, n), make([]grid.Value, n), make([]int16, n), make([]int16, n)
	return func() {
		wanted := min(n, l.unread)
		levels, count, err := read(wanted, stored, definitions, repetitions)
		check(err)
		must(levels == wanted && levels > 0, "a column is shorter than its row group")
		for i, v := range stored[:count] {
			values[i] = valueOf(v)
		}
		for i := 0; l.convert != nil && i < count; i++ {
			values[i] = l.convert(values[i])
		}
		l.definitions, l.repetitions, l.values = definitions[:levels], repetitions[:levels], values[:count]
		l.unread, l.level, l.value = l.unread-levels, 0, 0
	}
}

func (l *leaf) ended() bool { return l.level == len(l.definitions) && l.unread == 0 }

// advance makes sure that the batch holds the next level.
func (l *leaf) advance() {
	if l.level == len(l.definitions) {
		l.decode()
	}
}

// take returns the value at the next level, which may be null.
func (l *leaf) take() grid.Value {
	l.level++
	if l.definitions[l.level-1] != l.present {
		return grid.Value{}
	}
	l.value++
	return l.values[l.value-1]
}

// list reads levels up to the one that starts the next row, or until the list is beyond the limit.
func (l *leaf) list(cell *grid.Cell) {
	must(l.repetitions[l.level] == 0, "a column starts inside a list")
	cell.Kind, cell.Items = grid.List, cell.Items[:0]
	if level := l.definitions[l.level]; level <= l.empty {
		if level < l.empty {
			cell.Kind = grid.Null
		}
		l.level++
		return
	}
	items := cell.Items
	items = append(items, l.take())
	for len(items) <= grid.MaxCells && !l.ended() {
		l.advance()
		if l.repetitions[l.level] == 0 {
			break
		}
		items = append(items, l.take())
	}
	cell.Items = items
}
