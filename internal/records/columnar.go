package records

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// batchBytes is about how much is held before it is written, as a record batch or a row group.
const batchBytes = 16 << 20

// batcher gathers rows into Arrow records.
type batcher struct {
	builder    *array.RecordBuilder
	held       int
	writeBatch func(arrow.Record) error
	end        func() error

	writing sync.WaitGroup // the batch before
	err     error          // from writing it
}

func newBatcher(columns []Field) *batcher {
	types := map[Type]arrow.DataType{
		Label: arrow.BinaryTypes.String, Labels: arrow.ListOf(arrow.BinaryTypes.String),
		Integer: arrow.PrimitiveTypes.Int64, Number: arrow.PrimitiveTypes.Float64,
	}
	fields := make([]arrow.Field, len(columns))
	for c, column := range columns {
		fields[c] = arrow.Field{Name: column.Name, Type: types[column.Type], Nullable: true}
	}
	return &batcher{builder: array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))}
}

func (b *batcher) write(row []cell) error {
	for c := range row {
		cell := &row[c]
		b.held += 8 + len(cell.label)
		switch column := b.builder.Field(c).(type) {
		case *array.Int64Builder:
			column.Append(int64(cell.integer))
		case *array.Float64Builder:
			column.Append(cell.number)
		case *array.StringBuilder:
			if cell.label == "" {
				column.AppendNull()
			} else {
				column.Append(cell.label)
			}
		case *array.ListBuilder:
			column.Append(true)
			labels := column.ValueBuilder().(*array.StringBuilder)
			for _, label := range cell.labels {
				labels.Append(label)
				b.held += 8 + len(label)
			}
		}
	}
	if b.held < batchBytes {
		return nil
	}
	return b.flush()
}

func (b *batcher) flush() error {
	if b.held == 0 {
		return nil
	}
	b.writing.Wait()
	if b.err != nil {
		return b.err
	}
	record := b.builder.NewRecord()
	b.held = 0
	b.writing.Go(func() { // encoding takes as long as making the next batch
		defer record.Release()
		b.err = b.writeBatch(record)
	})
	return nil
}

func (b *batcher) close() error {
	err := b.flush()
	b.writing.Wait()
	if err := cmp.Or(err, b.err); err != nil {
		return err
	}
	return b.end()
}

// endOfStream must come before the footer, and Arrow v17 leaves it out.
const endOfStream = "\xff\xff\xff\xff\x00\x00\x00\x00"

// newArrow returns an encoder of Arrow's file format.
func newArrow(out *bufio.Writer, columns []Field) (encoder, error) {
	b := newBatcher(columns)
	to := &telling{out: out}
	w, err := ipc.NewFileWriter(to, ipc.WithSchema(b.builder.Schema()))
	if err != nil {
		return nil, err
	}
	b.writeBatch = w.Write
	b.end = func() error {
		if to.at == 0 { // the schema comes with the first batch
			if err := w.Write(b.builder.NewRecord()); err != nil {
				return err
			}
		}
		_, err := to.Write([]byte(endOfStream))
		return errors.Join(err, w.Close())
	}
	return b, nil
}

// telling is a writer for ipc.FileWriter, which seeks only to learn where it is.
type telling struct {
	out *bufio.Writer
	at  int64
}

func (t *telling) Write(p []byte) (int, error) {
	t.at += int64(len(p))
	return t.out.Write(p)
}

func (t *telling) Seek(int64, int) (int64, error) { return t.at, nil }

// newParquet returns an encoder of Parquet, compressed with Snappy.
func newParquet(out *bufio.Writer, columns []Field) encoder {
	properties := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy), parquet.WithStats(false)}
	nodes := make(schema.FieldList, len(columns))
	for c, column := range columns {
		nodes[c] = parquetNode(column)
		if column.Type == Number {
			properties = append(properties, parquet.WithDictionaryFor(column.Name, false))
		}
	}
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1))
	w := file.NewParquetWriter(out, root, file.WithWriterProps(parquet.NewWriterProperties(properties...)))
	b := newBatcher(columns)
	b.writeBatch = func(record arrow.Record) (err error) {
		defer flushOnPanic(out, &err)
		group := w.AppendRowGroup()
		for _, values := range record.Columns() {
			column, err := group.NextColumn()
			if err != nil {
				return err
			}
			if err := errors.Join(writeColumn(column, values), column.Close()); err != nil {
				return err
			}
		}
		return group.Close()
	}
	b.end = func() (err error) {
		defer flushOnPanic(out, &err)
		return w.Close()
	}
	return b
}

// flushOnPanic recovers the error of a failed write, for which Arrow's Parquet writer panics.
func flushOnPanic(out *bufio.Writer, err *error) {
	if cause := recover(); cause != nil {
		*err = cmp.Or(out.Flush(), fmt.Errorf("writing Parquet: %v", cause))
	}
}

func parquetNode(column Field) schema.Node {
	optional, required := parquet.Repetitions.Optional, parquet.Repetitions.Required
	text := func(name string) schema.Node {
		return schema.MustPrimitive(schema.NewPrimitiveNodeLogical(name, optional, schema.StringLogicalType{}, parquet.Types.ByteArray, -1, -1))
	}
	switch column.Type {
	case Integer:
		return schema.NewInt64Node(column.Name, required, -1)
	case Number:
		return schema.NewFloat64Node(column.Name, required, -1)
	case Labels:
		return schema.MustGroup(schema.ListOfWithName(column.Name, text("element"), required, -1))
	}
	return text(column.Name)
}

func writeColumn(column file.ColumnChunkWriter, values arrow.Array) (err error) {
	switch a := values.(type) {
	case *array.Int64:
		_, err = column.(*file.Int64ColumnChunkWriter).WriteBatch(a.Int64Values(), nil, nil)
	case *array.Float64:
		_, err = column.(*file.Float64ColumnChunkWriter).WriteBatch(a.Float64Values(), nil, nil)
	case *array.String:
		definitions := make([]int16, a.Len())
		for i := range definitions {
			if a.IsValid(i) {
				definitions[i] = 1
			}
		}
		_, err = column.(*file.ByteArrayColumnChunkWriter).WriteBatch(byteArrays(a), definitions, nil)
	case *array.List:
		labels := a.ListValues().(*array.String)
		definitions, repetitions := make([]int16, 0, a.Len()+labels.Len()), make([]int16, 0, a.Len()+labels.Len())
		for i := range a.Len() {
			start, end := a.ValueOffsets(i)
			definitions, repetitions = append(definitions, int16(min(1, end-start))*2), append(repetitions, 0)
			for range end - start - 1 {
				definitions, repetitions = append(definitions, 2), append(repetitions, 1)
			}
		}
		_, err = column.(*file.ByteArrayColumnChunkWriter).WriteBatch(byteArrays(labels), definitions, repetitions)
	}
	return err
}

func byteArrays(a *array.String) []parquet.ByteArray {
	values := make([]parquet.ByteArray, 0, a.Len())
	if a.Len() == 0 {
		return values
	}
	bytes, offsets := a.ValueBytes(), a.ValueOffsets()
	for i := range a.Len() {
		if a.IsValid(i) {
			values = append(values, bytes[offsets[i]:offsets[i+1]])
		}
	}
	return values
}
