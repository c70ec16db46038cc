package collect

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// groups gathers the subsets that are spread over rows. While the rows of each
// id stand together, they go to a log. Once an id comes back, all are held in memory.
type groups struct {
	open      run // its row is 0 if there is none
	log       *runLog
	nextCheck int // the length of the log at which to look for an id that came back

	ids     numbering
	written map[int32]string // the ids that were not written as their keys are
	all     []group
	members []member
}

type group struct {
	weight     float64
	row        int
	file, size int32
	joined     bool
}

type member struct{ group, item int32 }

const (
	maxGroupRows = 100 * MaxSize // allows for items that a subset repeats
	// Each check of the log comes so many times later than the last, so together they cost little more than one.
	checkGrowth = 32
)

func newGroups() *groups {
	g := &groups{log: &runLog{}, nextCheck: checkGrowth, written: map[int32]string{}}
	g.ids = newNumbering(func(grid.Value) error {
		if len(g.all) == math.MaxInt32 {
			return errors.New("there are too many subsets to hold; sort the rows by their id")
		}
		return nil
	})
	return g
}

// join adds the subset that has been filled in to the one with the id.
func (c *Collector) join(ctx context.Context, id id) error {
	open, s, file := &c.groups.open, &c.subset, len(c.paths)-1
	if open.row == 0 || open.id.key != id.key || open.file != file {
		if err := c.endRun(ctx); err != nil {
			return err
		}
		*open = run{id: id, weight: s.Weight, row: s.Row, file: file, items: open.items[:0]}
	}
	open.items = append(open.items, s.Items...)
	return checkGroup(id, open.weight, s.Weight, len(open.items))
}

func checkGroup(id id, weight, other float64, rows int) error {
	if weight != other {
		return fmt.Errorf("%q has the weights %v and %v. Options.WeightColumn says how often a whole subset occurs, so its rows must agree", id.shown().String(), weight, other)
	} else if rows > maxGroupRows {
		return fmt.Errorf("%q has more than %d rows, and a subset is limited to %d items", id.shown().String(), maxGroupRows, MaxSize)
	}
	return nil
}

func (c *Collector) endRun(ctx context.Context) error {
	g := c.groups
	switch {
	case g.open.row == 0:
		return nil
	case g.log == nil:
		return c.hold(&g.open)
	}
	g.log.add(&g.open)
	if g.log.count < g.nextCheck {
		return nil
	}
	g.nextCheck *= checkGrowth
	return c.checkLog(ctx)
}

// checkLog moves the log into memory if an id has come back.
func (c *Collector) checkLog(ctx context.Context) error {
	log := c.groups.log
	repeats, err := log.mayRepeat(ctx)
	if err != nil || !repeats {
		return err
	}
	defer log.spool.close()
	c.groups.log = nil
	return log.each(ctx, c.hold)
}

func (c *Collector) hold(r *run) error {
	g := c.groups
	n, err := g.ids.ofKey(r.id.key)
	if err != nil {
		return err
	}
	if int(n) == len(g.all) {
		g.all = append(g.all, group{weight: r.weight, row: r.row, file: int32(r.file)})
		if r.id.written != "" {
			g.written[n] = r.id.written
		}
	}
	in := &g.all[n]
	if in.file != int32(r.file) && !in.joined {
		in.joined = true
		c.Joined++
	}
	in.size += int32(len(r.items))
	for _, i := range r.items {
		g.members = append(g.members, member{n, i})
	}
	if err := checkGroup(r.id, in.weight, r.weight, int(in.size)); err != nil {
		return fmt.Errorf("row %d of %s: %w", r.row, c.paths[r.file], err)
	}
	return nil
}

// Finish passes on the subsets that were spread over rows, in the order of their first rows.
func (c *Collector) Finish(ctx context.Context) error {
	g := c.groups
	err := c.endRun(ctx)
	if err == nil && g.log != nil {
		err = c.checkLog(ctx)
	}
	if err != nil {
		return err
	} else if g.log != nil {
		return g.log.each(ctx, c.passRun)
	}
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
		whole := run{id{g.ids.values[n], g.written[int32(n)]}, in.weight, in.row, int(in.file), items[ends[n]-int(in.size) : ends[n]]}
		if err := c.passRun(&whole); err != nil {
			return err
		}
	}
	return nil
}

func (c *Collector) passRun(r *run) error {
	c.subset = Subset{Items: r.items, Weight: r.weight, Path: c.paths[r.file], Row: r.row, ID: r.id.shown()}
	if err := c.pass(); err != nil {
		return fmt.Errorf("%s: %q, from row %d: %w", c.subset.Path, c.subset.ID.String(), r.row, err)
	}
	return nil
}

// Close frees the temporary file that a long table may have needed.
func (c *Collector) Close() {
	if c.groups.log != nil {
		c.groups.log.spool.close()
	}
}
