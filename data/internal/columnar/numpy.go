package columnar

import (
	"bytes"
	"encoding/binary"
	"errors"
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
	if bytes.Contains(all[:min(len(all), len("NUMPY, its version, {'descr': ["))], []byte("'descr': [")) {
		return nil, errors.New("it holds an array of records, and not a matrix of numbers")
	}
	must(all[6] == 1 || int(binary.LittleEndian.Uint32(all[8:])) < len(all), "its header is longer than it is")
	all[6] = min(all[6], 2) // version 3 only allows UTF-8 in the header, and npyio does not know it
	in := bytes.NewReader(all)
	about := checked(npy.NewReader(in)).Header.Descr
	m := &matrix{data: all[len(all)-in.Len():], columnStep: 1}
	m.size, m.value = numPyType(about.Type)
	if strings.Contains(about.Type, "<c") {
		return nil, errors.New("the numbers are complex, and only real ones can be read")
	} else if len(about.Shape) != 2 || m.value == nil {
		return nil, fmt.Errorf("it holds an array of shape %v and type %s, and not a matrix of little-endian numbers", about.Shape, about.Type)
	}
	width := about.Shape[1]
	m.rows, m.rowStep = about.Shape[0], width
	if m.rows < 0 || width < 1 || width > grid.MaxCells || m.rows > len(m.data)/m.size/width {
		return nil, errTruncated
	}
	if about.Fortran {
		m.rowStep, m.columnStep = 1, m.rows
	}
	m.row.Cells = make([]grid.Cell, width)
	return &grid.Table{Reader: m, Format: "NumPy"}, nil
}

func numPyType(name string) (size int, value func([]byte) grid.Value) {
	name = strings.Trim(name, "'<|=")
	size, _ = strconv.Atoi(name[1:])
	bits := func(b []byte) uint64 {
		var word [8]byte
		copy(word[:], b[:size])
		return binary.LittleEndian.Uint64(word[:])
	}
	switch name {
	case "f8":
		value = func(b []byte) grid.Value { return grid.FloatOf(math.Float64frombits(binary.LittleEndian.Uint64(b))) }
	case "f4":
		value = func(b []byte) grid.Value { return grid.FloatOf(float64(math.Float32frombits(uint32(bits(b))))) }
	case "f2":
		value = func(b []byte) grid.Value { return halfOf(uint16(bits(b))) }
	case "i1", "i2", "i4", "i8":
		value = func(b []byte) grid.Value { return grid.IntOf(int64(bits(b)) << (64 - 8*size) >> (64 - 8*size)) }
	case "b1", "u1", "u2", "u4", "u8":
		value = func(b []byte) grid.Value { return grid.UintOf(bits(b)) }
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
