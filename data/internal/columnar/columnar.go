// Package columnar reads Parquet and Arrow into a grid. It believes no length
// that a file declares, since running out of memory cannot be recovered from.
package columnar

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// A File is bytes that can be read in any order.
type File = *io.SectionReader

var errTruncated = errors.New("the file is truncated: its end is missing; copy or write it again")

func damaged(cause any) error { return fmt.Errorf("the file is damaged (%v)", cause) }

// unsupported stops the decoding of a sound file that has what cannot be read.
func unsupported(what string) {
	panic(failure{fmt.Errorf("it has %s, which is not supported; write the columns that you need to a new Parquet file", what)})
}

// guard, when deferred, turns a panic into an error. Decoders index their
// input freely, so on a damaged file they go out of bounds.
func guard(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		*err = damaged(cause)
		if text := fmt.Sprint(cause); strings.Contains(text, "not implemented") {
			*err = fmt.Errorf("it has what is not supported (%s); write the columns that you need to a new Parquet file", text)
		}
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
	must(size >= 0, "a part has a negative size")
	if size > freeExpansion+min(maxRatio*stored, stored+maxGrowth) {
		panic(failure{fmt.Errorf("a part of %d bytes unpacks to %d, which is beyond the limit; if the file is sound, write it in smaller batches", stored, size)})
	}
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

// binaryOf returns bytes of no declared meaning, which older writers use for text too.
func binaryOf(v grid.Value) grid.Value {
	if !utf8.ValidString(v.Text) || strings.ContainsFunc(v.Text, func(c rune) bool { return c < '\t' }) {
		v.Kind = grid.Bytes
	}
	return v
}

// halfOf returns a float of 16 bits. Arrow's conversion is wrong below 2⁻¹⁴.
func halfOf(bits uint16) grid.Value {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return grid.FloatOf(sign * math.Ldexp(fraction, -24))
	case exponent < 31:
		return grid.FloatOf(sign * math.Ldexp(1024+fraction, exponent-25))
	case fraction == 0:
		return grid.FloatOf(sign * math.Inf(1))
	}
	return grid.Value{}
}

// signedOf returns the integer whose two's complement has these bytes, the most significant first.
func signedOf(b []byte) *big.Int {
	i := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		i.Sub(i, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return i
}

// decimalOf returns digits × 10^-scale. Warehouses store whole numbers so.
func decimalOf(digits *big.Int, scale int32) grid.Value {
	const maxScale = 100 // the widest decimal has 76 digits
	must(-maxScale < scale && scale < maxScale, "a decimal's scale is out of range")
	if scale != 0 {
		r, _ := new(big.Rat).SetString(fmt.Sprintf("%de%d", digits, -scale))
		if !r.IsInt() {
			f, _ := r.Float64()
			return grid.FractionOf(f, r.FloatString(int(scale)))
		}
		digits = r.Num()
	}
	if digits.IsInt64() {
		return grid.IntOf(digits.Int64())
	}
	return grid.TextOf(digits.String())
}

const nestedLists = "nested lists"
