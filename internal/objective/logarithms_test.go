package objective

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/kernel"
)

func TestLogarithmsAreThePriorsLoss(t *testing.T) {
	k := kernel.Random(3, 1)
	for _, p := range []Prior{{Strength: 3}, {Strength: 3, Correlations: true}, {Strength: 2, Correlations: true, Counts: []float64{1, 5, 0.5}}} {
		l := p.Logarithms(k.Len())
		got := l.Det*floats.Sum(k.Theta()) + l.Trace*math.Log(floats.Sum(k.Lambda()))
		for i, c := range l.Diagonal {
			got += c * math.Log(k.At(i, i))
		}
		want, err := kernel.Value(p.Loss(1), k)
		if err != nil || math.Abs(got-want) > 1e-12 {
			t.Errorf("%+v: got %v, want %v (%v)", p, got, want, err)
		}
	}
}
