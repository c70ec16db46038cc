package pooled

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"sync"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/internal/infer"
)

// A sampler keeps what the draws of one distribution share.
type sampler struct {
	once sync.Once
	sums []float64 // the running sum of the chances of each member, segment and size

	mutex    sync.Mutex
	products map[productKey]*product
	kept     int // numbers, in those
}

// A productKey names the product of a segment's factors, up to a degree.
type productKey struct{ member, segment, degrees int }

const (
	// mostKept is 256 MB of products. Past it they are made for each draw.
	mostKept = 32 << 20
	// fewestDegrees serve most draws. A product for a larger one has twice as many, up to the end of its band.
	fewestDegrees = 16
)

// A drawer is the scratch space of one thread.
type drawer struct {
	*worker
	rng     *rand.Rand
	order   []int32
	items   []int32
	weights []float64
	pending []share
}

// A share is a number of items that one factor must give.
type share struct{ factor, items int }

// Draw implements infer.Distribution. It draws the member, the segment and the size,
// shares that size among the factors, and then does the same within each bundle.
func (d *distribution) Draw(ctx context.Context, s *infer.Scratch) ([]int32, error) {
	r, ok := s.Own.(*drawer)
	if !ok {
		r = &drawer{worker: newTeam(nil).workers[0]}
		s.Own = r
	}
	d.sampler.once.Do(d.sumChances)
	sums := d.sampler.sums
	at, j := elementary.Search(sums, s.Rand.Float64()*sums[len(sums)-1]), 0
	for ; at >= len(d.parts[j].chances.Data); j++ {
		at -= len(d.parts[j].chances.Data)
	}
	part := d.parts[j]
	segment, size := at/part.chances.Cols, at%part.chances.Cols
	r.rng, r.order, r.items = s.Rand, part.order, r.items[:0]
	r.draw(part.generator, d.product(j, segment, size), segment, size)
	return r.items, context.Cause(ctx)
}

func (d *distribution) sumChances() {
	s := &d.sampler
	s.sums, s.products = []float64{0}, map[productKey]*product{}
	for _, part := range d.parts {
		for _, chance := range part.chances.Data {
			s.sums = append(s.sums, s.sums[len(s.sums)-1]+part.share*chance)
		}
	}
}

func (d *distribution) product(member, segment, size int) *product {
	low, high := band(size, max(fewestDegrees, 1<<bits.Len(uint(size))))
	s, key := &d.sampler, productKey{member, segment, high}
	s.mutex.Lock()
	p := s.products[key]
	s.mutex.Unlock()
	if p != nil {
		return p
	}
	p, g := new(product), d.parts[member].generator
	p.multiply(g.coefficients.Row(segment), g.starts, low, high)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.kept < mostKept {
		s.products[key], s.kept = p, s.kept+len(p.buffer)+len(p.laws)
	}
	return p
}

// draw adds so many of a node's items in one of its states, given the product of its factors.
func (r *drawer) draw(g *generator, p *product, state, size int) {
	first := len(r.pending)
	for f := p.factors() - 1; size > 0; f-- {
		law, before := p.factor(p.laws, f), p.prefix(f)
		u := r.rng.Float64()*p.prefix(f + 1)[size] - law[0]*before[size]
		items := 0
		for d := 1; u >= 0 && d < min(len(law), size+1); d++ {
			if weight := law[d] * before[size-d]; weight > 0 {
				u, items = u-weight, d
			}
		}
		if items > 0 {
			r.pending, size = append(r.pending, share{f, items}), size-items
		}
	}
	// The product may be the worker's, which the bundles use next.
	for at := len(r.pending) - 1; at >= first; at-- {
		switch s := r.pending[at]; {
		case s.factor < len(g.node.blocks):
			r.drawBlock(g, s, state)
		case s.factor < g.ownFactors():
			r.drawRun(g, s, state)
		default:
			r.drawBundle(g.bundles[s.factor-g.ownFactors()], s.items, state)
		}
	}
	r.pending = r.pending[:first]
}

func (r *drawer) drawBundle(g *generator, size, state int) {
	r.weights = resized(r.weights, g.node.states())
	for z := range r.weights {
		r.weights[z] = g.node.mix.At(z, state) * g.whole.At(z, size)
	}
	level := r.pick()
	low, high := band(size, size+1)
	r.product.multiply(g.coefficients.Row(level), g.starts, low, high)
	r.draw(g, &r.product, level, size)
}

func (r *drawer) drawBlock(g *generator, s share, state int) {
	b := g.node.blocks[s.factor]
	r.terms(g, s.factor, state, 1)
	r.weights = resized(r.weights, len(b.minors))
	clear(r.weights)
	g.eachAllowed(b, func(part, degree int) {
		if degree == s.items {
			r.weights[part] = b.minors[part] * r.parts.At(part, 0)
		}
	})
	for part := uint(r.pick()); part != 0; part &= part - 1 {
		if i := b.first + bits.TrailingZeros(part); g.mark(i) == free {
			r.items = append(r.items, r.order[g.node.first+i])
		}
	}
}

func (r *drawer) drawRun(g *generator, s share, state int) {
	first, items := g.pieces[s.factor], g.pieces[s.factor+1]-g.pieces[s.factor]
	r.terms(g, s.factor, state, 1)
	for i := items - 1; s.items > 0; i-- {
		without, either := r.beginning(i, items).At(s.items, 0), r.beginning(i+1, items).At(s.items, 0)
		if g.mark(first+i) == free && r.rng.Float64()*either >= without {
			r.items = append(r.items, r.order[g.node.first+first+i])
			s.items--
		}
	}
}

// pick returns an index, with a chance in proportion to its weight.
func (r *drawer) pick() (index int) {
	u := r.rng.Float64() * dense.Sum(r.weights)
	for i, w := range r.weights {
		if w > 0 && u >= 0 {
			u, index = u-w, i
		}
	}
	return index
}
