package main

import (
	"slices"
	"testing"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/subset"
)

func TestBundledFilesAreWhatTheProgramMakes(t *testing.T) {
	for name, baskets := range files() {
		want, err := subset.FromLabels(baskets, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		got, _, err := data.Read(t.Context(), data.Options{}, name)
		if err != nil || got.Fingerprint() != want.Fingerprint() {
			t.Errorf("%s is stale (%v): run go generate", name, err)
		}
	}
}

func TestSubstitutesRepel(t *testing.T) {
	all := baskets(20_000, 3)
	share := func(labels ...string) (s float64) {
		for _, basket := range all {
			if !slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(basket, label) }) {
				s += 1 / float64(len(all))
			}
		}
		return s
	}
	lift := func(a, b string) float64 { return share(a, b) / share(a) / share(b) }
	if substitutes, others := lift("butter", "margarine"), lift("butter", "milk"); substitutes > 0.25 || others < 0.9 || others > 1.1 {
		t.Errorf("butter's lift is %.2f with margarine and %.2f with milk", substitutes, others)
	}
}
