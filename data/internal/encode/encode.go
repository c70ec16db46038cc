// Package encode writes rows of cells as CSV, JSON Lines, Parquet, Arrow or NumPy.
package encode

import (
	"bufio"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// An Encoder writes rows to a buffer, which the caller flushes after Close and
// which keeps any error of writing. A column is of the kind Text, Int, Float,
// or List for a list of text. Only Text and Float may be null.
type Encoder interface {
	Write(row []grid.Cell) error
	Close() error
}

// lineEncoder writes each row as soon as it has it.
type lineEncoder struct {
	out    *bufio.Writer
	append func(line []byte, row []grid.Cell) []byte
}

func (e lineEncoder) Write(row []grid.Cell) error {
	_, err := e.out.Write(e.append(e.out.AvailableBuffer(), row))
	return err
}

func (lineEncoder) Close() error { return nil }
