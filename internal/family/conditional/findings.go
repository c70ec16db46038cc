package conditional

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/uncertainty"
)

// leastClusters is the fewest offers from which clustered errors are better than none.
const leastClusters = 30

// Findings are what the log of a fit says of its parameters.
type Findings struct {
	// Coefficients are in the features' own units, by column of the design.
	Coefficients []Estimate `json:"coefficients"`
	// Weight is w or, for a learned metric, the w at which a typical embedding repels as much. Other models have none.
	Weight *Estimate `json:"weight"`

	// Rank is that of the information in Dimension parameters. If those are not all, Covers names them.
	Rank      int    `json:"rank"`
	Dimension int    `json:"dimension"`
	Covers    string `json:"covers,omitempty"`
	// Notes are sentences on what cannot be identified, and why.
	Notes []string `json:"notes"`
}

// An Estimate has a standard error from the model, and one that is clustered by the
// set of candidates, which does not need the model to be true. Its interval takes the larger.
type Estimate struct {
	uncertainty.Parameter
	Clustered *float64 `json:"clustered_standard_error"`
}

// Repels reports whether a weight is above zero, and its interval too if it has one.
func (e Estimate) Repels() bool { return e.Value > 0 && (e.Lower == nil || *e.Lower > 0) }

// Separates is the status of a coefficient whose likelihood rises for ever.
const Separates uncertainty.Status = "separating"

// Estimates returns the findings or, if there are none, the parameters without errors.
func (p *Params) Estimates() Findings {
	if p.Findings != nil {
		return *p.Findings
	}
	var f Findings
	for column, name := range p.names() {
		e := uncertainty.Parameter{Name: name, Value: dense.Dot(p.inUnits(column), p.Beta), Status: uncertainty.Unknown}
		switch p.Roles[column] {
		case Reference:
			e.Status = uncertainty.Gauge
		case Separating:
			e.Status = Separates
		case Unvarying, Dependent:
			e.Status = uncertainty.Unidentified
		}
		f.Coefficients = append(f.Coefficients, Estimate{Parameter: e})
	}
	for _, role := range []Role{Separating, Unvarying, Dependent} {
		f.noteEach(roleInWords[role], func(column int) bool { return p.Roles[column] == role })
	}
	if p.Dimension > 0 {
		f.Weight = &Estimate{Parameter: uncertainty.Parameter{Name: "weight", Value: p.Weight, Status: uncertainty.Unknown}}
	}
	if p.Similarity == Learned {
		f.Weight.Value = weightOf(trace(p.Matrix.Entries()) / float64(p.Dimension))
	}
	return f
}

func (f *Findings) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// noteEach adds a note that names some columns, if there are any. It has the words for one and for several.
func (f *Findings) noteEach(words [2]string, is func(column int) bool) {
	var names []string
	for column, e := range f.Coefficients {
		if is(column) {
			names = append(names, strconv.Quote(e.Name))
		}
	}
	switch last := len(names) - 1; {
	case last == 0:
		f.note("%s %s.", names[0], words[0])
	case last > 0:
		f.note("%s and %s %s.", strings.Join(names[:last], ", "), names[last], words[1])
	}
}

// inUnits returns the a for which a·β is a column's coefficient in the units of the features.
func (d *Design) inUnits(column int) []float64 {
	a := make([]float64, d.columns())
	a[column] = 1
	for j, scale := range d.Scales {
		switch at := d.firstNumber() + j; {
		case at == column:
			a[at] = 1 / scale
		case d.Constant && column == 0:
			a[at] = -d.Centres[j] / scale
		}
	}
	return a
}

// weightOf returns the w of the cosine that is the metric M = length · I.
func weightOf(length float64) float64 { return length / (1 + length) }

// findings returns nil after a custom loss, since the likelihood does not tell its errors.
func (t target) findings(ctx context.Context, p *Params) (*Findings, error) {
	if t.custom != nil {
		return nil, nil
	}
	m, err := t.moments(ctx, p)
	if err != nil {
		return nil, err
	}
	f, skip := p.Estimates(), slices.Concat(make([]bool, m.effects), p.gauges(), make([]bool, m.all-m.qualities))
	seen := f.findRank(p, m, skip)
	v := newVariances(p, m, t.prior, skip)
	separated := m.misordered == 0
	if separated && !slices.Contains(p.Roles, Separating) {
		f.note("Together the qualities separate the choices perfectly, so the data would make them infinite. The fit is finite, but only their ratios mean anything.")
	}
	switch {
	case hasEffects(p) && m.effects == 0 && len(p.Beta) > 0:
		f.note("With effects for more than %s, the coefficients have no standard errors.", prose.Counted(mostEffects, "item"))
	case !separated:
		f.addErrors(p, v, seen[m.effects:])
	}
	switch {
	case !p.Similarity.Embeds():
	case !slices.Contains(seen[m.qualities:], true):
		f.Weight.Status = uncertainty.Unidentified
		f.note("The repulsion cannot be identified: no request tells whether alike candidates are chosen together.")
	case p.Similarity == Cosine:
		f.Weight.ofCosine(v, m)
	case m.clusters > float64(m.all-m.qualities): // the scores of fewer cannot tell a metric's errors
		f.Weight.ofMetric(v, p, t.secondMoment())
	}
	return &f, nil
}

