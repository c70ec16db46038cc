// Package report writes one self-contained HTML page about a model: what it
// learnt, how well it fits some subsets, and which of its parts mean anything.
// The page has no scripts, fetches nothing, and stays small for any catalogue.
package report

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"html/template"
	"io"
	"sync"

	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/pairs"
	"github.com/dppfit/dppfit/subset"
)

const (
	// DefaultTop is the usual number of rows that a list shows.
	DefaultTop = 10
	// segmentListed is the number of a segment's typical items, and of its pairs.
	segmentListed = 5
)

// Options are what a page may hold besides the model.
type Options struct {
	Title string
	// Subsets, of any catalogue, give the substitutes and the complements, and are compared
	// with the model. If they are the ones that it was fitted to, they also give intervals.
	Subsets *subset.Table
	// Top is the number of rows that a list shows before it is folded. Zero means DefaultTop.
	Top int
}

//go:embed *.html
var templates embed.FS

func parseTemplates(m *model.Model) *template.Template {
	return template.Must(template.New("page.html").Funcs(words(m.Names)).ParseFS(templates, "*.html"))
}

// Write writes the page of a model. The same model and options give the same bytes.
func Write(ctx context.Context, w io.Writer, m *model.Model, o Options) error {
	if err := m.Check(); err != nil {
		return err
	}
	if o.Top < 0 {
		return errors.New("Options.Top cannot be negative")
	}
	p := &page{Title: cmp.Or(o.Title, "A determinantal point process"), Model: m, Top: cmp.Or(o.Top, DefaultTop)}
	if m.Training.Scored() {
		p.Gain, p.HasGain = m.Training.HeldBackGain()
	}
	if _, ofLog := m.Schema(); ofLog {
		return p.writeChoices(ctx, w, o)
	}
	if o.Subsets != nil {
		p.Data, p.Skipped = o.Subsets.In(m.Catalogue)
		if p.Data.Total() == 0 && p.Skipped > 0 {
			return errors.New("each subset holds an item that the model does not know")
		} else if p.Data.Total() == 0 {
			return errors.New("there are no subsets")
		}
		var err error
		p.Score, err = m.Score(p.Data)
		if err != nil {
			return err
		}
		p.OwnData = m.Training != nil && m.Training.Data == p.Data.Fingerprint()
	}

	// Each task fills its own fields.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var tasks sync.WaitGroup
	run := func(task func(context.Context) error) {
		if err := task(ctx); err != nil {
			cancel(err)
		}
	}
	tasks.Go(func() { run(p.findRanks) })
	tasks.Go(func() {
		run(p.findPairs)
		run(p.findErrors) // it reads the pairs
	})
	run(p.describe)
	t := parseTemplates(m)
	tasks.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return t.Execute(w, p)
}

// A page is what the template shows. A figure that is empty is left out.
type page struct {
	Title string
	Model *model.Model
	Top   int

	Data    *subset.Table // of the model's catalogue; nil without subsets
	OwnData bool          // the model was fitted to it
	Skipped float64
	Score   model.Score
	Gain    float64 // on held-back subsets
	HasGain bool

	Found *pairs.Findings // nil without subsets
	identifiability

	repulsions []model.Repulsion
	segments   []model.Segment
	Attracting []model.PairCount
	Paired     int  // the number of pairs that were counted
	TooLarge   bool // for inclusion probabilities

	Course, Trials, Sizes, Likeliest, Items, Pairs template.HTML
	Spectrum                                       spectrum
	Maps                                           []correlationMap
}

// describe fills in all that does not come from package fisher.
func (p *page) describe(ctx context.Context) (err error) {
	m := p.Model
	marginals, err := p.infer(ctx)
	p.TooLarge = errors.Is(err, model.ErrTooLarge)
	if err != nil && !p.TooLarge && !errors.Is(err, model.ErrNeedsCandidates) {
		return err
	}
	if len(m.Components) == 1 && !m.Catalogue.IsNetwork() {
		p.repulsions, err = m.Repulsions(ctx, 0, p.Top)
		if err != nil {
			return err
		}
	}
	var sizes []float64
	if p.Data != nil {
		sizes = p.Data.Sizes()
	} else if m.Training != nil {
		sizes = m.Sizes
	}
	p.Sizes, p.Maps = sizesFigure(sizes, m.SizeLaw()), mapsOf(m, marginals)
	if m.Training != nil {
		p.Course, p.Trials = courseFigure(m.Training.Objective), trialsFigure(m.Training.Trials)
	}
	p.Spectrum, err = spectrumOf(m)
	return err
}

// infer fills in what needs inclusion probabilities, and returns those of the items.
func (p *page) infer(ctx context.Context) ([]float64, error) {
	m := p.Model
	d, err := m.Distribution(ctx)
	if err != nil {
		return nil, err
	}
	marginals, err := d.Marginals(ctx)
	if err != nil {
		return nil, err
	}
	if len(m.Components) != 1 {
		p.segments, err = d.Segments(ctx, segmentListed)
		if err != nil {
			return nil, err
		}
	}
	if p.Data != nil || !m.Catalogue.IsNetwork() { // whose edges are all alike
		p.Likeliest = likeliestFigure(m, marginals, p.Data)
	}
	if p.Data == nil {
		return marginals, nil
	}
	counts, err := m.PairCounts(ctx, p.Data)
	for _, pair := range counts {
		if pair.Attracts {
			p.Attracting = append(p.Attracting, pair)
		}
	}
	p.Paired, p.Items, p.Pairs = len(counts), itemsFigure(marginals, p.Data), pairsFigure(counts)
	return marginals, err
}

// Clearest returns the attracting pairs that the page lists.
func (p *page) Clearest() []model.PairCount { return p.Attracting[:min(p.Top, len(p.Attracting))] }
