package columnar

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// batches reads Arrow records. Like Parquet's, its columns are the leaves of the schema.
type batches struct {
	next    func() (arrow.Record, error)
	columns []grid.Column
	paths   [][]int          // to each leaf: the column, then the field of each struct on the way
	scales  map[string]int32 // see checker
	record  arrow.Record
	cells   []cells
	at      int
	row     grid.Row
}

// cells is a leaf of one record.
type cells struct {
	list  func(i int) (start, end int64, valid bool) // nil for a scalar
	value func(i int) grid.Value
}

// FromRecords starts to read records that are in memory, and have one schema.
func FromRecords(records []arrow.Record) *grid.Table {
	schema := records[0].Schema()
	return newBatches(schema, nil, func() (arrow.Record, error) {
		if len(records) == 0 {
			return nil, io.EOF
		}
		record := records[0]
		records = records[1:]
		if !record.Schema().Equal(schema) {
			return nil, errors.New("they have different schemas")
		}
		return record, nil
	})
}

func newBatches(schema *arrow.Schema, scales map[string]int32, next func() (arrow.Record, error)) *grid.Table {
	b := &batches{next: next, scales: scales, columns: []grid.Column{}}
	for c, field := range schema.Fields() {
		b.addLeaves(grid.Column{Name: field.Name}, field.Type, []int{c})
	}
	b.row.Cells, b.cells = make([]grid.Cell, len(b.columns)), make([]cells, len(b.columns))
	return &grid.Table{Reader: b, Format: "Arrow"}
}

func (b *batches) addLeaves(column grid.Column, of arrow.DataType, path []int) {
	switch t := of.(type) {
	case arrow.ExtensionType:
		b.addLeaves(column, t.StorageType(), path)
	case *arrow.StructType:
		for f, field := range t.Fields() {
			inner := column
			inner.Name += "." + field.Name
			b.addLeaves(inner, field.Type, append(path[:len(path):len(path)], f))
		}
	case arrow.ListLikeType:
		column.Aside = column.Aside || t.ID() == arrow.MAP
		if column.Kind == grid.Null {
			column.Kind = grid.List
		} else {
			column.Kind = grid.Other
		}
		b.addLeaves(column, t.Elem(), path)
	default:
		b.columns, b.paths = append(b.columns, column), append(b.paths, path)
	}
}

func (b *batches) Columns() []grid.Column { return b.columns }

func (b *batches) Next(wanted []int) (_ *grid.Row, err error) {
	defer guard(&err)
	for b.record == nil || b.at == int(b.record.NumRows()) {
		b.record, err = b.next()
		if err != nil {
			return nil, err
		}
		b.at = 0
		for _, c := range wanted {
			b.cells[c] = cells{value: func(int) grid.Value { return grid.Value{Kind: grid.Other, Text: nestedLists} }}
			if column := b.record.Column(b.paths[c][0]); b.columns[c].Kind != grid.Other {
				must(column.Len() == int(b.record.NumRows()) && column.Len() >= 0, "its columns differ in length")
				b.cells[c] = leafOf(column, b.paths[c][1:], b.binary(c))
			}
		}
	}
	b.row.Number++
	for _, c := range wanted {
		from, cell := b.cells[c], &b.row.Cells[c]
		if from.list == nil {
			cell.Value = from.value(b.at)
			continue
		}
		cell.Kind, cell.Items = grid.Null, cell.Items[:0]
		if start, end, valid := from.list(b.at); valid {
			must(start <= end, "a list ends before it starts")
			if end-start > grid.MaxCells {
				return nil, fmt.Errorf("row %d: %w", b.row.Number, grid.ErrTooWide)
			}
			cell.Kind = grid.List
			for i := start; i < end; i++ {
				cell.Items = append(cell.Items, from.value(int(i)))
			}
		}
	}
	b.at++
	return &b.row, nil
}

// binary returns the meaning of a column's bytes.
func (b *batches) binary(c int) func([]byte) grid.Value {
	scale, retyped := b.scales[fmt.Sprint(b.paths[c])]
	if !retyped {
		return func(stored []byte) grid.Value { return binaryOf(textOf(stored)) }
	}
	return func(stored []byte) grid.Value {
		reversed := slices.Clone(stored)
		slices.Reverse(reversed)
		return decimalOf(signedOf(reversed), scale)
	}
}

