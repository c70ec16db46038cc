package checkpoints_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
)

func open(t *testing.T, o checkpoints.Options) *checkpoints.Store {
	t.Helper()
	store, err := checkpoints.Open("m.ckpt", o)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func wantFolder(t *testing.T, want ...string) {
	t.Helper()
	if got, _ := filepath.Glob("*"); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestLifeOfACheckpoint(t *testing.T) {
	t.Chdir(t.TempDir())
	s := state(t)
	data, settings := s.Model.Training.Data, s.Model.Training.Settings

	first := open(t, checkpoints.Options{Resume: true})
	if got, err := first.Resume(data, settings, ""); got != nil || err != nil {
		t.Fatalf("with no checkpoint: %v, %v", got, err)
	}
	must(t, first.Save(s))
	if _, err := checkpoints.Open("m.ckpt", checkpoints.Options{Overwrite: true}); !errors.Is(err, checkpoints.ErrLocked) {
		t.Errorf("a second run: %v", err)
	}
	must(t, first.Close())

	saved := content(t, "m.ckpt")
	if _, err := checkpoints.Open("m.ckpt", checkpoints.Options{}); !errors.Is(err, checkpoints.ErrExists) {
		t.Errorf("with neither option: %v", err)
	}
	afresh := open(t, checkpoints.Options{Overwrite: true})
	if got, err := afresh.Resume(data, settings, ""); got != nil || err != nil {
		t.Errorf("with Overwrite: %v, %v", got, err)
	}
	must(t, afresh.Close())
	if !bytes.Equal(content(t, "m.ckpt"), saved) {
		t.Error("the checkpoint was touched")
	}
	wantFolder(t, "m.ckpt")

	last := open(t, checkpoints.Options{Resume: true, Overwrite: true})
	if got, err := last.Resume(data, settings, ""); err != nil || got == nil || got.Step != s.Step {
		t.Errorf("with Resume: %v, %v", got, err)
	}
	must(t, last.Remove())
	must(t, last.Remove())
	must(t, last.Close())
	wantFolder(t)
}

func TestAnotherFitIsRefusedByName(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "m.ckpt", state(t))
	store := open(t, checkpoints.Options{Resume: true})
	for _, test := range []struct {
		data     string
		settings model.Settings
		want     string
	}{
		{"4567", model.Settings{"model": "kdpp", "seed": "1"}, ": it was fitted to other subsets or another catalogue"},
		{"0123", model.Settings{"model": "dpp", "seed": "1"}, ": model was kdpp and is now dpp"},
		{"0123", model.Settings{"model": "kdpp", "valid": "89"}, ": seed was 1 and is now not set; valid was not set and is now 89"},
	} {
		if _, err := store.Resume(test.data, test.settings, ""); !errors.Is(err, checkpoints.ErrMismatch) || !strings.HasSuffix(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

func TestLitterOfAKilledRunIsCleared(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"m.ckpt.lock", ".m.ckpt.0badf00d.draft", ".m.0badf00d.draft"} {
		must(t, os.WriteFile(name, nil, 0o666))
	}
	must(t, open(t, checkpoints.Options{}).Close())
	wantFolder(t)
}

// savedStep returns the step of the state on disk, or −1 if there is none.
func savedStep() int {
	s, err := checkpoints.Load("m.ckpt")
	if err != nil {
		return -1
	}
	return s.Step
}

func offerStep(t *testing.T, store *checkpoints.Store, step, wantSaved int) {
	t.Helper()
	s := state(t)
	s.Step = step
	must(t, store.Offer(s))
	if got := savedStep(); got != wantSaved {
		t.Errorf("after step %d the file holds step %d, want %d", step, got, wantSaved)
	}
}

func TestOffersAreSavedWhenDueOrFlushed(t *testing.T) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		store := open(t, checkpoints.Options{})
		time.Sleep(29 * time.Second)
		offerStep(t, store, 1, -1)
		time.Sleep(time.Second)
		offerStep(t, store, 2, 2)
		time.Sleep(29 * time.Second)
		offerStep(t, store, 3, 2)
		must(t, store.Flush())
		must(t, store.Close())
		if store.Save(state(t)) == nil || savedStep() != 3 {
			t.Errorf("the closed store holds step %d", savedStep())
		}
		offerStep(t, open(t, checkpoints.Options{Every: checkpoints.EachStep, Resume: true}), 4, 4)
	})
}

func TestReaderOnWindowsDoesNotEndAFit(t *testing.T) {
	table := releasedData(t, "baskets.csv")
	t.Chdir(t.TempDir())
	store := open(t, checkpoints.Options{Every: checkpoints.EachStep})
	offerStep(t, store, 1, 1)
	restore := checkpoints.FailSaves(checkpoints.ErrBusy)
	offerStep(t, store, 2, 1)
	for _, limit := range []int{2, 0} {
		m, err := learn.Fit(t.Context(), table, learn.Settings{Control: learn.Control{Checkpoint: store, MaxIterations: limit}})
		if err != nil || m.Training.Converged != (limit == 0) {
			t.Errorf("with a limit of %d: %v", limit, err)
		}
	}
	restore()
	offerStep(t, store, 3, 3)
}

func TestNilStoreDoesNothing(t *testing.T) {
	var store *checkpoints.Store
	s, err := store.Resume("", nil, "")
	must(t, errors.Join(err, store.Save(nil), store.Offer(nil), store.Flush(), store.Remove(), store.Close()))
	if s != nil || store.Path() != "" {
		t.Error("a nil Store has something to say")
	}
}
