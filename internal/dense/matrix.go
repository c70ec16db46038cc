// Package dense is the linear algebra of a fit: products, inverses, spectra and
// batches of principal minors, on row-major matrices.
//
// The inner loops are generated assembly: AVX2 or AVX-512, chosen at run time, or NEON.
// Other processors, and the purego build tag, get the same loops in Go. No
// result depends on the number of threads. A wrong shape is a bug in the
// caller, and panics.
package dense

import (
	"math"
	"slices"
	"unsafe"

	"gonum.org/v1/gonum/blas/blas64"
)

// line is the number of float64 values in a cache line.
const line = 8

// A Matrix is a view of memory, like a slice: entry (i, j) is Data[i*Stride+j].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// New returns a zero matrix whose rows start on cache lines.
func New(r, c int) Matrix {
	var buffer []float64
	return Carve(&buffer, r, c)
}

// Carve returns a matrix laid out as by New, with any contents, in a buffer
// that it enlarges if need be.
func Carve(buffer *[]float64, r, c int) Matrix {
	stride := roundUp(c, line)
	if stride > 0 && stride%(8*line) == 0 {
		stride += line // or a column would fall in a few sets of the cache
	}
	return Matrix{r, c, stride, grow(buffer, r*stride)}
}

// grow returns n aligned values from a buffer that it enlarges if need be.
func grow(buffer *[]float64, n int) []float64 {
	if len(*buffer) < n {
		b := make([]float64, n+line-1)
		skip := -uintptr(unsafe.Pointer(&b[0])) / 8 % line
		*buffer = b[skip:]
	}
	return (*buffer)[:n]
}

// Gather copies some rows of a matrix to the top of m, and returns that part.
func (m Matrix) Gather(from Matrix, rows []int32) Matrix {
	for a, i := range rows {
		copy(m.Row(a), from.Row(int(i)))
	}
	return m.View(0, 0, len(rows), from.Cols)
}

// Resized returns n values with any contents, in the memory of x if that has room.
func Resized[S ~[]T, T any](x S, n int) S { return slices.Grow(x[:0], n)[:n] }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
func roundUp(a, b int) int { return ceilDiv(a, b) * b }

// FromSlice returns the matrix whose rows lie end to end in data, which it shares.
func FromSlice(r, c int, data []float64) Matrix { return Matrix{r, c, c, data[:r*c]} }

// Row returns row i, which shares m's memory.
func (m Matrix) Row(i int) []float64 {
	return m.Data[i*m.Stride : i*m.Stride+m.Cols : i*m.Stride+m.Cols]
}

// At returns entry (i, j).
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set sets entry (i, j).
func (m Matrix) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// View returns the r×c block that starts at (i, j), which shares m's memory.
func (m Matrix) View(i, j, r, c int) Matrix {
	if i|j|r|c < 0 || i+r > m.Rows || j+c > m.Cols {
		panic(errShape)
	}
	if r == 0 || c == 0 {
		return Matrix{Rows: r, Cols: c}
	}
	return Matrix{r, c, m.Stride, m.Data[i*m.Stride+j : (i+r-1)*m.Stride+j+c]}
}

// Clone returns a copy of m in new memory.
func (m Matrix) Clone() Matrix {
	c := New(m.Rows, m.Cols)
	c.CopyFrom(m)
	return c
}

// CopyFrom overwrites m with src, which has the same shape.
func (m Matrix) CopyFrom(src Matrix) {
	m.mustBe(src.Rows, src.Cols)
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// Zero sets every entry to zero.
func (m Matrix) Zero() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// General returns m as gonum's type, which shares its memory.
func (m Matrix) General() blas64.General {
	return blas64.General{Rows: m.Rows, Cols: m.Cols, Stride: max(m.Stride, m.Cols, 1), Data: m.Data}
}

const errShape = "dense: the shapes do not match"

// mustBe checks m's shape and that its memory is all there, since assembly
// checks no bounds.
func (m Matrix) mustBe(r, c int) {
	if m.Rows != r || m.Cols != c || r > 0 && c > 0 && (m.Stride < c || len(m.Data) < (r-1)*m.Stride+c) {
		panic(errShape)
	}
}

// Flat returns a copy of the entries, row by row.
func (m Matrix) Flat() []float64 {
	values := make([]float64, 0, m.Rows*m.Cols)
	for i := range m.Rows {
		values = append(values, m.Row(i)...)
	}
	return values
}

// Correlations returns m_ij/√(m_ii m_jj). Where a diagonal entry is zero, so are
// its row and column, unless they hold other entries: those become infinite.
func (m Matrix) Correlations() Matrix {
	roots, corr := make([]float64, m.Rows), New(m.Rows, m.Rows)
	for i := range roots {
		roots[i] = math.Sqrt(m.At(i, i))
	}
	for i := range roots {
		row := corr.Row(i)
		for j, entry := range m.Row(i) {
			if entry != 0 {
				row[j] = entry / roots[i] / roots[j]
			}
		}
	}
	return corr
}
