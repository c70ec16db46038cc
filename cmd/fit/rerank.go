package main

import (
	"context"
	"io"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/rerank"
)

type rerankFlags struct {
	size, window int
	diversity    float64
	include      []string
	random       bool
	seed         uint64
	output       outputFlags
	log          logFlags
	data         dataFlags
}

func (a *app) rerankCommand() *cobra.Command {
	var f rerankFlags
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
	flags.IntVar(&f.size, "size", 10, "pick `K` candidates of each request, or all if it has fewer")
	flags.IntVar(&f.window, "window", 0, "keep apart only the picks within `W` consecutive places (default all)")
	flags.Float64Var(&f.diversity, "diversity", 1, "multiply the learned repulsion by `F`; 0 ranks by quality alone")
	flags.StringSliceVar(&f.include, "include", nil, "the `items` that open each slate, wherever they are candidates")
	flags.BoolVar(&f.random, "random", false, "draw each slate from the model, and give its log-probability")
	flags.Uint64Var(&f.seed, "seed", 1, "the `seed` of --random")
	cmd.MarkFlagsMutuallyExclusive("window", "random")
	f.output.register(cmd, "write the slates to a `file`"+tableFormats)
	f.log.registerEmbeddings(cmd)
	f.data.register(cmd)
	return cmd
}

// A slate is the answer to one request.
type slate struct {
	request        rerank.Request
	picks          []int
	logProbability float64
	err            error
}

// slatesAtOnce is how many requests each thread ranks between two writes.
const slatesAtOnce = 256

func (a *app) rerank(ctx context.Context, f *rerankFlags, paths []string) error {
	switch {
	case f.size < 1:
		return usagef("--size is 1 or more")
	case f.window < 0:
		return usagef("--window cannot be negative")
	case !(f.diversity >= 0):
		return usagef("--diversity is a number from 0 on")
	case len(f.include) > f.size:
		return usagef("--include names %s, and --size is only %d", counted(len(f.include), "item"), f.size)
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
	reranker, err := rerank.FromModel(m, f.diversity)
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
			slates := make([]slate, min(batch, requests-first))
			pool.Run(len(slates), parallel.Func(func(at, _ int) {
				r := log.Request(int32(first + at))
				slates[at] = f.pick(reranker, rerank.Request{ID: r.ID, Candidates: r.Candidates}, first+at)
			}))
			for _, s := range slates {
				if err := f.write(out, s); err != nil {
					return withEmbeddingHint(err)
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

// pick gives each request its own stream of random numbers, so that no slate depends on the threads.
func (f *rerankFlags) pick(reranker *rerank.Reranker, r rerank.Request, place int) slate {
	r.Size, r.Window, r.Include = f.size, f.window, r.Places(f.include)
	s := slate{request: r}
	if f.random {
		s.picks, s.logProbability, s.err = reranker.Sample(nil, r, rand.New(rand.NewPCG(f.seed, uint64(place))))
	} else {
		s.picks, s.err = reranker.Select(nil, r)
	}
	return s
}

func (f *rerankFlags) fields() []records.Field {
	fields := []records.Field{{Name: "id", Type: records.Label}, {Name: "items", Type: records.Labels}}
	if f.random {
		fields = append(fields, records.Field{Name: "log_probability", Type: records.Number})
	}
	return fields
}

func (f *rerankFlags) write(out *records.Writer, s slate) error {
	switch {
	case s.err != nil:
		return s.err
	case f.random:
		return out.Write(s.request.ID, s.request.Items(s.picks), s.logProbability)
	}
	return out.Write(s.request.ID, s.request.Items(s.picks))
}
