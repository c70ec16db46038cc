package columnar

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// parquetFile reads the leaves of a Parquet schema as columns, and only those that are wanted.
type parquetFile struct {
	file    File
	meta    *metadata.FileMetaData
	columns []grid.Column
	leaves  []leaf
	group   int   // the next row group
	left    int64 // rows of the current one
	row     grid.Row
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
	unknown := checkParquetFooter(footer)
	meta := checked(metadata.NewFileMetaData(footer, nil))
	p := &parquetFile{file: f, meta: meta, columns: []grid.Column{}}
	for c := range meta.Schema.NumColumns() {
		column, leaf := describeLeaf(meta.Schema.Column(c))
		switch {
		case len(meta.RowGroups) > 0 && meta.RowGroups[0].Columns[c].CryptoMetadata != nil:
			leaf.unreadable = "encrypted values"
		case unknown[c]:
			leaf.unreadable = "a new type, such as VARIANT or GEOMETRY"
		case leaf.MaxRepetitionLevel() > 1:
			leaf.unreadable = nestedLists
		}
		p.columns, p.leaves = append(p.columns, column), append(p.leaves, leaf)
	}
	rows := int64(0)
	for _, group := range meta.RowGroups {
		must(group.NumRows >= 0, "a row group has a negative length")
		rows += group.NumRows
	}
	must(rows == meta.NumRows || meta.NumRows == 0, "its row groups do not add up to its rows") // an early Rust writer left the total at 0
	p.row.Cells = make([]grid.Cell, len(p.columns))
	return &grid.Table{Reader: p, Format: "Parquet"}, nil
}

func describeLeaf(c *schema.Column) (grid.Column, leaf) {
	var column grid.Column
	var names []string
	l := leaf{Column: c, present: max(1, c.MaxDefinitionLevel()), convert: converter(c)}
	level := c.MaxDefinitionLevel()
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
	asTime := func(unit time.Duration) func(grid.Value) grid.Value {
		return func(v grid.Value) grid.Value { return grid.TimeOf(v.Int, unit) }
	}
	switch t := c.LogicalType().(type) {
	case *schema.IntLogicalType:
		if !t.IsSigned() && t.BitWidth() == 64 {
			return func(v grid.Value) grid.Value { return grid.UintOf(uint64(v.Int)) }
		} else if !t.IsSigned() {
			return func(v grid.Value) grid.Value { return grid.IntOf(int64(uint32(v.Int))) }
		}
	case *schema.DecimalLogicalType:
		return func(v grid.Value) grid.Value {
			if v.Kind == grid.Text {
				return decimalOf(signedOf([]byte(v.Text)), t.Scale())
			}
			return decimalOf(big.NewInt(v.Int), t.Scale())
		}
	case schema.UUIDLogicalType:
		return func(v grid.Value) grid.Value { return grid.Value{Kind: grid.Bytes, Text: v.Text} }
	case schema.Float16LogicalType:
		return func(v grid.Value) grid.Value { return halfOf(uint16(v.Text[0]) | uint16(v.Text[1])<<8) }
	case schema.DateLogicalType:
		return asTime(day)
	case interface{ TimeUnit() schema.TimeUnitType }:
		return asTime(parquetUnits[t.TimeUnit()])
	case schema.NoLogicalType, schema.IntervalLogicalType:
		if c.PhysicalType() == parquet.Types.ByteArray || c.PhysicalType() == parquet.Types.FixedLenByteArray {
			return binaryOf
		}
	}
	return nil
}

const day = 24 * time.Hour

var parquetUnits = map[schema.TimeUnitType]time.Duration{
	schema.TimeUnitMillis: time.Millisecond, schema.TimeUnitMicros: time.Microsecond, schema.TimeUnitNanos: time.Nanosecond,
}

func (p *parquetFile) Columns() []grid.Column { return p.columns }

func (p *parquetFile) Next(wanted []int) (_ *grid.Row, err error) {
	defer guard(&err)
	for p.left == 0 {
		for _, c := range wanted {
			must(p.leaves[c].ended(), "a column is longer than its row group")
		}
		if p.group == len(p.meta.RowGroups) {
			return nil, io.EOF
		}
		p.nextGroup(wanted)
	}
	p.left--
	p.row.Number++
	for _, c := range wanted {
		switch l, cell := &p.leaves[c], &p.row.Cells[c]; {
		case l.unreadable != "":
			cell.Value = grid.Value{Kind: grid.Other, Text: l.unreadable}
		case p.columns[c].Kind == grid.List:
			l.advance()
			l.list(cell)
			if len(cell.Items) > grid.MaxCells {
				return nil, fmt.Errorf("row %d: %w", p.row.Number, grid.ErrTooWide)
			}
		default:
			l.advance()
			cell.Value = l.take()
		}
	}
	return &p.row, nil
}

func (p *parquetFile) nextGroup(wanted []int) {
	group := p.meta.RowGroup(p.group)
	p.group, p.left = p.group+1, group.NumRows()
	for _, c := range wanted {
		if p.leaves[c].unreadable == "" && p.left > 0 {
			meta := checked(group.ColumnChunk(c))
			if meta.FilePath() != "" && meta.DataPageOffset()+meta.TotalCompressedSize() > p.file.Size() {
				unsupported("its data in other files")
			}
			must(meta.Type() == p.leaves[c].PhysicalType(), "a column has two types")
			p.leaves[c].start(p.file, meta)
		}
	}
}
