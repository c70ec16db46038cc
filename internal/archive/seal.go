package archive

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// An Arrow file is a stream, a footer that indexes it, and a trailer: the
// footer's length and the magic. Readers find the footer from the end, so they
// never see the seal, which lies just before it. The seal is the CRC-32 of all
// the other bytes, as a little-endian number of eight bytes.
const (
	sealSize    = 8
	trailerSize = 4 + len("ARROW1")
	endOfStream = "\xff\xff\xff\xff\x00\x00\x00\x00"
)

// A sealer passes an Arrow file on, and puts the seal in its place.
type sealer struct {
	out     io.Writer
	sum     uint32
	written int64
	closing bool   // the rest of the file is to be held back
	footer  []byte // what was held back
	err     error  // why out failed
}

func (s *sealer) Write(p []byte) (int, error) {
	s.written += int64(len(p))
	if s.closing {
		s.footer = append(s.footer, p...)
		return len(p), nil
	}
	s.sum = crc32.Update(s.sum, crc32.IEEETable, p)
	n, err := s.out.Write(p)
	s.err = cmp.Or(s.err, err)
	return n, err
}

// Seek tells Arrow's writer where it is, which is all that it asks.
func (s *sealer) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return s.written, nil
}

// finish writes the end of the stream, which Arrow's writer omits, the seal, and the footer that was held back.
func (s *sealer) finish() error {
	sum := crc32.Update(s.sum, crc32.IEEETable, slices.Concat([]byte(endOfStream), s.footer))
	_, err := s.out.Write(append(binary.LittleEndian.AppendUint64([]byte(endOfStream), uint64(sum)), s.footer...))
	return err
}

// verify returns ErrDamaged unless the file's seal matches its bytes.
func verify(file io.ReaderAt, size int64) error {
	if size < int64(trailerSize) {
		return ErrDamaged
	}
	var trailer [trailerSize]byte
	if _, err := file.ReadAt(trailer[:], size-int64(trailerSize)); err != nil {
		return err
	}
	footer := size - int64(trailerSize) - int64(binary.LittleEndian.Uint32(trailer[:]))
	if footer < sealSize {
		return ErrDamaged
	}
	var seal [sealSize]byte
	if _, err := file.ReadAt(seal[:], footer-sealSize); err != nil {
		return err
	}
	hash := crc32.NewIEEE()
	rest := io.MultiReader(io.NewSectionReader(file, 0, footer-sealSize), io.NewSectionReader(file, footer, size-footer))
	if _, err := io.Copy(hash, rest); err != nil {
		return err
	}
	if uint64(hash.Sum32()) != binary.LittleEndian.Uint64(seal[:]) {
		return ErrDamaged
	}
	return nil
}
