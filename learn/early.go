package learn

import (
	"slices"

	"github.com/dppfit/dppfit/internal/descent"
	"github.com/dppfit/dppfit/internal/family"
)

// Where the parameters far outnumber the subsets, most of a fit's time goes to noise. Unless
// the caller has fixed the prior or the tolerance, smaller pilots then choose the prior. Held-back
// subsets show after how many epochs a pilot stops gaining, and the final fit stops soon after.

const (
	// An epoch pays if later ones still add payingGain on held-back subsets: half of what seeds differ by.
	payingGain = 0.004
	// The final fit follows its pilot by about one epoch.
	laggingEpochs = 1
	// It does not stop while an epoch gains steepGain in training. Where all of that carries
	// over to new subsets, the epochs that are then left add under 0.01 nats.
	steepGain = 0.006
	// A prior below weakPrior is chosen where the data determines the kernel well. Such a fit converges.
	weakPrior = 0.5
	// A fit that goes on from one that stopped early has only the new subsets to learn.
	continuedEpochs = 3
)

// payingEpochs returns how many epochs paid, given the held-back score after each.
func payingEpochs(scores []float64) int {
	best := slices.Max(scores)
	return 1 + slices.IndexFunc(scores, func(score float64) bool { return score >= best-payingGain })
}

// finalEpochs returns after how many epochs the final fit may stop, or 0 if it must converge.
func (l *learner) finalEpochs(c family.Candidate) int {
	if l.continuesEarly {
		return continuedEpochs
	}
	if !l.training.Chosen.Pilot || c.Prior < weakPrior {
		return 0
	}
	for _, trial := range l.training.Trials {
		if trial.PayingEpochs > 0 {
			return trial.PayingEpochs + laggingEpochs
		}
	}
	return 0
}

func paysNoMore(r *family.Run, e descent.Epoch) bool {
	return r.Epochs > 0 && r.Step >= r.Epochs && e.Before-e.After < steepGain
}
