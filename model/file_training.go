package model

import (
	"math"
	"strconv"
	"strings"
)

// storedTraining is a Training as JSON. Its own fields hide those of the
// Training that a loss or an impossible subset can make infinite.
type storedTraining struct {
	Training
	Fitted   number   `json:"log_likelihood"`
	Baseline number   `json:"independent_log_likelihood"`
	Course   []number `json:"objective"`
}

func storeTraining(t Training) storedTraining {
	s := storedTraining{t, number(t.LogLikelihood), number(t.IndependentLogLikelihood), make([]number, len(t.Objective))}
	for i, v := range t.Objective {
		s.Course[i] = number(v)
	}
	s.Trials = append([]Trial{}, t.Trials...) // nil and empty must give the same bytes
	return s
}

func (s storedTraining) restore() *Training {
	t := s.Training
	t.LogLikelihood, t.IndependentLogLikelihood = float64(s.Fitted), float64(s.Baseline)
	for _, v := range s.Course {
		t.Objective = append(t.Objective, float64(v))
	}
	if len(t.Trials) == 0 {
		t.Trials = nil
	}
	return &t
}

// A number is written in full, and in quotes where JSON has no number for it.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(n), 'g', -1, 64)
	if math.IsInf(float64(n), 0) || math.IsNaN(float64(n)) {
		text = strconv.Quote(text)
	}
	return []byte(text), nil
}

func (n *number) UnmarshalJSON(text []byte) error {
	v, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	*n = number(v)
	return err
}
