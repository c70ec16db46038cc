package model

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/internal/family"
)

// Training tells how a model was fitted. It holds no times, paths or thread
// counts, so the same data and settings give the same file.
type Training struct {
	Data     string   `json:"data"` // the fingerprint of the subsets
	Settings Settings `json:"settings"`
	// Draws is the evidence in the data, as a number of independent draws. It is the
	// sum of the weights if those are counts, and 0 if it was not recorded.
	Draws float64 `json:"draws,omitempty"`

	// Prior is the strength α of the fit. If Independent is set, independent
	// items predicted best, and α acts on their qualities alone.
	Prior       float64 `json:"prior"`
	Independent bool    `json:"independent"`
	// Interacting is how many items the family let interact. The fit may have cut some loose.
	Interacting int `json:"interacting"`
	// CustomLoss is set if the fit minimised a loss of the caller's, and not the likelihood.
	CustomLoss bool `json:"custom_loss,omitempty"`

	Trials []Trial   `json:"trials"`
	Chosen Candidate `json:"chosen"` // of the final fit; before that, the best so far

	LogLikelihood            float64 `json:"log_likelihood"`
	IndependentLogLikelihood float64 `json:"independent_log_likelihood"`

	// A fit that has not converged met its limit of iterations, unless it is Stalled: no step
	// lowered the loss, although the gradient was not small. Or it StoppedEarly: held-back
	// subsets showed that more iterations would only fit noise.
	Converged    bool      `json:"converged"`
	Stalled      bool      `json:"stalled,omitempty"`
	StoppedEarly bool      `json:"stopped_early,omitempty"`
	Iterations   int       `json:"iterations"`  // of the final fit
	Evaluations  int       `json:"evaluations"` // of all the fits
	Objective    []float64 `json:"objective"`   // the penalised mean log-likelihood after each epoch of the final fit
}

// weightOfDraw returns the weight of one independent draw, given the sum of all the weights.
// Where the draws were not recorded, weights that add up to less than 2 were no counts.
func (t *Training) weightOfDraw(total float64) float64 {
	switch {
	case t != nil && t.Draws > 0:
		return total / t.Draws
	case total < 2:
		return total / family.LawDraws
	}
	return 1
}

// Scored reports whether the fit got as far as its likelihoods. A checkpoint's
// has not, so its LogLikelihood is no figure.
func (t *Training) Scored() bool { return t != nil && (t.Converged || t.LogLikelihood != 0) }

// Settings are the choices that decide a fit, each under the name of its flag.
// Two runs with the same data and settings give the same model.
type Settings map[string]string

// A Candidate is one of the models that a search chooses among: its Prior, its
// number of Components, and whether its kernels are Independent, that is, diagonal.
// Pilot is set if a smaller model stood in for it in the search.
type Candidate = family.Candidate

// A Trial is a candidate that was scored on held-back subsets.
type Trial struct {
	Candidate
	HeldBack float64 `json:"held_back"` // the mean log-likelihood; −math.MaxFloat64 if a subset was impossible
	// PayingEpochs is after how many epochs that stopped rising, if it was watched.
	PayingEpochs int `json:"paying_epochs,omitempty"`
}

// HeldBackGain returns by how much the chosen candidate predicted the held-back subsets better
// than independent items at their best, in nats a subset. It reports false if that was not measured.
func (t *Training) HeldBackGain() (gain float64, ok bool) {
	if t == nil {
		return 0, false
	}
	chosen, independent := -math.MaxFloat64, -math.MaxFloat64
	for _, trial := range t.Trials {
		if trial.Candidate == t.Chosen {
			chosen = trial.HeldBack
		}
		if trial.Like(Candidate{Components: 1, Independent: true}) {
			independent = max(independent, trial.HeldBack)
		}
	}
	if min(chosen, independent) == -math.MaxFloat64 {
		return 0, false
	}
	return chosen - independent, true
}

// Match returns nil if this is a training on the data with that fingerprint,
// under those settings. Otherwise its error names each thing that differs.
func (t *Training) Match(data string, settings Settings) error {
	if t == nil {
		return errors.New("it was not trained, but made from a given kernel")
	}
	var differences []string
	if t.Data != data {
		differences = append(differences, "it was fitted to other subsets or another catalogue")
	}
	either := Settings{}
	maps.Copy(either, t.Settings)
	maps.Copy(either, settings)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if was, is := t.Settings[name], settings[name]; was != is {
			differences = append(differences, fmt.Sprintf("%s was %s and is now %s", name, orUnset(was), orUnset(is)))
		}
	}
	if differences == nil {
		return nil
	}
	return errors.New(strings.Join(differences, "; "))
}

func orUnset(value string) string {
	if value == "" {
		return "not set"
	}
	return value
}

// Unfinished reports whether the fit was cut short, so that its checkpoint can go on.
func (t *Training) Unfinished() bool { return !t.Converged && !t.Stalled && !t.StoppedEarly }
