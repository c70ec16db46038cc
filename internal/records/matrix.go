package records

import (
	"encoding/binary"
	"fmt"
	"io"
)

// A Matrix is numbers to be written, a row at a time.
type Matrix struct {
	Header    []string // a name for each column of numbers
	RowLabels []string // nil, or a first column, which is called item
	Rows      int
	Row       func(i int, dst []float64) // fills dst, which is as long as Header
}

// WriteMatrix writes a matrix at full precision. NumPy's format has no place for its labels.
func WriteMatrix(w io.Writer, format Format, m Matrix) error {
	if format == NumPy {
		return writeNumPy(w, m)
	}
	var fields []Field
	if m.RowLabels != nil {
		fields = append(fields, Field{"item", Label})
	}
	first := len(fields)
	for _, name := range m.Header {
		fields = append(fields, Field{name, Number})
	}
	out, numbers := NewWriter(w, format, fields...), make([]float64, len(m.Header))
	for i := 0; i < m.Rows && out.err == nil; i++ {
		if m.RowLabels != nil {
			out.row[0].label = m.RowLabels[i]
		}
		m.Row(i, numbers)
		for j, x := range numbers {
			out.row[first+j].number = x
		}
		out.writeRow()
	}
	return out.Close()
}

// writeNumPy streams the rows, where npyio would need them all.
func writeNumPy(w io.Writer, m Matrix) error {
	const headerSize = 118 // so that the data starts at a multiple of 64
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", m.Rows, len(m.Header))
	_, err := fmt.Fprintf(w, "\x93NUMPY\x01\x00%c\x00%-*s\n", headerSize, headerSize-1, header)
	numbers := make([]float64, len(m.Header))
	for i := 0; i < m.Rows && err == nil; i++ {
		m.Row(i, numbers)
		err = binary.Write(w, binary.LittleEndian, numbers)
	}
	return err
}
