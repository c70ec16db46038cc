package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/internal/query"
	"github.com/dppfit/dppfit/internal/records"
)

type rerankFlags struct {
	query.Rerank
	output outputFlags
	log    logFlags
	data   dataFlags
}

func (a *app) rerankCommand() *cobra.Command {
	f := rerankFlags{Rerank: query.DefaultRerank}
	cmd := &cobra.Command{
		Use:   "rerank MODEL TABLE...",
		Short: "Pick a good and diverse slate from each request's candidates",
		Long: `Pick a slate from each request's candidates, in order: each pick is the one that makes the
slate likeliest under the model. The table has a row for each candidate, and needs no flags
if it has the columns that the model learnt from. Items may be new to the model.`,
		Example: `  dppfit rerank clicks.dpp today.parquet --size 10
  dppfit rerank clicks.dpp today.parquet --size 50 --window 5 -o feed.parquet
  dppfit rerank clicks.dpp today.parquet --size 10 --random`,
		Args: needs("MODEL", "TABLE..."),
		RunE: func(cmd *cobra.Command, args []string) error { return a.rerank(cmd.Context(), &f, args) },
	}
	flags := cmd.Flags()
	flags.IntVar(&f.Size, "size", f.Size, "pick `K` candidates of each request, or all if it has fewer")
	flags.IntVar(&f.Window, "window", 0, "keep apart only the picks within `W` consecutive places (default all)")
	flags.Float64Var(&f.Diversity, "diversity", f.Diversity, "multiply the learned repulsion by `F`; 0 ranks by quality alone")
	flags.StringSliceVar((*[]string)(&f.Include), "include", nil, "the `items` that open each slate, wherever they are candidates")
	flags.BoolVar(&f.Random, "random", false, "draw each slate from the model, and give its log-probability")
	flags.Uint64Var(&f.Seed, "seed", f.Seed, "the `seed` of --random")
	cmd.MarkFlagsMutuallyExclusive("window", "random")
	f.output.register(cmd, "write the slates to a `file`"+tableFormats)
	f.log.registerEmbeddings(cmd)
	f.data.register(cmd)
	return cmd
}

// slatesAtOnce is how many requests each thread ranks between two writes.
const slatesAtOnce = 256

func (a *app) rerank(ctx context.Context, f *rerankFlags, paths []string) error {
	switch {
	case f.Size < 1:
		return usagef("--size is 1 or more")
	case f.Window < 0:
		return usagef("--window cannot be negative")
	case !(f.Diversity >= 0):
		return usagef("--diversity is a number from 0 on")
	case len(f.Include) > f.Size:
		return usagef("--include names %s, and --size is only %d", counted(len(f.Include), "item"), f.Size)
	}
	format, err := f.output.checkTable(append([]string{f.log.features}, paths...)...)
	if err != nil {
		return err
	}
	m, err := a.loadModel(paths[0])
	if err != nil {
		return err
	}
	if m, err = f.log.addEmbeddings(ctx, m, &f.data); err != nil {
		return err
	}
	answerer := query.New(m)
	_, err = answerer.Reranker(f.Diversity)
	if err != nil {
		return err
	}
	schema, _ := m.Schema()
	schema.Chosen = ""
	log, err := a.readLog(ctx, f.log.options(&f.data).Like(schema), paths[1:])
	if err != nil {
		return err
	}

	a.nameItems(log.Catalogue(), a.names)
	a.phase("picking slates")
	pool, requests := parallel.NewPool(a.threads), log.Counts().Requests
	defer pool.Close()
	err = a.stream(ctx, f.output.path, func(w io.Writer) error {
		out := records.NewNamedWriter(w, format, a.names, f.fields()...)
		for first, batch := 0, slatesAtOnce*pool.Threads(); first < requests; first += batch {
			slates := make([]query.Slate, min(batch, requests-first))
			ids, errs := make([]string, len(slates)), make([]error, len(slates))
			pool.Run(len(slates), parallel.Func(func(at, _ int) {
				request := log.Request(int32(first + at))
				ids[at] = request.ID
				slates[at], errs[at] = answerer.Rerank(f.Rerank, request, first+at)
			}))
			for at, s := range slates {
				if errs[at] != nil {
					return withEmbeddingHint(errs[at])
				}
				if err := writeSlate(out, ids[at], s); err != nil {
					return err
				}
			}
		}
		return out.Close()
	})
	if err != nil || f.output.path == "" {
		return err
	}
	return a.print(map[string]any{"output": f.output.path, "requests": requests}, func(p *page) {
		p.field("Wrote", "%s to %s", counted(requests, "slate"), f.output.path)
	})
}

func (f *rerankFlags) fields() []records.Field {
	fields := []records.Field{{Name: "id", Type: records.Label}, {Name: "items", Type: records.Labels}}
	if f.Random {
		fields = append(fields, records.Field{Name: "log_probability", Type: records.Number})
	}
	return fields
}

func writeSlate(out *records.Writer, id string, s query.Slate) error {
	if s.LogProbability != nil {
		return out.Write(id, s.Items, *s.LogProbability)
	}
	return out.Write(id, s.Items)
}
