package collect

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// groups holds the subsets that are spread over rows, which may come in any order.
type groups struct {
	ids     numbering
	all     []group
	members []member
}

type group struct {
	weight     float64
	row        int
	file, size int32
	joined     bool
}

// maxGroupRows allows for items that a subset repeats.
const maxGroupRows = 100 * MaxSize

type member struct{ group, item int32 }

func (g *groups) admit(grid.Value) error {
	if len(g.all) == math.MaxInt32 {
		return errors.New("there are too many subsets to hold; group them into lists with counts first")
	}
	return nil
}

// join adds the subset that has been filled in to the one with the id.
func (c *Collector) join(id grid.Value) error {
	g, s, file := &c.groups, &c.subset, int32(len(c.paths)-1)
	if f, _ := id.Number(); id.Kind == grid.Time || id.Kind == grid.Bool || id.Kind == grid.Float && f != math.Trunc(f) {
		id = grid.TextOf(id.String()) // no label, but it tells rows apart
	}
	n, err := g.ids.of(&id)
	if err != nil {
		return err
	} else if n == none {
		return errors.New("the row has an item but no id, so its subset is unknown; fill in or drop such rows")
	}
	if int(n) == len(g.all) {
		g.all = append(g.all, group{weight: s.Weight, row: s.Row, file: file})
	}
	in := &g.all[n]
	if in.weight != s.Weight {
		return fmt.Errorf("%q has the weights %v and %v. Options.WeightColumn says how often a whole subset occurs, so its rows must agree", id.String(), in.weight, s.Weight)
	}
	if in.file != file && !in.joined {
		in.joined = true
		c.Joined++
	}
	in.size += int32(len(s.Items))
	if in.size > maxGroupRows {
		return fmt.Errorf("%q has more than %d rows, and a subset is limited to %d items", id.String(), maxGroupRows, MaxSize)
	}
	for _, i := range s.Items {
		g.members = append(g.members, member{n, i})
	}
	return nil
}

// Finish passes on the subsets that were spread over rows, in the order of their first rows.
func (c *Collector) Finish(ctx context.Context) error {
	g := &c.groups
	ends := make([]int, len(g.all)+1)
	for n, in := range g.all {
		ends[n+1] = ends[n] + int(in.size)
	}
	items := make([]int32, len(g.members))
	for _, m := range g.members {
		items[ends[m.group]] = m.item
		ends[m.group]++
	}
	g.members = nil
	for n, in := range g.all {
		if n%checkEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		c.subset = Subset{Items: items[ends[n]-int(in.size) : ends[n]], Weight: in.weight, Path: c.paths[in.file], Row: in.row, ID: g.ids.values[n]}
		if err := c.pass(); err != nil {
			return fmt.Errorf("%s: %q, from row %d: %w", c.paths[in.file], g.ids.values[n].String(), in.row, err)
		}
	}
	return nil
}
