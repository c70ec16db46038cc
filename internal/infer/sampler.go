package infer

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
)

// A fullDPP is ready to be drawn from, as Bernoulli trials that each stand for an item or an eigenvector.
type fullDPP struct {
	trials  elementary.Bernoulli
	target  []int32 // each trial's item or, if negative, the complement of its column
	vectors eigenvectors
	// lambda is set if the trials are the kernel's eigenvalues, up to a scale.
	// The size of a sample is then the number of trials chosen.
	lambda []float64
}

// items returns, in increasing order, the items that follow from the trials in s.chosen.
func (u *fullDPP) items(s *Scratch) ([]int32, error) {
	s.items, s.columns = s.items[:0], s.columns[:0]
	for _, trial := range s.chosen {
		if t := u.target[trial]; t >= 0 {
			s.items = append(s.items, t)
		} else {
			s.columns = append(s.columns, ^t)
		}
	}
	var err error
	s.items, err = project(s.items, u.vectors, s)
	slices.Sort(s.items)
	return slices.Compact(s.items), err
}

// Scratch is the random state and the memory of one thread that draws.
type Scratch struct {
	Rand *rand.Rand
	Own  any // for a Distribution of another package

	source                 rand.PCG
	chosen, columns, items []int32
	numbers                []float64
	queue                  queue
}

// Seed starts the random numbers of one draw, which depend on nothing else.
func (s *Scratch) Seed(seed, draw uint64) {
	if s.Rand == nil {
		s.Rand = rand.New(&s.source)
	}
	high := mix(mix(seed) + draw)
	s.source.Seed(high, mix(high^seed))
}

// mix is the output function of SplitMix64. It keeps nearby seeds from giving related streams.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A sampler draws exactly from a process. It is safe for concurrent use.
type sampler struct {
	form    form
	sizes   sizeLaw
	sums    []float64 // the running sums of sizes
	fullDPP *fullDPP
	table   *elementary.Table // for the sizes that need no rejection

	mutex sync.Mutex
	bands []band
}

// bandWidth is in standard deviations of the size. The last size is then a third as likely as the first.
const bandWidth = 1.5

// A band is a run of sizes that are all likely under one scale of the kernel.
type band struct {
	last    int
	scale   float64
	fullDPP func() (*fullDPP, error)
}

func newSampler(f form, sizes sizeLaw) (*sampler, error) {
	s := &sampler{form: f, sizes: sizes, sums: make([]float64, len(sizes)+1)}
	for k, w := range sizes {
		s.sums[k+1] = s.sums[k] + w
	}
	if _, isLowRank := f.(*lowRank); isLowRank && sizes != nil { // it has no eigenvalues for a table
		s.table = elementary.NewTable(nil, 0)
		return s, nil
	}
	unscaled, err := f.fullDPP(1)
	if err != nil {
		return nil, err
	}
	s.fullDPP, s.table = unscaled, elementary.NewTable(unscaled.lambda, len(sizes)-1)
	return s, nil
}

// draw returns a sample in increasing order, which is valid until the scratch is
// next used. With nonEmpty, a full DPP is conditional on there being an item.
func (s *sampler) draw(ctx context.Context, scratch *Scratch, nonEmpty bool) ([]int32, error) {
	rng := scratch.Rand
	if s.sizes == nil {
		scratch.chosen = s.fullDPP.trials.Draw(scratch.chosen[:0], rng, nonEmpty)
		return s.fullDPP.items(scratch)
	}
	size := elementary.Search(s.sums, rng.Float64()*s.sums[len(s.sizes)])
	if size == 0 {
		return scratch.items[:0], nil
	}
	if size <= s.table.Largest() {
		scratch.chosen = s.table.Choose(scratch.chosen[:0], rng, size)
		return s.fullDPP.items(scratch)
	}
	// A k-DPP is the full DPP at any scale, conditional on its size.
	b, err := s.band(ctx, size)
	if err != nil {
		return nil, err
	}
	u, err := b.fullDPP()
	if err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		scratch.chosen = u.trials.Draw(scratch.chosen[:0], rng, true)
		if n := len(scratch.chosen); n < size || n > size && u.lambda != nil {
			continue
		}
		items, err := u.items(scratch)
		if err != nil || len(items) == size {
			return items, err
		}
	}
	return nil, ctx.Err()
}

// band returns the band of a size. Bands are laid from the smallest size up, so
// they do not depend on the order in which sizes are asked for.
func (s *sampler) band(ctx context.Context, size int) (band, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	b := band{last: s.table.Largest(), scale: 1}
	for _, b = range s.bands {
		if size <= b.last {
			return b, nil
		}
	}
	e := dense.NewEngine(1)
	defer e.Close()
	p := polynomial(e, s.form)
	for b.last < size {
		first := b.last + 1
		for s.sizes[first] == 0 {
			first++
		}
		scale, deviation, err := p.Radius(ctx, first, b.scale)
		if err != nil {
			return band{}, err
		}
		b = band{first + int(bandWidth*deviation), scale, sync.OnceValues(func() (*fullDPP, error) { return s.form.fullDPP(scale) })}
		s.bands = append(s.bands, b)
	}
	return b, nil
}
