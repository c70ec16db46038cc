package data

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/data/internal/collect"
	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/data/internal/source"
	"github.com/dppfit/dppfit/data/internal/text"
	"github.com/dppfit/dppfit/internal/lazy"
)

// NameOptions describe a table of names.
type NameOptions struct {
	// Column holds the names. It is a column's name or its number from 1, and "" to recognise it.
	Column string
	// Encoding is as in [Options].
	Encoding string
}

// ReadNames reads a table with a column of labels and one of names, and returns the
// name of each label that has one. A label may have many rows, as in a table of
// sales, and then takes its most frequent name.
func ReadNames(ctx context.Context, opts NameOptions, path string) (map[string]string, error) {
	names, rows := map[string]string{}, map[[2]string]int{}
	from := source.Options{Text: text.Options{Encoding: opts.Encoding}}
	err := source.With(ctx, path, from, func(t *grid.Table) error {
		sheet, err := layout.NewSheet(t, opts.findHeader)
		if err != nil {
			return err
		}
		labelAt, nameAt, err := opts.columns(sheet)
		if err != nil {
			return err
		}
		return sheet.Each([]int{min(labelAt, nameAt), max(labelAt, nameAt)}, func(row *grid.Row) error {
			label, err := collect.Label(row.At(labelAt).Value)
			name := strings.Join(strings.Fields(row.At(nameAt).String()), " ")
			if err != nil || label == "" || name == "" {
				return err
			}
			rows[[2]string{label, name}]++
			if rows[[2]string{label, name}] > rows[[2]string{label, names[label]}] {
				names[label] = name
			}
			if len(rows) > collect.MaxItems {
				return fmt.Errorf("there are more than %d names, which is the limit", collect.MaxItems)
			}
			return sheet.CheckWidth(row)
		})
	})
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, fmt.Errorf("%s: there are no names", source.Name(path))
	}
	return names, nil
}

// nameHeading matches the headings under which names are kept.
var nameHeading = lazy.Regexp(`(?i)^\W*((item|product|article|stock|display|full|short)[\W_]*)?(name|title|description|desc)s?\W*$`)

func isLabelHeading(heading string) bool {
	return layout.IsItemName(heading) && !nameHeading().MatchString(heading)
}

// findHeader passes over rows of one cell, which are titles. A header that it
// misses does no harm: it names a label that no subset holds.
func (o NameOptions) findHeader(rows []*grid.Row) (titles int, header bool, err error) {
	titles = max(0, slices.IndexFunc(rows, func(r *grid.Row) bool { return r.Filled() > 1 }))
	_, notNumber := strconv.Atoi(o.Column)
	header = slices.ContainsFunc(rows[titles].Cells, func(c grid.Cell) bool {
		heading := c.String()
		return isLabelHeading(heading) || nameHeading().MatchString(heading) || notNumber != nil && o.Column != "" && strings.EqualFold(heading, o.Column)
	})
	return titles, header, nil
}

// columns returns those of the labels and of the names.
func (o NameOptions) columns(sheet *layout.Sheet) (labels, names int, err error) {
	all := slices.DeleteFunc(grid.All(sheet.Width()), func(c int) bool { return sheet.Names != nil && layout.IsIndexName(sheet.Name(c)) })
	if len(all) < 2 {
		all = grid.All(sheet.Width()) // the labels may be the index
	}
	if len(all) < 2 {
		return 0, 0, errors.New("names need two columns: the labels, and their names")
	}
	where := func(is func(heading string) bool) []int {
		return slices.DeleteFunc(slices.Clone(all), func(c int) bool { return !is(sheet.Name(c)) })
	}
	named := where(nameHeading().MatchString)
	switch number, notNumber := strconv.Atoi(o.Column); {
	case o.Column != "":
		named = where(func(heading string) bool { return strings.EqualFold(heading, o.Column) })
		if len(named) == 0 && notNumber == nil && 1 <= number && number <= sheet.Width() {
			named = []int{number - 1}
		}
	case len(named) == 0 && len(all) == 2:
		named = []int{all[1]}
	}
	if len(named) != 1 {
		var headings []string
		for _, c := range all {
			headings = append(headings, sheet.Name(c))
		}
		return 0, 0, fmt.Errorf("which of the columns %q holds the names? NameOptions.Column must be one of them", headings)
	}
	all = slices.DeleteFunc(all, func(c int) bool { return c == named[0] })
	return append(where(isLabelHeading), all...)[0], named[0], nil
}
