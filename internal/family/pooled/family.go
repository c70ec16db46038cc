// Package pooled is the family that is fitted in order to predict. Its model is a
// pool of members, each a mixture of k-DPPs that was fitted from its own start:
//
//	P(A | k) = Σ_m share_m Σ_s w_m(s | k) f_m(A | s) / Z_m(k | s).
//
// Within a segment s, each bundle of items that are bought together takes one of a few
// levels, and each block of substitutes has one similarity. docs/predict.md has the method.
//
// node.go defines f. rows.go is the E step, sizes.go finds Z and what the model expects,
// and em.go is the M step. method.go fits a pool, and search.go chooses its shape.
package pooled

import (
	"strconv"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/internal/family/mixture"
	"github.com/dppfit/dppfit/likelihood"
)

const stored = "pooled"

// Family is a pool, or else an ordinary kernel or mixture if that predicts better.
type Family struct{}

// Traits implements family.Family.
func (Family) Traits() family.Traits {
	return family.Traits{Name: stored, Stored: stored, Law: likelihood.KDPP, Prior: true, Nests: true, Unlisted: true}
}

// rivalItems is the largest catalogue for which full kernels are quick enough to be tried as well.
const rivalItems = 300

// rival returns the family of the candidates that are not pools.
func rival() mixture.Family { return mixture.Family{Of: full.Family{}, Components: mixture.Auto} }

// Configure implements family.Family.
func (Family) Configure(d family.Data, _ int) (family.Shape, error) {
	items := d.Catalogue().Len()
	shape := family.Shape{Interacting: items, Settings: map[string]string{"interacting": strconv.Itoa(items)}}
	return shape, family.CheckListed(d)
}

// Method implements family.Family.
func (Family) Method(c family.Candidate) family.Method {
	if c.Pool.Members == 0 {
		return rival().Method(c)
	}
	return method{}
}
