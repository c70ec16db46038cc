package archive

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/dppfit/dppfit/internal/safefile"
)

// Save writes the archive atomically. The same Contents give the same bytes.
func (c *Contents) Save(path string) error {
	return safefile.Write(path, func(w io.Writer) error { return c.write(w, c.Version) })
}

func (c *Contents) write(w io.Writer, version int) error {
	var fields []arrow.Field
	var columns []arrow.Array
	add := func(name string, data arrow.ArrayData) {
		fields = append(fields, arrow.Field{Name: name, Type: data.DataType()})
		columns = append(columns, array.MakeFromData(data))
	}
	add(labelsColumn, oneList(texts(c.Labels...)))
	for _, name := range slices.Sorted(maps.Keys(c.Texts)) {
		add(name, texts(c.Texts[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Arrays)) {
		add(name, oneList(numbers(c.Arrays[name])))
	}
	metadata := arrow.NewMetadata([]string{kindKey, versionKey}, []string{string(c.Kind), strconv.Itoa(version)})
	schema := arrow.NewSchema(fields, &metadata)

	sealed := &sealer{out: w}
	writer, err := ipc.NewFileWriter(sealed, ipc.WithSchema(schema))
	if err != nil {
		return err
	}
	if err := writer.Write(array.NewRecord(schema, columns, 1)); err != nil {
		return cmp.Or(sealed.err, err) // a full disk needs none of Arrow's words
	}
	sealed.closing = true
	if err := writer.Close(); err != nil {
		return err
	}
	return sealed.finish()
}

func texts(values ...string) arrow.ArrayData {
	b := array.NewStringBuilder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	return b.NewArray().Data()
}

// numbers returns an array that shares the memory of values.
func numbers(values []float64) arrow.ArrayData {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}
	return array.NewData(arrow.PrimitiveTypes.Float64, len(values), buffers, nil, 0, 0)
}

// oneList returns a column whose one row is the list of all the values.
func oneList(values arrow.ArrayData) arrow.ArrayData {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes([]int32{0, int32(values.Len())}))}
	return array.NewData(arrow.ListOf(values.DataType()), 1, buffers, []arrow.ArrayData{values}, 0, 0)
}
