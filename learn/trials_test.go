package learn_test

import (
	"math"
	"slices"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
)

// chosenTrial returns the trial of the candidate that a fit ended with.
func chosenTrial(t *testing.T, m *model.Model) model.Trial {
	t.Helper()
	for _, trial := range m.Training.Trials {
		if trial.Prior == m.Training.Prior && trial.Components == len(m.Components) && trial.Independent == (m.Training.Interacting == 0) {
			return trial
		}
	}
	t.Fatalf("the model of %d components with prior %v is none of its trials %+v", len(m.Components), m.Training.Prior, m.Training.Trials)
	return model.Trial{}
}

// checkChoice checks that no trial beats the chosen one. A richer kind must make the
// held-back subsets 20 times as likely, which is 3 nats over all of them.
func checkChoice(t *testing.T, m *model.Model, heldBack float64) {
	t.Helper()
	richness := func(trial model.Trial) int {
		if trial.Independent {
			return 2 * trial.Components
		}
		return 2*trial.Components + 1
	}
	chosen := chosenTrial(t, m)
	for _, other := range m.Training.Trials {
		lead := (chosen.HeldBack - other.HeldBack) * heldBack
		var needed float64
		if richness(chosen) != richness(other) {
			needed = math.Copysign(3, float64(richness(chosen)-richness(other)))
		}
		if lead < needed {
			t.Errorf("chose %+v, which leads %+v by %.2f nats and needs %v", chosen, other, lead, needed)
		}
	}
}

func TestWalkOfThePriorEndsAtAPeak(t *testing.T) {
	for name, c := range map[string]struct {
		truth    *model.Model
		family   learn.Family
		count    int
		min, max float64
	}{
		"equal qualities need a strong prior": {uniform(30, 3), learn.Diagonal{}, 200, 32, 1e9},
		"rare items need a weak one":          {kdpp(kernel.NewDiagonal(append([]float64{1000, 1000}, slices.Repeat([]float64{0.1}, 60)...)), 1), learn.Diagonal{}, 200, 1e-3, 0.125},
		"close substitutes need a middle one": {repelling(21), learn.Full{}, 1500, 0.125, 8},
	} {
		t.Run(name, func(t *testing.T) {
			valid := samples(c.truth, 2, 3000)
			m := fit(t, samples(c.truth, 1, c.count), learn.Settings{Family: c.family, Valid: valid})
			checkChoice(t, m, valid.Total())
			chosen := chosenTrial(t, m)
			if chosen.Prior < c.min || chosen.Prior > c.max {
				t.Errorf("chose the prior %v after %+v", chosen.Prior, m.Training.Trials)
			}
			// The walk goes by factors of 4, to both sides of its choice unless the score has levelled off.
			var drops []float64
			for _, trial := range m.Training.Trials {
				if trial.Independent == chosen.Independent && (trial.Prior == 4*chosen.Prior || 4*trial.Prior == chosen.Prior) {
					drops = append(drops, chosen.HeldBack-trial.HeldBack)
				}
			}
			if len(drops) == 0 || len(drops) == 1 && drops[0] > 0.001 {
				t.Errorf("the walk stopped on a slope: %+v", m.Training.Trials)
			}
		})
	}
}

// With Valid, a candidate is fitted to all the data, so its score can be found again.
func TestTrialsAreScoredOnTheValidationSubsets(t *testing.T) {
	train, valid := samples(repelling(15), 1, 600), samples(repelling(15), 2, 600)
	m := fit(t, train, learn.Settings{Family: learn.Diagonal{}, Valid: valid})
	if len(m.Training.Trials) < 3 {
		t.Fatalf("the trials are %+v", m.Training.Trials)
	}
	for _, trial := range m.Training.Trials {
		again := fit(t, train, learn.Settings{Family: learn.Diagonal{}, Prior: &trial.Prior})
		if want := heldOut(again, valid); math.Abs(trial.HeldBack-want) > 1e-3 {
			t.Errorf("the trial %+v should score %v", trial, want)
		}
	}
}

