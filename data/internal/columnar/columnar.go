// Package columnar reads Parquet and Arrow into a grid. It believes no length
// that a file declares, since running out of memory cannot be recovered from.
package columnar

import (
	"errors"
	"fmt"
	"io"
	"math/big"
	"unsafe"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// A File is bytes that can be read in any order.
type File = *io.SectionReader

var errTruncated = errors.New("the file is truncated: its end is missing; copy or write it again")

func damaged(cause any) error { return fmt.Errorf("the file is damaged (%v)", cause) }

// guard, when deferred, turns a panic into an error. Decoders index their
// input freely, so on a damaged file they go out of bounds.
func guard(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		*err = damaged(cause)
	}
}

// A failure is a panic that guard passes on as it is.
type failure struct{ error }

// must stops the decoding of a file that does not hold what it declares.
func must(ok bool, what string) {
	if !ok {
		panic(what)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func checked[T any](value T, err error) T {
	check(err)
	return value
}

// Bounds on what stored bytes unpack to, far above what real data reaches.
const (
	freeExpansion = 128 << 20 // any part may be this large
	maxRatio      = 1000
	maxGrowth     = 2 << 30
)

// checkExpansion refuses a size that so many stored bytes could not plausibly unpack to.
func checkExpansion(stored, size int64) {
	must(size >= 0 && size <= freeExpansion+min(maxRatio*stored, stored+maxGrowth), "a part claims to be far larger than the file")
}

// bytesAt returns n bytes of the file.
func bytesAt(f File, offset, n int64) []byte {
	must(offset >= 0 && n >= 0 && n <= f.Size()-offset, "a part lies beyond its end")
	buf := make([]byte, n)
	got, err := f.ReadAt(buf, offset)
	if got < len(buf) {
		panic(failure{fmt.Errorf("cannot read it: %v", err)}) //nolint:errorlint // an io.EOF must not pass for the last row
	}
	return buf
}

// textOf returns text that shares b.
func textOf(b []byte) grid.Value { return grid.TextOf(unsafe.String(unsafe.SliceData(b), len(b))) }

func uuidOf(b []byte) grid.Value {
	return grid.TextOf(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16]))
}

// decimalOf returns digits × 10^-scale. Warehouses store whole numbers so.
func decimalOf(digits *big.Int, scale int32) grid.Value {
	const maxScale = 100 // the widest decimal has 76 digits
	must(-maxScale < scale && scale < maxScale, "a decimal's scale is out of range")
	if scale != 0 {
		r, _ := new(big.Rat).SetString(fmt.Sprintf("%de%d", digits, -scale))
		if !r.IsInt() {
			f, _ := r.Float64()
			return grid.FloatOf(f)
		}
		digits = r.Num()
	}
	if digits.IsInt64() {
		return grid.IntOf(digits.Int64())
	}
	return grid.TextOf(digits.String())
}
