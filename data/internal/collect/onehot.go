package collect

import (
	"errors"
	"fmt"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
)

// rowsBeforeTotal is enough rows that one which is their sum is no coincidence.
const rowsBeforeTotal = 5

// flags reads a row of a one-hot table.
func (r *rowReader) flags(row *grid.Row) error {
	highest := 0.0
	for n, c := range r.columns {
		cell := row.At(c)
		r.counts[n] = 0
		if cell.Int == 0 && (cell.Kind == grid.Bool || cell.Kind == grid.Int) || cell.Text == "0" {
			continue // as most cells are
		}
		v := cell.Value
		count, ok := layout.Count(v)
		if !ok && !layout.IsMissing(v) {
			return r.inColumn(c, fmt.Errorf("%.30q is not 0, 1, true or false; mend it or, if the column is no item, name those that are with Options.Column", v.String()))
		}
		r.counts[n] = count
		if count == 0 {
			continue
		} else if count > 1 && !r.plan.Counts {
			return r.inColumn(c, fmt.Errorf(`%v is not 0 or 1. Delete the row if it is a total, or pass Options.Layout "onehot" if the table counts items`, count))
		}
		name := grid.TextOf(r.plan.Labels[n])
		i, err := r.labels.of(&name)
		if err != nil {
			return err
		}
		r.subset.Items = append(r.subset.Items, i)
		r.Repeats += int(min(count, maxGroupRows)) - 1
		highest = max(highest, count)
	}
	if highest > 1 && r.sums.Match(rowsBeforeTotal, r.counts...) {
		return errors.New("the row is a total of those above it; delete it")
	}
	if r.plan.Counts && highest > 0 {
		r.sums.Add(r.counts...)
	}
	return nil
}

// isTotal reports whether a row is called a total, and is no row of flags that happens to be called so.
func (r *rowReader) isTotal(row *grid.Row) bool {
	if r.plan.Layout != layout.OneHot || r.columns[0] == 0 || !layout.IsTotal(row) {
		return false
	}
	for _, c := range r.columns {
		if count, _ := layout.Count(row.At(c).Value); count > 1 {
			return true
		}
	}
	return false
}