// A full kernel of 40 items overfits 600 subsets, so a score on the fitted part would be far too high.
func TestHeldBackSubsetsAreNotFitted(t *testing.T) {
	truth := uniform(40, 5)
	table := samples(truth, 1, 600)
	m := fit(t, table, learn.Settings{})
	for _, trial := range m.Training.Trials {
		if gain := trial.HeldBack - heldOut(truth, table); gain > 0.02 {
			t.Errorf("the trial %+v beats the truth by %v", trial, gain)
		}
	}
	if !m.Training.Independent {
		t.Errorf("noise got interactions after %+v", m.Training.Trials)
	}
}

func TestFinalFitUsesAllTheSubsets(t *testing.T) {
	table := samples(repelling(15), 1, 1500)
	m := fit(t, table, learn.Settings{})
	fixed := fit(t, table, learn.Settings{Prior: &m.Training.Prior})
	if got, want := heldOut(m, table), heldOut(fixed, table); m.Training.Independent || math.Abs(got-want) > 0.002 {
		t.Errorf("the search ends at %v, and a fit with its prior at %v", got, want)
	}
	if len(fixed.Training.Trials) != 0 {
		t.Errorf("a fit with nothing to choose tried %+v", fixed.Training.Trials)
	}
	want := heldOut(fit(t, table, learn.Settings{Family: learn.Diagonal{}, Prior: new(2.0)}), table)
	if got := m.Training.IndependentLogLikelihood; math.Abs(got-want) > 1e-4 {
		t.Errorf("independent items are said to score %v, want %v", got, want)
	}
}

// A few validation subsets may favour interactions, and yet not by the factor of 20 that is asked.
func TestInteractionsMustEarnTheirPlace(t *testing.T) {
	train := samples(repelling(15), 1, 1500)
	var slight, sure int
	for seed := range uint64(12) {
		valid := samples(repelling(15), 2+seed, 20)
		m := fit(t, train, learn.Settings{Valid: valid})
		best := map[bool]float64{true: math.Inf(-1), false: math.Inf(-1)}
		for _, trial := range m.Training.Trials {
			best[trial.Independent] = max(best[trial.Independent], trial.HeldBack*valid.Total())
		}
		switch nats := best[false] - best[true]; {
		case m.Training.Independent != (nats <= 3):
			t.Errorf("with a gain of %v nats in all, Independent is %v", nats, m.Training.Independent)
		case nats > 3:
			sure++
		case nats > 0:
			slight++
		}
	}
	if slight == 0 || sure == 0 {
		t.Errorf("%d gains were slight and %d sure, and the test needs both", slight, sure)
	}
}

// equalSegments is a mixture in which each segment has six favourite items of its own.
func equalSegments(segments int) *model.Model {
	m := uniform(6*segments, 3, 4)
	m.Components = nil
	for c := range segments {
		quality := slices.Repeat([]float64{1}, 6*segments)
		copy(quality[6*c:], slices.Repeat([]float64{12 * float64(segments)}, 6))
		m.Components = append(m.Components, model.Component{Kernel: kernel.NewDiagonal(quality), Weight: 1 / float64(segments)})
	}
	return m
}

func TestAutoFindsTheNumberOfSegments(t *testing.T) {
	for _, segments := range []int{2, 3, 8} {
		truth := equalSegments(segments)
		valid := samples(truth, 2, 3000)
		m := fit(t, samples(truth, 1, 3000), learn.Settings{Components: learn.Auto, Valid: valid})
		checkChoice(t, m, valid.Total())
		// An extra component does no harm where a start has put two on one segment.
		if got := len(m.Components); got < segments || got > 3*segments/2 || heldOut(m, valid) < heldOut(truth, valid)-0.1 {
			t.Errorf("%d segments: %d components score %v, and the truth %v", segments, got, heldOut(m, valid), heldOut(truth, valid))
		}
	}
}

func TestAutoGivesFullKernelsToSegmentsThatRepel(t *testing.T) {
	truth := rivalSegments()
	valid := samples(truth, 2, 5000)
	m := enumerate.Must(learn.Fit(t.Context(), samples(truth, 1, 5000), learn.Settings{Components: learn.Auto, Valid: valid}))
	checkChoice(t, m, valid.Total())
	if m.Training.Independent || len(m.Components) < 2 || heldOut(m, valid) < heldOut(truth, valid)-0.03 {
		t.Errorf("%d components score %v, and the truth %v, after %+v", len(m.Components), heldOut(m, valid), heldOut(truth, valid), m.Training.Trials)
	}
}
