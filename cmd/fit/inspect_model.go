package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// segmentTop is the most items or pairs on a segment's line.
const segmentTop = 5

type modelResult struct {
	Kind       string            `json:"kind"`
	Items      int               `json:"items"`
	Model      likelihood.Law    `json:"model"`
	Rank       int               `json:"rank"`
	Training   *trainingResult   `json:"training"`
	MeanSize   number            `json:"mean_size"`
	SizeLaw    []number          `json:"size_law"`
	Likeliest  []model.Item      `json:"likeliest"`
	Repulsions []model.Repulsion `json:"repulsions,omitzero"`
	Components []model.Segment   `json:"components,omitempty"`
	Sections   []family.Section  `json:"sections,omitempty"`
	structuredResult
}

type trainingResult struct {
	LogLikelihood            number         `json:"log_likelihood"`
	IndependentLogLikelihood number         `json:"independent_log_likelihood"`
	HeldBackGain             *number        `json:"held_back_gain"`
	Prior                    number         `json:"prior"`
	Converged                bool           `json:"converged"`
	Data                     string         `json:"data"`
	Settings                 model.Settings `json:"settings"`
}

func trainingOf(t *model.Training) *trainingResult {
	if t == nil {
		return nil
	}
	r := &trainingResult{number(t.LogLikelihood), number(t.IndependentLogLikelihood), nil, number(t.Prior), t.Converged, t.Data, t.Settings}
	if gain, ok := t.HeldBackGain(); ok {
		r.HeldBackGain = new(number(gain))
	}
	if !t.Scored() {
		r.LogLikelihood, r.IndependentLogLikelihood = number(math.NaN()), number(math.NaN())
	}
	return r
}

func (a *app) inspectModel(ctx context.Context, path string, top int) error {
	m, err := a.loadModel(path)
	if err != nil {
		return err
	}
	a.phase("describing the model")
	if _, ofLog := m.Schema(); ofLog {
		return a.inspectLogModel(ctx, m)
	}
	r, law := modelResult{Kind: "model", Items: m.Catalogue.Len(), Model: m.Law, Rank: m.Rank(), structuredResult: parametersOf(m)}, m.SizeLaw()
	r.Training = trainingOf(m.Training)
	for size, p := range law {
		r.SizeLaw, r.MeanSize = append(r.SizeLaw, number(p)), r.MeanSize+number(p*float64(size))
	}
	r.Sections = m.Describe().Sections
	err = r.describe(ctx, m, cmp.Or(top, math.MaxInt32))
	if errors.Is(err, model.ErrTooLarge) {
		a.notice("No items are listed: %v.", err)
	} else if err != nil && !errors.Is(err, model.ErrNeedsCandidates) {
		return err
	}
	return a.print(r, func(p *page) {
		p.field("Model", "%s over %s, %s", m.Law, counted(r.Items, "item"), m.Describe().Words)
		p.parameters(r.named)
		if r.Rank < r.Items {
			p.field("Rank", "%s, the size of the largest possible subset", count(r.Rank))
		}
		if m.Training.Scored() {
			p.field("Gain", "%s", gainInWords(m.Training))
			p.field("Log-likelihood", "%s", nats(m.Training.LogLikelihood, m.Law))
		}
		if t := m.Training; t != nil {
			p.field("Converged", "%s", convergenceInWords(t))
			p.field("Settings", "%s", settingsInWords(t.Settings))
		}
		p.field("Sizes", "%.2f on average. Likeliest: %s", r.MeanSize, sizesInWords(law))
		r.printLists(p, top)
	})
}

func (r *modelResult) describe(ctx context.Context, m *model.Model, top int) (err error) {
	if len(m.Components) == 1 {
		r.Repulsions, err = m.Repulsions(ctx, 0, top)
		if err != nil {
			return err
		}
	}
	d, err := m.Distribution(ctx)
	if err != nil {
		return err
	}
	r.Likeliest, err = d.Likeliest(ctx, top)
	if err != nil || len(m.Components) == 1 {
		return err
	}
	r.Components, err = d.Segments(ctx, top)
	return err
}

func (r *modelResult) printLists(p *page, top int) {
	if len(r.Likeliest) > 0 {
		p.row()
		p.items("Likeliest items", r.Likeliest)
	}
	if r.Repulsions != nil {
		p.repulsions(r.Repulsions)
	}
	if len(r.Components) > 1 {
		p.segments(model.HeaviestFirst(r.Components), top)
	}
	for _, s := range r.Sections {
		p.section(s, top)
	}
}

func (p *page) repulsions(all []model.Repulsion) {
	if len(all) == 0 {
		p.paragraph("No pair is kept apart: the items are independent.")
		return
	}
	p.row()
	p.row("Pairs kept apart", "", "Lift", "Effect", "Similarity")
	for _, pair := range all {
		p.row(p.label(pair.Items[0]), p.label(pair.Items[1]), prose.Ratio(pair.Lift), chance(pair.Effect), chance(pair.Similarity))
	}
	p.paragraph("Lift is how often the model puts a pair together, against independent items. " +
		"Different kinds of subset keep items apart too: dppfit pairs allows for that.")
}

func (p *page) segments(all []model.Segment, top int) {
	p.row()
	p.row("Component", "Share", "Typical items, and how many times likelier they are than overall")
	for _, s := range first(all, top) {
		var typical, pairs []string
		for _, item := range first(s.Typical, segmentTop) {
			typical = append(typical, fmt.Sprintf("%s %.1f×", p.label(item.Label), item.Probability/item.Overall))
		}
		for _, pair := range first(s.Repulsions, segmentTop) {
			pairs = append(pairs, strings.Join(p.labels(pair.Items[:]), " / "))
		}
		lines := wrap(strings.Join(typical, ", "), fieldWidth)
		if pairs != nil {
			lines = append(lines, wrap("Kept apart: "+strings.Join(pairs, ", "), fieldWidth)...)
		}
		p.row(fmt.Sprint(s.Component+1), fmt.Sprintf("%.1f%%", 100*s.Weight), lines[0])
		for _, line := range lines[1:] {
			p.row("", "", line)
		}
	}
	p.more(len(all), top)
}

// section adds a family's own table. Its lists of items come last, where they have room.
func (p *page) section(s family.Section, top int) {
	p.paragraph("%s. %s", s.Title, s.Lead)
	if len(s.Rows) == 0 {
		return
	}
	p.row(slices.Concat(s.Columns[1:], s.Columns[:1])...)
	for _, row := range first(s.Rows, top) {
		var cells []string
		for _, value := range row.Values {
			cells = append(cells, prose.Number(value))
		}
		for _, line := range wrap(cmp.Or(strings.Join(p.labels(row.Items), ", "), shown(row.Text)), fieldWidth) {
			p.row(append(cells, line)...)
			clear(cells)
		}
	}
	p.more(len(s.Rows), top)
}

// sizesInWords lists the likeliest sizes, as in "2 (60.0%), 3 (40.0%)".
func sizesInWords(law []float64) string {
	sizes := highest.Of(law, 8)
	slices.SortFunc(sizes, func(x, y highest.Scored[int32]) int { return int(x.Value - y.Value) })
	var words []string
	for _, s := range sizes {
		if s.Score >= 0.0005 {
			words = append(words, fmt.Sprintf("%d (%.1f%%)", s.Value, 100*s.Score))
		}
	}
	return strings.Join(words, ", ")
}
