package checkpoints_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// A releasedFile is what the first release read from one of its own files.
type releasedFile struct {
	Labels     []string
	Law        likelihood.Law
	Sizes      []float64
	Components []struct {
		Weight   float64
		WeightAt []float64 `json:"weight_at"`
		Product  []float64
	}
	Training *struct {
		Prior         float64
		HeldBack      []float64 `json:"held_back"`
		Converged     bool
		Iterations    int
		LogLikelihood float64 `json:"log_likelihood"`
	}
	Data               string
	LogLikelihood      float64 `json:"log_likelihood"`
	JointLogLikelihood float64 `json:"joint_log_likelihood"`
}

func releasedPath(name string) string { return filepath.Join("testdata", "v1", name) }

func releasedFiles(t *testing.T) (files map[string]releasedFile) {
	t.Helper()
	err := json.Unmarshal(enumerate.Must(os.ReadFile(releasedPath("want.json"))), &files)
	if err != nil || len(files) != 27 {
		t.Fatalf("want.json lists %d files: %v", len(files), err)
	}
	return files
}

func releasedData(t *testing.T, name string) *subset.Table {
	t.Helper()
	table, _, err := data.Read(t.Context(), data.Options{Network: name == "edges.csv"}, releasedPath(name))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// releasedCheckpoint opens a copy of a checkpoint, to be resumed.
func releasedCheckpoint(t *testing.T, name string) *checkpoints.Store {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, enumerate.Must(os.ReadFile(releasedPath(name))), 0o600); err != nil {
		t.Fatal(err)
	}
	store := enumerate.Must(checkpoints.Open(path, checkpoints.Options{Resume: true}))
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func TestReleasedFilesOpenWhole(t *testing.T) {
	for name, want := range releasedFiles(t) {
		t.Run(name, func(t *testing.T) {
			m, err := model.Load(releasedPath(name))
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(m.Catalogue.Names(), want.Labels) || m.Law != want.Law || !slices.Equal(m.Sizes, want.Sizes) {
				t.Errorf("it is a %s over %q with the sizes %v", m.Law, m.Catalogue.Names(), m.Sizes)
			}
			want.checkComponents(t, m.Components)
			want.checkTraining(t, m.Training)
			if want.Data == "" {
				return
			}
			score := enumerate.Must(m.Score(releasedData(t, want.Data)))
			if !floats.EqualApprox([]float64{score.LogLikelihood, score.JointLogLikelihood}, []float64{want.LogLikelihood, want.JointLogLikelihood}, 1e-10) {
				t.Errorf("it scores %+v, want %v and %v", score, want.LogLikelihood, want.JointLogLikelihood)
			}
		})
	}
}

func (f releasedFile) checkComponents(t *testing.T, components []model.Component) {
	t.Helper()
	if len(components) != len(f.Components) {
		t.Fatalf("it has %d components, want %d", len(components), len(f.Components))
	}
	for c, want := range f.Components {
		got := components[c]
		product, weightAt := make([]float64, got.Kernel.Len()), make([]float64, len(want.WeightAt))
		for i := range product {
			for j := range product {
				product[i] += float64(j+1) * got.Kernel.At(i, j)
			}
		}
		for size := range weightAt {
			weightAt[size] = got.WeightAt(size)
		}
		if got.Weight != want.Weight || !slices.Equal(weightAt, want.WeightAt) || !floats.EqualApprox(product, want.Product, 1e-12) {
			t.Errorf("component %d has the weights %v and %v and the product %v, want %+v", c, got.Weight, weightAt, product, want)
		}
	}
}

func (f releasedFile) checkTraining(t *testing.T, got *model.Training) {
	t.Helper()
	want := f.Training
	if got == nil || want == nil {
		if got != nil || want != nil {
			t.Errorf("its training is %+v, want %+v", got, want)
		}
		return
	}
	var heldBack []float64
	for _, trial := range got.Trials {
		heldBack = append(heldBack, trial.HeldBack)
	}
	if got.Prior != want.Prior || !slices.Equal(heldBack, want.HeldBack) || got.Converged != want.Converged ||
		got.Iterations != want.Iterations || got.LogLikelihood != want.LogLikelihood {
		t.Errorf("its training is %+v, want %+v", got, want)
	}
}

// releasedSettings returns the settings of each fit, by the name of its model.
func releasedSettings(t *testing.T) map[string]learn.Settings {
	f := enumerate.Must(data.ReadFeatures(t.Context(), data.Options{}, releasedPath("features.csv")))
	return map[string]learn.Settings{
		"full":     {},
		"block":    {Family: learn.Full{Interacting: 6}, Prior: new(0.5), Law: likelihood.NonEmpty},
		"diagonal": {Family: learn.Diagonal{}},
		"features": {Family: learn.Features{Labels: f.Labels, Vectors: mat.NewDense(len(f.Labels), f.Dim, f.Values)}},
		"network":  {Family: learn.Network{}},
		"segments": {Family: learn.Diagonal{}, Components: 2, Prior: new(2.0)},
		"mixture":  {Components: 2, Prior: new(2.0)},
		"auto":     {Components: learn.Auto},
	}
}

func TestReleasedCheckpointsResumeToTheUnbrokenResult(t *testing.T) {
	files, settings := releasedFiles(t), releasedSettings(t)
	for name, stopped := range files {
		fit, _, isFit := strings.Cut(name, "-")
		if !isFit {
			continue
		}
		t.Run(name, func(t *testing.T) {
			s, table := settings[fit], releasedData(t, stopped.Data)
			s.Checkpoint = releasedCheckpoint(t, name)
			m, err := learn.Fit(t.Context(), table, s)
			if err != nil {
				t.Fatal(err)
			}
			if m.Law != stopped.Law { // no setting names it, and the default of features and networks was dpp
				t.Errorf("it goes on as a %s, and was a %s", m.Law, stopped.Law)
			}
			tolerance := 0.003
			if s.Components != 0 {
				tolerance = 0.02 // EM stops early, and a mixture has many optima
			}
			got, want := enumerate.Must(m.Score(table)).LogLikelihood, files[fit+".dpp"].LogLikelihood
			if !m.Training.Converged || math.Abs(got-want) > tolerance {
				t.Errorf("it ends at %v, want %v; converged: %v", got, want, m.Training.Converged)
			}
		})
	}
}

// A fit that is stopped at its first report has had no time to find the checkpoint's kernel anew.
func TestReleasedCheckpointsGoOnFromTheirKernels(t *testing.T) {
	files, settings := releasedFiles(t), releasedSettings(t)
	for _, name := range []string{
		"full-final-descent.ckpt", "full-final-signs.ckpt", "block-final-descent.ckpt", "features-final-descent.ckpt",
		"network-final-descent.ckpt", "segments-final-segments.ckpt", "mixture-final-descent.ckpt", "auto-final-descent.ckpt",
	} {
		t.Run(name, func(t *testing.T) {
			fit, _, _ := strings.Cut(name, "-")
			s, table := settings[fit], releasedData(t, files[name].Data)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			s.Checkpoint, s.Progress = releasedCheckpoint(t, name), func(learn.Progress) { cancel() }
			m, err := learn.Fit(ctx, table, s)
			if err != nil && !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			if got, want := enumerate.Must(m.Score(table)).LogLikelihood, files[name].LogLikelihood; got < want-0.002 {
				t.Errorf("it goes on from %v, and the checkpoint had reached %v", got, want)
			}
		})
	}
}

func TestReleasedMinimisationGoesOn(t *testing.T) {
	const stopped, unbroken = 4.397123100773533, 4.365319338135501
	table := releasedData(t, "baskets.csv")
	loss := kernel.Sum{
		{Weight: 1, Loss: likelihood.Loss{Law: likelihood.KDPP, Subsets: table}},
		{Weight: 1, Loss: likelihood.Prior(2, table.Total())},
	}
	var losses []float64
	result, err := learn.Minimize(t.Context(), kernel.Random(10, 1), loss, learn.Control{
		Checkpoint: releasedCheckpoint(t, "minimize.ckpt"),
		Progress:   func(p learn.Progress) { losses = append(losses, -p.Objective) },
	})
	if err != nil {
		t.Fatal(err)
	}
	if losses[0] > stopped+1e-9 || !result.Converged || math.Abs(result.Loss-unbroken) > 0.003 {
		t.Errorf("it went from %v to %v, want %v to %v; converged: %v", losses[0], result.Loss, stopped, unbroken, result.Converged)
	}
}
