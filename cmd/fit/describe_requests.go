package main

import (
	"fmt"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// requestNats words a mean log-likelihood of requests under a law.
func requestNats(logLikelihood float64, law likelihood.Law) string {
	if law == likelihood.KDPP {
		return fmt.Sprintf("%.4f nats a request, given how many were chosen", logLikelihood)
	}
	return fmt.Sprintf("%.4f nats a request", logLikelihood)
}

func logInWords(n choice.Counts, law likelihood.Law) string {
	words := fmt.Sprintf("%s with %s", counted(n.Requests, "request"), counted(n.Candidates, "candidate"))
	if n.NoneChosen+n.AllChosen == 0 {
		return words
	}
	words += fmt.Sprintf(". Nothing was chosen in %s, and everything in %s", count(n.NoneChosen), count(n.AllChosen))
	if law == likelihood.KDPP {
		words += ": those tell kdpp nothing"
	}
	return words
}

// A byParameter holds one number for the weight, and one for each coefficient.
type byParameter struct {
	Weight       *float64            `json:"weight"`
	Coefficients map[string]*float64 `json:"coefficients"`
}

// A findingsResult is what a model of candidates has learnt.
type findingsResult struct {
	Parameters   byParameter      `json:"parameters"`
	Errors       byParameter      `json:"standard_errors"`
	Clustered    byParameter      `json:"clustered_standard_errors"`
	Estimates    []model.Estimate `json:"estimates"`
	Repulsion    *bool            `json:"repulsion"` // null if there are no intervals to tell by
	Unidentified []string         `json:"unidentified"`
	Notes        []string         `json:"notes"`

	findings model.Findings
}

func findingsOf(m *model.Model) findingsResult {
	f := m.Findings()
	r := findingsResult{findings: f, Estimates: []model.Estimate{}, Unidentified: []string{}, Notes: append([]string{}, f.Notes...)}
	for _, b := range []*byParameter{&r.Parameters, &r.Errors, &r.Clustered} {
		b.Coefficients = map[string]*float64{}
	}
	if w := f.Weight; w != nil {
		r.Parameters.Weight, r.Errors.Weight, r.Clustered.Weight = &w.Value, w.StandardError, w.Clustered
		r.Estimates = append(r.Estimates, *w)
	} else if m.Fitted().Interacting == 0 {
		r.Parameters.Weight = new(0.0)
	}
	for _, e := range f.Coefficients {
		if e.Status != fisher.Gauge {
			r.Parameters.Coefficients[e.Name], r.Errors.Coefficients[e.Name], r.Clustered.Coefficients[e.Name] = &e.Value, e.StandardError, e.Clustered
			r.Estimates = append(r.Estimates, e)
		}
	}
	for _, e := range r.Estimates {
		if e.Status == fisher.Unidentified {
			r.Unidentified = append(r.Unidentified, e.Name)
		}
	}
	switch {
	case f.Weight != nil && f.Weight.Lower != nil:
		r.Repulsion = new(f.Weight.Repels())
	case m.Fitted().Interacting == 0:
		r.Repulsion = new(false)
	}
	return r
}

func (r findingsResult) printWeight(p *page, t *model.Training) {
	switch {
	case t != nil && t.Independent:
		p.field("Repulsion", "no repulsion: it did not predict held-back requests clearly better than independent choices")
	case r.findings.Weight != nil:
		p.field("Repulsion", "%s", r.findings.Weight.OfRepulsion())
	}
}

func (r findingsResult) printCoefficients(p *page) {
	if len(r.findings.Coefficients) == 0 {
		return
	}
	p.row()
	p.row("Feature", "Coefficient", "Error", "Clustered", "95% interval")
	for _, e := range r.findings.Coefficients {
		cells := e.Cells()
		p.row(append([]string{shown(e.Name)}, cells[:]...)...)
	}
}
