package model

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family/conditional"
	"github.com/dppfit/dppfit/likelihood"
)

type (
	// Findings are the Coefficients of a model of candidates and the Weight of its repulsion. After a
	// fit of the likelihood they have errors and intervals, the Fisher rank, and Notes on what is not identified.
	Findings = conditional.Findings
	// An Estimate is one of those parameters.
	Estimate = conditional.Estimate
)

var (
	// ErrNoEmbedding is the fault of a candidate that has no embedding, of its own or of its item.
	ErrNoEmbedding = conditional.ErrNoEmbedding
	errOfSubsets   = errors.New("the model was fitted to subsets, and not to a log of candidates")
)

// Schema returns the columns that a model of candidates learnt from. It reports false for a model of subsets.
func (m *Model) Schema() (choice.Schema, bool) {
	p, ok := m.params.(*conditional.Params)
	if !ok {
		return choice.Schema{}, false
	}
	return p.Schema, true
}

// Findings returns what a model of candidates has learnt. They are empty for a model of subsets.
func (m *Model) Findings() Findings {
	p, ok := m.params.(*conditional.Params)
	if !ok {
		return Findings{}
	}
	return p.Estimates()
}

// WithEmbeddings returns a copy of a model of candidates that also has the
// embeddings of some items, a row for each label, such as those that are new since the fit.
func (m *Model) WithEmbeddings(labels []string, embeddings mat.Matrix) (*Model, error) {
	p, ok := m.params.(*conditional.Params)
	if !ok {
		return nil, errOfSubsets
	}
	p, err := p.WithEmbeddings(labels, embeddings)
	if err != nil {
		return nil, err
	}
	wider := *m
	wider.params = p
	return &wider, nil
}

// A LogScore is how well a model predicts the choices in a log.
type LogScore struct {
	// LogLikelihood is the mean of Each, which has log P(chosen | candidates) by the number of the request.
	LogLikelihood float64
	Each          []float64
	// Chance is the mean log-likelihood if all the sets that the law allows are equally likely.
	Chance float64
}

// ScoreLog returns the probabilities that a model of candidates gives to a log's choices.
func (m *Model) ScoreLog(log *choice.Log) (s LogScore, err error) {
	p, ok := m.params.(*conditional.Params)
	if !ok {
		return s, errOfSubsets
	}
	work := core.NewWorkspace(m.Threads)
	defer work.Close()
	s.Each, err = p.LogProbabilities(work, m.Law, log)
	if err != nil {
		return s, err
	}
	var chosen []int
	for _, offer := range log.Offers() {
		for _, r := range offer {
			chosen = log.AppendChosen(chosen[:0], r)
			n := float64(len(log.Rows(r)))
			logSets := n * math.Ln2
			if m.Law == likelihood.KDPP {
				logSets = combin.LogGeneralizedBinomial(n, float64(len(chosen)))
			}
			s.LogLikelihood += s.Each[r] / log.Total()
			s.Chance -= logSets / log.Total()
		}
	}
	return s, nil
}
