package model_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// As text these sort as 10, 2, 9, and then the labels with letters.
var (
	unsortedLabels = []string{"2", "9", "10", " tea", "cafe\u0301"}
	theirQualities = []float64{1, 2, 3, 4, 5}
)

func wantOwnQualities(t *testing.T, m *model.Model, labels []string) {
	t.Helper()
	d := enumerate.Must(m.Distribution(t.Context()))
	for i, label := range labels {
		got, err := d.Probability(t.Context(), label)
		if want := theirQualities[i] / (1 + theirQualities[i]); err != nil || math.Abs(got-want) > 1e-12 {
			t.Errorf("%q has the probability %v (%v), want %v", label, got, err, want)
		}
	}
}

func TestRowsOfAMatrixKeepTheirLabels(t *testing.T) {
	m := enumerate.Must(model.FromMatrix(unsortedLabels, likelihood.DPP, mat.NewDiagDense(5, theirQualities)))
	wantOwnQualities(t, m, unsortedLabels)
}

func TestLabelsThatDoNotFitTheMatrixAreNamed(t *testing.T) {
	for words, labels := range map[string][]string{
		"no kernel of 3 items": {"a", "b", "c"}, "stands for two items": {"a", "a "}, "row 2 has no label": {"a", " "},
	} {
		_, err := model.FromMatrix(labels, likelihood.DPP, mat.NewDiagDense(2, []float64{1, 1}))
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%q: got %v, want an error with %q", labels, err, words)
		}
	}
}

func TestKernelInTheOrderOfUnsortedLabelsIsRefused(t *testing.T) {
	_, err := model.New(subset.NewCatalogue(unsortedLabels[:3]), likelihood.DPP, kernel.NewDiagonal(theirQualities[:3]))
	if err == nil || !strings.Contains(err.Error(), "model.FromMatrix") {
		t.Errorf("got %v", err)
	}
	_, err = subset.FromIndices([][]int{{0, 1}}, nil, subset.NewCatalogue(unsortedLabels[:3]))
	if err == nil || !strings.Contains(err.Error(), "FromLabels") {
		t.Errorf("got %v", err)
	}
}

func TestKernelInTheOrderOfItsCatalogueIsAccepted(t *testing.T) {
	labels := unsortedLabels[:3]
	c, diagonal := subset.NewCatalogue(labels), make([]float64, 3)
	for given, label := range labels {
		i, _ := c.Index(label)
		diagonal[i] = theirQualities[given]
	}
	wantOwnQualities(t, enumerate.Must(model.New(c, likelihood.DPP, kernel.NewDiagonal(diagonal))), labels)

	sorted := []string{"a", "b", "c"}
	wantOwnQualities(t, enumerate.Must(model.New(subset.NewCatalogue(sorted), likelihood.DPP, kernel.NewDiagonal(theirQualities[:3]))), sorted)
}
