package report

import (
	"context"
	"errors"
	"slices"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/pairs"
)

// mostFolded is how many more rows a list holds behind its fold, which keeps the page small.
const mostFolded = 90

// A list is the rows that are shown, those that a click unfolds, and the number of the rest.
type list[T any] struct {
	Shown, Folded []T
	Rest          int
}

func listOf[T any](all []T, shown int) list[T] {
	shown = min(shown, len(all))
	end := min(shown+mostFolded, len(all))
	return list[T]{all[:shown], all[shown:end], len(all) - end}
}

// mostSearched is the largest catalogue whose pairs a report looks for. Past it that takes minutes.
const mostSearched = 20_000

// Unsearched reports whether the catalogue is too large for the page to have substitutes and complements.
func (p *page) Unsearched() bool {
	return p.Data != nil && !p.Model.Catalogue.IsNetwork() && p.Model.Catalogue.Len() > mostSearched
}

// findPairs asks the subsets alone, so its findings do not depend on the model.
func (p *page) findPairs(ctx context.Context) (err error) {
	if p.Data == nil || p.Unsearched() {
		return nil
	}
	p.Found, err = pairs.Find(ctx, p.Data, pairs.Options{Threads: p.Model.Threads})
	if errors.Is(err, pairs.ErrTooLarge) {
		return nil
	}
	return err
}

func (p *page) Substitutes() list[pairs.Pair] { return listOf(p.Found.Substitutes, p.Top) }
func (p *page) Complements() list[pairs.Pair] { return listOf(p.Found.Complements, p.Top) }
func (p *page) Groups() list[pairs.Group]     { return listOf(p.Found.Groups, p.Top) }

// shownSegments fills two rows of the page.
const shownSegments = 6

// AllSegments returns the model's segments or, if it has none, those that the search for pairs allowed for.
func (p *page) AllSegments() []model.Segment {
	if len(p.segments) > 1 {
		return model.HeaviestFirst(p.segments)
	}
	var segments []model.Segment
	if p.Found != nil {
		for c, s := range p.Found.Profiles {
			segments = append(segments, model.Segment{Component: c, Weight: s.Weight, Typical: s.Typical[:min(segmentListed, len(s.Typical))]})
		}
	}
	return segments
}

func (p *page) Segments() list[model.Segment] { return listOf(p.AllSegments(), shownSegments) }

// Segmented reports whether the segments are the model's own.
func (p *page) Segmented() bool { return len(p.segments) > 1 }

// A section is a family's own table, folded.
type section struct {
	family.Section
	List list[family.Row]
}

func (p *page) Sections() (all []section) {
	for _, s := range p.Model.Describe().Sections {
		all = append(all, section{s, listOf(s.Rows, p.Top)})
	}
	return all
}

// An apart is a pair that the model keeps apart, with what the subsets say of it.
type apart struct {
	model.Repulsion
	Interval  *fisher.Pair // nil if it was not estimated
	Supported bool
}

func (p *page) KeptApart() (all []apart) {
	for _, r := range p.repulsions {
		row := apart{Repulsion: r}
		if p.Found != nil {
			_, row.Supported = p.Found.Substitute(r.Items[0], r.Items[1])
		}
		if p.Errors != nil {
			at := slices.IndexFunc(p.Errors.Pairs, func(e fisher.Pair) bool {
				return e.Labels == r.Items || e.Labels == [2]string{r.Items[1], r.Items[0]}
			})
			if at >= 0 {
				row.Interval = &p.Errors.Pairs[at]
			}
		}
		all = append(all, row)
	}
	return all
}

// HasIntervals reports whether any pair that is kept apart has one, or a reason that it is withheld.
func (p *page) HasIntervals() bool {
	return slices.ContainsFunc(p.KeptApart(), func(a apart) bool { return a.Interval != nil })
}
