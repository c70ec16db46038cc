package columnar

import (
	"encoding/binary"
	"fmt"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// Arrow's reader allocates whatever lengths its metadata declares. These checks
// come first. The numbers are from Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerBatches = 1, 2, 3
	blockSize                                       = 24
	messageKind, messageHeader, messageBodyLength   = 1, 2, 3
	schemaMessage, dictionaryMessage, batchMessage  = 1, 2, 3
	dictionaryID, dictionaryBatch                   = 0, 1
	batchBuffers, batchVariadicCounts               = 2, 4

	schemaOrder, schemaFields, schemaMetadata = 0, 1, 2
	fieldKind, fieldType, fieldDictionary     = 2, 3, 4
	fieldChildren, fieldMetadata              = 5, 6
	intType, decimalType, structType          = 2, 7, 13
	unionType, fixedBinaryType                = 14, 15
	binaryViewType, stringViewType            = 23, 24
	intWidth, fixedWidth, unionCodes          = 0, 0, 1
	decimalScale, decimalWidth                = 1, 2
)

type table struct{ *flatbuffers.Table }

func rootOf(b []byte) table {
	return table{&flatbuffers.Table{Bytes: b, Pos: flatbuffers.GetUOffsetT(b)}}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

// follow returns the table that an offset at the position points to.
func (t table) follow(position flatbuffers.UOffsetT) table {
	return table{&flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

func (t table) child(field int) table {
	offset := t.Offset(slot(field))
	must(offset != 0, "its metadata lacks a part")
	return t.follow(t.Pos + flatbuffers.UOffsetT(offset))
}

// vector returns the position of each element.
func (t table) vector(field, size int) []flatbuffers.UOffsetT {
	offset := flatbuffers.UOffsetT(t.Offset(slot(field)))
	if offset == 0 {
		return nil
	}
	start, n := t.Vector(offset), t.VectorLen(offset)
	must(int(start)+n*size <= len(t.Bytes), "its metadata is longer than it has room for")
	positions := make([]flatbuffers.UOffsetT, n)
	for i := range positions {
		positions[i] = start + flatbuffers.UOffsetT(i*size)
	}
	return positions
}

// A checker checks messages against the schema, which it must see first.
type checker struct {
	// scales holds, by its path, the scale of each narrow decimal and each integer of 128 bits.
	// Arrow v17 refuses a schema with one, so they are retyped as fixed binary.
	scales       map[string]int32
	views        int            // fields of a batch that have a variable number of buffers
	dictionaries map[int64]*int // the same for each dictionary
	loaded       int            // dictionaries so far
	room         int            // bytes of the schema left, since fields that share children could multiply
}

func (c *checker) footer(f File, b []byte) {
	footer := rootOf(b)
	c.schema(footer.child(footerSchema))
	for _, blocks := range []int{footerDictionaries, footerBatches} {
		for _, at := range footer.vector(blocks, blockSize) {
			offset, metaLength, bodyLength := footer.GetInt64(at), int64(footer.GetInt32(at+8)), footer.GetInt64(at+16)
			meta := bytesAt(f, offset, metaLength)
			if binary.LittleEndian.Uint32(meta) == continuation {
				meta = meta[4:]
			}
			kind, _ := c.message(meta[4:])
			must((kind == dictionaryMessage) == (blocks == footerDictionaries), "a block is of the wrong kind")
			must(bodyLength >= 0 && bodyLength <= f.Size()-offset-metaLength, "a batch lies beyond its end")
		}
	}
}

func (c *checker) message(b []byte) (kind byte, bodyLength int64) {
	message := rootOf(b)
	kind = message.GetByteSlot(slot(messageKind), 0)
	must((kind == schemaMessage) == (c.scales == nil), "it has no schema, or two")
	switch header := message.child(messageHeader); kind {
	case schemaMessage:
		c.schema(header)
	case dictionaryMessage:
		views := c.dictionaries[header.GetInt64Slot(slot(dictionaryID), 0)]
		must(views != nil, "a dictionary belongs to no column")
		checkBatch(header.child(dictionaryBatch), *views)
		c.loaded++
	case batchMessage:
		must(c.loaded >= len(c.dictionaries), "a dictionary is missing")
		checkBatch(header, c.views)
	default:
		panic("a message is of an unknown kind")
	}
	return kind, message.GetInt64Slot(slot(messageBodyLength), 0)
}

func checkBatch(batch table, views int) {
	buffers, counts := batch.vector(batchBuffers, 16), batch.vector(batchVariadicCounts, 8)
	must(len(counts) >= views, "a column has no count of its buffers")
	for _, at := range counts {
		must(batch.GetUint64(at) <= uint64(len(buffers)), "a column has more buffers than its batch")
	}
}

func (c *checker) schema(schema table) {
	c.scales, c.dictionaries, c.room = map[string]int32{}, map[int64]*int{}, len(schema.Bytes)
	schema.vector(schemaMetadata, 4)
	if schema.GetInt16Slot(slot(schemaOrder), 0) != 0 {
		unsupported("big-endian numbers")
	}
	for column, at := range schema.vector(schemaFields, 4) {
		c.field(schema.follow(at), []int{column}, 1, &c.views)
	}
}

func (c *checker) field(field table, path []int, depth int, views *int) {
	c.room -= 4 * (1 + len(field.vector(fieldMetadata, 4)))
	must(depth <= grid.MaxNesting && c.room > 0, "its schema is nested too deeply")
	if field.Offset(slot(fieldDictionary)) != 0 {
		views = new(int)
		c.dictionaries[field.child(fieldDictionary).GetInt64Slot(slot(dictionaryID), 0)] = views
	}
	kind := field.GetByteSlot(slot(fieldKind), 0)
	number := func(of int, otherwise int32) int32 { return field.child(fieldType).GetInt32Slot(slot(of), otherwise) }
	retype := func(bits, scale int32) {
		c.scales[fmt.Sprint(path)] = scale
		field.MutateByteSlot(slot(fieldKind), fixedBinaryType)
		field.child(fieldType).MutateInt32Slot(slot(fixedWidth), bits/8)
	}
	switch {
	case kind == decimalType && number(decimalWidth, 128) < 128:
		retype(number(decimalWidth, 0), number(decimalScale, 0))
	case kind == intType && number(intWidth, 0) > 64:
		retype(number(intWidth, 0), 0)
	case kind == unionType:
		field.child(fieldType).vector(unionCodes, 4)
	case kind == binaryViewType || kind == stringViewType:
		*views++
	}
	for f, at := range field.vector(fieldChildren, 4) {
		inner := path
		if kind == structType {
			inner = append(slices.Clip(path), f)
		}
		c.field(field.follow(at), inner, depth+1, views)
	}
}
