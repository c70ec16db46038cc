package data

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/dppfit/dppfit/data/internal/collect"
	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/data/internal/source"
)

// maxMatrix is the most rows of a matrix that ReadMatrix reads.
const maxMatrix = 10_000

// ReadMatrix reads a square matrix, by rows, with its labels in the file's
// order, which need not be a catalogue's. They come from a header, from a
// column as pandas writes its index, or from opts.Items. Failing those, they
// are 0, 1, 2 and so on.
func ReadMatrix(ctx context.Context, opts Options, path string) (labels []string, n int, values []float64, err error) {
	from := opts.source()
	from.Text.Default = ','
	err = source.With(ctx, path, from, func(t *grid.Table) error {
		sheet, err := layout.NewSheet(t, layout.NumbersHeader)
		if err != nil {
			return err
		}
		m := matrixReader{Sheet: sheet, index: sheet.KeyColumn()}
		if err := m.read(); err != nil {
			return err
		}
		labels, err = m.labels(opts.Items)
		n, values = len(labels), m.values
		return err
	})
	return labels, n, values, err
}

type matrixReader struct {
	*layout.Sheet
	index             int // the column of the rows' labels, or -1
	header, rowLabels []string
	rows, width       int
	values            []float64
}

func (m *matrixReader) read() error {
	if m.Width() == 0 {
		return errors.New("there is no matrix")
	}
	columns := grid.All(m.Width())
	if m.index >= 0 {
		columns = slices.Delete(columns, m.index, m.index+1)
	}
	if m.Names != nil && (len(columns) != 1 || !m.IsList(columns[0])) {
		for _, c := range columns {
			m.header = append(m.header, m.Name(c))
		}
	}
	numbers := numberReader{Sheet: m.Sheet, columns: columns}
	return m.Each(grid.All(m.Width()), func(row *grid.Row) (err error) {
		if row.Filled() == 0 {
			return nil
		}
		if m.rows == 0 && m.Names == nil && m.Separator != 0 && m.index < 0 {
			// Whether numbers in the first row are labels shows at the end.
			for _, c := range columns {
				m.header = append(m.header, row.At(c).String())
			}
		}
		if m.index >= 0 {
			label, err := collect.Label(row.At(m.index).Value)
			if err != nil {
				return err
			}
			m.rowLabels = append(m.rowLabels, label)
		}
		m.values, err = numbers.append(m.values, row)
		if err != nil {
			return err
		}
		m.rows, m.width = m.rows+1, numbers.width
		if m.width > maxMatrix {
			return fmt.Errorf("the matrix has %d columns, and the limit is %d", m.width, maxMatrix)
		} else if m.rows > m.width+1 {
			return fmt.Errorf("the matrix has more rows than its %d columns, and a kernel is square", m.width)
		}
		return nil
	})
}

func (m *matrixReader) labels(given []string) ([]string, error) {
	if m.Names == nil && m.header != nil && m.rows == m.width+1 {
		m.rows, m.values = m.width, m.values[m.width:]
	} else if m.Names == nil {
		m.header = nil
	}
	if m.rows != m.width || m.rows == 0 {
		return nil, fmt.Errorf("the matrix has %d rows and %d columns of numbers, and a kernel is square", m.rows, m.width)
	}
	numbers := make([]string, m.rows)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	labels := numbers
	for _, names := range [][]string{m.header, m.rowLabels, given} {
		names = cleaned(names)
		switch {
		case names == nil || slices.Equal(names, labels):
		case len(names) != m.rows:
			return nil, fmt.Errorf("there are %d labels for %d rows", len(names), m.rows)
		case layout.AreDefaultNames(labels) && !slices.Equal(names, numbers):
			labels = names
		case !layout.AreDefaultNames(names):
			at := 0
			for names[at] == labels[at] {
				at++
			}
			return nil, fmt.Errorf("item %d is both %q and %q; rows and columns must have the same labels in the same order", at+1, labels[at], names[at])
		}
	}
	seen := map[string]bool{"": true}
	for i, label := range labels {
		if seen[label] {
			return nil, fmt.Errorf("the label of item %d, %q, is empty or repeated", i+1, label)
		}
		seen[label] = true
	}
	return labels, nil
}
