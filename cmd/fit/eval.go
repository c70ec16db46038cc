package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/query"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

type evalFlags struct {
	ranking  bool
	baseline string
	unknown  query.Unknown
	output   outputFlags
	data     dataFlags
	log      logFlags
}

func (a *app) evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval MODEL DATA...",
		Short: "Score subsets under a model",
		Long: `Score subsets under a model or a checkpoint. Likelihoods are means, in nats a subset.
A subset that holds an item unknown to the model is skipped and counted, unless --unknown drop keeps the rest of it.`,
		Example: `  dppfit eval baskets.dpp test.parquet --ranking --baseline-data baskets.parquet
  dppfit eval baskets.dpp test.parquet -o scores.csv`,
		Args: needs("MODEL", "DATA..."),
		RunE: func(cmd *cobra.Command, args []string) error { return a.eval(cmd.Context(), &f, args) },
	}
	cmd.Flags().BoolVar(&f.ranking, "ranking", false, "also measure how well each item is predicted from the rest of its subset")
	cmd.Flags().StringVar(&f.baseline, "baseline-data", "", "with --ranking, compare with item-item cosine, counted in this `file` of subsets")
	registerUnknown(cmd, &f.unknown)
	f.output.register(cmd, "write each subset's log-probability to a `file`"+tableFormats)
	f.log.registerChosen(cmd)
	f.log.registerEmbeddings(cmd)
	f.data.register(cmd)
	return cmd
}

type evalResult struct {
	query.Scores
	Output string `json:"output,omitempty"`
}

func (a *app) eval(ctx context.Context, f *evalFlags, paths []string) error {
	if f.baseline != "" && !f.ranking {
		return usagef("--baseline-data goes with --ranking")
	}
	format, err := f.output.checkTable(append([]string{f.log.features, f.baseline}, paths...)...)
	if err != nil {
		return err
	}
	m, err := a.loadModel(paths[0])
	if err != nil {
		return err
	}
	if _, ofLog := m.Schema(); ofLog {
		return a.evalLog(ctx, f, m, format, paths[1:])
	}
	if f.log.given() {
		return usagef("%s was fitted to subsets, so it takes no --chosen-column, --embedding-column or --features", paths[0])
	}
	known, err := a.readKnown(ctx, f, m, paths[1:], format)
	if err != nil {
		return err
	}
	a.phase("scoring")
	s, err := query.Score(m, known)
	if err != nil && known.Skipped > 0 && f.unknown != query.Drop {
		err = fmt.Errorf("%w (%s)", err, dropAdvice)
	}
	if err != nil && known.Table.Total() == 0 && known.Skipped > 0 && a.json { // the usual keys, with no means
		if f.ranking {
			s.Ranking, _ = query.Rank(ctx, m, known) // err says why there is nothing to rank
		}
		return errors.Join(err, a.print(evalResult{s, f.output.path}, nil))
	} else if err != nil {
		return err
	}
	if f.ranking {
		s.Ranking, err = a.rank(ctx, f, m, known)
		if err != nil {
			return err
		}
	}
	all := known.Skipped + known.Table.Total()
	skipped := prose.Share(known.Skipped, all, "subset") + ", with an item that the model does not know. " + dropAdvice + "."
	if f.unknown == query.Drop {
		skipped = prose.Share(known.Skipped, all, "subset") + ", with no item that the model knows"
	}
	if known.Skipped > 0 && a.json {
		a.notice("Skipped %s", skipped)
	}
	return a.print(evalResult{s, f.output.path}, func(p *page) {
		p.field("Subsets", "%s", count(known.Table.Total()))
		if known.Skipped > 0 {
			p.field("Skipped", "%s", skipped)
		}
		if known.Shortened > 0 {
			p.field("Shortened", "%s, by the items that the model does not know", prose.Share(known.Shortened, all, "subset"))
		}
		if s.Impossible > 0 {
			p.field("Impossible", "%s, of probability zero under the model", count(float64(s.Impossible)))
		}
		p.field("Log-likelihood", "%s", nats(float64(s.LogLikelihood), m.Law))
		if m.Law == likelihood.KDPP {
			p.field("Joint", "%.4f nats a subset, with the law of sizes", s.JointLogLikelihood)
		}
		if f.output.path != "" {
			p.field("Saved", "%s", f.output.path)
		}
		if f.ranking {
			p.ranking(s.Ranking)
		}
	})
}

