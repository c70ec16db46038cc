package learn

import (
	"math"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/model"
)

// A pilot is a smaller model that stands in for a costly candidate in the search: it
// has fewer parameters if they far outnumber the subsets, or fewer subsets if those are very many.

const (
	// Of many subsets, a pilot takes about pilotRows.
	// The best prior hardly depends on the number, and matters less the more there are.
	pilotRows = 80_000
	// The model that a pilot stands for gains up to pilotFactor times as much over independent items.
	pilotFactor = 4
)

// dataOfPilots returns what the pilots are fitted to, or nil if the search has none.
func (p plan) dataOfPilots() family.Data {
	if p.valid == nil || p.Prior != nil || p.Loss != nil || p.unchosen.Components > 1 || p.unchosen.Independent {
		return nil
	}
	train := family.Subsets(p.train)
	switch {
	case p.underdetermined:
		return train
	case train.Len() < family.ManySubsets:
		return nil
	}
	return sampleOf(train, pilotRows, family.Problem{Seed: p.Seed}.Rand(family.PilotStream))
}

// pilotMayMislead reports whether a pilot lost to a candidate that its full size might have beaten.
func pilotMayMislead(trials []model.Trial, winner model.Trial) bool {
	if winner.Pilot {
		return false
	}
	independent, pilot := math.Inf(-1), math.Inf(-1)
	for _, trial := range trials {
		if trial.Pilot {
			pilot = max(pilot, trial.HeldBack)
		} else if trial.Independent && trial.Components == 1 {
			independent = max(independent, trial.HeldBack)
		}
	}
	return winner.HeldBack-independent <= pilotFactor*max(0, pilot-independent)
}
