package archive

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/dppfit/dppfit/internal/machine"
)

// The reasons for which a file is refused.
var (
	ErrForeign = errors.New("it is not a dppfit model or checkpoint")
	ErrDamaged = errors.New("the file is damaged or cut short: its checksum does not match")
)

// Load reads the archive at path. Arrow sees the file only once its checksum
// has matched, since one flipped byte can make it ask for all the memory there is.
func Load(path string) (*Contents, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	const copies = 2 // Arrow's, and the contents
	if KindOf(path) != Foreign {
		if err := machine.Require("opening "+path, copies*float64(info.Size())); err != nil {
			return nil, err
		}
	}
	c, err := read(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func read(file *io.SectionReader) (c *Contents, err error) {
	kind := claimedKind(file)
	if kind == Foreign {
		return nil, ErrForeign
	}
	if err := verify(file, file.Size()); err != nil {
		return nil, err
	}
	defer func() {
		if p := recover(); p != nil {
			c, err = nil, fmt.Errorf("the file is not laid out as a %s: %v", kind, p)
		}
	}()
	reader, err := ipc.NewFileReader(file)
	if err != nil {
		return nil, err
	}
	stated, _ := reader.Schema().Metadata().GetValue(versionKey)
	version, err := strconv.Atoi(stated)
	if err != nil || version < 1 || version > kind.Version() {
		return nil, fmt.Errorf("it is a %s of version %s, and this program reads up to version %d: use a newer dppfit", kind, stated, kind.Version())
	}
	row, err := reader.RecordAt(0)
	if err != nil {
		return nil, err
	}
	c = New(kind)
	c.Version = version
	for i, column := range row.Columns() {
		c.add(row.ColumnName(i), column)
	}
	return c, nil
}

// add takes a column's numbers without copying them, and passes over a column of an unknown type.
func (c *Contents) add(name string, column arrow.Array) {
	switch column := column.(type) {
	case *array.String:
		c.Texts[name] = strings.Clone(column.Value(0))
	case *array.List:
		switch values := column.ListValues().(type) {
		case *array.Float64:
			numbers := values.Float64Values()
			c.Arrays[name] = numbers[:len(numbers):len(numbers)]
		case *array.String:
			if name == labelsColumn {
				c.Labels = make([]string, values.Len())
				for i := range c.Labels {
					c.Labels[i] = values.Value(i)
				}
			}
		}
	}
}
