// Package query holds the questions that both the commands and the server put to
// a model, and their answers. A request's keys are its command's flags, and a
// reply is that command's JSON.
package query

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/dppfit/dppfit/internal/lazy"
	"github.com/dppfit/dppfit/model"
)

// The defaults of the flags and of the keys.
const (
	DefaultTop   = 10
	DefaultCount = 1
	DefaultSeed  = 1
)

// Labels name items. In JSON a whole number may stand for its digits.
type Labels []string

// UnmarshalJSON implements json.Unmarshaler.
func (l *Labels) UnmarshalJSON(text []byte) error {
	*l = splitPlain(string(text))
	if *l != nil {
		return nil
	}
	err := json.Unmarshal(text, (*[]string)(l))
	if err == nil {
		return nil
	}
	var values []json.RawMessage
	err = json.Unmarshal(text, &values)
	if err != nil {
		return fmt.Errorf(`%.40s is not a list of items, as ["tea", "jam"] is`, text)
	}
	*l = make(Labels, len(values))
	for at, value := range values {
		err := json.Unmarshal(value, &(*l)[at])
		if err == nil {
			continue
		}
		if !wholeNumber().Match(value) {
			return fmt.Errorf("the item %.40s is neither text nor a whole number", value)
		}
		(*l)[at] = string(value)
	}
	return nil
}

// splitPlain is a quick way through valid JSON that is a list of text with no escapes,
// spaced as programs write it. It returns nil for any other.
func splitPlain(text string) []string {
	inner, opens := strings.CutPrefix(text, `["`)
	inner, closes := strings.CutSuffix(inner, `"]`)
	if !opens || !closes || strings.Contains(inner, `\`) {
		return nil
	}
	for _, separator := range []string{`","`, `", "`} {
		if 2*strings.Count(inner, separator) == strings.Count(inner, `"`) {
			return strings.Split(inner, separator)
		}
	}
	return nil
}

var wholeNumber = lazy.Regexp(`^-?\d+$`)

// Unknown says what becomes of an item that the model does not know.
type Unknown string

// The choices. The empty one is Refuse.
const (
	Refuse Unknown = "refuse" // its subset has no answer
	Drop   Unknown = "drop"   // it is left out, and the rest of its subset is kept
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (u *Unknown) UnmarshalText(text []byte) error {
	*u = Unknown(text)
	if *u != Refuse && *u != Drop {
		return fmt.Errorf("an unknown item is met with %s or %s, not %.40q", Refuse, Drop, text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (u Unknown) MarshalText() ([]byte, error) { return []byte(u), nil }

// Apply returns the labels that are put to the model.
func (u Unknown) Apply(m *model.Model, labels []string) []string {
	if u == Drop {
		return m.Known(labels)
	}
	return labels
}

// Conditions are what complete, sample and marginals have in common.
type Conditions struct {
	Given   Labels  `json:"given"`
	Among   Labels  `json:"among"` // nil for all items
	Exclude Labels  `json:"exclude"`
	Size    *int    `json:"size"`
	Unknown Unknown `json:"unknown"`
}

// offer returns the conditions on what may be added.
func (c Conditions) offer(m *model.Model) (where []model.Condition) {
	if c.Among != nil {
		where = append(where, model.Among(c.Unknown.Apply(m, c.Among)...))
	}
	if len(c.Exclude) > 0 {
		where = append(where, model.Exclude(c.Unknown.Apply(m, c.Exclude)...))
	}
	return where
}

// Complete asks for the Top next items or, with a Size, for a filled subset.
type Complete struct {
	Conditions
	Top *int `json:"top"` // 0 for all
}

// A Completion holds the next items, or the filled subset.
type Completion struct {
	Next   []model.Item `json:"next,omitzero"`
	Subset []string     `json:"subset,omitzero"`
}

// Sample asks for draws.
type Sample struct {
	Conditions
	Count int    `json:"count"`
	Seed  uint64 `json:"seed"`
}

// Marginals asks for the Top items' probabilities, or for that of all the items Of a set.
type Marginals struct {
	Conditions
	Of  Labels `json:"of"`
	Top int    `json:"top"` // 0 for all
}

// Inclusion holds each item's probability, or that of a set.
type Inclusion struct {
	Marginals   []model.Item `json:"marginals,omitzero"`
	Probability *float64     `json:"probability,omitzero"`
}

var errNegativeTop = errors.New("top cannot be negative")

// A Number is a float64 in a reply. It is null if it is not finite.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}