func leafOf(of arrow.Array, path []int, binary func([]byte) grid.Value) cells {
	switch a := of.(type) {
	case array.ExtensionArray:
		return leafOf(a.Storage(), path, binary)
	case *array.Struct:
		inner := leafOf(a.Field(path[0]), path[1:], binary)
		if inner.list == nil {
			return cells{value: unlessNull(a, inner.value)}
		}
		return cells{value: inner.value, list: func(i int) (int64, int64, bool) {
			start, end, valid := inner.list(i)
			return start, end, valid && a.IsValid(i)
		}}
	case array.ListLike:
		return cells{value: leafOf(a.ListValues(), path, binary).value, list: func(i int) (start, end int64, valid bool) {
			if a.IsNull(i) {
				return 0, 0, false
			}
			start, end = a.ValueOffsets(i)
			return start, end, true
		}}
	}
	return cells{value: unlessNull(of, valuesOf(of, binary))}
}

func unlessNull(a arrow.Array, value func(int) grid.Value) func(int) grid.Value {
	if len(a.NullBitmapBytes()) == 0 {
		return value
	}
	return func(i int) grid.Value {
		if a.IsNull(i) {
			return grid.Value{}
		}
		return value(i)
	}
}

func valuesOf(of arrow.Array, binary func([]byte) grid.Value) func(int) grid.Value {
	switch a := of.(type) {
	case *array.Null:
		return func(int) grid.Value { return grid.Value{} }
	case *array.Boolean:
		return func(i int) grid.Value { return grid.BoolOf(a.Value(i)) }
	case *array.Int8:
		return integers(a.Int8Values())
	case *array.Int16:
		return integers(a.Int16Values())
	case *array.Int32:
		return integers(a.Int32Values())
	case *array.Int64:
		return integers(a.Int64Values())
	case *array.Uint8:
		return integers(a.Uint8Values())
	case *array.Uint16:
		return integers(a.Uint16Values())
	case *array.Uint32:
		return integers(a.Uint32Values())
	case *array.Uint64:
		return func(i int) grid.Value { return grid.UintOf(a.Value(i)) }
	case *array.Date32:
		return times(a.Date32Values(), day)
	case *array.Date64:
		return times(a.Date64Values(), time.Millisecond)
	case *array.Timestamp:
		return times(a.TimestampValues(), unitOf(a))
	case *array.Time32:
		return times(a.Time32Values(), unitOf(a))
	case *array.Time64:
		return times(a.Time64Values(), unitOf(a))
	case *array.Duration:
		return times(a.DurationValues(), unitOf(a))
	case *array.Float16:
		return func(i int) grid.Value { return halfOf(a.Value(i).Uint16()) }
	case *array.Float32:
		return func(i int) grid.Value { return grid.FloatOf(float64(a.Value(i))) }
	case *array.Float64:
		return func(i int) grid.Value { return grid.FloatOf(a.Value(i)) }
	case *array.Decimal128:
		return func(i int) grid.Value {
			return decimalOf(a.Value(i).BigInt(), a.DataType().(arrow.DecimalType).GetScale())
		}
	case *array.Decimal256:
		return func(i int) grid.Value {
			return decimalOf(a.Value(i).BigInt(), a.DataType().(arrow.DecimalType).GetScale())
		}
	case interface{ Value(int) string }:
		return func(i int) grid.Value { return grid.TextOf(a.Value(i)) }
	case interface{ Value(int) []byte }:
		return func(i int) grid.Value { return binary(a.Value(i)) }
	case *array.Dictionary:
		value := unlessNull(a.Dictionary(), valuesOf(a.Dictionary(), binary))
		return func(i int) grid.Value { return value(a.GetValueIndex(i)) }
	case *array.RunEndEncoded:
		value := unlessNull(a.Values(), valuesOf(a.Values(), binary))
		return func(i int) grid.Value { return value(a.GetPhysicalIndex(i)) }
	}
	other := grid.Value{Kind: grid.Other, Text: "the type " + of.DataType().Name()}
	return func(int) grid.Value { return other }
}

func integers[T ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32](values []T) func(int) grid.Value {
	return func(i int) grid.Value { return grid.IntOf(int64(values[i])) }
}

func times[T ~int32 | ~int64](values []T, unit time.Duration) func(int) grid.Value {
	return func(i int) grid.Value { return grid.TimeOf(int64(values[i]), unit) }
}

func unitOf(a arrow.Array) time.Duration {
	return a.DataType().(arrow.TemporalWithUnit).TimeUnit().Multiplier()
}
