package encode

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/text"
)

// CSV returns an encoder that starts with a header. A list is a JSON array in one cell.
func CSV(out *bufio.Writer, columns []grid.Column) Encoder {
	e := lineEncoder{out, func(line []byte, row []grid.Cell) []byte {
		for c := range row {
			if c > 0 {
				line = append(line, ',')
			}
			switch cell := &row[c]; cell.Kind {
			case grid.Text:
				line = appendCSV(line, text.Guard(cell.Text))
			case grid.List:
				line = appendCSV(line, string(appendJSON(nil, cell)))
			case grid.Int, grid.Float:
				line = appendNumber(line, cell.Value)
			}
		}
		return append(line, '\n')
	}}
	header := make([]grid.Cell, len(columns))
	for c, column := range columns {
		header[c].Value = grid.TextOf(column.Name)
	}
	_ = e.Write(header) // out keeps the error
	return e
}

// appendCSV quotes whatever any reader might take for a separator or a list.
func appendCSV(line []byte, s string) []byte {
	if !strings.ContainsAny(s, ",;|\"\\[{#=\t\r\n\x01") {
		return append(line, s...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(s, `"`, `""`)...), '"')
}

func appendNumber(line []byte, v grid.Value) []byte {
	f, _ := v.Number()
	switch {
	case v.Kind == grid.Int:
		return strconv.AppendInt(line, v.Int, 10)
	case math.IsInf(f, 1):
		return append(line, "Inf"...)
	case f == math.Trunc(f) && math.Abs(f) < 1e15:
		return strconv.AppendFloat(line, f, 'f', -1, 64)
	}
	return strconv.AppendFloat(line, f, 'g', -1, 64)
}

// JSONLines returns an encoder of an object a line or, for a single column of lists, an array a line.
func JSONLines(out *bufio.Writer, columns []grid.Column) Encoder {
	if len(columns) == 1 && columns[0].Kind == grid.List {
		return lineEncoder{out, func(line []byte, row []grid.Cell) []byte { return append(appendJSON(line, &row[0]), '\n') }}
	}
	return lineEncoder{out, func(line []byte, row []grid.Cell) []byte {
		line = append(line, '{')
		for c := range row {
			if c > 0 {
				line = append(line, ',')
			}
			line = appendJSON(append(appendString(line, columns[c].Name), ':'), &row[c])
		}
		return append(line, '}', '\n')
	}}
}

func appendJSON(line []byte, cell *grid.Cell) []byte {
	switch cell.Kind {
	case grid.Text:
		return appendString(line, cell.Text)
	case grid.List:
		line = append(line, '[')
		for a := range cell.Items {
			if a > 0 {
				line = append(line, ',')
			}
			line = appendString(line, cell.Items[a].Text)
		}
		return append(line, ']')
	}
	if f, ok := cell.Number(); !ok || math.IsInf(f, 0) {
		return append(line, "null"...)
	}
	return appendNumber(line, cell.Value)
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

// NumPy returns an encoder of a matrix of float64. npyio would need it whole.
func NumPy(out *bufio.Writer, rows, columns int) Encoder {
	const headerSize = 118 // so that the data starts at a multiple of 64
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", rows, columns)
	fmt.Fprintf(out, "\x93NUMPY\x01\x00%c\x00%-*s\n", headerSize, headerSize-1, header)
	return lineEncoder{out, func(line []byte, row []grid.Cell) []byte {
		for c := range row {
			line = binary.LittleEndian.AppendUint64(line, math.Float64bits(floatOf(&row[c])))
		}
		return line
	}}
}

func floatOf(cell *grid.Cell) float64 {
	if f, ok := cell.Number(); ok {
		return f
	}
	return math.NaN()
}
