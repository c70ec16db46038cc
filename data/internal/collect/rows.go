package collect

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/data/internal/text"
)

// A rowReader applies a plan to each row.
type rowReader struct {
	*Collector
	plan    *layout.Plan
	columns []int // of items in this row
	whole   grid.Value
}

func newRowReader(c *Collector, plan *layout.Plan, whole string) (*rowReader, error) {
	r := &rowReader{Collector: c, plan: plan, columns: plan.Items, whole: grid.TextOf(whole)}
	if plan.Layout == layout.OneHot && !c.closed {
		for _, column := range plan.Items {
			_, err := c.labels.ofText(plan.Name(column))
			if err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

func (r *rowReader) read(row *grid.Row) error {
	p := r.plan
	if p.Spill {
		r.columns = r.columns[:len(p.Items)]
		for c := p.SpillFrom(); c < len(row.Cells); c++ {
			if c != p.ID && c != p.Weight {
				r.columns = append(r.columns, c)
			}
		}
	} else if p.Separator != 0 {
		if err := p.CheckWidth(row); err != nil {
			return err
		}
	}
	blank := r.isBlank(row)
	if blank && !r.keepsBlank(row) {
		r.Blank++
		return nil
	}
	weight, err := r.weight(row, blank)
	if err != nil || weight == 0 {
		r.ZeroWeight++
		return err
	}
	r.subset.Items = r.subset.Items[:0]
	switch {
	case blank && p.Layout == layout.Long:
		r.EmptyItems++
	case blank:
	case p.Layout == layout.OneHot:
		err = r.flags(row)
	case p.Layout == layout.Edges && len(p.Items) == 2:
		err = r.edge(row.At(p.Items[0]).Value, row.At(p.Items[1]).Value)
	default:
		err = r.lists(row)
	}
	if err != nil {
		return err
	}
	r.subset.Weight, r.subset.Row, r.subset.ID = weight, row.Number, row.At(p.ID).Value
	if p.Grouped {
		if err := r.join(asWritten(r.subset.ID, p.NumericID)); err != nil {
			return r.inColumn(p.ID, err)
		}
		return nil
	} else if p.Layout == layout.Edges && len(p.Items) == 2 {
		return r.join(r.whole)
	}
	return r.pass()
}

func (r *rowReader) isBlank(row *grid.Row) bool {
	for _, c := range r.columns {
		cell := row.At(c)
		if cell.Kind == grid.Text && (r.plan.Numeric || r.plan.Printed || r.plan.Layout == layout.OneHot) {
			if !layout.IsMissing(cell.Value) {
				return false
			}
		} else if !cell.Empty() {
			return false
		}
	}
	return true
}

// keepsBlank reports whether a row without items is a subset, or a part of one.
func (r *rowReader) keepsBlank(row *grid.Row) bool {
	p := r.plan
	switch {
	case p.Grouped && p.Layout != layout.OneHot:
		// Reports end with a total, or with a remark where the id would be.
		id := row.At(p.ID)
		_, isNumber := id.Number()
		isRemark := len(row.Cells) == 1 || p.NumericID && !isNumber || strings.HasSuffix(strings.ToLower(id.String()), "total")
		return !id.Empty() && (p.Separator == 0 || !isRemark)
	case p.Layout == layout.Edges && len(p.Items) == 2:
		return len(row.Cells) > 0
	}
	return r.KeepEmpty && p.Lines && (len(row.Cells) == 0 || p.Separator != 0) && (!p.Grouped || !row.At(p.ID).Empty())
}

func (r *rowReader) weight(row *grid.Row, blank bool) (float64, error) {
	cell := row.At(r.plan.Weight)
	if r.plan.Weight < 0 || blank && cell.Empty() && !r.plan.Grouped {
		return 1, nil
	}
	weight, err := Number(cell.Value, r.plan.Separator)
	if err == nil && weight < 0 {
		err = fmt.Errorf("the weight %v is negative", weight)
	} else if weight > maxWeight {
		err = fmt.Errorf("the weight %v is above %v, which is the limit", weight, maxWeight)
	}
	if err != nil {
		return 0, r.inColumn(r.plan.Weight, err)
	}
	return weight, nil
}

func (r *rowReader) inColumn(c int, err error) error {
	if r.plan.Names == nil {
		return fmt.Errorf("column %d: %w", c+1, err)
	}
	return fmt.Errorf("column %q: %w", r.plan.Name(c), err)
}

func (r *rowReader) flags(row *grid.Row) error {
	for _, c := range r.columns {
		v := row.At(c).Value
		n, ok := layout.Count(v)
		if !ok && !layout.IsMissing(v) {
			return r.inColumn(c, fmt.Errorf(`%.30q is not 0, 1, true or false; name the one-hot columns with Options.Column "a,b,c", or check Options.Layout`, v.String()))
		}
		if n == 0 {
			continue
		} else if n > 1 && !r.plan.Counts {
			return r.inColumn(c, fmt.Errorf(`%v is not 0 or 1. Drop the row if it is a total, or pass Options.Layout "onehot" if the table counts items`, n))
		}
		name := grid.TextOf(r.plan.Name(c))
		i, err := r.labels.of(&name)
		if err != nil {
			return err
		}
		r.subset.Items = append(r.subset.Items, i)
		r.Repeats += int(min(n, maxGroupRows)) - 1
	}
	return nil
}

func (r *rowReader) lists(row *grid.Row) (err error) {
	for _, c := range r.columns {
		cell := row.At(c)
		values := cell.Items
		switch {
		case cell.Kind == grid.List:
		case cell.Empty():
			continue
		case cell.Kind == grid.Text && r.plan.Printed:
			r.scratch, err = text.List(r.scratch[:0], cell.Value)
			values = r.scratch
		case cell.Kind == grid.Text && r.plan.Packed != 0:
			r.scratch, err = text.Split(r.scratch[:0], strings.TrimSpace(cell.Text), r.plan.Packed)
			values = r.scratch
		default:
			r.scratch = append(r.scratch[:0], asWritten(cell.Value, r.plan.Numeric))
			values = r.scratch
		}
		if err == nil {
			err = r.add(values)
		}
		if err != nil {
			return r.inColumn(c, err)
		}
	}
	return nil
}

func (r *rowReader) add(values []grid.Value) error {
	if r.Network {
		return r.labelledEdges(values)
	}
	for a := range values {
		i, err := r.labels.of(&values[a])
		switch {
		case err != nil:
			return err
		case i == none:
			r.EmptyItems++
		default:
			r.subset.Items = append(r.subset.Items, i)
		}
	}
	return nil
}

// asWritten undoes what printing does to a column of whole numbers with gaps: 7.0, and NA.
func asWritten(v grid.Value, numeric bool) grid.Value {
	if !numeric || v.Kind != grid.Text || v.Text == "" {
		return v
	}
	if digits, zeros, point := strings.Cut(v.Text, "."); point && strings.Trim(zeros, "0 ") == "" {
		if i, whole := wholeNumber(digits); whole {
			return grid.IntOf(i)
		}
	} else if (v.Text[0] > '9' || v.Text[0] < '0') && layout.IsMissing(v) {
		return grid.Value{}
	}
	return v
}

// withComma parses a number with a decimal comma, unless the comma could mark thousands.
func withComma(s string, separator byte) (float64, bool, error) {
	whole, fraction, _ := strings.Cut(s, ",")
	f, ok := grid.TextOf(whole + "." + fraction).Number()
	if digits := strings.TrimPrefix(whole, "-"); ok && len(fraction) == 3 && len(digits) <= 3 && digits != "0" {
		return 0, false, errors.New(s + " could have a decimal comma or a separator of thousands; write it with a point, or without the comma")
	}
	return f, ok && separator != 0, nil
}
