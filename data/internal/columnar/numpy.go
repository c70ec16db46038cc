package columnar

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// matrix reads a NumPy array of two dimensions. Like a CSV file of numbers, it declares no columns.
type matrix struct {
	data                []byte
	rows, size          int
	rowStep, columnStep int
	value               func([]byte) grid.Value
	row                 grid.Row
}

// OpenNumPy starts to read a .npy file.
func OpenNumPy(r io.Reader) (_ *grid.Table, err error) {
	all, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	defer guard(&err)
	must(all[6] == 1 || int(binary.LittleEndian.Uint32(all[8:])) < len(all), "its header is longer than it is")
	in := bytes.NewReader(all)
	reader, err := npy.NewReader(in)
	check(err)
	about := reader.Header.Descr
	m := &matrix{data: all[len(all)-in.Len():]}
	m.size, m.value = numPyType(about.Type)
	if len(about.Shape) != 2 || m.value == nil {
		return nil, fmt.Errorf("it holds an array of shape %v and type %s, and not a matrix of little-endian numbers", about.Shape, about.Type)
	}
	width := about.Shape[1]
	if m.rows = about.Shape[0]; m.rows < 0 || width < 1 || width > grid.MaxCells || m.rows > len(m.data)/m.size/width {
		return nil, errTruncated
	}
	if m.rowStep, m.columnStep = width, 1; about.Fortran {
		m.rowStep, m.columnStep = 1, m.rows
	}
	m.row.Cells = make([]grid.Cell, width)
	return &grid.Table{Reader: m, Format: "NumPy"}, nil
}

func numPyType(name string) (size int, value func([]byte) grid.Value) {
	name = strings.Trim(name, "'<|=")
	size, _ = strconv.Atoi(name[1:])
	width := uint(8 * size)
	switch name {
	case "f8":
		value = func(b []byte) grid.Value { return grid.FloatOf(math.Float64frombits(bitsAt(b, 0, width))) }
	case "f4":
		value = func(b []byte) grid.Value {
			return grid.FloatOf(float64(math.Float32frombits(uint32(bitsAt(b, 0, width)))))
		}
	case "i1", "i2", "i4", "i8":
		value = func(b []byte) grid.Value {
			return grid.IntOf(int64(bitsAt(b, 0, width)) << (64 - width) >> (64 - width))
		}
	case "b1", "u1", "u2", "u4", "u8":
		value = func(b []byte) grid.Value { return grid.UintOf(bitsAt(b, 0, width)) }
	}
	return size, value
}

func (*matrix) Columns() []grid.Column { return nil }

func (m *matrix) Next([]int) (*grid.Row, error) {
	if m.row.Number == m.rows {
		return nil, io.EOF
	}
	for c := range m.row.Cells {
		m.row.Cells[c].Value = m.value(m.data[(m.row.Number*m.rowStep+c*m.columnStep)*m.size:])
	}
	m.row.Number++
	return &m.row, nil
}
