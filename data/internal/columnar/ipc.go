package columnar

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/dppfit/dppfit/data/internal/grid"
)

const continuation = 0xFFFFFFFF

// OpenArrowFile starts to read Arrow's file format, which is also Feather's.
func OpenArrowFile(f File) (_ *grid.Table, err error) {
	defer guard(&err)
	const tailSize = 4 + int64(len("ARROW1"))
	if f.Size() < 2*tailSize || string(bytesAt(f, f.Size()-tailSize+4, tailSize-4)) != "ARROW1" {
		return nil, errTruncated
	}
	length := int64(binary.LittleEndian.Uint32(bytesAt(f, f.Size()-tailSize, 4)))
	patched := withFooter{File: f, at: f.Size() - tailSize - length}
	patched.footer = bytesAt(f, patched.at, length)
	var c checker
	c.footer(f, patched.footer)
	reader := checked(ipc.NewFileReader(patched, ipc.WithAllocator(&boundedAllocator{stored: f.Size()})))
	batch := 0
	return newBatches(reader.Schema(), c.scales, func() (arrow.Record, error) {
		if batch == reader.NumRecords() {
			return nil, io.EOF
		}
		batch++
		return checked(reader.Record(batch - 1)), nil
	}), nil
}

// withFooter is a file whose footer is the one that was checked, and perhaps retyped.
type withFooter struct {
	File
	at     int64
	footer []byte
}

func (f withFooter) ReadAt(p []byte, offset int64) (int, error) {
	if offset == f.at && len(p) == len(f.footer) {
		return copy(p, f.footer), nil
	}
	return f.File.ReadAt(p, offset)
}

// OpenArrowStream starts to read Arrow's stream format.
func OpenArrowStream(r io.Reader) (_ *grid.Table, err error) {
	defer guard(&err)
	in := &messages{source: r}
	reader, err := ipc.NewReaderFromMessageReader(in, ipc.WithAllocator(&in.allocator))
	if in.err != nil {
		return nil, in.err
	}
	check(err)
	return newBatches(reader.Schema(), in.scales, func() (arrow.Record, error) {
		more := reader.Next()
		if !more {
			return nil, cmp.Or(in.err, damaged(reader.Err()))
		}
		return reader.Record(), nil
	}), nil
}

// messages frames a stream. Arrow's own framing takes a cut for the end.
type messages struct {
	source    io.Reader
	allocator boundedAllocator
	checker
	err error // io.EOF only after the end marker
}

func (*messages) Retain()  {}
func (*messages) Release() {}

func (m *messages) Message() (*ipc.Message, error) {
	message, err := m.read()
	m.err = err
	return message, err
}

func (m *messages) read() (_ *ipc.Message, err error) {
	defer guard(&err)
	length := binary.LittleEndian.Uint32(m.take(4))
	if length == continuation {
		length = binary.LittleEndian.Uint32(m.take(4))
	}
	if length == 0 {
		_, err := io.ReadFull(m.source, make([]byte, 1))
		if !errors.Is(err, io.EOF) {
			return nil, errors.New("more follows the end of the Arrow stream; pass streams as separate files")
		}
		return nil, io.EOF
	}
	meta := m.take(int64(length))
	_, bodyLength := m.message(meta)
	body := m.take(bodyLength)
	m.allocator.stored = bodyLength
	return ipc.NewMessage(memory.NewBufferBytes(meta), memory.NewBufferBytes(body)), nil
}

// take reads n bytes, into memory that grows only as they arrive.
func (m *messages) take(n int64) []byte {
	must(n >= 0, "a message has a negative length")
	const trusted = 16 << 20 // bytes that are allocated on a message's word
	buf := bytes.NewBuffer(make([]byte, 0, min(n, trusted)+bytes.MinRead))
	_, err := io.CopyN(buf, m.source, n)
	if errors.Is(err, io.EOF) {
		panic(failure{errTruncated})
	} else if err != nil {
		panic(failure{err})
	}
	return buf.Bytes()
}

// A boundedAllocator refuses buffers that the stored bytes could not plausibly expand to.
type boundedAllocator struct {
	memory.GoAllocator
	stored int64
}

func (a *boundedAllocator) Allocate(size int) []byte {
	checkExpansion(a.stored, int64(size))
	return a.GoAllocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, b []byte) []byte {
	grown := a.Allocate(size)
	copy(grown, b)
	return grown
}
