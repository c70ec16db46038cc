package model

import (
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/internal/infer"
)

// A Condition narrows the subsets of a [Distribution].
type Condition func(*conditions)

type conditions struct {
	given, among, excluded []string
	size                   int
	sized, narrowed        bool // by Size, and by Among
}

func gather(where []Condition) (c conditions) {
	for _, condition := range where {
		condition(&c)
	}
	return c
}

// Given keeps the subsets that hold all the items.
func Given(labels ...string) Condition {
	return func(c *conditions) { c.given = append(c.given, labels...) }
}

// Size keeps the subsets of one size, which counts the given items. Under any
// law that is the k-DPP, even for a size that the model has never seen.
func Size(size int) Condition {
	return func(c *conditions) { c.size, c.sized = size, true }
}

// Among keeps the subsets that add only these items to the given ones. With no
// labels, nothing may be added.
func Among(labels ...string) Condition {
	return func(c *conditions) { c.among, c.narrowed = append(c.among, labels...), true }
}

// Exclude keeps the subsets that add none of these items to the given ones.
func Exclude(labels ...string) Condition {
	return func(c *conditions) { c.excluded = append(c.excluded, labels...) }
}

// An offer is the items that may be added to a subset.
type offer struct {
	among    []int32 // nil for all but the excluded ones
	excluded []int32
}

func (m *Model) offer(c conditions) (offer, error) {
	excluded, err := m.items(c.excluded)
	if err != nil || !c.narrowed {
		return offer{excluded: excluded}, err
	}
	if m.Catalogue.Len() > infer.MaxItems {
		return offer{}, fmt.Errorf("%w to list its %d items", ErrTooLarge, m.Catalogue.Len())
	}
	among, err := m.items(c.among)
	return offer{among: without(among, excluded)}, err
}

// withheld returns the items of a catalogue of n that are not on offer.
func (o offer) withheld(n int) []int32 {
	if o.among == nil {
		return o.excluded
	}
	return infer.Complement(o.among, n)
}

// scores returns the scores of the items on offer, and the item of each. It overwrites all.
func (o offer) scores(all []float64) (scores []float64, item func(at int32) int32) {
	if o.among == nil {
		for _, i := range o.excluded {
			all[i] = 0
		}
		return all, sameItem
	}
	for at, i := range o.among { // at ≤ i, so nothing is overwritten before it is read
		all[at] = all[i]
	}
	return all[:len(o.among)], func(at int32) int32 { return o.among[at] }
}

func sameItem(i int32) int32 { return i }

// words names the offer at the end of a clause, if it is not the whole catalogue.
func (o offer) words() string {
	if o.among == nil && len(o.excluded) == 0 {
		return ""
	}
	return " with the items that may be added"
}

// without deletes from items those of others, which are in increasing order.
func without(items, others []int32) []int32 {
	return slices.DeleteFunc(items, func(i int32) bool { return infer.Holds(others, i) })
}
