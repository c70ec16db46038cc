package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/model"
)

// dataInWords counts the subsets, and says so if they are not that many independent draws.
func dataInWords(m *model.Model, subsets float64) string {
	text := counted(subsets, "subset") + " of " + counted(m.Catalogue.Len(), "item")
	if draws := m.Training.Draws; draws < subsets-1 {
		text += fmt.Sprintf(". Even the rarest are repeated or weighted, so they count as %s", counted(math.Round(draws), "independent draw"))
	}
	return text
}

func priorInWords(f *trainFlags, t *model.Training) string {
	judge := cmp.Or(f.valid, "held-back subsets")
	like, interacting := t.Chosen, t.Chosen
	interacting.Independent = false
	if like.Pool.Members > 0 { // its prior was chosen for one member
		like.Pool.Members = 1
	}
	switch rivals := priorsTried(t, interacting); {
	case t.Independent && len(rivals) > 0 && like.Components == 1:
		return fmt.Sprintf("none of %s predicted %s clearly better than independent items: "+
			"any repulsion is too weak for this much data to show", strings.Join(rivals, ", "), judge)
	case t.Independent && len(rivals) > 0:
		return fmt.Sprintf("%.4g. Repulsion within the components did not predict %s clearly better", t.Prior, judge)
	case len(priorsTried(t, like)) > 1:
		return fmt.Sprintf("%.4g, which predicted %s best of %s", t.Prior, judge, strings.Join(priorsTried(t, like), ", "))
	case t.Prior == 0:
		return "0, for exact maximum likelihood"
	}
	return fmt.Sprintf("%.4g", t.Prior)
}

// priorsTried lists, in order, the priors of the trials that are like a candidate.
func priorsTried(t *model.Training, c model.Candidate) (tried []string) {
	for _, trial := range slices.SortedFunc(slices.Values(t.Trials), func(a, b model.Trial) int { return cmp.Compare(a.Prior, b.Prior) }) {
		if trial.Like(c) {
			tried = append(tried, fmt.Sprintf("%.4g", trial.Prior))
		}
	}
	return slices.Compact(tried)
}

// leastGain is the least that four decimals show.
const leastGain = 5e-5

// gainInWords compares the fit with independent items. The training subsets
// flatter it, so the gain on them is given only where there is no other.
func gainInWords(t *model.Training) string {
	gain, heldBack := t.HeldBackGain()
	if !heldBack {
		gain = t.LogLikelihood - t.IndependentLogLikelihood
	}
	switch {
	case !(gain >= leastGain):
		return "none over independent items"
	case heldBack && t.Chosen.Pilot:
		return fmt.Sprintf("%.4f nats a subset on held-back subsets, for a smaller fit that chose the prior. The saved model should gain more.", gain)
	case heldBack:
		return fmt.Sprintf("%.4f nats a subset on held-back subsets: a typical new one is %s than under independent items.", gain, prose.Likelier(gain))
	}
	return fmt.Sprintf("not measured on held-back subsets. On the training subsets, which flatter a model, it is %.4f nats a subset.", gain)
}
