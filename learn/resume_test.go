package learn_test

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func resumable(t *testing.T) *checkpoints.Store {
	store := enumerate.Must(checkpoints.Open(filepath.Join(t.TempDir(), "fit.ckpt"), checkpoints.Options{Resume: true}))
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// phases returns fits that between them pass through every phase and stage.
func phases() map[*subset.Table]learn.Settings {
	return map[*subset.Table]learn.Settings{
		samples(repelling(18), 1, 2000): {},
		samples(repelling(6), 1, 2000):  {Prior: new(1.0)},
		samples(planted(), 1, 1500):     {Components: learn.Auto},
		samples(planted(), 2, 1500):     {Components: 3, Prior: new(2.0)},
	}
}

func TestInterruptedFitEndsAsAnUnbrokenOne(t *testing.T) {
	for table, s := range phases() {
		want := fit(t, table, s)
		s.Checkpoint = resumable(t)
		var got *model.Model
		breaks := 0
		for err := context.Canceled; err != nil; breaks++ {
			ctx, cancel := context.WithCancel(t.Context())
			calls := 0
			s.Threads, s.Progress = 1+breaks%2, func(learn.Progress) {
				if calls++; calls > 20+breaks {
					cancel()
				}
			}
			if got, err = learn.Fit(ctx, table, s); err != nil && !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			cancel()
		}
		if breaks < 3 || !reflect.DeepEqual(stored(got), stored(want)) {
			t.Errorf("%v: after %d breaks, got %+v, want %+v", want.Training.Settings, breaks, got.Training, want.Training)
		}
	}
}

func TestHigherLimitGoesOnToTheUnbrokenResult(t *testing.T) {
	for table, s := range phases() {
		want := fit(t, table, s)
		s.Checkpoint = resumable(t)
		for _, s.MaxIterations = range []int{2, 7} {
			if got := fit(t, table, s).Training; got.Converged || got.Iterations != s.MaxIterations {
				t.Errorf("%v: converged %v after %d iterations of %d", got.Settings, got.Converged, got.Iterations, s.MaxIterations)
			}
		}
		s.MaxIterations = 0
		if got := fit(t, table, s); !reflect.DeepEqual(stored(got), stored(want)) {
			t.Errorf("got %+v, want %+v", got.Training, want.Training)
		}
	}
}

func TestCheckpointOfAnotherLossIsRefused(t *testing.T) {
	control := learn.Control{MaxIterations: 10, Checkpoint: resumable(t)}
	enumerate.Must(learn.Minimize(t.Context(), kernel.Random(5, 1), nearness{kernel.Random(5, 2)}, control))
	if _, err := learn.Minimize(t.Context(), kernel.Random(5, 1), nearness{kernel.Random(5, 3)}, control); !errors.Is(err, checkpoints.ErrMismatch) {
		t.Errorf("got %v", err)
	}
	control.MaxIterations = 0
	got := enumerate.Must(learn.Minimize(t.Context(), kernel.Random(5, 1), nearness{kernel.Random(5, 2)}, control))
	want := enumerate.Must(learn.Minimize(t.Context(), kernel.Random(5, 1), nearness{kernel.Random(5, 2)}, learn.Control{}))
	if !reflect.DeepEqual(got.Kernel.Arrays(), want.Kernel.Arrays()) {
		t.Error("the resumed minimisation ended elsewhere")
	}
}
