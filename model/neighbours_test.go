package model_test

import (
	"math"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func TestNeighboursRankByCosine(t *testing.T) {
	// a meets b more often than c, but b is so common that the cosines are 2/√33 and 1/√3.
	counted := enumerate.Must(subset.FromLabels([][]string{{"a", "b"}, {"b"}, {"a", "c", "unknown"}}, []float64{2, 9, 1}, nil))
	test := enumerate.Must(subset.FromLabels([][]string{{"a", "b"}}, nil, nil))
	m := enumerate.Must(model.New(subset.NewCatalogue([]string{"a", "b", "c", "d"}), likelihood.DPP, kernel.NewDiagonal([]float64{1, 1, 1, 1})))
	// Given b, a is first of three. Given a, b is second.
	if got, want := enumerate.Must(m.Neighbours(t.Context(), test, counted)).MPR, 100*(1+2.0/3)/2; math.Abs(got-want) > 1e-9 {
		t.Errorf("the mean percentile rank is %g, want %g", got, want)
	}
}
