package columnar

import (
	"bytes"
	"context"
	"io"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// Parquet's footer and the headers of its pages are Thrift structs.

func compactProtocol(r io.Reader, size int64) thrift.TProtocol {
	limit := &thrift.TConfiguration{MaxMessageSize: int32(max(1, min(size, 1<<28)))}
	return thrift.NewTCompactProtocolConf(&thrift.StreamTransport{Reader: r}, limit)
}

// readNumbers reads the integers and booleans of a struct and of those just inside it.
func readNumbers(p thrift.TProtocol, numbers map[int]int64, base int) {
	ctx := context.Background()
	_, err := p.ReadStructBegin(ctx)
	for check(err); ; check(err) {
		var kind thrift.TType
		var id int16
		_, kind, id, err = p.ReadFieldBegin(ctx)
		check(err)
		switch field := base + int(id); {
		case kind == thrift.STOP:
			check(p.ReadStructEnd(ctx))
			return
		case kind == thrift.I32:
			var n int32
			n, err = p.ReadI32(ctx)
			numbers[field] = int64(n)
		case kind == thrift.BOOL:
			var b bool
			b, err = p.ReadBool(ctx)
			numbers[field] = grid.BoolOf(b).Int
		case kind == thrift.STRUCT && base == 0 && id > 0:
			readNumbers(p, numbers, 10*field)
		default:
			err = p.Skip(ctx, kind)
		}
	}
}

// Fields of parquet.thrift's FileMetaData and SchemaElement.
const fileSchema, elementChildren = 2, 5

// checkParquetFooter walks a footer, to see that its lists are as long as they
// say before Arrow allocates them.
func checkParquetFooter(footer []byte) {
	ctx, p := context.Background(), compactProtocol(bytes.NewReader(footer), int64(len(footer)))
	_, err := p.ReadStructBegin(ctx)
	check(err)
	for {
		_, kind, id, err := p.ReadFieldBegin(ctx)
		switch check(err); {
		case kind == thrift.STOP:
			return
		case id == fileSchema:
			checkParquetSchema(p)
		default:
			check(p.Skip(ctx, kind))
		}
	}
}

// checkParquetSchema reads a tree that is listed depth first.
func checkParquetSchema(p thrift.TProtocol) {
	_, left, err := p.ReadListBegin(context.Background())
	check(err)
	var element func(depth int)
	element = func(depth int) {
		left--
		must(left >= 0 && depth <= grid.MaxNesting, "its schema is incomplete, or nested too deeply")
		numbers := map[int]int64{}
		readNumbers(p, numbers, 0)
		for range numbers[elementChildren] {
			element(depth + 1)
		}
	}
	element(0)
	must(left == 0, "its schema has a part that belongs nowhere")
}
