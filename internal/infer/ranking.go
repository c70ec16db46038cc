package infer

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
)

const (
	// tie is the relative difference within which two scores are equal. Items
	// that are alike by symmetry differ by rounding alone.
	tie = 1e-9
	// bucket is the number of independent items that share their bounds.
	bucket = 64
)

// AllOthers is the number of ties that stands for all the candidates that are not above.
const AllOthers = math.MaxInt

// Count adds candidates whose scores are multiples of the left-out item's.
func (p *Place) Count(ratios []float64) {
	above, reach := 0, 0
	for _, r := range ratios {
		if r > 1+tie {
			above++
		}
		if r >= 1-tie {
			reach++
		}
	}
	p.Above, p.Tied = p.Above+above, p.Tied+reach-above
}

// A ranking ranks left-out items under a mixture. It is safe for concurrent use.
//
// One factorisation of a subset A serves each of its items j. With P = L_A⁻¹,
//
//	det L_{A−j+i} / det L_A = P_jj · det L_{A∪i}/det L_A + (P L_{A,i})_j².
//
// For an independent i that is P_jj L_ii. Such items are put in buckets by quality,
// and bounds place most buckets whole.
type ranking struct {
	m           *mixture
	qualities   dense.Matrix // L_ii for each kernel and each item outside the core
	least, most dense.Matrix // the bounds of each bucket, for each kernel
}

func (m *mixture) newRanking() *ranking {
	var loose []int32
	for i := range int32(m.len()) {
		if !Holds(m.core, i) {
			loose = append(loose, i)
		}
	}
	overall := make([]float64, m.len())
	for _, v := range m.views {
		if trace := floats.Sum(v.diagonal); trace > 0 {
			dense.Axpy(1/trace, v.diagonal, overall)
		}
	}
	slices.SortStableFunc(loose, func(i, j int32) int { return cmp.Compare(overall[i], overall[j]) })
	kernels, buckets := len(m.views), (len(loose)+bucket-1)/bucket
	r := &ranking{m, dense.New(kernels, len(loose)), dense.New(kernels, buckets), dense.New(kernels, buckets)}
	for c, v := range m.views {
		row := r.qualities.Row(c)
		for t, i := range loose {
			row[t] = v.diagonal[i]
		}
		for s := range buckets {
			part := row[s*bucket : min((s+1)*bucket, len(row))]
			r.least.Row(c)[s], r.most.Row(c)[s] = slices.Min(part), slices.Max(part)
		}
	}
	return r
}

// ranker is the Ranker of kernels.
type ranker struct {
	*ranking
	minors
	tile
	places                   []Place
	slopes                   dense.Matrix // for each left-out j and each kernel, its weight times P_jj
	slopeData, ratios, spare []float64
	singular                 Ranker // for a subset whose minor has no inverse
}

func (m *mixture) Ranker() Ranker {
	singular := lazyRanker(sync.OnceValue(func() Ranker { return OneByOne(m.Completion()) }))
	if network, ok := m.views[0].Kernel.(LineGraph); ok && len(m.views) == 1 {
		return &edgeRanker{LineGraph: network, view: m.views[0], singular: singular}
	}
	return &ranker{ranking: m.ranking(), singular: singular}
}

// A lazyRanker takes no memory until it is needed.
type lazyRanker func() Ranker

func (r lazyRanker) Places(ctx context.Context, items []int32) ([]Place, error) {
	return r().Places(ctx, items)
}

func (r *ranker) Places(ctx context.Context, items []int32) ([]Place, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r.places = append(r.places[:0], make([]Place, len(items))...)
	singular, err := r.reset(r.m, items)
	if err != nil {
		return nil, err
	}
	possible := r.weigh(r.m, len(items))
	if singular > 0 || !possible {
		return r.singular.Places(ctx, items)
	}
	r.findSlopes(items)
	width := tileWidth(len(items))
	for candidates := range slices.Chunk(r.m.core, width) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.countLinked(items, candidates)
	}
	if r.qualities.Cols > 0 {
		r.countIndependent(items)
	}
	return r.places, nil
}

