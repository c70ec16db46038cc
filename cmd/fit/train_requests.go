package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// trainLogFlags are the flags of train that only a log takes.
type trainLogFlags struct {
	logFlags
	itemEffects bool
}

func (f *trainLogFlags) register(cmd *cobra.Command) {
	f.registerChosen(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.opts.QualityColumns, "quality-columns", nil, "the `columns` of a log with the features of quality; f* names all that begin with f")
	flags.StringSliceVar(&f.opts.CategoryColumns, "category-columns", nil, "`columns` of quality whose numbers are codes of categories")
	flags.BoolVar(&f.itemEffects, "item-effects", false, "give each item of a log its own quality as well")
	f.registerEmbeddingColumn(cmd)
}

// startFrom takes the columns that no flag names from the model to start from.
func (f *trainLogFlags) startFrom(schema choice.Schema, d *dataFlags) {
	if f.opts.QualityColumns == nil && f.opts.CategoryColumns == nil {
		f.opts = f.options(d).Like(schema)
		d.opts = f.opts.Options
	}
}

// isLog reports whether the flags describe a log of candidates, or the model to start from is of one.
func (f *trainFlags) isLog(start *model.Model) (bool, error) {
	if start != nil {
		if schema, ofLog := start.Schema(); ofLog {
			f.log.startFrom(schema, &f.data)
			return true, nil
		}
	}
	if f.log.opts.ChosenColumn != "" {
		return true, nil
	}
	for _, flag := range []string{"chosen-column", "quality-columns", "category-columns", "item-effects", "embedding-column"} {
		if f.given(flag) {
			return false, usagef("--%s is for a log with a row for each candidate: pass --chosen-column with the column that says which were chosen", flag)
		}
	}
	return false, nil
}

// similarity returns the one that --kernel, --metric and the embeddings ask for.
func (f *trainFlags) similarity() (learn.Similarity, error) {
	embedded := f.features != "" || f.log.opts.EmbeddingColumn != ""
	kernel := "diagonal"
	if f.given("kernel") {
		kernel = f.kernel
	} else if embedded {
		kernel = "features"
	}
	switch {
	case f.components != "1":
		return "", usagef("--components is for subsets: a log is fitted with one kernel")
	case f.data.items != "":
		return "", usagef("--items is for subsets: a model of a log also serves items that it has not seen")
	case f.features != "" && f.log.opts.EmbeddingColumn != "":
		return "", usagef("--features and --embedding-column both give the embeddings: pass one")
	case f.given("interacting") && (kernel != "full" || f.interacting < 1):
		return "", usagef("--interacting goes with --kernel full, and is 1 or more for a log")
	case f.start != "" && !f.given("kernel") && !f.given("metric"):
		return "", nil
	case !embedded && (kernel == "features" || f.given("metric")):
		return "", usagef("a similarity of features needs --features FILE or --embedding-column C")
	case kernel == "features":
		return learn.Similarity(f.metric), nil
	case embedded:
		return "", usagef("--features and --embedding-column go with --kernel features")
	case kernel == "full":
		return learn.FullSimilarity, nil
	case kernel == "diagonal":
		return learn.NoSimilarity, nil
	}
	return "", usagef("a log takes --kernel diagonal, features or full, not %q", kernel)
}

