package pairs

import "slices"

// A Group is some items of which any two are substitutes. Its counts are the sums over those pairs.
type Group struct {
	Items    []string `json:"items"`
	Together float64  `json:"together"`
	Expected float64  `json:"expected"`
	Lift     float64  `json:"lift"`
}

// gather goes through the substitutes, strongest first, and joins the groups of the
// two items if all that they hold are substitutes. So no item is in two groups.
func (f *Findings) gather() []Group {
	groupOf := map[string]*Group{}
	for _, p := range f.Substitutes {
		for _, label := range p.Items {
			groupOf[label] = &Group{Items: []string{label}}
		}
	}
	for _, p := range f.Substitutes {
		joined, ok := f.join(groupOf[p.Items[0]], groupOf[p.Items[1]])
		if !ok {
			continue
		}
		for _, label := range joined.Items {
			groupOf[label] = joined
		}
	}
	groups, listed := []Group{}, map[*Group]bool{}
	for _, p := range f.Substitutes {
		if g := groupOf[p.Items[0]]; g == groupOf[p.Items[1]] && len(g.Items) > 2 && !listed[g] {
			groups, listed[g] = append(groups, *g), true
		}
	}
	return groups
}

// join returns the union of two groups, unless some of its items are not substitutes.
// An item is no substitute for itself, so no group joins itself.
func (f *Findings) join(g, h *Group) (*Group, bool) {
	joined := &Group{Together: g.Together + h.Together, Expected: g.Expected + h.Expected}
	for _, a := range g.Items {
		for _, b := range h.Items {
			p, found := f.Substitute(a, b)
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
