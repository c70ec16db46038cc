package model_test

import (
	"math/rand/v2"
	"os"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/model"
)

// BenchmarkCompleteSaved finds the top ten after baskets of up to 20 items, under the model that DPPFIT_MODEL names.
func BenchmarkCompleteSaved(b *testing.B) {
	path := os.Getenv("DPPFIT_MODEL")
	if path == "" {
		b.Skip("DPPFIT_MODEL names no model")
	}
	m := enumerate.Must(model.Load(path))
	completer, rng := m.Completer(), rand.New(rand.NewPCG(1, 2))
	// Each basket grows by one of its likeliest items, so the sizes from 1 to 20 take turns.
	var baskets [][]string
	for range 10 {
		basket := []string{m.Catalogue.Label(rng.IntN(m.Catalogue.Len()))}
		for len(basket) <= min(20, m.Rank()-1) {
			baskets = append(baskets, basket)
			next := enumerate.Must(completer.Next(b.Context(), basket, 10))
			basket = append(basket, next[rng.IntN(len(next))].Label)
		}
	}
	for at := 0; b.Loop(); at++ {
		enumerate.Must(completer.Next(b.Context(), baskets[at%len(baskets)], 10))
	}
}