// findRank returns the rows of the moments that the data determines, given those before them.
func (f *Findings) findRank(p *Params, m moments, skip []bool) (seen []bool) {
	seen = factorise(m.information, skip).kept
	if m.all > m.qualities {
		// The scores of each request span no more than there are requests, so the qualities must not use them up.
		n := m.all - m.qualities
		seen = append(seen, factorise(m.scores.View(m.qualities, m.qualities, n, n), skip[m.qualities:]).kept...)
	}
	f.Rank, f.Dimension = count(seen), m.all-len(p.Levels)
	switch lost := m.effects - count(seen[:m.effects]); {
	case m.effects > 0 && (lost > 1 || p.Constant && lost > 0):
		f.note("The items' effects have %s that no request shows.", prose.Counted(lost, "direction"))
	case m.effects > 0:
		f.note("The items' effects are identified up to a constant.")
	}
	if lost := m.all - m.qualities - count(seen[m.qualities:]); lost > 0 && m.all-m.qualities > 1 {
		f.note("The metric has %s that the embeddings of these requests do not span.", prose.Counted(lost, "direction"))
	}
	switch {
	case hasEffects(p) && m.effects == 0:
		f.Covers = "the parameters other than the items' own"
	case p.Similarity == Full:
		f.Covers = "the qualities"
	case p.Similarity == Learned && p.Dimension > mostAxes:
		f.Covers = "the qualities and the scale of the metric"
	}
	return seen
}

func (f *Findings) addErrors(p *Params, v variances, seen []bool) {
	for column := range f.Coefficients {
		e := &f.Coefficients[column]
		if p.Roles[column] != Free {
			continue
		}
		if isConstant := column < p.firstNumber(); !seen[column] && !isConstant {
			e.Status = uncertainty.Unidentified
			continue
		}
		if v.information.kept[v.effects+column] {
			// The direction is brought to a length near one, so that the square of its error stays in range.
			a := p.inUnits(column)
			centre, length := e.Value+dense.Dot(a, v.unshrink), max(slices.Max(a), -slices.Min(a))
			dense.Scale(1/length, a)
			reach := uncertainty.Quantile * e.setErrors(v.ofCoefficients(a), length)
			e.setInterval(min(centre-reach, e.Value), max(centre+reach, e.Value))
		}
	}
	words := tooFewInWords
	if hasEffects(p) {
		words = confoundedInWords
	}
	f.noteEach(words, func(column int) bool {
		return p.Roles[column] == Free && f.Coefficients[column].Status == uncertainty.Unidentified
	})
}

// setErrors takes the variance of something, and the estimate's slope in that. It returns the larger error.
func (e *Estimate) setErrors(v variance, slope float64) float64 {
	e.Status, e.StandardError = uncertainty.Interior, new(slope*math.Sqrt(v.model))
	if v.clustered > 0 {
		e.Clustered = new(slope * math.Sqrt(v.clustered))
	}
	return slope * v.deviation()
}

func (e *Estimate) setInterval(lower, upper float64) { e.Lower, e.Upper = &lower, &upper }

// ofCosine works in w², in which the likelihood is nearly quadratic, even at zero.
// At an end of the range the peak lies beyond it, as far as the slope says.
func (e *Estimate) ofCosine(v variances, m moments) {
	w, square := e.Value, v.ofSimilarity([]float64{1})
	var beyond float64
	switch w {
	case 0:
		e.Status, beyond = uncertainty.AtLowerEnd, min(0, m.slope*square.model)
	case maxWeight:
		e.Status, beyond = uncertainty.AtUpperEnd, max(0, m.slope*square.model)
	default:
		e.setErrors(square, 1/(2*w))
	}
	peak, reach := w*w+beyond, math.Hypot(beyond, uncertainty.Quantile*square.deviation())
	e.setInterval(math.Sqrt(max(0, peak-reach)), math.Sqrt(min(1, peak+reach)))
}

// ofMetric works in the mean of φᵀMφ over the candidates, given their mean φφᵀ.
func (e *Estimate) ofMetric(v variances, p *Params, moment dense.Matrix) {
	length := inner(moment, p.Matrix.Entries())
	spread := v.ofSimilarity(inRows(moment, p))
	e.Value = weightOf(length)
	e.setErrors(spread, 1/((1+length)*(1+length)))
	reach := uncertainty.Quantile * spread.deviation()
	e.setInterval(weightOf(max(0, length-reach)), weightOf(length+reach))
}

// secondMoment returns the mean of φφᵀ over all candidates.
func (t target) secondMoment() dense.Matrix {
	d := t.log.design.Dimension
	share := 1 / float64(t.log.Counts().Candidates)
	return dense.FromSlice(d, d, t.sum(d*d, func(o *offer, sum []float64) {
		o.loadEmbeddings()
		o.engine.Mul(dense.FromSlice(d, d, sum), share*float64(len(o.requests)), o.phi, dense.T, o.phi, dense.N, 1)
	}))
}
