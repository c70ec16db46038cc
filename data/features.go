package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/data/internal/collect"
	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/data/internal/source"
	"github.com/dppfit/dppfit/data/internal/text"
	"github.com/dppfit/dppfit/internal/machine"
	"github.com/dppfit/dppfit/subset"
)

// Features are a vector of Dim numbers for each item, in the file's order.
type Features struct {
	Labels []string
	Dim    int
	Values []float64 // item i has Values[i*Dim : (i+1)*Dim]
}

// ReadFeatures reads a table with a row for each item: its label, and numbers
// in columns or in one list. Of the options it takes only Encoding and Stdin,
// since the others describe the subsets.
func ReadFeatures(ctx context.Context, opts Options, path string) (*Features, error) {
	f := &Features{}
	from := source.Options{Stdin: opts.Stdin, Text: text.Options{Encoding: opts.Encoding, Vectors: true}}
	err := source.With(ctx, path, from, func(t *grid.Table) error {
		t, err := layout.ByKey(t)
		if err != nil {
			return err
		}
		sheet, err := layout.NewSheet(t, layout.NumbersHeader)
		if err != nil {
			return err
		}
		label, columns, err := sheet.FeatureColumns()
		if err != nil {
			return err
		}
		return f.read(numberReader{Sheet: sheet, columns: columns}, label)
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Features) read(numbers numberReader, labelColumn int) error {
	seen := map[string]int{}
	var sums layout.Sums
	err := numbers.Each(append(slices.Clone(numbers.columns), labelColumn), func(row *grid.Row) error {
		label, err := collect.Label(row.At(labelColumn).Value)
		switch {
		case err != nil || label == "" && row.Filled() == 0:
			return err
		case label == "":
			return errors.New("the features have no label")
		case seen[label] != 0:
			return fmt.Errorf("item %q already has features, in %s", label, numbers.Place(seen[label]))
		}
		f.Values, err = numbers.append(f.Values, row)
		if err != nil {
			return fmt.Errorf("item %q: %w", label, err)
		}
		own := f.Values[len(f.Values)-numbers.width:]
		if sums.AreIn(row, own...) {
			f.Values = f.Values[:len(f.Values)-len(own)]
			return nil
		}
		sums.Add(own...)
		seen[label], f.Labels, f.Dim = row.Number, append(f.Labels, label), numbers.width
		return nil
	})
	if numbers.Separator != 0 {
		f.Labels = collect.WholeNumbers(f.Labels)
	}
	if err == nil && f.Dim == 0 {
		return errors.New("there are no features")
	}
	return err
}

var errNoNumbers = errors.New("it has no numbers")

// A numberReader reads equally many numbers from each row, from columns or from a list.
type numberReader struct {
	*layout.Sheet
	columns []int
	width   int // as the first row says
	scratch []grid.Value
}

func (n *numberReader) append(numbers []float64, row *grid.Row) ([]float64, error) {
	if err := n.CheckWidth(row); err != nil {
		return nil, err
	}
	if cap(numbers)-len(numbers) < n.width {
		// Twice the size in all, of 8 bytes each, and as much again for the smaller arrays that came before.
		more := max(len(numbers), n.width)
		if err := machine.Require("reading more numbers", 32*float64(more)); err != nil {
			return nil, err
		}
		numbers = slices.Grow(numbers, more)
	}
	start := len(numbers)
	for _, c := range n.columns {
		cell := row.At(c)
		values, err := cell.Items, error(nil)
		if cell.Kind != grid.List && (collect.IsBracketed(cell.Value) || layout.IsComplex(cell.Value)) {
			values = []grid.Value{cell.Value} // no list, and Number says why
		} else if cell.Kind != grid.List {
			n.scratch, err = text.List(n.scratch[:0], cell.Value)
			values = n.scratch
		}
		for a := 0; a < len(values) && err == nil; a++ {
			var x float64
			x, err = collect.Number(values[a], n.Separator)
			numbers, err = append(numbers, x), cmp.Or(err, n.CheckPoint(values[a]))
		}
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", n.Name(c), err)
		}
	}
	switch width := len(numbers) - start; {
	case width == 0:
		return nil, errNoNumbers
	case n.width == 0:
		n.width = width
	case width != n.width:
		return nil, fmt.Errorf("it has %d numbers, and the first row has %d", width, n.width)
	}
	return numbers, nil
}

func cleaned(labels []string) []string {
	labels = slices.Clone(labels)
	for i := range labels {
		labels[i] = subset.Clean(labels[i])
	}
	return labels
}
