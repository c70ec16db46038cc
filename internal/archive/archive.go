// Package archive is the container of models and checkpoints: an Arrow IPC file
// of one row, sealed with a checksum of its raw bytes. docs/files.md has the layout.
package archive

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"

	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// Version returns the newest layout of a kind, which is the one that this package writes.
func (k Kind) Version() int {
	if k == Checkpoint {
		return 2
	}
	return 1
}

// The keys of the schema's metadata, and the one column that is a list of text.
const (
	kindKey      = "kind"
	versionKey   = "version"
	labelsColumn = "labels"
)

// A Kind says what an archive holds.
type Kind string

// The kinds. Any other file is Foreign.
const (
	Foreign    Kind = ""
	Model      Kind = "dppfit model"
	Checkpoint Kind = "dppfit checkpoint"
)

// Contents are the columns of an archive. No two may share a name.
type Contents struct {
	Kind    Kind
	Version int // of the layout
	Labels  []string
	Texts   map[string]string
	Arrays  map[string][]float64
}

// New returns empty Contents.
func New(kind Kind) *Contents {
	return &Contents{Kind: kind, Version: kind.Version(), Texts: map[string]string{}, Arrays: map[string][]float64{}}
}

// KindOf returns what the file at path claims to be, even if it is damaged or
// cut short. Whatever is not a readable, regular file is Foreign.
func KindOf(path string) Kind {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return Foreign // a look into a pipe would use it up
	}
	file, err := os.Open(path)
	if err != nil {
		return Foreign
	}
	defer file.Close()
	return claimedKind(io.NewSectionReader(file, 0, info.Size()))
}

// claimedKind looks for a kind in the raw bytes of the schema, since Arrow must
// not parse a file that has not been verified. There is a schema at each end, so
// a model with one of them damaged is not taken for data.
func claimedKind(file *io.SectionReader) Kind {
	var head [16]byte // the magic, padding, a marker, and the length of the schema
	if _, err := file.ReadAt(head[:], 0); err == nil && bytes.HasPrefix(head[:], ipc.Magic) {
		if kind := kindIn(file, int64(len(head)), binary.LittleEndian.Uint32(head[12:])); kind != Foreign {
			return kind
		}
	}
	var trailer [trailerSize]byte
	end := file.Size() - int64(trailerSize)
	if _, err := file.ReadAt(trailer[:], end); err != nil || !bytes.HasSuffix(trailer[:], ipc.Magic) {
		return Foreign
	}
	length := binary.LittleEndian.Uint32(trailer[:])
	return kindIn(file, end-int64(length), length)
}

func kindIn(file io.ReaderAt, at int64, length uint32) Kind {
	const maxSchema = 1 << 20
	schema := make([]byte, min(length, maxSchema))
	n, _ := file.ReadAt(schema, at)
	for _, kind := range []Kind{Model, Checkpoint} {
		// A string in a schema has its length before it.
		if bytes.Contains(schema[:n], append(binary.LittleEndian.AppendUint32(nil, uint32(len(kind))), kind...)) {
			return kind
		}
	}
	return Foreign
}
