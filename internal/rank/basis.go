package rank

import (
	"iter"

	"github.com/dppfit/dppfit/internal/score"
)

// basis yields the null directions in the entries of L. The further ones come in those of corr(L).
func (k spectral) basis(p *problem, interacting int, scale bool, further iter.Seq[[]Entry]) iter.Seq[Direction] {
	return func(yield func(Direction) bool) {
		if scale && !yield(k.scale()) {
			return
		}
		if further != nil {
			root, block := score.Roots(k.Spectral), k.Block()
			for entries := range further {
				for e, at := range entries {
					entries[e] = Entry{int(block[at.I]), int(block[at.J]), at.Value * root[at.I] * root[at.J]}
				}
				if !yield(Direction{Kind: Further, Entries: entries}) {
					return
				}
			}
		}
		members := k.members(interacting)
		for a, i := range members {
			for b, j := range members[:a] {
				if (a >= p.N || !p.enters(a, b)) && !yield(unit(Unlinked, int(i), int(j))) {
					return
				}
			}
		}
	}
}

// everything yields a basis of the whole family, for a model with one possible outcome.
func (k spectral) everything(interacting int, scale bool) iter.Seq[Direction] {
	return func(yield func(Direction) bool) {
		for i := range k.Len() {
			d := unit(Further, i, i)
			if scale && k.At(i, i) > 0 {
				d, scale = k.scale(), false
			}
			if !yield(d) {
				return
			}
		}
		members := k.members(interacting)
		for a, i := range members {
			for _, j := range members[:a] {
				if !yield(unit(Further, int(i), int(j))) {
					return
				}
			}
		}
	}
}

// scale returns the direction H = L.
func (k spectral) scale() Direction {
	d := Direction{Kind: Scale}
	add := func(i, j int) {
		if l := k.At(i, j); l != 0 {
			d.Entries = append(d.Entries, Entry{i, j, l})
		}
	}
	for i := range k.Len() {
		for _, j := range k.Block()[:max(0, k.Slot(i))] {
			add(i, int(j))
		}
		add(i, i)
	}
	return d
}

func unit(kind Kind, i, j int) Direction {
	return Direction{Kind: kind, Entries: []Entry{{max(i, j), min(i, j), 1}}}
}
