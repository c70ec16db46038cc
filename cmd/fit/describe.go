package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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
