package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isUnsafe reports whether a terminal may take a character for a command, or reorder the text around it.
func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// shown returns a label as it is or, if it could upset a terminal or a table, in quotes.
func shown(label string) string {
	if !utf8.ValidString(label) || strings.ContainsFunc(label, isUnsafe) {
		return strconv.Quote(label)
	}
	return label
}

// appendEscaped appends text with \uXXXX for each unsafe character but the line feed and
// the tab, and for each byte that is not UTF-8. JSON that is escaped so keeps its value.
func appendEscaped(dst, text []byte) []byte {
	copied := 0
	for at := 0; at < len(text); {
		if b := text[at]; ' ' <= b && b <= '~' || b == '\n' || b == '\t' {
			at++
			continue
		}
		r, size := utf8.DecodeRune(text[at:])
		if isUnsafe(r) || size == 1 {
			dst = fmt.Appendf(append(dst, text[copied:at]...), `\u%04x`, r)
			copied = at + size
		}
		at += size
	}
	return append(dst, text[copied:]...)
}

// An escaper is a writer of text that is safe to show. Both standard streams
// pass through one, since a pipe may lead to a terminal too.
type escaper struct {
	out     io.Writer
	pending []byte // the start of a character that the next write completes
	buffer  []byte
}

func (e *escaper) Write(p []byte) (int, error) {
	text := p
	if len(e.pending) > 0 {
		text = slices.Concat(e.pending, p)
	}
	whole := len(text)
	for at := max(0, whole-utf8.UTFMax+1); at < whole; at++ {
		if !utf8.FullRune(text[at:]) {
			whole = at
		}
	}
	e.buffer = appendEscaped(e.buffer[:0], text[:whole])
	e.pending = append(e.pending[:0], text[whole:]...)
	_, err := e.out.Write(e.buffer)
	if err != nil {
		return 0, err
	}
	return len(p), nil
}
