package main

import (
	"context"
	"io"
	"math"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/rerank"
)

type evalLogResult struct {
	choice.Counts
	Subsets       int    `json:"subsets"` // the requests, under the key that other models use
	LogLikelihood number `json:"log_likelihood"`
	Chance        number `json:"chance_log_likelihood"`
	Output        string `json:"output,omitempty"`
}

func (a *app) evalLog(ctx context.Context, f *evalFlags, m *model.Model, format records.Format, paths []string) error {
	if f.ranking {
		return usagef("--ranking is for a model of subsets")
	}
	m, err := f.log.addEmbeddings(ctx, m, &f.data)
	if err != nil {
		return err
	}
	schema, _ := m.Schema()
	opts := f.log.options(&f.data).Like(schema)
	if opts.ChosenColumn == "" {
		return errNoChosenColumn
	}
	log, err := a.readLog(ctx, opts, paths)
	if err != nil {
		return err
	}
	a.phase("scoring")
	s, err := m.ScoreLog(log)
	if err != nil {
		return withEmbeddingHint(err)
	}
	r := evalLogResult{Counts: log.Counts(), Subsets: log.Counts().Requests, LogLikelihood: number(s.LogLikelihood), Chance: number(s.Chance), Output: f.output.path}
	if f.output.path != "" {
		if err := a.write(ctx, f.output.path, func(w io.Writer) error { return writeLogScores(w, format, log, s) }); err != nil {
			return err
		}
	}
	return a.print(r, func(p *page) {
		p.field("Requests", "%s", logInWords(r.Counts, m.Law))
		p.field("Log-likelihood", "%s", requestNats(s.LogLikelihood, m.Law))
		p.field("By chance", "%.4f, so a typical request's choices are %.3g times as likely under the model", s.Chance, math.Exp(s.LogLikelihood-s.Chance))
		if f.output.path != "" {
			p.field("Saved", "%s", f.output.path)
		}
	})
}

func writeLogScores(w io.Writer, format records.Format, log *choice.Log, s model.LogScore) error {
	out := records.NewWriter(w, format,
		records.Field{Name: "id", Type: records.Label}, records.Field{Name: "items", Type: records.Labels},
		records.Field{Name: "candidates", Type: records.Integer}, records.Field{Name: "log_probability", Type: records.Number},
	)
	for number, r := range log.Requests() {
		chosen := rerank.Request{Candidates: r.Candidates}.Items(r.Chosen())
		if err := out.Write(r.ID, chosen, len(r.Candidates), s.Each[number]); err != nil {
			return err
		}
	}
	return out.Close()
}
