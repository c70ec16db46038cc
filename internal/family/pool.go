package family

import "fmt"

// A PoolShape tells a candidate that is a pool of mixtures from the others. Its zero value is no pool.
type PoolShape struct {
	Members     int  `json:"members"` // as many as the search fitted; the final fit has more
	Bundle      int  `json:"bundle"`  // about the most items in one, or 0 for none
	Nested      bool `json:"nested"`  // bundles are gathered into larger ones
	Substitutes bool `json:"substitutes"`
	Anchors     bool `json:"anchors"`
}

// String returns words such as "bundles of 16, anchors".
func (p PoolShape) String() string {
	words := "segments"
	switch {
	case p.Nested && p.Bundle > 0:
		words = fmt.Sprintf("nested bundles of %d", p.Bundle)
	case p.Bundle > 0:
		words = fmt.Sprintf("bundles of %d", p.Bundle)
	}
	if p.Substitutes {
		words += ", substitutes"
	}
	if p.Anchors {
		words += ", anchors"
	}
	return words
}
