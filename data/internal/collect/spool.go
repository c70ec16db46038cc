package collect

import (
	"fmt"
	"os"
	"slices"
)

// spoolMemory is how many bytes a spool holds before it uses a temporary file.
var spoolMemory = 16 << 20

// A spool keeps blocks of bytes until they are read back. Where no temporary
// file can be written, it keeps them all in memory.
type spool struct {
	held     int
	file     *os.File
	size     int64
	noFile   bool
	readBack []byte
}

// A block is in memory, or else a range of the file.
type block struct {
	held   []byte
	offset int64
	size   int
}

// put copies the bytes.
func (s *spool) put(b []byte) block {
	if s.held >= spoolMemory && !s.noFile {
		err := s.write(b)
		if err == nil {
			return block{offset: s.size - int64(len(b)), size: len(b)}
		}
		s.noFile = true
	}
	s.held += len(b)
	return block{held: slices.Clone(b)}
}

func (s *spool) write(b []byte) (err error) {
	if s.file == nil {
		s.file, err = os.CreateTemp("", "dppfit-rows-")
		if err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // nothing is then left behind, however the process ends; Windows waits for close
	}
	n, err := s.file.Write(b)
	s.size += int64(n)
	return err
}

// get returns a block's bytes, which are valid until the next call.
func (s *spool) get(b block) ([]byte, error) {
	if b.size == 0 {
		return b.held, nil
	}
	s.readBack = slices.Grow(s.readBack[:0], b.size)[:b.size]
	_, err := s.file.ReadAt(s.readBack, b.offset)
	if err != nil {
		return nil, fmt.Errorf("reading the temporary file: %w", err)
	}
	return s.readBack, nil
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	*s = spool{}
}
