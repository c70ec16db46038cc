package pooled

import (
	"math"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/subset"
)

const (
	// The search starts from bundles of usualBundle items, and goes by factors of two between these bounds.
	leastBundle, usualBundle, largestBundle = 4, 16, 64
	// A member has about one segment for each subsetsPerSegment·segments subsets, and at most mostSegments.
	subsetsPerSegment, mostSegments = 10, 64
	// A pool has a member for each subsetsPerMember distinct subsets, within these bounds.
	// A large catalogue has at most costlyMembers, so that a completion stays quick.
	subsetsPerMember, fewestMembers, mostMembers, costlyMembers = 300, 2, 16, 6
	// mostWork bounds the items in the distinct subsets, times the members. With much data a further member gains little for its time.
	mostWork = 3_000_000
	// mostNumbers bounds those of a pool's members together, and mostAnchored those of its anchors: 72 MB and 16 MB.
	mostNumbers, mostAnchored = 9e6, 2e6
)

// Search implements family.Family. Pools of one member choose the shape, and then a larger one is tried.
func (Family) Search(s family.Search) error {
	if err := searchRivals(s); err != nil {
		return err
	}
	t := family.Subsets(s.All)
	if t.MaxSize() < 2 {
		return nil
	}
	best, err := chooseShape(s, t)
	if err != nil {
		return err
	}
	best.Pool.Members = max(fewestMembers, members(t, best)/2) // half of them tell enough
	if _, err := s.Score(best); err != nil {
		return err
	}
	best.Pool.Anchors = true
	_, err = s.Score(best)
	return err
}

func searchRivals(s family.Search) error {
	if s.All.Catalogue().Len() <= rivalItems {
		return rival().Search(s)
	}
	return full.Diagonal{}.Search(s)
}

// chooseShape changes one thing at a time, and keeps what predicts better.
func chooseShape(s family.Search, t *subset.Table) (family.Candidate, error) {
	items := t.Catalogue().Len()
	best := family.Candidate{Prior: s.Prior, Components: segments(t), Pool: family.PoolShape{Members: 1, Bundle: min(usualBundle, items/2)}}
	// climb applies a change for as long as it is possible and pays.
	climb := func(change func(c *family.Candidate) (possible bool)) error {
		for {
			next := best
			possible := change(&next)
			if !possible || next == best {
				return nil
			}
			better, err := s.Leads(next, best, s.Margin())
			if err != nil || !better {
				return err
			}
			best = next
		}
	}
	usual := best.Pool.Bundle
	for _, change := range []func(*family.Candidate) bool{
		func(c *family.Candidate) bool {
			c.Pool.Substitutes = true
			return true
		},
		func(c *family.Candidate) bool {
			c.Pool.Nested = true
			return items > rivalItems
		},
		func(c *family.Candidate) bool {
			c.Pool.Bundle *= 2
			return c.Pool.Bundle <= min(largestBundle, items/2) && fewestMembers*numbers(items, *c) <= mostNumbers
		},
		func(c *family.Candidate) bool {
			c.Pool.Bundle /= 2
			if c.Pool.Bundle < leastBundle {
				c.Pool.Bundle = 0
			}
			return c.Pool.Bundle < usual
		},
	} {
		if err := climb(change); err != nil {
			return best, err
		}
	}
	return s.WalkPrior(best)
}

// segments returns how many a member has: as many as the subsets bear, and the memory.
func segments(t *subset.Table) int {
	borne := math.Sqrt(t.Total() / subsetsPerSegment)
	n := int(max(2, min(borne, mostSegments, mostNumbers/fewestMembers/float64(t.Catalogue().Len())-usualBundle)))
	if n > stripStates {
		n -= n % stripStates
	}
	return n
}

// numbers returns about how many a member has at most.
func numbers(items int, c family.Candidate) float64 {
	return float64(items) * float64(c.Components+c.Pool.Bundle)
}

// members returns the number of plain members in a final fit.
func members(t *subset.Table, c family.Candidate) int {
	items, most := t.Catalogue().Len(), mostMembers
	if items > rivalItems {
		most = costlyMembers
	}
	held := 1
	for row := range t.Len() {
		held += len(t.At(row))
	}
	return max(fewestMembers, min(t.Len()/subsetsPerMember, most, mostWork/held, int(mostNumbers/numbers(items, c))))
}
