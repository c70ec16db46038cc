package model_test

import (
	"errors"
	"testing"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// noLaw are parameters that answer no question about subsets.
type noLaw struct{ family.Params }

func (noLaw) Family() string { return "other" }

func TestAModelWithNoLawOfSubsetsSaysSo(t *testing.T) {
	m, ctx := ofDiagonal(t, 1, 1), t.Context()
	m.SetParams(noLaw{})
	table := ok(subset.FromLabels([][]string{{"0", "1"}}, nil, nil))(t)
	for at, err := range []error{
		errorOf(m.Distribution(ctx)), errorOf(m.Score(table)), errorOf(m.ScoreEach([][]string{{"new"}})), errorOf(m.Ranking(ctx, table)),
		errorOf(m.Completer().Next(ctx, nil, 1)), errorOf(m.Completer().Fill(ctx, nil, 1)), errorOf(m.Completer().Where()), m.CheckSize(1),
	} {
		if !errors.Is(err, model.ErrNeedsCandidates) {
			t.Errorf("question %d: %v", at, err)
		}
	}
	if errorOf(m.Export(0, model.FormL)) == nil || errorOf(m.Repulsions(ctx, 0, 1)) == nil || m.SizeLaw() != nil {
		t.Error("it has a kernel, or a law of sizes")
	}
}

func errorOf[T any](_ T, err error) error { return err }
