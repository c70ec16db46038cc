package model_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// The files of version 1, damaged files and mixtures are tested with package checkpoints.

func TestNetworkSurvivesItsFile(t *testing.T) {
	nodes, err := subset.NewNetwork([]string{"a", "b", "c"})
	if err != nil {
		t.Fatal(err)
	}
	m, err := model.New(nodes, likelihood.DPP, kernel.NewDiagonal([]float64{1, 2, 3}))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "m.dpp")
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	got, err := model.Load(path)
	if err != nil || !got.Catalogue.Equal(nodes) || got.Training != nil || got.Kernel().At(2, 2) != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestUnsoundModelIsNotSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.dpp")
	for name, diagonal := range map[string][]float64{"too few items": {1}, "not a number": {1, math.NaN()}} {
		m := &model.Model{Catalogue: subset.Numbered(2), Law: likelihood.DPP, Components: []model.Component{{Kernel: kernel.NewDiagonal(diagonal), Weight: 1}}}
		err := m.Save(path)
		if _, absent := os.Stat(path); err == nil || absent == nil {
			t.Errorf("%s: saved", name)
		}
	}
}

// ofAnotherFamily hides a kernel's spectrum.
type ofAnotherFamily struct{ kernel.Kernel }

func exported(t *testing.T, c subset.Catalogue, k kernel.Kernel, form model.Form) *mat.Dense {
	t.Helper()
	m, err := export(c, k, form)
	if err != nil {
		t.Fatal(err)
	}
	all, row := mat.NewDense(len(m.Labels), m.Cols, nil), make([]float64, m.Cols)
	for i := range len(m.Labels) {
		m.Row(i, row)
		all.SetRow(i, row)
	}
	return all
}

func TestExportedFormsGiveBackTheKernel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 100 {
		// Any rank, some items independent, and qualities over many orders of magnitude.
		n := 1 + r.IntN(8)
		root := mat.NewDense(n, 2*n, nil)
		rank := 1 + r.IntN(n)
		for i := range n {
			quality := math.Pow(10, 1-6*r.Float64())
			if r.IntN(3) == 0 {
				root.Set(i, n+i, quality*float64(r.IntN(4)))
				continue
			}
			for j := range rank {
				root.Set(i, j, quality*r.NormFloat64())
			}
		}
		var l mat.SymDense
		l.SymOuterK(1, root)
		spectral, err := kernel.FromMatrix(&l)
		if err != nil {
			t.Fatal(err)
		}
		var k kernel.Kernel = spectral
		if trial%2 == 1 {
			k = ofAnotherFamily{k}
		}
		if !mat.Equal(exported(t, subset.Numbered(n), k, model.FormL), &l) {
			t.Fatalf("trial %d: L differs", trial)
		}

		marginal := exported(t, subset.Numbered(n), k, model.FormK)
		var product mat.Dense
		product.Mul(marginal, &l)
		product.Add(&product, marginal)
		if !mat.EqualApprox(&product, &l, 1e-10) {
			t.Fatalf("trial %d: K(L + I) is not L", trial)
		}

		factor := exported(t, subset.Numbered(n), k, model.FormFactor)
		_, cols := factor.Dims()
		var similarity mat.SymDense
		similarity.SymOuterK(1, factor.Slice(0, n, 1, cols))
		for i := range n {
			for j := range n {
				scale := factor.At(i, 0) * factor.At(j, 0)
				if math.Abs(scale*similarity.At(i, j)-l.At(i, j)) > 1e-10*scale || math.Abs(similarity.At(i, i)-1) > 1e-10 {
					t.Fatalf("trial %d: the factor does not give L[%d, %d] with unit features", trial, i, j)
				}
			}
		}
	}
}

func TestExportFormsNoMatrixForIndependentItems(t *testing.T) {
	diagonal := make([]float64, 50_000) // 20 GB as a matrix
	diagonal[49_999] = 3
	for form, want := range map[model.Form]float64{model.FormL: 3, model.FormK: 0.75, model.FormFactor: 1} {
		m, err := export(subset.Numbered(50_000), kernel.NewDiagonal(diagonal), form)
		if err != nil {
			t.Fatal(err)
		}
		row := make([]float64, m.Cols)
		if m.Row(49_999, row); row[m.Cols-1] != want {
			t.Errorf("%s: the row lacks %g", form, want)
		}
	}
	if _, err := export(subset.Numbered(50_001), kernel.NewDiagonal(append(diagonal, 1)), model.FormL); err == nil {
		t.Error("a kernel past the limit was exported")
	}
}

func TestNumberedItemsKeepTheirRows(t *testing.T) {
	const n = 12 // as text, 10 and 11 come before 2
	labels, l := make([]string, n), mat.NewDense(n, n, nil)
	for i := range n {
		labels[i] = strconv.Itoa(i)
		for j := range n {
			l.Set(i, j, float64(1+min(i, j)))
		}
	}
	c, k, err := model.Import(labels, l)
	if err != nil {
		t.Fatal(err)
	}
	if ten, _ := c.Index("10"); k.At(ten, ten) != 11 || !mat.Equal(exported(t, c, k, model.FormL), l) {
		t.Error("the rows have moved")
	}
	l.Set(11, 3, 0)
	if _, _, err := model.Import(labels, l); err == nil || !strings.Contains(err.Error(), "row 12, column 4") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFile(b *testing.B) {
	const n = 1000
	arrays := map[string][]float64{"block": make([]float64, n), "eigenvalues": make([]float64, n), "entries": make([]float64, n*n), "eigenvectors": make([]float64, n*n)}
	for i := range n {
		arrays["block"][i], arrays["eigenvalues"][i], arrays["entries"][i*n+i], arrays["eigenvectors"][i*n+i] = float64(i), 1, 1, 1
	}
	k, err := spectral.FromArrays(arrays)
	if err != nil {
		b.Fatal(err)
	}
	m, path := &model.Model{Catalogue: subset.Numbered(n), Law: likelihood.DPP, Components: []model.Component{{Kernel: k, Weight: 1}}}, filepath.Join(b.TempDir(), "m.dpp")
	b.Run("save", func(b *testing.B) {
		for b.Loop() {
			if err := m.Save(path); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			if _, err := model.Load(path); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func export(c subset.Catalogue, k kernel.Kernel, form model.Form) (model.Matrix, error) {
	m := model.Model{Catalogue: c, Components: []model.Component{{Kernel: k, Weight: 1}}}
	return m.Export(0, form)
}
