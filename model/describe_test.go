package model_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func TestRepulsionsAreDeficitsInProbability(t *testing.T) {
	features := ok(kernel.NewFeatures(mat.NewDense(2, 2, []float64{1, 0, 1, 1}), []float64{0.7, 2}, 0.8))(t)
	for _, k := range []kernel.Kernel{kernel.Random(6, 3), features} {
		m := ok(model.New(subset.Numbered(k.Len()), likelihood.DPP, k))(t)
		d, found := ok(m.Distribution(t.Context()))(t), ok(m.Repulsions(t.Context(), 0, 99))(t)
		if len(found) != k.Len()*(k.Len()-1)/2 {
			t.Fatalf("%+v", found)
		}
		for a, r := range found {
			p := ok(d.Pairs(t.Context(), r.Items[:]))(t)
			apart := p.At(0, 0) * p.At(1, 1)
			if math.Abs(r.Lift-p.At(0, 1)/apart) > 1e-10 || math.Abs(r.Effect-(apart-p.At(0, 1))/math.Sqrt(apart)) > 1e-10 || r.Effect > found[max(a-1, 0)].Effect {
				t.Errorf("%+v, with the probabilities %v", r, mat.Formatted(p))
			}
		}
	}
}

func TestRareItemsDoNotLeadTheRepulsions(t *testing.T) {
	k := ok(kernel.FromMatrix(mat.NewDense(4, 4, []float64{1e-3, 0.99e-3, 0, 0, 0.99e-3, 1e-3, 0, 0, 0, 0, 1, 0.5, 0, 0, 0.5, 1})))(t)
	var effects []float64
	for _, scale := range []float64{1, 1e-30} { // which kdpp ignores
		found := ok(ok(model.New(subset.Numbered(4), likelihood.KDPP, k.Scaled(scale), 1))(t).Repulsions(t.Context(), 0, 9))(t)
		if len(found) != 2 || found[0].Items != [2]string{"2", "3"} || math.Abs(found[1].Similarity-0.99) > 1e-12 {
			t.Fatalf("%+v", found)
		}
		effects = append(effects, found[0].Effect)
	}
	if math.Abs(effects[0]-effects[1]) > 1e-9 {
		t.Errorf("the scale changes the effect: %v", effects)
	}
}
