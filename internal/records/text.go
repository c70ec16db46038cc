package records

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// lines is an encoder that writes each row as soon as it has it.
type lines struct {
	out    *bufio.Writer
	append func(line []byte, row []cell) []byte
}

func (l lines) write(row []cell) error {
	_, err := l.out.Write(append(l.append(l.out.AvailableBuffer(), row), '\n'))
	return err
}

func (lines) close() error { return nil }

// newCSV writes a header at once. A list is a JSON array in one cell.
func newCSV(out *bufio.Writer, fields []Field) (encoder, error) {
	l := lines{out, func(line []byte, row []cell) []byte {
		for c := range row {
			if c > 0 {
				line = append(line, ',')
			}
			switch cell := &row[c]; {
			case cell.Type == Label:
				line = appendCSV(line, guard(cell.label))
			case cell.Type == Labels:
				line = appendCSV(line, string(appendJSON(nil, cell)))
			case !math.IsNaN(cell.number):
				line = appendNumber(line, cell)
			}
		}
		return line
	}}
	header := make([]cell, len(fields))
	for c, field := range fields {
		header[c] = cell{Type: Label, label: field.Name}
	}
	return l, l.write(header)
}

// appendCSV quotes whatever any reader might take for a separator or a list, which encoding/csv would not.
func appendCSV(line []byte, s string) []byte {
	if !strings.ContainsAny(s, ",;|\"\\[{#=\t\r\n\x00\x01") {
		return append(line, s...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(s, `"`, `""`)...), '"')
}

func appendNumber(line []byte, c *cell) []byte {
	const allDigitsBelow = 1e15 // a float64 holds every digit of such a count
	switch f := c.number; {
	case c.Type == Integer:
		return strconv.AppendInt(line, int64(c.integer), 10)
	case math.IsInf(f, 1):
		return append(line, "Inf"...)
	case f == math.Trunc(f) && math.Abs(f) < allDigitsBelow:
		return strconv.AppendFloat(line, f, 'f', -1, 64)
	}
	return strconv.AppendFloat(line, c.number, 'g', -1, 64)
}

// newJSONLines writes an object a line or, for a single field of lists, an array a line.
func newJSONLines(out *bufio.Writer, fields []Field) encoder {
	if len(fields) == 1 && fields[0].Type == Labels {
		return lines{out, func(line []byte, row []cell) []byte { return appendJSON(line, &row[0]) }}
	}
	return lines{out, func(line []byte, row []cell) []byte {
		line = append(line, '{')
		for c := range row {
			if c > 0 {
				line = append(line, ',')
			}
			line = appendJSON(append(appendString(line, fields[c].Name), ':'), &row[c])
		}
		return append(line, '}')
	}}
}

func appendJSON(line []byte, c *cell) []byte {
	switch {
	case c.Type == Label && c.label == "", math.IsNaN(c.number), math.IsInf(c.number, 0):
		return append(line, "null"...)
	case c.Type == Label:
		return appendString(line, c.label)
	case c.Type == Labels:
		line = append(line, '[')
		for a, label := range c.labels {
			if a > 0 {
				line = append(line, ',')
			}
			line = appendString(line, label)
		}
		return append(line, ']')
	}
	return appendNumber(line, c)
}

// appendString leaves the few strings that need an escape to encoding/json, which is slower.
func appendString(line []byte, s string) []byte {
	for at := range len(s) {
		if s[at] < ' ' || s[at] == '"' || s[at] == '\\' || s[at] == 0xe2 || s[at] == 0x85 { // the last two are in Unicode's line breaks
			var quoted bytes.Buffer
			encoder := json.NewEncoder(&quoted)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(s) // a string always encodes
			return append(line, bytes.ReplaceAll(bytes.TrimSpace(quoted.Bytes()), []byte("\u0085"), []byte(`\u0085`))...)
		}
	}
	return append(append(append(line, '"'), s...), '"')
}
