package conditional

import (
	"context"
	"fmt"
	"strings"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/uncertainty"
)

// Describe implements family.Family.
func (Family) Describe(f family.Fitted) family.Description {
	p := f.Params.(*Params)
	var sources []string
	if features := len(p.Centres) + len(p.Levels); features > 0 {
		sources = append(sources, prose.Counted(features, "feature"))
	}
	if hasEffects(p) {
		sources = append(sources, "an effect of each item")
	}
	similarity := map[Similarity]string{
		None:    "no repulsion",
		Cosine:  "repulsion by the cosine of embeddings of " + prose.Counted(p.Dimension, "number"),
		Learned: "repulsion by a metric learned on embeddings of " + prose.Counted(p.Dimension, "number"),
		Full:    "repulsion learned for each pair",
	}[p.Similarity]
	d := family.Description{Words: fmt.Sprintf("choices among candidates, with quality from %s, and %s", strings.Join(sources, " and "), similarity)}
	for _, e := range p.named() {
		d.Parameters = append(d.Parameters, family.Parameter{Name: e.Name, Title: e.Title, Symbol: e.Symbol, Value: e.Value})
	}
	return d
}

// named returns the weight and the coefficients as the other families give their parameters.
func (p *Params) named() (named []uncertainty.Parameter) {
	f := p.Estimates()
	if f.Weight != nil {
		named = append(named, f.Weight.Parameter)
		named[0].Title, named[0].Symbol = "Weight", "w"
	}
	for _, e := range f.Coefficients {
		if e.Status != uncertainty.Gauge {
			e.Title, e.Symbol = e.Name, "β"
			named = append(named, e.Parameter)
		}
	}
	return named
}

// Rank implements family.Ranker. The rank depends on the candidates, so it is that of the fit's log.
func (Family) Rank(_ context.Context, q family.Question) (rank.Result, error) {
	f := q.Params.(*Params).Findings
	if f == nil {
		return rank.Result{}, fmt.Errorf("%w until a fit of the likelihood has converged", family.ErrNoRank)
	}
	r := rank.Result{Lower: f.Rank, Upper: f.Rank, Dimension: f.Dimension, Method: rank.Exact, Covers: f.Covers, Findings: f.Notes}
	r.Tolerance = fmt.Sprintf("a parameter is identified if those before it leave %g of its information unexplained", leastNovelty)
	r.Null.Further = f.Dimension - f.Rank
	if len(f.Notes) == 0 {
		r.Findings = []string{"These requests identify every parameter."}
	}
	return r, nil
}

// Errors implements family.Estimator, with those that the fit found.
func (Family) Errors(_ context.Context, q family.Question) (uncertainty.Result, error) {
	p, u := q.Params.(*Params), uncertainty.New(q.Data.Total(), q.Candidate.Prior)
	u.Parameters = p.named()
	if p.Findings == nil {
		u.Withheld = "they are found when a fit of the likelihood converges"
		return u, nil
	}
	u.Identified = p.Findings.Rank == p.Findings.Dimension
	return u, nil
}
