// Package choice holds logged choices. Each request offered some candidates, and
// some of those were chosen. learn.FitRequests fits a model to a [Log] of them.
package choice

import (
	"fmt"
	"math"
	"slices"
)

// A Schema names what is known of each candidate. A model remembers it.
type Schema struct {
	// ID, Item and Chosen are the columns of a table. Requests made in Go need none.
	ID     string `json:"id"`
	Item   string `json:"item"`
	Chosen string `json:"chosen"`
	// Numbers and Categories name the features of quality, in the order of a Candidate's.
	Numbers    []string `json:"numbers"`
	Categories []string `json:"categories"`
	// Embedding names the features of similarity, if each candidate has its own.
	Embedding string `json:"embedding"`
}

// A Request is the candidates that were on offer together.
type Request struct {
	ID         string
	Candidates []Candidate
}

// A Candidate is an item as one request offered it.
type Candidate struct {
	Item       string
	Chosen     bool
	Numbers    []float64
	Categories []string
	Embedding  []float64 // only its direction counts
}

// Chosen returns the places of the chosen candidates.
func (r Request) Chosen() (places []int) {
	for i, c := range r.Candidates {
		if c.Chosen {
			places = append(places, i)
		}
	}
	return places
}

// Check returns an error if two features have one name, or one has none.
func (s Schema) Check() error {
	names := slices.Concat(s.Numbers, s.Categories)
	for at, name := range names {
		switch {
		case name == "":
			return fmt.Errorf("feature %d has no name", at+1)
		case slices.Contains(names[:at], name):
			return fmt.Errorf("the feature %q is named twice", name)
		}
	}
	return nil
}

// CheckFeatures returns an error unless the candidate has a value for each feature of quality.
func (s *Schema) CheckFeatures(c *Candidate) error {
	if len(c.Numbers) != len(s.Numbers) || len(c.Categories) != len(s.Categories) {
		return fmt.Errorf("it has %d numbers and %d categories, and needs the numbers %q and the categories %q",
			len(c.Numbers), len(c.Categories), s.Numbers, s.Categories)
	}
	for j, x := range c.Numbers {
		switch {
		case math.IsNaN(x):
			return fmt.Errorf("column %q: the value is missing", s.Numbers[j])
		case math.IsInf(x, 0):
			return fmt.Errorf("column %q: the value is infinite", s.Numbers[j])
		}
	}
	if j := slices.Index(c.Categories, ""); j >= 0 {
		return fmt.Errorf("column %q: the value is missing", s.Categories[j])
	}
	return nil
}

// An Error is a fault in one candidate of a request.
type Error struct {
	Request, Item string
	Err           error
}

func (e *Error) Error() string {
	if e.Request == "" {
		return fmt.Sprintf("item %q: %v", e.Item, e.Err)
	}
	return fmt.Sprintf("request %q, item %q: %v", e.Request, e.Item, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }
