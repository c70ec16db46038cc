package main

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/model"
)

type completeFlags struct {
	where  conditionFlags
	top    int
	output outputFlags
	data   dataFlags
}

func (a *app) completeCommand() *cobra.Command {
	var f completeFlags
	cmd := &cobra.Command{
		Use:   "complete MODEL [DATA...]",
		Short: "Rank the next item of a subset, or fill it to a diverse set",
		Long: `Rank the items that can come next after the given ones or, with --size, add the likeliest
until the subset has that size. With DATA, do so for each of its subsets, in order.`,
		Example: `  dppfit complete baskets.dpp --given bread,butter
  dppfit complete baskets.dpp --given bread --size 6
  dppfit complete baskets.dpp test.parquet --top 3 -o next.parquet`,
		Args: func(cmd *cobra.Command, args []string) error { return needs("MODEL")(cmd, args[:min(1, len(args))]) },
		RunE: func(cmd *cobra.Command, args []string) error { return a.complete(cmd.Context(), &f, args) },
	}
	f.where.register(cmd, "fill the subset to `K` items, the given ones among them")
	cmd.Flags().IntVar(&f.top, "top", 10, "list the `N` likeliest next items, or all for 0")
	cmd.MarkFlagsMutuallyExclusive("size", "top")
	f.output.register(cmd, "write the completions of DATA to a `file`"+tableFormats)
	f.data.register(cmd)
	return cmd
}

// A completion is the answer for one subset: the next items, the filled subset, or why there is neither.
type completion struct {
	Next   []model.Item `json:"next,omitzero"`
	Subset []string     `json:"subset,omitzero"`
	err    error
}

func (f *completeFlags) answer(ctx context.Context, completer *model.Completer, given []string) (c completion) {
	if f.where.sized() {
		c.Subset, c.err = completer.Fill(ctx, given, f.where.size)
	} else {
		c.Next, c.err = completer.Next(ctx, given, f.top)
	}
	return c
}

func (a *app) complete(ctx context.Context, f *completeFlags, paths []string) error {
	switch {
	case f.top < 0:
		return usagef("--top cannot be negative")
	case len(paths) > 1 && f.where.given != nil:
		return usagef("--given and DATA both name the subsets to complete: keep one, and put commas between given items")
	case len(paths) == 1 && f.output.path != "":
		return usagef("-o is for the completions of DATA: one subset's are printed")
	}
	if err := f.where.check(); err != nil {
		return err
	}
	format, err := f.output.checkTable(paths...)
	if err != nil {
		return err
	}
	m, err := a.loadModel(paths[0])
	if err != nil {
		return err
	}
	a.phase("completing")
	if len(paths) > 1 {
		return a.completeEach(ctx, f, m, format, paths[1:])
	}
	c := f.answer(ctx, m.Completer(), f.where.given.labels(m.Catalogue))
	if c.err != nil {
		return c.err
	}
	return a.print(c, func(p *page) {
		if !f.where.sized() {
			p.items("Next item", c.Next)
		}
		for _, label := range c.Subset {
			p.row(p.label(label))
		}
	})
}

func (a *app) completeEach(ctx context.Context, f *completeFlags, m *model.Model, format records.Format, paths []string) error {
	if f.where.sized() {
		if err := m.CheckSize(f.where.size); err != nil {
			return err
		}
	}
	completer, pool := m.Completer(), parallel.NewPool(0)
	defer pool.Close()
	var subsets, unanswered int
	err := a.stream(ctx, f.output.path, func(w io.Writer) error {
		out := a.newRowWriter(w, format, f.fields()...)
		err := a.scanBatches(ctx, &f.data, paths, m.Catalogue.IsNetwork(), 64*pool.Threads(), func(rows []numberedRow) error {
			answers := make([]completion, len(rows))
			pool.Run(len(rows), parallel.Func(func(at, _ int) { answers[at] = f.answer(ctx, completer, rows[at].Labels) }))
			for at, c := range answers {
				if subsets++; errors.Is(c.err, model.ErrUnknownItem) || errors.Is(c.err, model.ErrImpossible) {
					unanswered++
				} else if c.err != nil {
					return c.err
				}
				if err := f.write(out, rows[at], c); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		return out.Close()
	})
	if err != nil {
		return err
	}
	if unanswered > 0 {
		a.notice("No completion for %s of %s: the column note says why.", count(unanswered), counted(subsets, "subset"))
	}
	return a.printWritten(f.output.path, subsets)
}

func (f *completeFlags) fields() []records.Field {
	fields := []records.Field{{Name: "rank", Type: records.Integer}, {Name: "item", Type: records.Label}, {Name: "probability", Type: records.Number}}
	if f.where.sized() {
		fields = []records.Field{{Name: "items", Type: records.Labels}}
	}
	return slices.Concat(fields, []records.Field{{Name: "note", Type: records.Label}})
}

func (f *completeFlags) write(out *records.Writer, row numberedRow, c completion) error {
	switch {
	case f.where.sized():
		return row.write(out, c.Subset, note(c.err))
	case c.err != nil:
		return row.write(out, 0, "", math.NaN(), note(c.err))
	}
	for rank, item := range c.Next {
		if err := row.write(out, rank+1, item.Label, item.Probability, ""); err != nil {
			return err
		}
	}
	return nil
}
