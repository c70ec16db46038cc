package collect

import (
	"context"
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
	whole   id    // of the graph, if no column names it

	last      id // of the row before, whose cells these were
	lastCells []grid.Value
	counts    []float64   // of this row, in each one-hot column
	sums      layout.Sums // of those, or else of the weights
}

func newRowReader(c *Collector, plan *layout.Plan, whole string) (*rowReader, error) {
	r := &rowReader{
		Collector: c, plan: plan, columns: plan.Items, whole: id{key: grid.TextOf(whole)},
		lastCells: make([]grid.Value, len(plan.Key)), counts: make([]float64, len(plan.Labels)),
	}
	for n := 0; n < len(plan.Labels) && !c.labels.closed; n++ {
		_, err := c.labels.ofText(plan.Labels[n])
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *rowReader) read(ctx context.Context, row *grid.Row) error {
	p := r.plan
	if p.Spill {
		r.columns = r.columns[:len(p.Items)]
		for c := p.SpillFrom(); c < len(row.Cells); c++ {
			if !p.IsKey(c) && c != p.Weight {
				r.columns = append(r.columns, c)
			}
		}
	}
	blank := r.isBlank(row)
	if p.Separator != 0 && !blank {
		if err := r.checkComment(row); err != nil {
			return err
		}
	}
	if p.Separator != 0 && !p.Spill {
		if err := p.CheckWidth(row); err != nil {
			return err
		}
	}
	if r.isTotal(row) {
		r.Totals++
		return nil
	}
	if blank && !r.keepsBlank(row) {
		r.Blank++
		return nil
	}
	weight, err := r.weight(row, blank)
	if err != nil || weight == 0 {
		r.ZeroWeight++
		return err
	}
	if p.Weight >= 0 && p.Layout == layout.List {
		if r.sums.AreIn(row, weight) {
			r.Totals++
			return nil
		}
		r.sums.Add(weight)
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
	r.subset.Weight, r.subset.Row = weight, row.Number
	switch {
	case p.Grouped:
		id, err := r.id(row)
		if err != nil {
			return err
		}
		return r.join(ctx, id)
	case p.Layout == layout.Edges && len(p.Items) == 2:
		return r.join(ctx, r.whole)
	}
	r.subset.ID = r.shownID(row)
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
		id := row.At(p.Key[0])
		_, isNumber := id.Number()
		isRemark := len(row.Cells) == 1 || p.NumericID[0] && !isNumber || strings.HasSuffix(strings.ToLower(id.String()), "total") || text.IsComment(row.At(0).Text)
		return !layout.IsMissing(id.Value) && (p.Separator == 0 || !isRemark)
	case p.Layout == layout.Edges && len(p.Items) == 2:
		return len(row.Cells) > 0
	}
	return r.KeepEmpty && p.Lines && (len(row.Cells) == 0 || p.Separator != 0) && (!p.Grouped || !row.At(p.Key[0]).Empty())
}

func (r *rowReader) weight(row *grid.Row, blank bool) (float64, error) {
	cell := row.At(r.plan.Weight)
	if r.plan.Weight < 0 || blank && cell.Empty() && !r.plan.Grouped {
		return 1, nil
	}
	weight, err := Number(cell.Value, r.plan.Separator)
	if err == nil {
		err = r.plan.CheckPoint(cell.Value)
	}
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

// checkComment asks about a line that would be read as data, and starts as a comment does.
func (r *rowReader) checkComment(row *grid.Row) error {
	first := row.At(0).Text
	if first == "" || !strings.ContainsAny(first[:1], "#%/") || r.NoComments {
		return nil
	}
	isMark := r.plan.Separator == ' ' && text.IsComment(first+" ") || r.plan.Numeric && r.plan.Holds(0) && !layout.IsMissing(row.At(0).Value)
	if _, isLabel := r.labels.texts[first]; isLabel || !isMark && !text.IsComment(first) {
		return nil
	}
	mark := first[:1]
	if mark == "/" {
		mark = "//"
	}
	return fmt.Errorf("the line may be a comment. Pass Options.Comment %q to leave out such lines, or Options.Comment %q if %.30q is a label", mark, text.NoComments, first)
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
			r.scratch = append(r.scratch[:0], cell.Value)
			if r.plan.Separator != 0 {
				r.scratch[0], err = asWritten(cell.Value, r.plan.Numeric)
			}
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

// withComma parses a number with a decimal comma, unless the comma could mark thousands.
func withComma(s string, separator byte) (float64, bool, error) {
	whole, fraction, _ := strings.Cut(s, ",")
	f, ok := grid.TextOf(whole + "." + fraction).Number()
	if digits := strings.TrimPrefix(whole, "-"); ok && len(fraction) == 3 && len(digits) <= 3 && digits != "0" {
		return 0, false, errors.New(s + " could have a decimal comma or a separator of thousands; write it with a point, or without the comma")
	}
	return f, ok && separator != 0, nil
}
