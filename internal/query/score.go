package query

import (
	"context"
	"math"

	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// Known subsets are in a model's catalogue. The weights tell what became of those that held other items.
type Known struct {
	Table              *subset.Table
	Shortened, Skipped float64
}

// Known renumbers a table for the model.
func (u Unknown) Known(m *model.Model, t *subset.Table) (k Known) {
	if u == Drop {
		k.Table, k.Shortened, k.Skipped = t.Within(m.Catalogue)
	} else {
		k.Table, k.Skipped = t.In(m.Catalogue)
	}
	return k
}

// Scores tell how well a model predicts some subsets.
type Scores struct {
	Subsets            Number `json:"subsets"`
	LogLikelihood      Number `json:"log_likelihood"`
	JointLogLikelihood Number `json:"joint_log_likelihood"`
	Skipped            Number `json:"skipped"`
	SkippedShare       Number `json:"skipped_share"`
	Shortened          Number `json:"shortened"`
	Impossible         Number `json:"impossible"`
	*Ranking
}

// Score returns the Scores, without a Ranking. If every subset was skipped, the
// error comes with Scores that have no means.
func Score(m *model.Model, k Known) (Scores, error) {
	s, err := m.Score(k.Table)
	if s.Subsets == 0 {
		s.LogLikelihood, s.JointLogLikelihood = math.NaN(), math.NaN()
	}
	return Scores{
		Subsets: Number(s.Subsets), LogLikelihood: Number(s.LogLikelihood), JointLogLikelihood: Number(s.JointLogLikelihood),
		Skipped: Number(k.Skipped), SkippedShare: Number(k.Skipped / (k.Skipped + k.Table.Total())), Shortened: Number(k.Shortened),
		Impossible: Number(s.Impossible),
	}, err
}

// A Ranking is a model.Ranking as a reply.
type Ranking struct {
	Ranked Number `json:"ranked"`
	Measures
	Popularity Measures  `json:"popularity"`
	Neighbours *Measures `json:"neighbours,omitempty"`
}

// Measures are model.Measures as a reply.
type Measures struct {
	MPR           Number `json:"mpr"`
	PrecisionAt5  Number `json:"precision_at_5"`
	PrecisionAt10 Number `json:"precision_at_10"`
}

// MeasuresOf converts them.
func MeasuresOf(m model.Measures) Measures {
	return Measures{Number(m.MPR), Number(m.PrecisionAt5), Number(m.PrecisionAt10)}
}

// Rank leaves out each item of each subset, and ranks it.
func Rank(ctx context.Context, m *model.Model, k Known) (*Ranking, error) {
	r, err := m.Ranking(ctx, k.Table)
	return &Ranking{Ranked: Number(r.Subsets), Measures: MeasuresOf(r.Model), Popularity: MeasuresOf(r.Popularity)}, err
}
