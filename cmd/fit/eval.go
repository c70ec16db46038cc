package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

type evalFlags struct {
	ranking bool
	output  outputFlags
	data    dataFlags
}

func (a *app) evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval MODEL DATA...",
		Short: "Score subsets under a model",
		Long: `Score subsets under a model or a checkpoint. Likelihoods are means, in nats a subset.
A subset that holds an item unknown to the model is skipped and counted.`,
		Example: `  dppfit eval baskets.dpp test.parquet --ranking
  dppfit eval baskets.dpp test.parquet -o scores.csv`,
		Args: needs("MODEL", "DATA..."),
		RunE: func(cmd *cobra.Command, args []string) error { return a.eval(cmd.Context(), &f, args) },
	}
	cmd.Flags().BoolVar(&f.ranking, "ranking", false, "also measure how well each item is predicted from the rest of its subset")
	f.output.register(cmd, "write each subset's log-probability to a `file`"+tableFormats)
	f.data.register(cmd)
	return cmd
}

type evalResult struct {
	Subsets            number `json:"subsets"`
	LogLikelihood      number `json:"log_likelihood"`
	JointLogLikelihood number `json:"joint_log_likelihood"`
	Skipped            number `json:"skipped"`
	Impossible         number `json:"impossible"`
	*rankingResult
	Output string `json:"output,omitempty"`
}

type rankingResult struct {
	Ranked number `json:"ranked"`
	measuresResult
	Popularity measuresResult `json:"popularity"`
}

type measuresResult struct {
	MPR           number `json:"mpr"`
	PrecisionAt5  number `json:"precision_at_5"`
	PrecisionAt10 number `json:"precision_at_10"`
}

func measuresOf(m model.Measures) measuresResult {
	return measuresResult{number(m.MPR), number(m.PrecisionAt5), number(m.PrecisionAt10)}
}

// nothingScored is the result if every subset was skipped: it has the usual keys, and no means.
func (f *evalFlags) nothingScored(skipped float64) evalResult {
	none := number(math.NaN())
	result := evalResult{LogLikelihood: none, JointLogLikelihood: none, Skipped: number(skipped), Output: f.output.path}
	if f.ranking {
		result.rankingResult = &rankingResult{0, measuresResult{none, none, none}, measuresResult{none, none, none}}
	}
	return result
}

func (a *app) eval(ctx context.Context, f *evalFlags, paths []string) error {
	format, err := f.output.checkTable(paths...)
	if err != nil {
		return err
	}
	m, err := a.loadModel(paths[0])
	if err != nil {
		return err
	}
	var table *subset.Table
	var skipped float64
	if f.output.path == "" {
		table, err = a.readSubsets(ctx, &f.data, paths[1:], m.Catalogue.IsNetwork())
	} else {
		err = a.write(ctx, f.output.path, func(w io.Writer) (err error) {
			table, skipped, err = a.writeScores(ctx, &f.data, m, paths[1:], w, format)
			return err
		})
	}
	if err != nil {
		return err
	}
	a.phase("scoring")
	s, err := m.Score(table)
	s.Skipped += skipped
	if err != nil && s.Subsets == 0 && a.json {
		return errors.Join(err, a.print(f.nothingScored(s.Skipped), nil))
	} else if err != nil {
		return err
	}
	result := evalResult{
		Subsets: number(s.Subsets), LogLikelihood: number(s.LogLikelihood), JointLogLikelihood: number(s.JointLogLikelihood),
		Skipped: number(s.Skipped), Impossible: number(s.Impossible), Output: f.output.path,
	}
	if f.ranking {
		a.phase("ranking")
		r, err := m.Ranking(ctx, table)
		if err != nil {
			return err
		}
		result.rankingResult = &rankingResult{number(r.Subsets), measuresOf(r.Model), measuresOf(r.Popularity)}
	}
	return a.print(result, func(p *page) {
		p.field("Subsets", "%s", count(s.Subsets))
		if s.Skipped > 0 {
			p.field("Skipped", "%s more, with an item that the model does not know", count(s.Skipped))
		}
		if s.Impossible > 0 {
			p.field("Impossible", "%s, of probability zero under the model", count(s.Impossible))
		}
		p.field("Log-likelihood", "%s", nats(s.LogLikelihood, m.Law))
		if m.Law == likelihood.KDPP {
			p.field("Joint", "%.4f nats a subset, with the law of sizes", s.JointLogLikelihood)
		}
		if f.output.path != "" {
			p.field("Saved", "%s", f.output.path)
		}
		if f.ranking {
			result.print(p)
		}
	})
}

func (r *rankingResult) print(p *page) {
	if r.Ranked == 0 {
		p.paragraph("Nothing is ranked, since no subset has two items.")
		return
	}
	p.paragraph("Leaving out each item of %s with two or more:", counted(float64(r.Ranked), "subset"))
	p.row("", "Model", "Popularity alone")
	p.row("Mean percentile rank", fmt.Sprintf("%.2f", r.MPR), fmt.Sprintf("%.2f", r.Popularity.MPR))
	p.row("Precision at 5", chance(float64(r.PrecisionAt5)), chance(float64(r.Popularity.PrecisionAt5)))
	p.row("Precision at 10", chance(float64(r.PrecisionAt10)), chance(float64(r.Popularity.PrecisionAt10)))
}

// writeScores writes each subset's probability. Since the data may be a pipe, it
// also merges the subsets that the model knows, and weighs the others.
func (a *app) writeScores(
	ctx context.Context, f *dataFlags, m *model.Model, paths []string, w io.Writer, format records.Format,
) (known *subset.Table, skipped float64, err error) {
	out, builder := a.newRowWriter(w, format,
		records.Field{Name: "items", Type: records.Labels}, records.Field{Name: "size", Type: records.Integer},
		records.Field{Name: "log_probability", Type: records.Number}, records.Field{Name: "joint_log_probability", Type: records.Number},
		records.Field{Name: "component", Type: records.Integer}, records.Field{Name: "note", Type: records.Label},
	), subset.NewBuilder(m.Catalogue)
	err = a.scanBatches(ctx, f, paths, m.Catalogue.IsNetwork(), 1<<14, func(rows []numberedRow) error {
		subsets := make([][]string, len(rows))
		for at, row := range rows {
			subsets[at] = row.Labels
		}
		scores, err := m.ScoreEach(subsets)
		if err != nil {
			return err
		}
		for at, s := range scores {
			row, reason := rows[at], note(s.Err)
			if s.Err != nil {
				skipped += row.Weight
			} else if builder.Add(s.Items, row.Weight); s.Component < 0 {
				reason = model.ErrImpossible.Error()
			}
			if err := row.write(out, row.Labels, len(row.Labels), s.LogProbability, s.JointLogProbability, s.Component+1, reason); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	return builder.Table(), skipped, out.Close()
}
