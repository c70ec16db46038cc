package pairs

import "slices"

// A Group is some items of which any two are substitutes. Its counts are the sums over those pairs.
type Group struct {
	Items    []string `json:"items"`
	Together float64  `json:"together"`
	Expected float64  `json:"expected"`
	Lift     float64  `json:"lift"`
}

// gather returns the groups of three or more, in the order of their strongest pairs.
func gather(substitutes []Pair) []Group {
	groupOf, groups, listed := partition(substitutes), []Group{}, map[*Group]bool{}
	for _, p := range substitutes {
		if g := groupOf[p.Items[0]]; g == groupOf[p.Items[1]] && len(g.Items) > 2 && !listed[g] {
			groups, listed[g] = append(groups, *g), true
		}
	}
	return groups
}

// partition goes through the substitutes, strongest first, and joins the groups of the
// two items if all that they hold are substitutes. It returns each item's group.
func partition(substitutes []Pair) map[string]*Group {
	x := newIndex(substitutes)
	groupOf := map[string]*Group{}
	for _, p := range substitutes {
		for _, label := range p.Items {
			groupOf[label] = &Group{Items: []string{label}}
		}
	}
	for _, p := range substitutes {
		joined, ok := x.join(groupOf[p.Items[0]], groupOf[p.Items[1]])
		if !ok {
			continue
		}
		for _, label := range joined.Items {
			groupOf[label] = joined
		}
	}
	return groupOf
}

// join returns the union of two groups, unless some of its items are not substitutes.
// An item is no substitute for itself, so no group joins itself.
func (x index) join(g, h *Group) (*Group, bool) {
	joined := &Group{Together: g.Together + h.Together, Expected: g.Expected + h.Expected}
	for _, a := range g.Items {
		for _, b := range h.Items {
			p, found := x.find(a, b)
			if !found {
				return nil, false
			}
			joined.Together += p.Together
			joined.Expected += p.Expected
		}
	}
	joined.Items, joined.Lift = slices.Concat(g.Items, h.Items), joined.Together/joined.Expected
	slices.Sort(joined.Items)
	return joined, true
}
