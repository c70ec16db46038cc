package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// nats words a mean log-likelihood under a law.
func nats(logLikelihood float64, law likelihood.Law) string {
	if law == likelihood.KDPP {
		return fmt.Sprintf("%.4f nats a subset, given its size", logLikelihood)
	}
	return fmt.Sprintf("%.4f nats a subset", logLikelihood)
}

// settingsInWords lists the settings of a fit, as in "model kdpp, seed 1".
func settingsInWords(settings model.Settings) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, name+" "+shown(settings[name]))
	}
	return strings.Join(pairs, ", ")
}

func convergenceInWords(t *model.Training) string {
	switch {
	case t.Converged:
		return "yes, after " + counted(t.Iterations, "iteration")
	case t.StoppedEarly:
		return fmt.Sprintf("no need: it stopped after %s, since held-back subsets showed that more would only fit noise. "+
			"Intervals need a converged fit, which --prior %.4g gives", counted(t.Iterations, "iteration"), t.Prior)
	case t.Stalled:
		return fmt.Sprintf("no: after %s no step gained any more, although the gradient was not small. "+
			"A stronger --prior or another --seed may help", counted(t.Iterations, "iteration"))
	}
	return fmt.Sprintf("no: it met its limit after %s, so a better fit may remain", counted(t.Iterations, "iteration"))
}

// chance words a probability, so that a small one does not look like zero.
func chance(p float64) string {
	if p > 0 && p < 0.001 {
		return fmt.Sprintf("%.2e", p)
	}
	return fmt.Sprintf("%.4f", p)
}

// items adds a table of items and their probabilities.
func (p *page) items(heading string, items []model.Item) {
	p.row(heading, "Probability")
	for _, item := range items {
		p.row(p.label(item.Label), chance(item.Probability))
	}
}

// parameters adds a field for each named parameter.
func (p *page) parameters(named []fisher.Parameter) {
	for _, parameter := range named {
		p.field(parameter.Title+" "+parameter.Symbol, "%s", parameter)
	}
}
