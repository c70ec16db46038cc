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

// Fields of parquet.thrift's FileMetaData, SchemaElement and LogicalType.
const (
	fileSchema                                       = 2
	elementType, elementChildren, elementLogicalType = 1, 5, 10
	lastKnownType                                    = 15 // FLOAT16
	unusedField                                      = 15 // of an element
)

// checkParquetFooter walks a footer, to see that its lists are as long as they say before Arrow
// allocates them. It reports which leaves have a type that Arrow v17 does not know, and hides that type.
func checkParquetFooter(footer []byte) (unknown []bool) {
	w := footerWalk{footer: footer, in: bytes.NewReader(footer)}
	w.p = compactProtocol(w.in, int64(len(footer)))
	eachField(w.p, func(id int, kind thrift.TType) {
		if id != fileSchema {
			check(w.p.Skip(background, kind))
			return
		}
		_, elements, err := w.p.ReadListBegin(background)
		check(err)
		w.left = elements
		w.element(0, false)
		must(w.left == 0, "its schema has a part that belongs nowhere")
	})
	return w.unknown
}

type footerWalk struct {
	footer  []byte
	in      *bytes.Reader
	p       thrift.TProtocol
	left    int // elements of the schema, which is a tree that is listed depth first
	unknown []bool
}

func (w *footerWalk) element(depth int, unknown bool) {
	w.left--
	must(w.left >= 0 && depth <= grid.MaxNesting, "its schema is incomplete, or nested too deeply")
	children, isLeaf := int32(0), false
	eachField(w.p, func(id int, kind thrift.TType) {
		isLeaf = isLeaf || id == elementType
		switch id {
		case elementChildren:
			children = checked(w.p.ReadI32(background))
		case elementLogicalType:
			known := w.logicalType()
			unknown = unknown || !known
		default:
			check(w.p.Skip(background, kind))
		}
	})
	if children == 0 && isLeaf {
		w.unknown = append(w.unknown, unknown)
	}
	for range children {
		w.element(depth+1, unknown)
	}
}

// logicalType reads an element's last field. If the type is unknown, it gives the field a number that Arrow passes over.
func (w *footerWalk) logicalType() (known bool) {
	header := &w.footer[len(w.footer)-w.in.Len()-1] // the step from the field before, above the kind
	eachField(w.p, func(id int, kind thrift.TType) {
		known = id <= lastKnownType
		check(w.p.Skip(background, kind))
	})
	if !known {
		*header += (unusedField - elementLogicalType) << 4
	}
	return known
}
