package data

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data/internal/collect"
	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/data/internal/source"
	"github.com/dppfit/dppfit/data/internal/text"
)

// ReadItems reads a catalogue: text with a label a line, or a table with a
// column of labels. Of the options it takes only Encoding and Stdin, since the
// others describe the subsets.
func ReadItems(ctx context.Context, opts Options, path string) ([]string, error) {
	from := source.Options{Stdin: opts.Stdin, Text: text.Options{Encoding: opts.Encoding, Default: text.Whole}}
	isTable := slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(strings.TrimSuffix(path, ".gz"))))
	from.Text.Literal = !isTable
	if isTable {
		// Only a header shows that the lines of such a file are divided.
		divided := from
		divided.Text.Default = ','
		labels, err := readItems(ctx, path, divided, true)
		if !errors.Is(err, errNoHeader) {
			return labels, err
		}
	}
	return readItems(ctx, path, from, false)
}

// ErrNoLabels is the error of ReadItems for an empty list.
var ErrNoLabels = errors.New("there are no labels")

var errNoHeader = errors.New("no header")

func readItems(ctx context.Context, path string, from source.Options, headed bool) (labels []string, err error) {
	isText := false
	err = source.With(ctx, path, from, func(t *grid.Table) error {
		sheet, err := layout.NewSheet(t, func(rows []*grid.Row) (int, bool, error) {
			if !headed {
				return 0, false, nil
			}
			return itemsHeader(rows)
		})
		if err != nil {
			return err
		}
		column, err := labelColumn(sheet)
		if err != nil {
			return err
		}
		isText = sheet.Separator != 0
		var sums layout.Sums
		return sheet.Each([]int{column}, func(row *grid.Row) error {
			if headed {
				numbers := numbersIn(row.Cells[min(1, len(row.Cells)):])
				if sums.AreIn(row, numbers...) {
					return nil
				}
				sums.Add(numbers...)
			}
			cell := row.At(column)
			values := cell.Items
			if cell.Kind != grid.List {
				values = []grid.Value{cell.Value}
			}
			for _, v := range values {
				if label, err := collect.Label(v); err != nil {
					return err
				} else if label != "" {
					labels = append(labels, label)
				}
			}
			if len(labels) > collect.MaxItems {
				return fmt.Errorf("there are more than %d items, which is the limit", collect.MaxItems)
			}
			return sheet.CheckWidth(row)
		})
	})
	if isText && !from.Text.Literal {
		labels = collect.WholeNumbers(labels)
	}
	if err == nil && len(labels) == 0 {
		err = fmt.Errorf("%s: %w", source.Name(path), ErrNoLabels)
	}
	return labels, err
}

// itemsHeader finds a row that names a column of items. Below a title it must
// be as wide as the next row, since a label in a plain list may be such a name too.
func itemsHeader(rows []*grid.Row) (titles int, header bool, err error) {
	for h, row := range rows[:min(len(rows), layout.MaxTitles+1)] {
		isWide := h+1 < len(rows) && row.Filled() > 1 && len(row.Cells) == len(rows[h+1].Cells)
		belowComment := h > 0 && text.IsComment(rows[h-1].At(0).Text)
		for _, cell := range row.Cells {
			if layout.IsItemName(cell.String()) && (h == 0 || isWide || belowComment) {
				return h, true, nil
			}
		}
	}
	return 0, false, errNoHeader
}

func numbersIn(cells []grid.Cell) (numbers []float64) {
	for _, cell := range cells {
		if x, ok := cell.Number(); ok {
			numbers = append(numbers, x)
		}
	}
	return numbers
}

// labelColumn returns the only column beside an index, or the only one that is named for items.
func labelColumn(sheet *layout.Sheet) (int, error) {
	columns := slices.DeleteFunc(grid.All(len(sheet.Names)), func(c int) bool { return layout.IsIndexName(sheet.Names[c]) })
	if len(columns) > 1 {
		columns = slices.DeleteFunc(columns, func(c int) bool { return !layout.IsItemName(sheet.Names[c]) })
		if len(columns) != 1 {
			return 0, fmt.Errorf("which of the columns %q holds the labels? Keep only that one", sheet.Names)
		}
	}
	if len(columns) == 0 && sheet.Columns() != nil && sheet.Width() == 0 {
		return 0, ErrNoLabels
	} else if len(columns) == 0 {
		return 0, nil
	}
	return columns[0], nil
}
