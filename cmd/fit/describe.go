package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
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

// interactingItems returns how many items the model's family lets interact. The
// kernel cannot tell, since a fit may cut items loose.
func interactingItems(m *model.Model) int {
	if m.Training == nil {
		return m.Catalogue.Len()
	}
	if m.Training.Independent {
		return 0
	}
	if n, err := strconv.Atoi(m.Training.Settings["interacting"]); err == nil {
		return n
	}
	return m.Catalogue.Len()
}
