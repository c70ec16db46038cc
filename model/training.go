package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Training tells how a model was fitted. It holds no times, paths or thread
// counts, so the same data and settings give the same file.
type Training struct {
	Data     string   `json:"data"` // the fingerprint of the subsets
	Settings Settings `json:"settings"`

	// Prior is the strength α of the fit. If Independent is set, independent
	// items predicted best, and α acts on their qualities alone.
	Prior       float64 `json:"prior"`
	Independent bool    `json:"independent"`
	Trials      []Trial `json:"trials"`

	LogLikelihood            float64 `json:"log_likelihood"`
	IndependentLogLikelihood float64 `json:"independent_log_likelihood"`

	// A fit that has not converged met its limit of iterations, unless it is
	// Stalled: no step lowered the loss, although the gradient was not small.
	Converged   bool      `json:"converged"`
	Stalled     bool      `json:"stalled,omitempty"`
	Iterations  int       `json:"iterations"`  // of the final fit
	Evaluations int       `json:"evaluations"` // of all the fits
	Objective   []float64 `json:"objective"`   // the penalised mean log-likelihood after each epoch of the final fit
}

// Scored reports whether the fit got as far as its likelihoods. A checkpoint's
// has not, so its LogLikelihood is no figure.
func (t *Training) Scored() bool { return t != nil && (t.Converged || t.LogLikelihood != 0) }

// Settings are the choices that decide a fit, each under the name of its flag.
// Two runs with the same data and settings give the same model.
type Settings map[string]string

// A Trial is a candidate that was scored on held-back subsets.
type Trial struct {
	Prior       float64 `json:"prior"`
	Components  int     `json:"components"`
	Independent bool    `json:"independent"` // its kernels were diagonal
	HeldBack    float64 `json:"held_back"`   // the mean log-likelihood; −math.MaxFloat64 if a subset was impossible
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
func (t *Training) Unfinished() bool { return !t.Converged && !t.Stalled }
