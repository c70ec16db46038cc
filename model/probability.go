package model

import (
	"errors"
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/subset"
)

// A Score tells how well a model predicts subsets. The likelihoods are means in
// nats a subset, without the prior, and are −Inf if a subset is impossible.
type Score struct {
	Subsets    float64 // those that were scored
	Skipped    float64 // those that hold an item unknown to the model
	Impossible float64 // those of probability zero, by their minor or by their size

	LogLikelihood      float64 // under kdpp, conditional on the size
	JointLogLikelihood float64 // with the size law
}

// Score scores subsets of any catalogue, matching items by label.
func (m *Model) Score(t *subset.Table) (Score, error) {
	if _, err := m.subsets(); err != nil {
		return Score{}, err
	}
	t, skipped := t.In(m.Catalogue)
	s := Score{Subsets: t.Total(), Skipped: skipped}
	if s.Subsets == 0 {
		return s, errors.New("no subset is left to score: each holds an item that the model does not know")
	}
	logP, _, err := m.LogProbabilities(t)
	if err != nil {
		return s, err
	}
	logSize := m.logSizeFactors(t.MaxSize())
	for r, w := range t.Weights() {
		if w == 0 {
			continue
		}
		joint := logP[r] + logSize[len(t.At(r))]
		s.LogLikelihood += w / s.Subsets * logP[r]
		s.JointLogLikelihood += w / s.Subsets * joint
		if math.IsInf(joint, -1) {
			s.Impossible, s.LogLikelihood = s.Impossible+w, joint
		}
	}
	return s, nil
}

// LogProbabilities returns log P(A) for each row of a table of the model's own
// catalogue, conditional on the size under kdpp, and each row's most likely component.
func (m *Model) LogProbabilities(t *subset.Table) (logP []float64, component []int, err error) {
	subsets, err := m.subsets()
	if err != nil {
		return nil, nil, err
	}
	if !t.Catalogue().Equal(m.Catalogue) {
		return nil, nil, errors.New("the subsets have another catalogue than the model: renumber them with Table.In")
	}
	work := core.NewWorkspace(m.Threads)
	defer work.Close()
	return subsets.LogProbabilities(work, t)
}
