package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/query"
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
until the subset has that size. With DATA, do so for each of its subsets, in order. If DATA is -, and
standard input has a subset a line, each is answered as it arrives.`,
		Example: `  dppfit complete baskets.dpp --given bread,butter
  dppfit complete baskets.dpp --given bread --size 6 --exclude jam
  dppfit complete baskets.dpp test.parquet --top 3 -o next.parquet`,
		Args: func(cmd *cobra.Command, args []string) error { return needs("MODEL")(cmd, args[:min(1, len(args))]) },
		RunE: func(cmd *cobra.Command, args []string) error { return a.complete(cmd.Context(), &f, args) },
	}
	f.where.register(cmd, "fill the subset to `K` items, the given ones among them")
	cmd.Flags().IntVar(&f.top, "top", query.DefaultTop, "list the `N` likeliest next items, or all for 0")
	cmd.MarkFlagsMutuallyExclusive("size", "top")
	f.output.register(cmd, "write the completions of DATA to a `file`"+tableFormats)
	f.data.register(cmd)
	return cmd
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
	format, err := f.output.checkTable(f.where.inputs(paths...)...)
	if err != nil {
		return err
	}
	m, err := a.loadModel(paths[0])
	if err != nil {
		return err
	}
	a.phase("completing")
	request := query.Complete{}
	request.Conditions, err = a.conditions(ctx, &f.where, m)
	if err != nil {
		return err
	}
	if !f.where.sized() {
		request.Top = &f.top
	}
	complete, err := query.New(m).Completer(request)
	if err != nil {
		return f.where.withDropAdvice(err)
	}
	if len(paths) > 1 {
		return a.completeEach(ctx, &completions{completeFlags: f, model: m, complete: complete}, format, paths[1:])
	}
	c, err := complete(ctx, request.Given)
	if err != nil {
		return f.where.withDropAdvice(err)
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

// completions are the answers to the subsets of some data, as they are written.
type completions struct {
	*completeFlags
	model    *model.Model
	complete query.Completer
	pool     *parallel.Pool
	out      *records.Writer

	subsets, unknown, impossible int
}

func (a *app) completeEach(ctx context.Context, c *completions, format records.Format, paths []string) error {
	const subsetsEach = 64 // for each thread in a batch, so that they finish together
	c.pool = parallel.NewPool(c.model.Threads)
	defer c.pool.Close()
	var live *liveInput
	var err error
	if slices.Equal(paths, []string{"-"}) && c.output.path == "" {
		a.phase("") // it waits for its writer
		live, err = openLive(ctx, &c.data.opts, c.model)
		if err != nil {
			return err
		}
	}
	err = a.stream(ctx, c.output.path, func(w io.Writer) (err error) {
		c.out = a.newRowWriter(w, format, c.fields()...)
		answer := func(rows []numberedRow) error { return c.answer(ctx, rows) }
		if live != nil {
			err = live.scan(ctx, func(rows []numberedRow) error { return cmp.Or(answer(rows), c.out.Flush()) })
		} else {
			err = a.scanBatches(ctx, &c.data, paths, c.model.Catalogue.IsNetwork(), subsetsEach*c.pool.Threads(), answer)
		}
		if err != nil {
			return err
		}
		return c.out.Close()
	})
	if err != nil {
		return err
	}
	if c.unknown+c.impossible > 0 {
		a.notice("No completion for %s: the column note says why.", prose.Share(c.unknown+c.impossible, c.subsets, "subset"))
	}
	if c.unknown > 0 {
		a.notice("The model does not know an item in %s. %s.", prose.Share(c.unknown, c.subsets, "subset"), dropAdvice)
	}
	return a.printWritten(c.output.path, c.subsets)
}

// answer completes a batch side by side, and writes it in order.
func (c *completions) answer(ctx context.Context, rows []numberedRow) error {
	answers, errs := make([]query.Completion, len(rows)), make([]error, len(rows))
	c.pool.Run(len(rows), parallel.Func(func(at, _ int) { answers[at], errs[at] = c.complete(ctx, rows[at].Labels) }))
	c.subsets += len(rows)
	for at, reason := range errs {
		switch {
		case errors.Is(reason, model.ErrUnknownItem):
			c.unknown++
		case errors.Is(reason, model.ErrImpossible):
			c.impossible++
		case reason != nil:
			return reason
		}
		if err := c.write(c.out, rows[at], answers[at], reason); err != nil {
			return err
		}
	}
	return nil
}

func (f *completeFlags) fields() []records.Field {
	fields := []records.Field{{Name: "rank", Type: records.Integer}, {Name: "item", Type: records.Label}, {Name: "probability", Type: records.Number}}
	if f.where.sized() {
		fields = []records.Field{{Name: "items", Type: records.Labels}}
	}
	return slices.Concat(fields, []records.Field{{Name: "note", Type: records.Label}})
}

func (f *completeFlags) write(out *records.Writer, row numberedRow, c query.Completion, reason error) error {
	switch {
	case f.where.sized():
		return row.write(out, c.Subset, note(reason))
	case reason != nil:
		return row.write(out, 0, "", math.NaN(), note(reason))
	}
	for rank, item := range c.Next {
		if err := row.write(out, rank+1, item.Label, item.Probability, ""); err != nil {
			return err
		}
	}
	return nil
}
