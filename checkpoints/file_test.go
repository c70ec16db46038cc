package checkpoints_test

import (
	"bytes"
	"flag"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

var update = flag.Bool("update", false, "write the newest fixture again; once a version is released, its files must stay")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// state returns a State with every field in use, the same on any machine.
func state(t testing.TB) *checkpoints.State {
	block, err := spectral.FromArrays(map[string][]float64{
		"block":        {0, 2},
		"entries":      {2, 1, 1, 2},
		"eigenvalues":  {1, 0.1, 3},
		"eigenvectors": {math.Sqrt2 / 2, math.Sqrt2 / 2, -math.Sqrt2 / 2, math.Sqrt2 / 2},
	})
	must(t, err)
	diagonal := kernel.NewDiagonal([]float64{1.0 / 3, 5e-324, 1e300})
	s := &checkpoints.State{
		Model: &model.Model{
			Catalogue: subset.NewCatalogue([]string{"bread", "café", "tea"}),
			Law:       likelihood.KDPP,
			Components: []model.Component{
				{Kernel: block, Weight: 0.7, BySize: []float64{0.7, 0.6, 0.9}},
				{Kernel: diagonal, Weight: 0.3, BySize: []float64{0.3, 0.4, 0.1}},
			},
			Sizes: []float64{0, 4, 2.5},
			Training: &model.Training{
				Data: "0123", Settings: model.Settings{"model": "kdpp", "seed": "1"},
				Prior: 0.125, Interacting: 3, Chosen: model.Candidate{Prior: 0.125, Components: 2}, Trials: []model.Trial{{Candidate: model.Candidate{Prior: 2, Components: 2}, HeldBack: -math.MaxFloat64}},
				LogLikelihood: -1.0 / 3, IndependentLogLikelihood: math.Inf(-1),
				Iterations: 40, Evaluations: 90, Objective: []float64{math.Inf(-1), -0.1},
			},
		},
		Best:     family.Kernels{{Kernel: diagonal, Weight: 1, BySize: []float64{1}}},
		Position: checkpoints.Position{Phase: checkpoints.Search, Candidate: model.Candidate{Prior: 0.125}, Stage: family.Descent, Step: 3, Idle: 1, Limit: 7},
	}
	s.Training = s.Model.Training
	return s
}

func save(t testing.TB, path string, s *checkpoints.State) {
	t.Helper()
	store, err := checkpoints.Open(path, checkpoints.Options{Overwrite: true})
	must(t, err)
	must(t, store.Save(s))
	must(t, store.Close())
}

func content(t testing.TB, path string) []byte {
	t.Helper()
	b, err := os.ReadFile(path)
	must(t, err)
	return b
}

func sameComponents(a, b []model.Component) bool {
	return slices.EqualFunc(a, b, func(c, d model.Component) bool {
		return c.Weight == d.Weight && slices.Equal(c.BySize, d.BySize) && c.Kernel.Family() == d.Kernel.Family() &&
			maps.EqualFunc(c.Kernel.Arrays(), d.Kernel.Arrays(), slices.Equal)
	})
}

func sameModel(a, b *model.Model) bool {
	return a.Catalogue.Equal(b.Catalogue) && a.Law == b.Law && slices.Equal(a.Sizes, b.Sizes) &&
		reflect.DeepEqual(a.Training, b.Training) && sameComponents(a.Components, b.Components)
}

// Files that users hold must go on loading. With -update, the test writes the fixture of the newest version.
func TestFilesOfEachVersion(t *testing.T) {
	want := state(t)
	if *update {
		save(t, filepath.Join("testdata", "v2.checkpoint"), want)
	}
	for _, name := range []string{"v1.model", "v1.checkpoint", "v2.checkpoint"} {
		m, err := model.Load(filepath.Join("testdata", name))
		must(t, err)
		if !sameModel(m, want.Model) {
			t.Errorf("%s holds %+v with %+v", name, m, m.Training)
		}
	}
	for _, name := range []string{"v1.checkpoint", "v2.checkpoint"} {
		got, err := checkpoints.Load(filepath.Join("testdata", name))
		must(t, err)
		got.Training.Chosen = want.Training.Chosen // version 1 has it from the best components
		if !sameModel(got.Model, want.Model) || !sameComponents(got.Best.(family.Kernels), want.Best.(family.Kernels)) || !reflect.DeepEqual(got.Position, want.Position) {
			t.Errorf("%s holds %+v", name, got)
		}
	}
	if _, err := checkpoints.Load(filepath.Join("testdata", "v1.model")); err == nil {
		t.Error("a model was taken for a checkpoint")
	}
}

func TestSavingWhatWasLoadedGivesTheSameBytes(t *testing.T) {
	t.Chdir(t.TempDir())
	first := state(t)
	first.Model.Training.Trials = []model.Trial{} // comes back as nil
	save(t, "first", first)
	second, err := checkpoints.Load("first")
	must(t, err)
	save(t, "second", second)
	if !bytes.Equal(content(t, "first"), content(t, "second")) {
		t.Error("the bytes differ")
	}
}

func TestEveryTruncationAndFlipIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, state(t).Model.Save("model"))
	save(t, "checkpoint", state(t))
	for path, load := range map[string]func(string) error{
		"model":      func(path string) error { _, err := model.Load(path); return err },
		"checkpoint": func(path string) error { _, err := checkpoints.Load(path); return err },
	} {
		whole := content(t, path)
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(t, err)
		for at, b := range whole {
			for _, mask := range []byte{1 << (at % 8), 0xff, 0} {
				_, err := file.WriteAt([]byte{b ^ mask}, int64(at))
				must(t, err)
				if mask != 0 && load(path) == nil {
					t.Fatalf("the %s loads with byte %d flipped", path, at)
				}
			}
		}
		must(t, load(path))
		for size := len(whole) - 1; size >= 0; size-- {
			must(t, file.Truncate(int64(size)))
			if load(path) == nil {
				t.Fatalf("the %s loads when cut to %d bytes", path, size)
			}
		}
		must(t, file.Close())
	}
}
