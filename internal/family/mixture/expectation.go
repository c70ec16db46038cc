package mixture

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/subset"
)

const (
	// Each piece of the E step has its own counts to clear and add up, which
	// subsetsPerItem subsets for each item repay.
	fewestPieces, mostPieces, subsetsPerItem = 2, 16, 16
	// The products of blockRows subsets stay in the first cache.
	blockRows = 32
	// Components are padded to a multiple of vectorWidth, since parts of vectors are slow.
	vectorWidth = 4
	// Products that add up to less than leastTotal may have underflowed, and are taken again as logarithms.
	leastTotal = 1e-280
	// The factors of safeItems items cannot underflow, since each is at least about leastQuality.
	safeItems = 16
)

// An expectation shares out subsets among diagonal components, in proportion to a factor
// for the size times one for each item. Its matrices have a column for each component.
type expectation struct {
	subsets    *subset.Table
	components int
	byItem     dense.Matrix // at most 1, so that a product only falls
	logBySize  dense.Matrix

	bySize  dense.Matrix // exp logBySize, with each row scaled to add up to 1
	logUnit []float64    // the logarithm of that scale
	blocks  []block
	pieces  []segmentCounts
}

// A block is some rows whose subsets have one size.
type block struct{ from, to, size int }

// segmentCounts is what the E step finds in a part of the subsets.
type segmentCounts struct {
	items, sizes  dense.Matrix
	logLikelihood float64

	products, totals, logs, factors []float64 // scratch for one block, with a spare row of products
}

func newExpectation(t *subset.Table, components int) *expectation {
	n, sizes, m := t.Catalogue().Len(), t.MaxSize()+1, (components+vectorWidth-1)/vectorWidth*vectorWidth
	e := &expectation{
		subsets: t, components: components, byItem: dense.New(n, m),
		logBySize: dense.New(sizes, components), bySize: dense.New(sizes, m), logUnit: make([]float64, sizes),
	}
	for from := 0; from < t.Len(); {
		size, to := len(t.At(from)), min(from+blockRows, t.Len())
		for len(t.At(to-1)) != size {
			to--
		}
		e.blocks, from = append(e.blocks, block{from, to, size}), to
	}
	pieces := max(fewestPieces, min(mostPieces, t.Len()/(subsetsPerItem*n)))
	for range 1 << (bits.Len(uint(pieces)) - 1) { // a power of two divides evenly among threads
		e.pieces = append(e.pieces, segmentCounts{
			items: dense.New(n, m), sizes: dense.New(sizes, m), products: make([]float64, (blockRows+1)*m),
			totals: make([]float64, blockRows), logs: make([]float64, blockRows), factors: make([]float64, blockRows),
		})
	}
	return e
}

// run leaves the expected counts in the first piece. It returns the weighted sum of the logarithms of the subsets' totals.
func (e *expectation) run(pool *parallel.Pool) float64 {
	for size := range e.logUnit {
		row := e.bySize.Row(size)[:e.components]
		copy(row, e.logBySize.Row(size))
		e.logUnit[size] = dense.Softmax(row)
	}
	pool.Run(len(e.pieces), e)
	all := &e.pieces[0]
	for _, piece := range e.pieces[1:] {
		dense.Axpy(1, piece.items.Data, all.items.Data)
		dense.Axpy(1, piece.sizes.Data, all.sizes.Data)
		all.logLikelihood += piece.logLikelihood
	}
	return all.logLikelihood
}

// Do shares out every len(pieces)-th block, which gives each piece the same mix of sizes.
func (e *expectation) Do(piece, _ int) {
	counts, m := e.pieces[piece], e.byItem.Cols
	counts.items.Zero()
	counts.sizes.Zero()
	spare := counts.products[blockRows*m:]
	var logLikelihood float64
	for at := piece; at < len(e.blocks); at += len(e.pieces) {
		b := e.blocks[at]
		rows, items, weights := b.to-b.from, e.subsets.Span(b.from, b.to), e.subsets.Weights()[b.from:b.to]
		products, totals, logs, factors := counts.products[:rows*m], counts.totals[:rows], counts.logs[:rows], counts.factors[:rows]
		dense.PrefetchRows(&counts.items, items)
		dense.ListProducts(products, totals, e.bySize.Row(b.size), e.byItem, items, b.size)
		dense.Log(logs, totals)
		for r, w := range weights {
			logTotal := logs[r] + e.logUnit[b.size]
			factors[r] = w / totals[r]
			if !(totals[r] > leastTotal && factors[r] < math.MaxFloat64) {
				logTotal, factors[r] = e.shareByLogarithms(products[r*m:][:m], spare, e.subsets.At(b.from+r)), w
			}
			logLikelihood += w * logTotal
		}
		dense.AddToLists(counts.items, counts.sizes.Row(b.size), items, b.size, factors, products)
	}
	e.pieces[piece].logLikelihood = logLikelihood
}

// shareByLogarithms sets each component's share of a subset, and returns the logarithm of its total.
func (e *expectation) shareByLogarithms(shares, product []float64, items []int32) float64 {
	own := shares[:e.components]
	copy(own, e.logBySize.Row(len(items)))
	for some := range slices.Chunk(items, safeItems) {
		copy(product, e.byItem.Row(int(some[0])))
		dense.MulRows(product, e.byItem, some[1:])
		dense.Log(product, product)
		dense.Axpy(1, product[:len(own)], own)
	}
	return dense.Softmax(own)
}
