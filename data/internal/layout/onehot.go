package layout

import (
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/subset"
)

// isKey reports whether a column among one-hot ones names the rows.
func (r *recogniser) isKey(c int) bool {
	values := r.Sample(c)
	if _, ok := mostlyFlags(values); ok {
		return r.role(c) == someID && areDistinct(values) && len(values) == len(r.rows) && !slices.ContainsFunc(values, func(v grid.Value) bool { return v.Kind == grid.Bool })
	}
	return r.role(c).isID() || r.ID < 0 && (c == r.free[0] || !all(values, isNumber)) && len(values) == len(r.rows) && areDistinct(values) && r.role(c) != weight && r.Names != nil
}

func (r *recogniser) isOneHot() bool {
	flags := r.where(r.free, func(c int) bool { return !r.isKey(c) })
	var values []grid.Value
	for _, c := range flags {
		sample := r.Sample(c)
		if r.role(c) == weight && letters(r.Name(c)) != "n" && len(tally(sample)) == 1 || r.role(c) == detail && !areFlags(sample) {
			return false
		}
		sample, ok := mostlyFlags(sample)
		if !ok {
			return false
		}
		values = append(values, sample...)
	}
	switch {
	case len(values) == 0 || !areFlags(values):
		return false
	case values[0].Kind == grid.Bool:
		return true
	case r.Names == nil: // a list would not repeat its items in every row
		return len(flags) > 2 && isRectangular(r.rows) && reaches(len(values), len(flags)*len(r.rows), nearlyAll)
	}
	isLong := len(r.free) == 2 && len(r.withRole(item)) == 1 && len(r.withRole(someID, subsetID)) == 1
	return len(flags) > 1 && !isLong
}

// areCounts reports whether columns look like a cross-tabulation or padded lists: a row has 0 or -1 several times.
func (r *recogniser) areCounts(columns []int) bool {
	repeating := 0
	for _, row := range r.rows {
		zeros := 0
		for _, c := range columns {
			if n, ok := row.At(c).Number(); ok && (n == 0 || n == -1) {
				zeros++
			}
		}
		repeating += min(1, zeros/2)
	}
	const sparseRows = 0.25 // more than a list has by repeating an item
	return float64(repeating) > sparseRows*float64(len(r.rows))
}

func (r *recogniser) oneHot(columns []int) error {
	r.Layout, r.Items, r.Grouped = OneHot, columns, r.ID >= 0
	r.Counts = r.opts.Layout == OneHot
	if columns == nil {
		isCount := func(v grid.Value) bool { _, ok := Count(v); return ok || isNumber(v) || IsMissing(v) }
		for _, c := range r.free {
			if values := r.Sample(c); !r.isKey(c) && !r.IsList(c) && (values == nil || slices.ContainsFunc(values, isCount)) {
				r.Items = append(r.Items, c)
			} else if !r.role(c).isID() {
				r.note("column %q is not an item", r.Name(c))
			}
		}
	}
	if r.Items == nil {
		return fmt.Errorf(`Options.Layout "onehot" needs columns of 0 and 1, or of true and false, and it has %s`, r.listing(r.free))
	}
	seen := map[string]int{}
	for _, c := range r.Items {
		name := subset.Clean(r.Name(c))
		if other, twice := seen[name]; twice {
			return fmt.Errorf("columns %d and %d are both named %q; rename or drop one", other+1, c+1, name)
		}
		seen[name] = c
	}
	if r.opts.Layout == "" && r.ID < 0 {
		return r.checkNotExploded()
	}
	return nil
}

// checkNotExploded asks about dummies made from a long table: one item a row, beside an id that repeats.
func (r *recogniser) checkNotExploded() error {
	for _, row := range r.rows {
		on := 0.0
		for _, c := range r.Items {
			n, _ := Count(row.At(c).Value)
			on += n
			if on > 1 {
				return nil
			}
		}
	}
	for c := range r.width {
		if !r.Holds(c) && c != r.Weight && !r.declared(c).Aside && !areDistinct(r.Sample(c)) {
			return fmt.Errorf(`each row has one item, and column %q repeats. Pass Options.IDColumn %q to join the rows of a subset, or Options.Layout "onehot" if each is a subset`,
				r.Name(c), r.Name(c))
		}
	}
	return nil
}
