package learn_test

import (
	"context"
	"errors"
	"os"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
)

// wide is 450 items, which is the least that stop early, in pairs that seldom meet.
func wide() *model.Model {
	const n = 450
	l := mat.NewDense(n, n, nil)
	for i := range n {
		quality := 1 / float64(10+i/2)
		l.Set(i, i, quality)
		l.Set(i, i^1, 0.99*quality)
	}
	return kdpp(enumerate.Must(kernel.FromMatrix(l)), 20)
}

func TestHeldBackSubsetsStopAFitThatWouldOnlyFitNoise(t *testing.T) {
	if os.Getenv("DPPFIT_LONG") == "" {
		t.Skip("set DPPFIT_LONG=1")
	}
	table, fresh := samples(wide(), 1, 12_000), samples(wide(), 2, 10_000)
	early := fit(t, table, learn.Settings{})
	converged := fit(t, table, learn.Settings{Prior: &early.Training.Prior})
	if e := early.Training; !e.StoppedEarly || e.Converged || e.Unfinished() || !converged.Training.Converged {
		t.Fatalf("the default ended as %+v, and a given prior as %+v", e, converged.Training)
	}
	if heldOut(early, fresh) < heldOut(converged, fresh)-0.01 {
		t.Errorf("stopping early gives %g, and converging %g", heldOut(early, fresh), heldOut(converged, fresh))
	}
}

func TestAFitThatStopsEarlyResumesToTheSameModel(t *testing.T) {
	table := samples(wide(), 1, 4000)
	want := fit(t, table, learn.Settings{})
	if e := want.Training; !e.StoppedEarly || e.Converged || e.Unfinished() || e.Interacting <= 250 {
		t.Fatalf("the default ended as %+v", e)
	}
	if u := enumerate.Must(fisher.ModelErrors(t.Context(), want, 0, table, 0)); u.Withheld == "" {
		t.Error("a fit that is short of its optimum has intervals")
	}

	// The stop falls in the first pilot, whose held-back scores the checkpoint must keep.
	s := learn.Settings{Control: learn.Control{Checkpoint: resumable(t)}}
	ctx, cancel := context.WithCancel(t.Context())
	s.Progress = func(p learn.Progress) {
		if p.Phase == "trying prior 2" && p.Iteration > 10 {
			cancel()
		}
	}
	if _, err := learn.Fit(ctx, table, s); !errors.Is(err, context.Canceled) {
		t.Fatalf("the fit was not stopped: %v", err)
	}
	s.Progress = nil
	if got := fit(t, table, s); !reflect.DeepEqual(stored(got), stored(want)) {
		t.Errorf("the resumed fit ended as %+v, want %+v", got.Training, want.Training)
	}
}
