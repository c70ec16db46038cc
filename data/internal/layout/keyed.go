package layout

import (
	"errors"
	"io"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// ByKey returns JSON of the form {id: [values]} as a table with a row for each key. Any other table stays as it is.
func ByKey(t *grid.Table) (*grid.Table, error) {
	if !t.Lines || t.Columns() == nil {
		return t, nil
	}
	head, err := t.Head(nil)
	rows, keys := where(head, func(r *grid.Row) bool { return r.Filled() > 0 }), t.Columns()
	if err != nil || len(rows) != 1 || len(keys) < 2 {
		return t, err
	}
	cells := rows[0].Cells
	if count(keys, func(c grid.Column) bool { return strings.HasSuffix(c.Name, ".0") && !isNumber(grid.TextOf(c.Name)) }) > 0 {
		return nil, errByColumns
	}
	if 2*count(keys, func(c grid.Column) bool { return roleOf(c.Name) != unknown }) >= len(keys) ||
		!all(cells, func(c grid.Cell) bool { return c.Kind == grid.List || c.Kind == grid.Null }) {
		return t, nil
	}
	isColumn := func(c grid.Cell) bool { return len(c.Items) == len(cells[0].Items) }
	repeats := func(c grid.Cell) bool { return !areDistinct(c.Items) }
	if len(keys) < len(cells[0].Items) && all(cells, isColumn) && count(cells, repeats) > 0 && !all(cells, func(c grid.Cell) bool { return all(c.Items, isNumber) }) {
		return nil, errByColumns
	}
	records := 0
	err = t.Each(nil, func(r *grid.Row) error {
		records += min(1, r.Filled())
		if records > 1 {
			return errors.New("it follows an object of lists; keep one object, or write a list a line")
		}
		return nil
	})
	return &grid.Table{Reader: &keyed{keys: keys, lists: cells}, Format: "JSON"}, err
}

var errByColumns = errors.New(`the JSON holds a table by columns; write it by rows, as to_json(orient="records", lines=True) does`)

type keyed struct {
	keys  []grid.Column
	lists []grid.Cell
	read  int
}

var keyedColumns = []grid.Column{{Name: "id"}, {Name: "items", Kind: grid.List}}

func (*keyed) Columns() []grid.Column { return keyedColumns }

func (k *keyed) Next([]int) (*grid.Row, error) {
	if k.read == len(k.keys) {
		return nil, io.EOF
	}
	k.read++
	return &grid.Row{Number: k.read, Cells: []grid.Cell{{Value: grid.TextOf(k.keys[k.read-1].Name)}, k.lists[k.read-1]}}, nil
}
