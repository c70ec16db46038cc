package model

import (
	"context"
	"iter"
	"slices"

	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/internal/parallel"
)

// Sample returns the labels of one exact draw, with the given items among them.
// It is the first that Samples gives for the seed.
func (d *Distribution) Sample(ctx context.Context, seed uint64) ([]string, error) {
	items, err := d.draw(ctx, nil, new(infer.Scratch), seed, 0)
	if err != nil {
		return nil, err
	}
	return d.model.Catalogue.Labels(items), nil
}

// Samples streams exact draws, each as the labels of its items in the order of
// the catalogue. An error ends the stream. A draw depends on the seed and on its
// place in the stream, and not on the count or the number of threads.
func (d *Distribution) Samples(ctx context.Context, seed uint64, count int) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		for items, err := range d.Draws(ctx, seed, count) {
			if !yield(d.model.Catalogue.Labels(items), err) {
				return
			}
		}
	}
}

// A piece is the draws of one thread at one time, end to end.
type piece struct {
	items []int32
	ends  []int
	err   error
}

// Draws is Samples with the numbers of the items, in a slice that is valid until the next draw.
func (d *Distribution) Draws(ctx context.Context, seed uint64, count int) iter.Seq2[[]int32, error] {
	const (
		piecesEach = 8    // for each thread, so that they finish together
		pieceItems = 4096 // pieces grow to about so many items, so the first draws come at once
	)
	return func(yield func([]int32, error) bool) {
		pool := parallel.NewPool(d.model.Threads)
		defer pool.Close()
		pieces, scratch := make([]piece, piecesEach*pool.Threads()), make([]*infer.Scratch, pool.Threads())
		for done, each := 0, 1; done < count; {
			batch := min(count-done, each*len(pieces))
			used := pieces[:(batch+each-1)/each]
			pool.Run(len(used), parallel.Func(func(at, worker int) {
				if scratch[worker] == nil {
					scratch[worker] = new(infer.Scratch)
				}
				p := piece{used[at].items[:0], used[at].ends[:0], ctx.Err()}
				for n := at * each; n < min((at+1)*each, batch) && p.err == nil; n++ {
					p.items, p.err = d.draw(ctx, p.items, scratch[worker], seed, uint64(done+n))
					if p.err == nil {
						p.ends = append(p.ends, len(p.items))
					}
				}
				used[at] = p
			}))
			for _, p := range used {
				more := p.emit(yield)
				if !more {
					return
				}
			}
			done += batch
			if len(used[0].items)+each < pieceItems/2 {
				each *= 2
			}
		}
	}
}

// emit yields the draws and any error, and reports whether the stream goes on.
func (p piece) emit(yield func([]int32, error) bool) bool {
	start := 0
	for _, end := range p.ends {
		if !yield(p.items[start:end:end], nil) {
			return false
		}
		start = end
	}
	if p.err != nil {
		yield(nil, p.err)
	}
	return p.err == nil
}

// draw appends the items of the draw with that number to dst.
func (d *Distribution) draw(ctx context.Context, dst []int32, scratch *infer.Scratch, seed, number uint64) ([]int32, error) {
	scratch.Seed(seed, number)
	items, err := d.law.Draw(ctx, scratch)
	start := len(dst)
	dst = append(append(dst, items...), d.where.Given...)
	if len(d.where.Given) > 0 {
		slices.Sort(dst[start:])
	}
	return dst, err
}
