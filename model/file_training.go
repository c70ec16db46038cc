package model

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// storedTraining is a Training as JSON. Its own fields hide those of the
// Training that a loss or an impossible subset can make infinite.
type storedTraining struct {
	plainTraining
	Fitted   number   `json:"log_likelihood"`
	Baseline number   `json:"independent_log_likelihood"`
	Course   []number `json:"objective"`
}

type plainTraining Training

// MarshalJSON gives the form that files store.
func (t Training) MarshalJSON() ([]byte, error) {
	s := storedTraining{plainTraining(t), number(t.LogLikelihood), number(t.IndependentLogLikelihood), make([]number, len(t.Objective))}
	for i, v := range t.Objective {
		s.Course[i] = number(v)
	}
	s.Trials = append([]Trial{}, t.Trials...) // nil and empty must give the same bytes
	return json.Marshal(s)
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (t *Training) UnmarshalJSON(text []byte) error {
	s := storedTraining{plainTraining: plainTraining{Interacting: unrecorded}}
	if err := json.Unmarshal(text, &s); err != nil {
		return fmt.Errorf("the account of the training: %w", err)
	}
	*t = Training(s.plainTraining)
	t.LogLikelihood, t.IndependentLogLikelihood = float64(s.Fitted), float64(s.Baseline)
	for _, v := range s.Course {
		t.Objective = append(t.Objective, float64(v))
	}
	if len(t.Trials) == 0 {
		t.Trials = nil
	}
	return nil
}

// unrecorded is the Interacting of a file that has no such key, nor custom_loss or chosen.
const unrecorded = -1

// complete finds what such a file tells only through its settings.
func (t *Training) complete(items, components int) {
	if t.Interacting != unrecorded {
		return
	}
	t.CustomLoss, t.Interacting = t.Settings["loss"] != "", items
	if n, err := strconv.Atoi(t.Settings["interacting"]); err == nil {
		t.Interacting = n
	}
	if t.Independent {
		t.Interacting = 0
	}
	t.Chosen = Candidate{Prior: t.Prior, Components: components, Independent: t.Interacting == 0}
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
