package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/dppfit/dppfit/data/internal/collect"
	"github.com/dppfit/dppfit/data/internal/columnar"
	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/data/internal/source"
	"github.com/dppfit/dppfit/data/internal/text"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/subset"
)

// Read merges the subsets in files and folders into a table. The path "-" is
// standard input. Rows of long tables that share an id are one subset, in
// whichever files they are.
func Read(ctx context.Context, opts Options, paths ...string) (*subset.Table, Summary, error) {
	return merge(opts, func(r *reading) error { return r.files(ctx, paths) })
}

// FromRecords is Read for Arrow records in memory, which have one schema.
func FromRecords(opts Options, records ...arrow.Record) (*subset.Table, Summary, error) {
	const name = "the records"
	ctx := context.Background()
	return merge(opts, func(r *reading) error {
		if len(records) > 0 {
			if err := r.table(ctx, columnar.FromRecords(records), name, name); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return r.finish(ctx, name)
	})
}

// A Row is one subset as a file has it. Its slices are reused for the next.
type Row struct {
	Labels []string    // distinct, in the file's order; an edge is "a--b"
	Edges  [][2]string // the nodes of each edge, or nil if the data is no network
	Weight float64
	Path   string
	Number int    // its line of text or its row, from 1; the first, if it has several
	ID     string // its value in the id column, if there is one
}

// Scan calls visit with each subset, unmerged, in the order of the files. Those
// that are spread over rows come last, in the order of their first rows. An
// error from visit ends the scan, and is returned as it is.
func Scan(ctx context.Context, opts Options, visit func(Row) error, paths ...string) (Summary, error) {
	var r *reading
	var row Row
	var names []string
	var stopped error
	name := func(i int) string {
		for len(names) <= i {
			names = append(names, r.Name(len(names)))
		}
		return names[i]
	}
	r, err := newReading(opts, func(s *collect.Subset) error {
		row = Row{Labels: row.Labels[:0], Edges: row.Edges[:0], Weight: s.Weight, Path: s.Path, Number: s.Row, ID: strings.Clone(s.ID.String())}
		if r.Network && row.Edges == nil {
			row.Edges = [][2]string{}
		}
		for _, i := range s.Items {
			if r.Network {
				u, v := subset.Ends(int(i))
				a, b := min(name(u), name(v)), max(name(u), name(v))
				row.Labels, row.Edges = append(row.Labels, a+subset.EdgeMark+b), append(row.Edges, [2]string{a, b})
			} else {
				row.Labels = append(row.Labels, name(int(i)))
			}
		}
		stopped = visit(row)
		return stopped
	})
	if err != nil {
		return Summary{}, err
	}
	defer r.Close()
	err = r.files(ctx, paths)
	return r.summary, cmp.Or(stopped, err)
}

// A reading is one call's way through its files.
type reading struct {
	*collect.Collector
	opts    Options
	summary Summary
}

func newReading(opts Options, emit func(*collect.Subset) error) (*reading, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	c, err := collect.New(opts.Items, emit)
	if err != nil {
		return nil, err
	}
	c.KeepEmpty, c.NoComments = opts.KeepEmpty, opts.Comment == text.NoComments
	return &reading{Collector: c, opts: opts}, nil
}

func (r *reading) files(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return errors.New("no data file was named")
	}
	var names []string
	for _, path := range paths {
		files, ignored, err := source.Files(path)
		if err != nil {
			return err
		}
		if len(ignored) > 0 {
			r.note(path, fmt.Sprintf("%d of its files, such as %s, were not taken for data", len(ignored), ignored[0]))
		}
		names = append(names, source.Name(path))
		whole := source.Name(path)
		if slices.Contains(names[:len(names)-1], whole) {
			whole += fmt.Sprint(" ", len(names))
		}
		for _, file := range files {
			if !source.IsPart(file) && file != path {
				whole = file
			}
			keys, values := source.Partition(path, file)
			err := source.With(ctx, file, r.opts.source(), func(t *grid.Table) error {
				if at := slices.IndexFunc(keys, layout.IsIDName); at >= 0 && t.Lines && r.opts.Layout == "" && r.opts.IDColumn == "" {
					return fmt.Errorf("the folder %s=… may name the subset, and only Parquet and Arrow files take columns from folders; "+
						"keep that column in the files, or pass Options.Layout if it is not needed", keys[at])
				}
				source.AddPartition(t, keys, values)
				return r.table(ctx, t, source.Name(file), whole)
			})
			if err != nil {
				return err
			}
		}
	}
	return r.finish(ctx, strings.Join(names, ", "))
}

// table collects one table. If its edges name no graph, they belong to the one called whole.
func (r *reading) table(ctx context.Context, t *grid.Table, name, whole string) error {
	plan, err := layout.Recognise(t, r.opts.layout())
	if doubt, ok := errors.AsType[*layout.Doubt](err); ok {
		return explain(ctx, doubt, t, r.opts)
	} else if err != nil {
		return err
	}
	r.summary.Files = append(r.summary.Files, File{Path: name, Format: plan.Format, Layout: plan.Layout, Description: plan.String()})
	if plan.Title != "" {
		plan.Notes = append(plan.Notes, fmt.Sprintf(`%.60q was taken for a title; Options.Header "no" keeps it as data`, plan.Title))
	}
	for _, note := range plan.Notes {
		r.note(name, note)
	}
	return r.Read(ctx, plan, name, whole)
}

// note adds a note, unless an earlier file had the same one.
func (r *reading) note(name, note string) {
	if !slices.ContainsFunc(r.summary.Notes, func(n string) bool { return strings.HasSuffix(n, note) }) {
		r.summary.Notes = append(r.summary.Notes, name+": "+note)
	}
}

func (r *reading) finish(ctx context.Context, name string) error {
	if err := r.Finish(ctx); err != nil {
		return err
	}
	s := &r.summary
	s.Rows, s.Subsets, s.Blank, s.ZeroWeight, s.EmptyItems, s.Repeats = r.Rows, r.Subsets, r.Blank, r.ZeroWeight, r.EmptyItems, r.Repeats
	if odd, other, found := lookalikes(r.Names(), r.Name); found {
		r.note(name, fmt.Sprintf("%+.60q and %+.60q look alike, and were read as different labels", odd, other))
	}
	if r.Totals > 0 {
		r.note(name, "the totals, in "+prose.Counted(r.Totals, "row")+", were left out")
	}
	if r.Joined > 0 {
		r.note(name, fmt.Sprintf("%d ids are in more than one file, and the rows of each were joined into one subset", r.Joined))
	}
	switch {
	case s.Subsets == 0 && s.ZeroWeight > 0:
		return fmt.Errorf("%s: there are no subsets, since every weight is zero", name)
	case s.Subsets == 0:
		return fmt.Errorf("%s: there are no subsets", name)
	}
	return nil
}
