package columnar

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow/float16"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// parquetFile reads the leaves of a Parquet schema as columns. Arrow's library
// parses the footer. Its column readers lack encodings that DuckDB writes, drop
// errors, and allocate what a page declares, so the pages are decoded here.
type parquetFile struct {
	file    File
	meta    *metadata.FileMetaData
	columns []grid.Column
	leaves  []leaf
	codecs  codecs
	group   int   // the next row group
	left    int64 // rows of the current one
	row     grid.Row
}

// A leaf is a column, and the place reached in it.
type leaf struct {
	*schema.Column
	// The definition levels of a list that is empty, and of a value that is there.
	empty, present uint64
	convert        func(grid.Value) grid.Value // from the physical type to the logical
	chunk
}

// OpenParquet starts to read a Parquet file.
func OpenParquet(f File) (_ *grid.Table, err error) {
	defer guard(&err)
	if f.Size() < 12 {
		return nil, errTruncated
	}
	tail := bytesAt(f, f.Size()-8, 8)
	if string(tail[4:]) == "PARE" {
		return nil, errors.New("the Parquet file is encrypted; write a plain copy")
	} else if string(tail[4:]) != "PAR1" {
		return nil, errTruncated
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	footer := bytesAt(f, f.Size()-8-length, length)
	checkParquetFooter(footer)
	meta, err := metadata.NewFileMetaData(footer, nil)
	check(err)
	p := &parquetFile{file: f, meta: meta, columns: []grid.Column{}}
	for c := range meta.Schema.NumColumns() {
		column, leaf := describeLeaf(meta.Schema.Column(c))
		p.columns, p.leaves = append(p.columns, column), append(p.leaves, leaf)
	}
	rows := int64(0)
	for _, group := range meta.RowGroups {
		must(group.NumRows >= 0, "a row group has a negative length")
		rows += group.NumRows
	}
	must(rows == meta.NumRows, "its row groups do not add up to its rows")
	p.row.Cells = make([]grid.Cell, len(p.columns))
	return &grid.Table{Reader: p, Format: "Parquet"}, nil
}

func describeLeaf(c *schema.Column) (grid.Column, leaf) {
	var column grid.Column
	var names []string
	l := leaf{Column: c, present: uint64(c.MaxDefinitionLevel()), convert: converter(c)}
	level := l.present
	for node := c.SchemaNode(); node.Parent() != nil; node = node.Parent() {
		parent := node.Parent()
		if node.RepetitionType() != parquet.Repetitions.Required {
			level--
		}
		if node.RepetitionType() == parquet.Repetitions.Repeated {
			column.Kind, l.empty = grid.List, level
		}
		// The levels that only spell "list" are no part of the name.
		isMap := parent.ConvertedType() == schema.ConvertedTypes.Map || parent.ConvertedType() == schema.ConvertedTypes.MapKeyValue
		isElement := parent.RepetitionType() == parquet.Repetitions.Repeated && parent.(*schema.GroupNode).NumFields() == 1 && parent.Parent() != nil
		if !isMap && !isElement && parent.ConvertedType() != schema.ConvertedTypes.List {
			names = append(names, node.Name())
		}
		column.Aside = column.Aside || isMap
	}
	slices.Reverse(names)
	column.Name = strings.Join(names, ".")
	if c.MaxRepetitionLevel() > 1 {
		column.Kind = grid.Other
	}
	return column, l
}

// converter returns nil where the physical value is the logical one.
func converter(c *schema.Column) func(grid.Value) grid.Value {
	asTime := func(v grid.Value) grid.Value { v.Kind = grid.Time; return v }
	switch t := c.LogicalType().(type) {
	case *schema.IntLogicalType:
		if !t.IsSigned() && t.BitWidth() == 64 {
			return func(v grid.Value) grid.Value { return grid.UintOf(uint64(v.Int)) }
		} else if !t.IsSigned() {
			return func(v grid.Value) grid.Value { return grid.IntOf(int64(uint32(v.Int))) }
		}
	case *schema.DecimalLogicalType:
		return func(v grid.Value) grid.Value {
			digits := big.NewInt(v.Int)
			if v.Text != "" { // big-endian two's complement
				if digits.SetBytes([]byte(v.Text)); v.Text[0] >= 0x80 {
					digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(v.Text))))
				}
			}
			return decimalOf(digits, t.Scale())
		}
	case schema.UUIDLogicalType:
		return func(v grid.Value) grid.Value { return uuidOf([]byte(v.Text)) }
	case schema.Float16LogicalType:
		return func(v grid.Value) grid.Value {
			return grid.FloatOf(float64(float16.FromLEBytes([]byte(v.Text)).Float32()))
		}
	case schema.DateLogicalType, *schema.TimeLogicalType, *schema.TimestampLogicalType:
		return asTime
	}
	return nil
}

func (p *parquetFile) Columns() []grid.Column { return p.columns }

func (p *parquetFile) Next(wanted []int) (_ *grid.Row, err error) {
	defer guard(&err)
	for p.left == 0 {
		if !p.nextGroup(wanted) {
			return nil, io.EOF
		}
	}
	p.left--
	p.row.Number++
	for _, c := range wanted {
		switch l, cell := &p.leaves[c], &p.row.Cells[c]; p.columns[c].Kind {
		case grid.Other:
			cell.Kind = grid.Other
		case grid.List:
			if !l.list(cell) {
				return nil, fmt.Errorf("row %d: %w", p.row.Number, grid.ErrTooWide)
			}
		default:
			l.scalar(cell)
		}
	}
	return &p.row, nil
}

func (p *parquetFile) nextGroup(wanted []int) bool {
	for _, c := range wanted {
		must(p.leaves[c].unread == 0 && p.leaves[c].inPage == 0, "a column is longer than its row group")
	}
	if p.group == len(p.meta.RowGroups) {
		return false
	}
	group := p.meta.RowGroup(p.group)
	p.group, p.left = p.group+1, group.NumRows()
	for _, c := range wanted {
		if p.columns[c].Kind != grid.Other && p.left > 0 {
			meta, err := group.ColumnChunk(c)
			check(err)
			must(meta.Type() == p.leaves[c].PhysicalType(), "a column has two types")
			p.leaves[c].start(p.file, meta, &p.codecs)
		}
	}
	return true
}

func (l *leaf) scalar(cell *grid.Cell) {
	if l.inPage == 0 {
		l.nextPage()
	}
	l.inPage--
	if l.present == 0 || l.definitions.next() == l.present {
		cell.Value = l.values()
	} else {
		cell.Value = grid.Value{}
	}
}

// list reads levels up to the one that starts the next row, and reports whether the list is within the limit.
func (l *leaf) list(cell *grid.Cell) bool {
	if l.inPage == 0 {
		l.nextPage()
		must(l.repetitions.next() == 0, "a column starts inside a list")
	}
	cell.Kind = grid.List
	items := cell.Items[:0]
	for len(items) <= grid.MaxCells {
		if level := l.definitions.next(); level == l.present {
			items = append(items, l.values())
		} else if level < l.empty {
			cell.Kind = grid.Null
		} else if level > l.empty {
			items = append(items, grid.Value{})
		}
		if l.inPage--; l.inPage == 0 && l.unread > 0 {
			l.nextPage()
		}
		if l.inPage == 0 || l.repetitions.next() == 0 {
			break
		}
	}
	cell.Items = items
	return len(items) <= grid.MaxCells
}