func (r *ranker) findSlopes(items []int32) {
	r.slopeData = resized(r.slopeData, len(items)*len(r.weights))
	r.slopes = dense.FromSlice(len(items), len(r.weights), r.slopeData)
	for c, v := range r.m.views {
		f, a := &r.factors[c], 0
		r.spare = resized(r.spare, len(f.linked))
		for j, item := range items {
			inverse := 1 / v.diagonal[item]
			if v.isLinked(item) {
				inverse = f.inverseAt(a, r.spare)
				a++
			}
			r.slopes.Set(j, c, r.weights[c]*inverse)
		}
	}
}

// countLinked counts a run of the core.
func (r *ranker) countLinked(items, candidates []int32) {
	n := len(candidates)
	r.ratios, r.spare = resized(r.ratios, len(items)*n), resized(r.spare, n)
	clear(r.ratios)
	ratios, residual := dense.FromSlice(len(items), n, r.ratios), r.spare
	for c, v := range r.m.views {
		if r.weights[c] == 0 {
			continue
		}
		f, a := &r.factors[c], 0
		z := r.solve(residual, v, f, candidates)
		f.backward(z)
		for j, item := range items {
			dense.Axpy(r.slopes.At(j, c), residual, ratios.Row(j))
			if v.isLinked(item) {
				r.addSquares(ratios.Row(j), r.weights[c], z.Row(a))
				a++
			}
		}
	}
	for _, item := range items {
		if t, found := slices.BinarySearch(candidates, item); found {
			for j := range items {
				ratios.Set(j, t, 0)
			}
		}
	}
	for j := range items {
		r.places[j].Count(ratios.Row(j))
	}
}

// countIndependent counts the items outside the core.
func (r *ranker) countIndependent(items []int32) {
	n, buckets := r.qualities.Cols, r.least.Cols
	r.ratios, r.spare = resized(r.ratios, n+len(items)), resized(r.spare, 2*buckets)
	least, most := r.spare[:buckets], r.spare[buckets:]
	var own []int32
	for _, i := range items {
		if !Holds(r.m.core, i) {
			own = append(own, i)
		}
	}
	for j := range items {
		p, slopes := &r.places[j], r.slopes.Row(j)
		combine(least, slopes, r.least, 0)
		combine(most, slopes, r.most, 0)
		open := 0 // the first of a run of items whose buckets must be opened
		flush := func(to int) {
			if open < to {
				combine(r.ratios[:to-open], slopes, r.qualities, open)
				p.Count(r.ratios[:to-open])
			}
		}
		for s := range buckets {
			from, to := s*bucket, min((s+1)*bucket, n)
			switch {
			case most[s] < 1-tie:
			case least[s] > 1+tie:
				p.Above += to - from
			case least[s] >= 1-tie && most[s] <= 1+tie:
				p.Tied += to - from
			default:
				continue
			}
			flush(from)
			open = to
		}
		flush(n)

		// The subset's own items were counted too, and are no candidates.
		ratios := r.ratios[:len(own)]
		clear(ratios)
		for c, v := range r.m.views {
			for t, i := range own {
				ratios[t] += slopes[c] * v.diagonal[i]
			}
		}
		var extra Place
		extra.Count(ratios)
		p.Above, p.Tied = max(0, p.Above-extra.Above), max(0, p.Tied-extra.Tied)
	}
}

// combine sets dst to a weighted sum of the rows of m, from a column on.
func combine(dst, weights []float64, m dense.Matrix, from int) {
	clear(dst)
	for c, w := range weights {
		dense.Axpy(w, m.Row(c)[from:][:len(dst)], dst)
	}
}

// OneByOne returns the Ranker that completes the rest of a subset anew for each of its items.
func OneByOne(c Completion) Ranker { return oneByOne{c} }

type oneByOne struct{ Completion }

func (c oneByOne) Places(ctx context.Context, items []int32) ([]Place, error) {
	places := make([]Place, len(items))
	for j, item := range items {
		err := c.Start(ctx, nil, slices.Concat(items[:j], items[j+1:]), nil)
		if errors.Is(err, ErrImpossible) {
			places[j].Tied = AllOthers
			continue
		} else if err != nil {
			return nil, err
		}
		places[j] = PlaceOf(item, c.Scores())
	}
	return places, nil
}

// PlaceOf returns an item's place among the scores of a completion, which it spoils.
func PlaceOf(item int32, scores []float64) (p Place) {
	own := scores[item]
	if !(own > 0) {
		return Place{floats.Count(func(s float64) bool { return s > 0 }, scores), AllOthers}
	}
	scores[item] = 0
	dense.Scale(1/own, scores)
	p.Count(scores)
	return p
}
