package grid

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Text
	Int
	Float
	Bool
	Time  // a date or a time, which can tell rows apart but is no label
	List  // a cell whose values are in Items
	Other // anything that is not read, such as a list of lists; its Text may say what
	Bytes // binary data in Text, which can tell rows apart
)

// UUIDBytes is the length of the Bytes that are taken for a UUID.
const UUIDBytes = 16

// A Value is one scalar. Its Text may point into a reader's buffer.
type Value struct {
	Kind Kind
	Int  int64  // also the bits of a Float, the nanoseconds of a Time, and 0 or 1 for a Bool
	Text string // also the digits of a fraction that has more than a Float keeps
}

// TextOf returns a Text value.
func TextOf(s string) Value { return Value{Kind: Text, Text: s} }

// IntOf returns an Int value.
func IntOf(i int64) Value { return Value{Kind: Int, Int: i} }

// UintOf returns an Int value or, beyond its range, the digits as text.
func UintOf(u uint64) Value {
	if u > math.MaxInt64 {
		return TextOf(strconv.FormatUint(u, 10))
	}
	return IntOf(int64(u))
}

// FloatOf returns a Float value, or Null for NaN, which is how pandas writes it.
func FloatOf(f float64) Value {
	if math.IsNaN(f) {
		return Value{}
	}
	return Value{Kind: Float, Int: int64(math.Float64bits(f))}
}

// FractionOf returns a Float value for a number whose text is exact.
func FractionOf(f float64, text string) Value {
	const keptDigits = 15
	v := FloatOf(f)
	if digits := strings.TrimRight(text, "0"); len(digits) > keptDigits && strings.Contains(digits[:len(digits)-1], ".") && !strings.ContainsAny(digits, "eE") {
		v.Text = digits
	}
	return v
}

// TimeOf returns a Time value for so many units since 1970 in UTC, since midnight, or of a duration.
// Beyond 292 years it wraps around, which still tells times apart.
func TimeOf(count int64, unit time.Duration) Value {
	return Value{Kind: Time, Int: count * int64(unit)}
}

// BoolOf returns a Bool value.
func BoolOf(b bool) Value {
	if b {
		return Value{Kind: Bool, Int: 1}
	}
	return Value{Kind: Bool}
}

// Empty reports whether the value is null or blank text.
func (v Value) Empty() bool {
	return v.Kind == Null || v.Kind == Text && strings.TrimSpace(v.Text) == ""
}

// Number returns the value as a number, parsing it if it is text.
func (v Value) Number() (float64, bool) {
	switch v.Kind {
	case Int, Bool:
		return float64(v.Int), true
	case Float:
		return math.Float64frombits(uint64(v.Int)), true
	case Text:
		s := strings.TrimSpace(v.Text)
		if s == "" || s[0] > '9' || hasGoSyntax(s) { // Go also parses inf, 1_0 and hexadecimal
			return 0, false
		}
		f, err := strconv.ParseFloat(s, 64)
		return f, err == nil
	}
	return 0, false
}

// hasGoSyntax is strings.ContainsAny(s, "_xX"), which would take as long as the parsing.
func hasGoSyntax(s string) bool {
	for i := range len(s) {
		if c := s[i]; c >= 'X' && (c == '_' || c == 'x' || c == 'X') {
			return true
		}
	}
	return false
}

// String returns the value as a person would write it, trimmed.
func (v Value) String() string {
	switch v.Kind {
	case Int:
		return strconv.FormatInt(v.Int, 10)
	case Time:
		return strings.TrimSuffix(time.Unix(0, v.Int).UTC().Format(time.DateTime+".999999999"), " 00:00:00")
	case Bytes:
		if b := v.Text; len(b) == UUIDBytes {
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
		return hex.EncodeToString([]byte(v.Text))
	case Float:
		if v.Text != "" {
			return v.Text
		}
		f, _ := v.Number()
		return strconv.FormatFloat(f, 'f', -1, 64)
	case Bool:
		return strconv.FormatBool(v.Int != 0)
	case List, Other:
		return "…"
	}
	return strings.TrimSpace(v.Text)
}

// A Cell is a value or a list of values.
type Cell struct {
	Value
	Items []Value
}
