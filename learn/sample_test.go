package learn_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// faint has ten pairs that repel too weakly for a sample to show.
func faint() *model.Model {
	const n = 40
	l := mat.NewDense(n, n, nil)
	for i := range n {
		l.Set(i, i, 1)
		if i < n/2 {
			l.Set(i, i^1, 0.22)
		}
	}
	return kdpp(enumerate.Must(kernel.FromMatrix(l)), 5)
}

func TestAFitThatStartsOnASampleEndsAtTheOptimumOfAllTheData(t *testing.T) {
	table, sampled := samples(faint(), 1, 300_000), false
	s := learn.Settings{Prior: new(2.0)}
	s.Progress = func(p learn.Progress) { sampled = sampled || p.Phase == "fitting a sample first" }
	got := fit(t, table, s).Training
	// A custom loss starts on all the data.
	loss := func(t *subset.Table) kernel.Loss { return likelihood.Loss{Law: likelihood.KDPP, Subsets: t} }
	direct := fit(t, table, learn.Settings{Prior: s.Prior, Loss: loss}).Training
	if !sampled || !got.Converged || got.Prior != 2 {
		t.Fatalf("sampled is %v, and the fit ended as %+v", sampled, got)
	}
	if truth := heldOut(faint(), table); got.LogLikelihood < max(truth, direct.LogLikelihood-1e-4) {
		t.Errorf("the fit reached %g, one with no sample %g, and the truth %g", got.LogLikelihood, direct.LogLikelihood, truth)
	}
}

func TestAFitResumesWithinItsSample(t *testing.T) {
	table := samples(faint(), 1, 300_000)
	s := learn.Settings{Prior: new(2.0), Control: learn.Control{Tolerance: 1e-4}}
	want := fit(t, table, s)
	s.Checkpoint = resumable(t)
	for _, phase := range []string{"fitting a sample first", "fitting prior 2"} {
		ctx, cancel := context.WithCancel(t.Context())
		s.Progress = func(p learn.Progress) {
			if p.Phase == phase && p.Iteration > 5 {
				cancel()
			}
		}
		if _, err := learn.Fit(ctx, table, s); !errors.Is(err, context.Canceled) {
			t.Fatalf("%s was not stopped: %v", phase, err)
		}
	}
	s.Progress = nil
	if got := fit(t, table, s); !reflect.DeepEqual(stored(got), stored(want)) {
		t.Errorf("the resumed fit ended as %+v, want %+v", got.Training, want.Training)
	}
}
