package collect

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/subset"
)

// none is the number of an empty value.
const none = -1

// A numbering gives each distinct value the next number. The number 7, the
// float 7.0 and the text " 7" are one value.
type numbering struct {
	values []grid.Value // each Int or clean Text
	small  []int32      // one more than the number of an integer that is a little above base
	base   int64
	ints   map[int64]int32
	texts  map[string]int32 // as they were written, too
	closed bool             // the values were given, and no others are allowed
	// admit may refuse a value that is new.
	admit func(grid.Value) error
}

const (
	smallLimit  = 1 << 22 // integers in so wide a range index a slice, of at most 16 MB
	cachedTexts = 1 << 16 // in a larger map, looking an integer up is slower than parsing it
	exactFloats = 1 << 53 // above it, a float64 skips integers
)

func newNumbering(admit func(grid.Value) error) numbering {
	return numbering{ints: map[int64]int32{}, texts: map[string]int32{}, admit: admit}
}

func (n *numbering) of(v *grid.Value) (int32, error) {
	switch v.Kind {
	case grid.Int:
		if at := uint64(v.Int - n.base); at < uint64(len(n.small)) && n.small[at] != 0 {
			return n.small[at] - 1, nil
		}
		return n.ofInt(v.Int)
	case grid.Text:
		if number, known := n.texts[v.Text]; known {
			return number, nil
		}
		return n.ofText(v.Text)
	}
	label, err := plain(*v)
	if err != nil || label.Kind == grid.Null {
		return none, err
	}
	return n.of(&label)
}

// ofKey is of for a value that is already clean.
func (n *numbering) ofKey(key grid.Value) (int32, error) {
	if key.Kind == grid.Int {
		return n.ofInt(key.Int)
	} else if number, known := n.texts[key.Text]; known {
		return number, nil
	}
	number, err := n.add(key)
	n.texts[key.Text] = number
	return number, err
}

func (n *numbering) ofInt(i int64) (int32, error) {
	if len(n.values) == 0 && i >= smallLimit {
		n.base = i - smallLimit/2 // ids that are large often lie close together
	}
	at := uint64(i - n.base)
	if at >= smallLimit {
		if number, known := n.ints[i]; known {
			return number, nil
		}
		number, err := n.add(grid.IntOf(i))
		n.ints[i] = number
		return number, err
	}
	if int(at) >= len(n.small) {
		n.small = append(n.small, make([]int32, int(at)+1-len(n.small))...)
	}
	if n.small[at] != 0 {
		return n.small[at] - 1, nil
	}
	number, err := n.add(grid.IntOf(i))
	n.small[at] = number + 1
	return number, err
}

func (n *numbering) ofText(written string) (number int32, err error) {
	clean := subset.Clean(written)
	i, whole := wholeNumber(clean)
	if whole && len(n.texts) > cachedTexts {
		return n.ofInt(i)
	}
	number, known := n.texts[clean]
	switch {
	case clean == "":
		return none, nil
	case whole:
		number, err = n.ofInt(i)
	case !known && n.guarded(clean):
		number = n.texts["'"+clean]
		clean = strings.Clone(clean)
		n.texts[clean], n.values[number] = number, grid.TextOf(clean)
	case !known:
		clean = strings.Clone(clean)
		number, err = n.add(grid.TextOf(clean))
		n.texts[clean] = number
	}
	if whole || clean != written {
		n.texts[strings.Clone(written)] = number
	}
	return number, err
}

// guarded reports whether a given catalogue has the label only with the apostrophe that guards a formula in a spreadsheet.
func (n *numbering) guarded(label string) bool {
	if !n.closed {
		return false
	}
	number, known := n.texts["'"+label]
	return known && records.Unguard(n.values[number].Text) == label
}

// wholeNumber parses text that is exactly how an integer is printed.
func wholeNumber(s string) (int64, bool) {
	digits := strings.TrimPrefix(s, "-")
	if digits == "" || digits[0] == '0' && s != "0" || strings.ContainsFunc(digits, func(c rune) bool { return c < '0' || c > '9' }) {
		return 0, false
	}
	i, err := strconv.ParseInt(s, 10, 64)
	return i, err == nil
}

func (n *numbering) add(v grid.Value) (int32, error) {
	if err := n.admit(v); err != nil {
		return none, err
	}
	n.values = append(n.values, v)
	return int32(len(n.values) - 1), nil
}

// plain returns a value that can be a label as Null, Int or Text.
func plain(v grid.Value) (grid.Value, error) {
	switch v.Kind {
	case grid.Float:
		f, _ := v.Number()
		if f != math.Trunc(f) || math.IsInf(f, 0) || v.Text != "" {
			return v, fmt.Errorf("it holds %v, and fractions are not labels; name the column of items with Options.Column", v.String())
		} else if math.Abs(f) > exactFloats {
			return v, fmt.Errorf("it holds %v, a float too large to have kept its digits; store the column as integers or text", f)
		}
		return grid.IntOf(int64(f)), nil
	case grid.Bool:
		return v, errors.New("it holds true or false, which is not a label; name the column of items with Options.Column, or spread one-hot values over columns")
	case grid.Time:
		return v, errors.New("it holds a date or a time, which is not a label; name the column of items with Options.Column")
	case grid.Bytes:
		if len(v.Text) != grid.UUIDBytes {
			return v, fmt.Errorf("the label %.30q is not UTF-8; store the column as text", v.Text)
		}
		return grid.TextOf(v.String()), nil
	case grid.List, grid.Other:
		return v, fmt.Errorf("it holds %s, which is not supported; store the labels as text or integers, or name another column with Options.Column", cmp.Or(v.Text, "a list"))
	}
	return v, nil
}

// Label returns a value as a label, which is empty for a null.
func Label(v grid.Value) (string, error) {
	v, err := plain(v)
	if err == nil {
		err = checkText(v)
	}
	return strings.Clone(subset.Clean(v.String())), err
}

func checkText(v grid.Value) error {
	switch {
	case len(v.Text) > MaxLabel:
		return fmt.Errorf("the label %.30q… has %d bytes, and the limit is %d; check Options.Separator and Options.Column", v.Text, len(v.Text), MaxLabel)
	case strings.Contains(v.Text, "\n") && strings.Contains(v.Text, "dtype: "):
		return fmt.Errorf("%.30q… is a printed pandas object, and no label; write the cells as lists, with .tolist()", v.Text)
	case !utf8.ValidString(v.Text):
		return fmt.Errorf("the label %.30q is not UTF-8; store the column as text", v.Text)
	}
	return nil
}

// WholeNumbers returns labels such as 7.0 as 7, if all of them are whole numbers. A column of floats prints them so.
func WholeNumbers(labels []string) []string {
	whole := make([]string, len(labels))
	for n, label := range labels {
		v, _ := asWritten(grid.TextOf(label), true)
		whole[n] = v.String()
		if _, ok := wholeNumber(whole[n]); !ok {
			return labels
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(whole)))) < len(labels) {
		return labels
	}
	return whole
}