// readKnown reads the subsets that the model can score, and writes each one's score if that is asked for.
func (a *app) readKnown(ctx context.Context, f *evalFlags, m *model.Model, paths []string, format records.Format) (known query.Known, err error) {
	if f.output.path != "" {
		err = a.write(ctx, f.output.path, func(w io.Writer) (err error) {
			known, err = a.writeScores(ctx, f, m, paths, w, format)
			return err
		})
		return known, err
	}
	table, err := a.readSubsets(ctx, &f.data, paths, m.Catalogue.IsNetwork())
	if err != nil {
		return known, err
	}
	return f.unknown.Known(m, table), nil
}

func (a *app) rank(ctx context.Context, f *evalFlags, m *model.Model, known query.Known) (*query.Ranking, error) {
	var neighbours *query.Measures
	if f.baseline != "" {
		counted, err := a.readSubsets(ctx, &f.data, []string{f.baseline}, m.Catalogue.IsNetwork())
		if err != nil {
			return nil, err
		}
		a.phase("ranking by neighbours")
		measures, err := m.Neighbours(ctx, known.Table, counted)
		if err != nil {
			return nil, err
		}
		neighbours = new(query.MeasuresOf(measures))
	}
	a.phase("ranking")
	r, err := query.Rank(ctx, m, known)
	r.Neighbours = neighbours
	return r, err
}

func (p *page) ranking(r *query.Ranking) {
	if r.Ranked == 0 {
		p.paragraph("Nothing is ranked, since no subset has two items.")
		return
	}
	p.paragraph("Leaving out each item of %s with two or more:", counted(float64(r.Ranked), "subset"))
	rows := [][]string{{""}, {"Mean percentile rank"}, {"Precision at 5"}, {"Precision at 10"}}
	column := func(title string, m query.Measures) {
		for at, cell := range []string{title, fmt.Sprintf("%.2f", m.MPR), chance(float64(m.PrecisionAt5)), chance(float64(m.PrecisionAt10))} {
			rows[at] = append(rows[at], cell)
		}
	}
	column("Model", r.Measures)
	column("Popularity alone", r.Popularity)
	if r.Neighbours != nil {
		column("Item-item cosine", *r.Neighbours)
	}
	for _, row := range rows {
		p.row(row...)
	}
}

// writeScores writes each subset's probability. Since the data may be a pipe, it
// also merges the subsets that the model knows, and weighs the others.
func (a *app) writeScores(
	ctx context.Context, f *evalFlags, m *model.Model, paths []string, w io.Writer, format records.Format,
) (known query.Known, err error) {
	out, builder := a.newRowWriter(w, format,
		records.Field{Name: "items", Type: records.Labels}, records.Field{Name: "size", Type: records.Integer},
		records.Field{Name: "log_probability", Type: records.Number}, records.Field{Name: "joint_log_probability", Type: records.Number},
		records.Field{Name: "component", Type: records.Integer}, records.Field{Name: "note", Type: records.Label},
	), subset.NewBuilder(m.Catalogue)
	err = a.scanBatches(ctx, &f.data, paths, m.Catalogue.IsNetwork(), 1<<14, func(rows []numberedRow) error {
		subsets := make([][]string, len(rows))
		for at, row := range rows {
			subsets[at] = row.Labels
			if kept := f.unknown.Apply(m, row.Labels); 0 < len(kept) && len(kept) < len(row.Labels) {
				subsets[at] = kept
				known.Shortened += row.Weight
			}
		}
		scores, err := m.ScoreEach(subsets)
		if err != nil {
			return err
		}
		for at, s := range scores {
			row, reason := rows[at], note(s.Err)
			if s.Err != nil {
				known.Skipped += row.Weight
			} else {
				builder.Add(s.Items, row.Weight)
			}
			if s.Err == nil && s.Component < 0 {
				reason = model.ErrImpossible.Error()
			}
			if err := row.write(out, subsets[at], len(subsets[at]), s.LogProbability, s.JointLogProbability, s.Component+1, reason); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return known, err
	}
	known.Table = builder.Table()
	return known, out.Close()
}
