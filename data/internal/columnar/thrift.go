package columnar

import (
	"bytes"
	"context"
	"io"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// Parquet's footer and the headers of its pages are Thrift structs.

// maxMessage bounds a string or a list in the largest footer.
const maxMessage = 1 << 28

func compactProtocol(r io.Reader, size int64) thrift.TProtocol {
	limit := &thrift.TConfiguration{MaxMessageSize: int32(max(1, min(size, maxMessage)))}
	return thrift.NewTCompactProtocolConf(&thrift.StreamTransport{Reader: r}, limit)
}

// eachField calls read at each field of a struct.
func eachField(p thrift.TProtocol, read func(id int, kind thrift.TType)) {
	checked(p.ReadStructBegin(background))
	for {
		_, kind, id, err := p.ReadFieldBegin(background)
		check(err)
		if kind == thrift.STOP {
			break
		}
		read(int(id), kind)
	}
	check(p.ReadStructEnd(background))
}

var background = context.Background()

// readNumbers reads the integers and booleans of a struct and of those just inside it.
// The fields of an inner struct are numbered ten times its own field plus theirs.
func readNumbers(p thrift.TProtocol, numbers map[int]int64, base int) {
	eachField(p, func(id int, kind thrift.TType) {
		switch {
		case kind == thrift.I32:
			numbers[base+id] = int64(checked(p.ReadI32(background)))
		case kind == thrift.BOOL:
			numbers[base+id] = grid.BoolOf(checked(p.ReadBool(background))).Int
		case kind == thrift.STRUCT && base == 0 && id > 0:
			readNumbers(p, numbers, 10*id)
		default:
			check(p.Skip(background, kind))
		}
	})
}

// Fields of parquet.thrift's FileMetaData and SchemaElement.
const fileSchema, elementChildren = 2, 5

// checkParquetFooter walks a footer, to see that its lists are as long as they
// say before Arrow allocates them.
func checkParquetFooter(footer []byte) {
	p := compactProtocol(bytes.NewReader(footer), int64(len(footer)))
	eachField(p, func(id int, kind thrift.TType) {
		if id == fileSchema {
			checkParquetSchema(p)
		} else {
			check(p.Skip(background, kind))
		}
	})
}

// checkParquetSchema reads a tree that is listed depth first.
func checkParquetSchema(p thrift.TProtocol) {
	_, left, err := p.ReadListBegin(background)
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
