package features

import (
	"fmt"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/machine"
)

// The bytes that a fit takes for each feature of each item, and for each pair of
// features. Under kdpp a pair takes more, for the terms of the series that gives e_k.
const (
	featureBytes  = 32
	pairBytes     = 56
	kdppPairBytes = 170
)

// checkMemory refuses a fit that cannot have so many bytes for each pair of features.
func (f Family) checkMemory(d family.Data, bytesOfPair float64) error {
	if f.Vectors == nil {
		return nil // kernel says what is wrong
	}
	_, columns := f.Vectors.Dims()
	items, features := float64(d.Catalogue().Len()), float64(columns)
	return machine.Require(fmt.Sprintf("a fit with %d features of %d items", columns, d.Catalogue().Len()),
		featureBytes*items*features+bytesOfPair*features*features+family.DataBytes(d, 1))
}
