package columnar

import (
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// Arrow's reader allocates whatever lengths its metadata declares. These checks
// come first. The numbers are from Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerBatches    = 1, 2, 3
	messageKind, messageHeader, messageBodyLength      = 1, 2, 3
	schemaMessage, dictionaryMessage, batchMessage     = 1, 2, 3
	schemaFields, schemaMetadata                       = 1, 2
	fieldKind, fieldType, fieldChildren, fieldMetadata = 2, 3, 5, 6
	intType, boolType, decimalType, unionType          = 2, 6, 7, 14
	intWidth, decimalWidth, unionCodes                 = 0, 2, 1
	dictionaryBatch                                    = 1
	batchBuffers, batchVariadicCounts                  = 2, 4
	blockSize                                          = 24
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

func checkFooter(f File, b []byte) (unread map[int]bool) {
	footer := rootOf(b)
	for _, at := range append(footer.vector(footerDictionaries, blockSize), footer.vector(footerBatches, blockSize)...) {
		offset, metaLength, bodyLength := footer.GetInt64(at), int64(footer.GetInt32(at+8)), footer.GetInt64(at+16)
		meta := bytesAt(f, offset, metaLength)
		if binary.LittleEndian.Uint32(meta) == continuation {
			meta = meta[4:]
		}
		checkMessage(meta[4:])
		must(bodyLength >= 0 && bodyLength <= f.Size()-offset-metaLength, "a batch lies beyond its end")
	}
	return checkSchema(footer.child(footerSchema))
}

func checkMessage(b []byte) (bodyLength int64, unread map[int]bool) {
	message := rootOf(b)
	switch header := message.child(messageHeader); message.GetByteSlot(slot(messageKind), 0) {
	case schemaMessage:
		unread = checkSchema(header)
	case dictionaryMessage:
		checkBatch(header.child(dictionaryBatch))
	case batchMessage:
		checkBatch(header)
	default:
		panic("a message is of an unknown kind")
	}
	return message.GetInt64Slot(slot(messageBodyLength), 0), unread
}

func checkBatch(batch table) {
	buffers := len(batch.vector(batchBuffers, 16))
	for _, at := range batch.vector(batchVariadicCounts, 8) {
		must(batch.GetUint64(at) <= uint64(buffers), "a column has more buffers than its batch")
	}
}

// checkSchema also returns the columns that hold a narrow decimal or an integer
// of 128 bits. Arrow v17 refuses a schema with one, so they are retyped as
// booleans, which have as many buffers, and must not be read.
func checkSchema(schema table) (unread map[int]bool) {
	unread = map[int]bool{}
	room := len(schema.Bytes) // fields that share children could otherwise multiply
	var checkField func(field table, column, depth int)
	checkField = func(field table, column, depth int) {
		room -= 4 * (1 + len(field.vector(fieldMetadata, 4)))
		must(depth <= grid.MaxNesting && room > 0, "its schema is nested too deeply")
		switch kind := field.GetByteSlot(slot(fieldKind), 0); {
		case kind == decimalType && field.child(fieldType).GetInt32Slot(slot(decimalWidth), 128) < 128,
			kind == intType && field.child(fieldType).GetInt32Slot(slot(intWidth), 0) > 64:
			unread[column] = field.MutateByteSlot(slot(fieldKind), boolType)
		case kind == unionType:
			field.child(fieldType).vector(unionCodes, 4)
		}
		for _, at := range field.vector(fieldChildren, 4) {
			checkField(field.follow(at), column, depth+1)
		}
	}
	schema.vector(schemaMetadata, 4)
	for column, at := range schema.vector(schemaFields, 4) {
		checkField(schema.follow(at), column, 1)
	}
	return unread
}
