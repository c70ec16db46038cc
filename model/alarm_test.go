package model_test

import (
	"testing"

	"github.com/dppfit/dppfit/likelihood"
)

// Among the 4,950 pairs of 100 independent items, many are far above their means by chance alone.
func TestManyPairsRaiseNoFalseAlarm(t *testing.T) {
	m := evenModel(t, 100, likelihood.KDPP, 6)
	for seed := range uint64(60) {
		if pairs := attractionsOf(t, m, drawnTable(t, m, seed, 1000), 1); len(pairs) > 0 {
			t.Errorf("seed %d: %+v", seed, pairs[0])
		}
	}
}
