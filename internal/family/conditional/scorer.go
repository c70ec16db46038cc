package conditional

import (
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/subset"
)

// A Scorer reads candidates one at a time, as they come to be ranked. It is safe
// for concurrent use, and allocates nothing for labels that are clean.
type Scorer struct {
	*Params
	items, embedded lookup
	levels          []lookup
}

// A lookup is faster than its catalogue's own search.
type lookup map[string]int

func lookupOf(c subset.Catalogue, first int) lookup {
	l := make(lookup, c.Len())
	for i, label := range c.Names() {
		l[label] = first + i
	}
	return l
}

// find returns −1 for an unknown label.
func (l lookup) find(label string) int {
	if i, ok := l[label]; ok {
		return i
	}
	if i, ok := l[subset.Clean(label)]; ok {
		return i
	}
	return -1
}

// Scorer returns a Scorer of the parameters.
func (p *Params) Scorer() *Scorer {
	s := &Scorer{Params: p, items: lookupOf(p.Items, 0), embedded: lookupOf(p.Embedded, 0)}
	for j, levels := range p.Levels {
		s.levels = append(s.levels, lookupOf(levels, p.firstLevel(j)))
	}
	return s
}

// LogQuality returns log L_ii up to a constant, and the item's number, which is −1 if it
// is unknown or does not matter. An unknown item has the mean of the items' effects.
func (s *Scorer) LogQuality(c *choice.Candidate) (eta float64, item int, err error) {
	if err := s.Schema.CheckFeatures(c); err != nil {
		return 0, 0, err
	}
	item = -1
	if hasEffects(s.Params) {
		item = s.items.find(c.Item)
	}
	eta = s.ownEffect(item)
	for j, x := range c.Numbers {
		eta += s.Beta[s.firstNumber()+j] * ((x - s.Centres[j]) / s.Scales[j])
	}
	for j, level := range c.Categories {
		column := s.levels[j].find(level)
		if column < 0 {
			return 0, 0, s.unknownLevel(j, level)
		}
		eta += s.Beta[column]
	}
	if math.IsNaN(eta) || math.IsInf(eta, 0) {
		return 0, 0, errors.New("its features are so large that its quality overflows")
	}
	return eta, item, nil
}

// Embedding returns a candidate's own embedding with the row −1, or else its item's with the row in Vectors.
func (s *Scorer) Embedding(c *choice.Candidate) (vector []float64, row int, err error) {
	if len(c.Embedding) > 0 {
		return c.Embedding, -1, s.checkDimension(len(c.Embedding))
	}
	row = s.embedded.find(c.Item)
	switch {
	case row >= 0:
		return s.Vectors.Row(row), row, nil
	case s.Schema.Embedding != "":
		return nil, 0, fmt.Errorf("column %q: %w", s.Schema.Embedding, ErrNoEmbedding)
	}
	return nil, 0, ErrNoEmbedding
}