func (a *app) trainLog(ctx context.Context, f *trainFlags, common learn.Settings, paths []string) (err error) {
	start := time.Now()
	s := learn.RequestSettings{
		Law: common.Law, Prior: common.Prior, Start: common.Start, Seed: common.Seed, Control: common.Control,
		ItemEffects: f.log.itemEffects, Interacting: f.interacting,
	}
	if s.Similarity, err = f.similarity(); err != nil {
		return err
	}
	if f.features != "" {
		if s.Labels, s.Embeddings, err = readEmbeddings(ctx, &f.data, f.features); err != nil {
			return err
		}
	}
	opts := f.log.options(&f.data)
	if opts.ChosenColumn == "" {
		return errNoChosenColumn
	}
	log, err := a.readLog(ctx, opts, paths)
	if err != nil {
		return err
	}
	if f.valid != "" {
		if s.Valid, err = a.readLog(ctx, opts.Like(log.Schema()), []string{f.valid}); err != nil {
			return err
		}
	}

	m, err := a.fitAndSave(ctx, f, fitJob{
		data: log, control: &s.Control,
		describe: func() (model.Settings, error) { return learn.DescribeRequests(log, s) },
		fit:      func() (*model.Model, error) { return learn.FitRequests(ctx, log, s) },
	})
	if err != nil {
		return withEmbeddingHint(err)
	}
	ranks, err := fisher.ModelRanks(ctx, m)
	if err != nil {
		return err
	}
	if err := a.printLogTraining(f, m, log.Counts(), ranks, time.Since(start)); err != nil {
		return err
	}
	a.noticeUnfinished(f, m)
	return nil
}

type trainLogResult struct {
	Output string `json:"output"`
	Items  int    `json:"items"`
	choice.Counts
	Subsets                  int            `json:"subsets"` // the requests, under the key that other models use
	Model                    likelihood.Law `json:"model"`
	Prior                    number         `json:"prior"`
	LogLikelihood            number         `json:"log_likelihood"`
	IndependentLogLikelihood number         `json:"independent_log_likelihood"`
	HeldBackGain             *number        `json:"held_back_gain"`
	Converged                bool           `json:"converged"`
	Iterations               int            `json:"iterations"`
	Evaluations              int            `json:"evaluations"`
	Seconds                  float64        `json:"seconds"`
	Fisher                   *fisher.Result `json:"fisher"`
	findingsResult
}

func (a *app) printLogTraining(f *trainFlags, m *model.Model, n choice.Counts, ranks []fisher.Result, took time.Duration) error {
	t := m.Training
	r := trainLogResult{
		Output: f.output.path, Items: m.Catalogue.Len(), Counts: n, Subsets: n.Requests, Model: m.Law, Prior: number(t.Prior),
		LogLikelihood: number(t.LogLikelihood), IndependentLogLikelihood: number(t.IndependentLogLikelihood),
		Converged: t.Converged, Iterations: t.Iterations, Evaluations: t.Evaluations, Seconds: took.Seconds(), findingsResult: findingsOf(m),
	}
	if gain, ok := t.HeldBackGain(); ok {
		r.HeldBackGain = new(number(gain))
	}
	if len(ranks) > 0 {
		r.Fisher = &ranks[0]
	}
	return a.print(r, func(p *page) {
		p.field("Data", "%s", logInWords(n, m.Law))
		p.field("Model", "%s, %s", m.Law, m.Describe().Words)
		r.printWeight(p, t)
		p.field("Prior", "%s", logPriorInWords(f, t))
		p.field("Log-likelihood", "%s", requestNats(t.LogLikelihood, m.Law))
		if gain := t.LogLikelihood - t.IndependentLogLikelihood; m.Fitted().Interacting > 0 && (r.Repulsion == nil || *r.Repulsion) {
			words := fmt.Sprintf("not measured on held-back requests. On those of the log, which flatter a model, it is %.4f nats a request over independent choices", gain)
			if r.HeldBackGain != nil {
				words = fmt.Sprintf("%.4f nats a request over independent choices, on held-back requests", *r.HeldBackGain)
			}
			p.field("Gain", "%s", words)
		}
		p.field("Converged", "%s (%s in all, %s)", convergenceInWords(t), counted(t.Evaluations, "evaluation"), rounded(took))
		printLogRank(p, r.Fisher)
		p.field("Saved", "%s", f.output.path)
		r.printCoefficients(p)
	})
}

func logPriorInWords(f *trainFlags, t *model.Training) string {
	switch {
	case len(t.Trials) > 0:
		return fmt.Sprintf("%g, which predicted %s best", t.Prior, cmp.Or(f.valid, "held-back requests"))
	case t.Prior == 0:
		return "0, for exact maximum likelihood"
	}
	return fmt.Sprint(t.Prior)
}
