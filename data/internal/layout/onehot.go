package layout

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/subset"
)

// isKey reports whether a column among one-hot ones names the rows.
func (r *recogniser) isKey(c int) bool {
	values := r.Sample(c)
	if _, ok := mostlyFlags(values); ok {
		return r.role(c) == someID && areDistinct(values) && len(values) == len(r.rows) && !slices.ContainsFunc(values, func(v grid.Value) bool { return v.Kind == grid.Bool })
	}
	return r.role(c).isID() || r.Key == nil && (c == r.free[0] || !all(values, isNumber)) && len(values) == len(r.rows) && areDistinct(values) && r.role(c) != weight && r.Names != nil
}

func (r *recogniser) isOneHot() bool {
	flags := where(r.free, func(c int) bool { return !r.isKey(c) && !r.isTotal(c) })
	rows := where(r.rows, func(row *grid.Row) bool { return !IsTotal(row) })
	var values []grid.Value
	cells := 0
	for _, c := range flags {
		sample := column(rows, c)
		if r.role(c) == weight && letters(r.Name(c)) != "n" && len(tally(sample)) == 1 || r.role(c) == detail && !areFlags(sample) {
			return false
		}
		own, ok := mostlyFlags(sample)
		if !ok && (len(sample)-len(own) > 1 || len(own) <= fewTimes) { // one stray is too many for a share of a short column
			return false
		}
		values, cells = append(values, own...), cells+len(sample)
	}
	switch {
	case len(values) == 0 || !reaches(len(values), cells, allButStrays) || !areFlags(values):
		return false
	case values[0].Kind == grid.Bool:
		return true
	case r.Names == nil: // a list would not repeat its items in every row
		return len(flags) > 2 && isRectangular(r.rows) && reaches(len(values), len(flags)*len(r.rows), nearlyAll)
	}
	isLong := len(r.free) == 2 && len(r.withRole(item)) == 1 && len(r.withRole(someID, subsetID)) == 1
	return len(flags) > 1 && !isLong
}

func isCount(v grid.Value) bool {
	_, ok := Count(v)
	return ok || IsMissing(v)
}

// isTotal reports whether a column is called a total, and adds up the flags or counts before it.
func (r *recogniser) isTotal(c int) bool {
	if c != r.width-1 || !among(totalWords, letters(r.Name(c))) {
		return false
	}
	items := where(r.free, func(other int) bool { return other != c && !r.isKey(other) })
	return all(r.rows, func(row *grid.Row) bool {
		rest, _ := row.At(c).Number()
		for _, item := range items {
			n, _ := Count(row.At(item).Value)
			rest -= n
		}
		return rest == 0
	})
}

// numberFromZero gives columns without a header the labels 0, 1, 2 if the known labels
// are such, as those of an imported kernel are. Otherwise they keep their numbers from 1.
func (r *recogniser) numberFromZero() error {
	if r.Names != nil || !slices.Contains(r.opts.Known, "0") {
		return nil
	}
	for _, label := range r.opts.Known {
		if n, err := strconv.Atoi(label); err != nil || n >= len(r.Items) {
			return fmt.Errorf("its %d one-hot columns have no header, and the items include %q and %q; add a header with their labels", len(r.Items), "0", label)
		}
	}
	for n := range r.Labels {
		r.Labels[n] = strconv.Itoa(n)
	}
	r.note("its columns were numbered from 0, as the items are")
	return nil
}

// areCounts reports whether columns look like a cross-tabulation or padded lists: a row has 0, -1 or a mark several times.
func (r *recogniser) areCounts(columns []int) bool {
	repeating := 0
	for _, row := range r.rows {
		isFiller := func(v grid.Value) bool {
			n, ok := v.Number()
			_, pair := flagWord(v)
			return ok && (n == 0 || n == -1) || pair != "" && v.Text != "?"
		}
		if !areDistinct(where(cellsBeside([]*grid.Row{row}, columns, -1), isFiller)) {
			repeating++
		}
	}
	const sparseRows = 0.25 // more than a list has by repeating an item
	return float64(repeating) > sparseRows*float64(len(r.rows))
}

func (r *recogniser) oneHot(columns []int) error {
	r.Layout, r.Items, r.Grouped = OneHot, columns, r.Key != nil
	r.Counts = r.opts.Layout == OneHot
	if columns == nil {
		for _, c := range r.free {
			if values := r.Sample(c); !r.isKey(c) && !r.isTotal(c) && !r.IsList(c) && (values == nil || count(values, isCount)+count(values, isNumber) > 0) {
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
		seen[name], r.Labels = c, append(r.Labels, name)
	}
	if err := r.numberFromZero(); err != nil {
		return err
	}
	if r.opts.Layout == "" && r.Key == nil {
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
			return &Doubt{fmt.Sprintf("each row has one item, and column %q repeats", r.Name(c)), []Reading{
				{If: "if it joins the rows of a subset", IDColumn: r.Name(c)}, {If: "if each row is a subset", Layout: OneHot},
			}}
		}
	}
	return nil
}
