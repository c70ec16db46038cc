package model

import (
	"math"

	"github.com/dppfit/dppfit/subset"
)

// A SubsetScore is the probability of one subset.
type SubsetScore struct {
	// Items are its numbers in the model's catalogue. If it holds a label that is
	// not there, Err says which, and the logarithms are NaN.
	Items []int32
	Err   error

	LogProbability      float64 // under kdpp, conditional on the size, even on one that the size law rules out
	JointLogProbability float64 // with the size law
	Component           int     // the likeliest, counted from 0; −1 if the subset is impossible or unknown
}

// ScoreEach scores subsets one by one and in their order, as a way to find odd ones.
func (m *Model) ScoreEach(subsets [][]string) ([]SubsetScore, error) {
	scores, builder := make([]SubsetScore, len(subsets)), subset.NewBuilder(m.Catalogue)
	for at, labels := range subsets {
		items, err := m.items(labels)
		scores[at] = SubsetScore{items, err, math.NaN(), math.NaN(), -1}
		if err == nil {
			builder.Add(items, 1)
		}
	}
	t := builder.Table()
	logP, component, err := m.LogProbabilities(t)
	if err != nil {
		return nil, err
	}
	logSize := m.logSizeFactors(t.MaxSize())
	for at := range scores {
		if s := &scores[at]; s.Err == nil {
			row, _ := t.Find(s.Items)
			s.LogProbability, s.JointLogProbability = logP[row], logP[row]+logSize[len(s.Items)]
			if !math.IsInf(s.JointLogProbability, -1) {
				s.Component = component[row]
			}
		}
	}
	return scores, nil
}
