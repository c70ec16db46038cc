// Package collect turns the rows of any layout into subsets of numbered items.
package collect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/internal/lazy"
	"github.com/dppfit/dppfit/subset"
)

// Limits on the subsets.
const (
	MaxSize  = 100_000    // items in a subset
	MaxItems = 10_000_000 // items in a catalogue
	MaxLabel = 10_000     // bytes in a label

	maxWeight = 1e100 // leaves room for sums and products of weights
)

// checkEvery is how many rows pass between looks at the context, which take a lock.
const checkEvery = 1024

// A Subset is one observation, valid until the next.
type Subset struct {
	// Items are distinct, and numbered in the order in which they were first
	// met. Those of a graph are edges between nodes that are numbered so.
	Items  []int32
	Weight float64
	Path   string
	Row    int        // the first
	ID     grid.Value // Null if there is none
}

// Counts say what was read, and what was left out.
type Counts struct {
	Rows, Subsets                          int
	Blank, ZeroWeight, EmptyItems, Repeats int
	Joined                                 int // subsets with rows in several files
	Totals                                 int // rows of totals that were left out
}

// A Collector reads tables in turn. It passes on a subset that fills a row at
// once, and those that are spread over rows at the end.
type Collector struct {
	Counts
	KeepEmpty  bool
	NoComments bool // every line is data
	Network    bool // as the first table says
	emit       func(*Subset) error
	labels     numbering
	lastIn     []int
	groups     *groups
	paths      []string
	subset     Subset
	scratch    []grid.Value
}

// New returns a Collector. Unless items is nil, no other label is allowed.
func New(items []string, emit func(*Subset) error) (*Collector, error) {
	c := &Collector{emit: emit, groups: newGroups()}
	c.labels = newNumbering(c.admit)
	for _, label := range items {
		_, err := c.labels.ofText(label)
		if err != nil {
			return nil, fmt.Errorf("Options.Items: %w", err)
		}
	}
	c.labels.closed = items != nil
	return c, nil
}

func (c *Collector) admit(v grid.Value) error {
	switch n := len(c.labels.values); {
	case c.labels.closed:
		return fmt.Errorf("%q is not among the %d labels of Options.Items; add it there", v.String(), n)
	case n == MaxItems:
		return fmt.Errorf("there are more than %d different items, which is the limit; check Options.Column", MaxItems)
	}
	c.lastIn = append(c.lastIn, 0)
	return checkText(v)
}

// Name returns the label of an item or a node.
func (c *Collector) Name(i int) string { return c.labels.values[i].String() }

// Names returns the number of items or nodes.
func (c *Collector) Names() int { return len(c.labels.values) }

// Catalogue returns the catalogue, and the number in it of each item or node.
func (c *Collector) Catalogue() (catalogue subset.Catalogue, number []int32, err error) {
	names := make([]string, len(c.labels.values))
	for i := range names {
		names[i] = c.Name(i)
	}
	catalogue, number = subset.NewCatalogue(names), make([]int32, len(names))
	for i, name := range names {
		j, _ := catalogue.Index(name)
		number[i] = int32(j)
	}
	if c.Network {
		catalogue, err = subset.NewNetwork(names)
	}
	return catalogue, number, err
}

// Read collects a table. Edges that name no graph belong to the one called whole.
func (c *Collector) Read(ctx context.Context, plan *layout.Plan, path, whole string) error {
	if network := plan.Layout == layout.Edges; c.Subsets == 0 && c.groups.open.row == 0 {
		c.Network = network
	} else if network != c.Network && plan.Width() > 0 {
		return errors.New("of this file and those before it, only some are tables of edges")
	}
	c.paths, c.subset.Path = append(c.paths, path), path
	r, err := newRowReader(c, plan, whole)
	if err != nil {
		return err
	}
	columns := len(plan.Columns())
	return plan.Each(plan.Wanted(), func(row *grid.Row) error {
		c.Rows++
		if c.Rows%checkEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if plan.Layout == layout.OneHot && plan.Lines && len(plan.Columns()) > columns {
			return fmt.Errorf("the key %q is not in the first rows; give every row all the keys, or write a list a row", plan.Columns()[columns].Name)
		}
		return r.read(ctx, row)
	})
}

// pass emits the subset that has been filled in, without its repeats.
func (c *Collector) pass() error {
	s := &c.subset
	c.Subsets++
	all := len(s.Items)
	if c.Network {
		s.Items = distinctEdges(s.Items)
	} else {
		n := 0
		for _, i := range s.Items {
			if c.lastIn[i] != c.Subsets {
				c.lastIn[i], s.Items[n] = c.Subsets, i
				n++
			}
		}
		s.Items = s.Items[:n]
	}
	c.Repeats += all - len(s.Items)
	if len(s.Items) > MaxSize {
		return fmt.Errorf("its subset has %d items, and the limit is %d", len(s.Items), MaxSize)
	}
	return c.emit(s)
}

// IsBracketed reports whether text is one number in round brackets, as accounts show a negative one.
func IsBracketed(v grid.Value) bool {
	s := strings.TrimSpace(v.Text)
	return strings.HasPrefix(s, "(") && strings.HasSuffix(s, ")") && bracketed().MatchString(s)
}

var bracketed = lazy.Regexp(`^\( *\d*([.,]?\d+|\d\.)([eE][-+]?\d+)? *\)$`)

// Number returns a cell as a number. Text divided by semicolons or tabs may have a decimal comma.
func Number(v grid.Value, separator byte) (float64, error) {
	f, ok := v.Number()
	if !ok {
		var err error
		f, ok, err = withComma(v.String(), separator)
		if err != nil {
			return 0, err
		}
	}
	switch {
	case ok && !math.IsInf(f, 0) && !math.IsNaN(f):
		return f, nil
	case layout.IsComplex(v):
		return 0, fmt.Errorf("%.30s: the numbers are complex, and only real ones can be read", v.String())
	case IsBracketed(v):
		return 0, fmt.Errorf("%.30s is a number in brackets; if it is negative, write it with a minus sign", v.String())
	case layout.IsMissing(v):
		return 0, errors.New("a number is missing or NaN")
	}
	return 0, fmt.Errorf("%.30q is not a finite number", v.String())
}
