// Package text reads delimited text and JSON into a grid.
package text

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dppfit/dppfit/data/internal/grid"
)

const (
	chunk = 64 << 10 // bytes that are read at once
	// Reading ahead goes on past a chunk for a title, a header and a few rows, but not for ever.
	aheadLines = 8
	aheadBytes = 4 << 20
)

var (
	errNotUTF8 = errors.New(`the text is not UTF-8; name its encoding, as in Options.Encoding "windows-1252"`)
	errBinary  = errors.New(`it holds a zero byte, so the file is neither text, Parquet nor Arrow; for UTF-16 without a byte order mark, pass Options.Encoding "utf-16le"`)
	errLong    = fmt.Errorf("it is longer than %d MB, which is the limit", grid.MaxLine>>20)
)

// lines splits text at LF, CRLF or CR. A copy without its source reads ahead
// in what is buffered, and leaves the original where it was.
type lines struct {
	source  io.Reader
	buf     []byte
	rest    string
	err     error  // why the source has no more
	comment string // starts the lines to pass over
	marks   int    // quotation marks so far
	number  int    // of the last line returned
}

func decoderNamed(charset string) (transform.Transformer, error) {
	named, err := htmlindex.Get(cmp.Or(charset, "utf-8"))
	if err != nil {
		// Python's spellings: latin-1, utf_8, utf-8-sig.
		named, err = htmlindex.Get(strings.NewReplacer("-sig", "", "-", "", "_", "").Replace(strings.ToLower(charset)))
	}
	if err != nil {
		return nil, fmt.Errorf("Options.Encoding %q is unknown; some that are known are utf-8, windows-1252, utf-16le and shift_jis", charset)
	} else if named == unicode.UTF8 {
		return transform.Nop, nil // its decoder would replace what is invalid
	}
	return named.NewDecoder(), nil
}

func newLines(r io.Reader, charset string) (*lines, error) {
	decoder, err := decoderNamed(charset)
	if err != nil {
		return nil, err
	}
	l := &lines{source: transform.NewReader(r, transform.Chain(unicode.BOMOverride(decoder), encoding.UTF8Validator))}
	l.fill()
	return l, nil
}

// fill adds to rest. A long line doubles it, so that copying stays linear.
func (l *lines) fill() {
	if size := max(chunk, len(l.rest)); len(l.buf) < size {
		l.buf = make([]byte, size)
	}
	n := 0
	for n < len(l.buf) && l.err == nil {
		var more int
		more, l.err = l.source.Read(l.buf[n:])
		n += more
	}
	added := string(l.buf[:n])
	if errors.Is(l.err, encoding.ErrInvalidUTF8) {
		l.err = errNotUTF8
	}
	// Only a label in quotation marks may hold a zero byte.
	end := -1
	for part := range strings.SplitSeq(added, "\x00") {
		if end >= 0 && l.marks%2 == 0 {
			l.err = errBinary
			break
		}
		end, l.marks = end+1+len(part), l.marks+strings.Count(part, `"`)
	}
	l.rest += added[:end]
}

// ahead returns a reader of the whole lines that are buffered.
func (l *lines) ahead() *lines {
	for l.err == nil && len(l.rest) < aheadBytes && strings.Count(l.rest, "\n")+strings.Count(l.rest, "\r") < aheadLines {
		l.fill()
	}
	rest := l.rest
	if end := strings.LastIndexAny(rest, "\r\n"); !errors.Is(l.err, io.EOF) && end >= 0 {
		rest = rest[:end+1]
	}
	return &lines{rest: rest, err: io.EOF, number: l.number, comment: l.comment}
}

// next returns a line without its ending, or io.EOF.
func (l *lines) next() (string, error) {
	for {
		line, err := l.cut()
		if err != nil || !isFence(line) && (l.comment == "" || !strings.HasPrefix(line, l.comment)) {
			return line, err
		}
	}
}

// isFence reports whether the line is one of the marks around text that was copied from Markdown.
func isFence(line string) bool {
	language, fenced := strings.CutPrefix(line, "```")
	return fenced && strings.TrimLeft(language, "abcdefghijklmnopqrstuvwxyz ") == ""
}

func (l *lines) cut() (string, error) {
	for end := 0; ; {
		for end < len(l.rest) && l.rest[end] != '\n' && l.rest[end] != '\r' {
			end++
		}
		switch {
		case end > grid.MaxLine:
			return "", lineError(l.number+1, errLong)
		case end+2 >= len(l.rest) && l.err == nil: // the ending may go on
			l.fill()
			continue
		case end == len(l.rest) && !errors.Is(l.err, io.EOF):
			return "", lineError(l.number+1, l.err)
		case l.rest == "" || l.rest == "\x1a": // old Windows programs end a file with control-Z
			return "", io.EOF
		}
		line, ending := l.rest[:end], 1
		if strings.HasPrefix(l.rest[end:], "\r\n") {
			ending = 2
		} else if strings.HasPrefix(l.rest[end:], "\r\r\n") { // Python's csv module, on Windows
			ending = 3
		}
		l.rest = l.rest[min(end+ending, len(l.rest)):]
		l.number++
		return strings.TrimPrefix(line, "\ufeff"), nil // files that were joined keep their marks
	}
}

// peek returns the line that next will.
func (l *lines) peek() (string, error) {
	if !strings.ContainsAny(l.rest, "\r\n") {
		return l.ahead().next()
	}
	return (&lines{rest: l.rest, err: io.EOF, comment: l.comment}).next()
}

func lineError(number int, err error) error { return fmt.Errorf("line %d: %w", number, err) }
