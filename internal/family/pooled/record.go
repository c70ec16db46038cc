package pooled

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
)

// The arrays of a record. Each holds the numbers of all the members in turn, and
// within one those of its nodes, parents first. docs/files.md has the layout.
const (
	sharesArray       = "shares"
	shapeArray        = "shape"
	orderArray        = "order"
	weightsArray      = "weights"
	oddsArray         = "odds"
	levelsArray       = "levels"
	similaritiesArray = "similarities"
)

// Records implements family.Params.
func (p *Pool) Records() []family.Record {
	arrays := map[string][]float64{sharesArray: p.shares}
	put := func(name string, m dense.Matrix) {
		for i := range m.Rows {
			arrays[name] = append(arrays[name], m.Row(i)...)
		}
	}
	count := func(name string, counts ...int) {
		for _, n := range counts {
			arrays[name] = append(arrays[name], float64(n))
		}
	}
	for _, m := range p.members {
		count(shapeArray, m.weights.Rows, m.anchors)
		put(weightsArray, m.weights)
		for _, i := range m.order {
			count(orderArray, int(i))
		}
		m.root.walk(func(n *node) {
			count(shapeArray, n.states(), n.own(), len(n.blocks), len(n.bundles))
			put(oddsArray, n.odds)
			put(levelsArray, n.levels)
			for _, b := range n.blocks {
				count(shapeArray, b.len())
				put(similaritiesArray, b.similarity)
			}
		})
	}
	return []family.Record{{Family: stored, Weight: 1, Arrays: arrays}}
}

const (
	// A file may nest bundles maxDepth deep, with maxBundled items in one, and a node may have maxStates.
	// A fit stays far below them all.
	maxDepth, maxBundled, maxStates = 4, 256, 4096
	// sumSlack is how far rounding may take a sum of chances, or a similarity, from its due.
	sumSlack = 1e-9
)

// Decode implements family.Family.
func (Family) Decode(r family.Record) (family.Params, error) {
	d := decoder{arrays: maps.Clone(r.Arrays)}
	members := len(d.arrays[sharesArray])
	if members == 0 || len(d.arrays[orderArray]) < members {
		return nil, errors.New("the pool has no members, or no items")
	}
	items := len(d.arrays[orderArray]) / members
	p := &Pool{shares: d.chances(sharesArray, members, 1, true).Flat()}
	for d.err == nil && len(p.members) < members {
		p.members = append(p.members, d.member(items))
	}
	for _, name := range []string{shapeArray, orderArray, weightsArray, oddsArray, levelsArray, similaritiesArray} {
		d.check(len(d.arrays[name]) == 0, name)
	}
	if d.err != nil {
		return nil, d.err
	}
	return p, nil
}

// A decoder takes numbers from the fronts of the arrays. After an error, what it returns is empty.
type decoder struct {
	arrays map[string][]float64
	err    error
}

func (d *decoder) check(ok bool, array string) bool {
	if !ok && d.err == nil {
		d.err = fmt.Errorf("the pool's array %q is not valid", array)
	}
	return d.err == nil
}

func (d *decoder) matrix(array string, rows, cols int) dense.Matrix {
	if !d.check(rows*cols <= len(d.arrays[array]), array) {
		return dense.Matrix{}
	}
	m := dense.New(rows, cols)
	m.CopyFrom(dense.FromSlice(rows, cols, d.arrays[array]))
	d.arrays[array] = d.arrays[array][rows*cols:]
	return m
}

func (d *decoder) count(array string, least, most int) int {
	if !d.check(len(d.arrays[array]) > 0, array) {
		return 0
	}
	v := d.arrays[array][0]
	d.arrays[array] = d.arrays[array][1:]
	if !d.check(v == math.Trunc(v) && v >= float64(least) && v <= float64(most), array) {
		return 0
	}
	return int(v)
}

// chances reads a matrix of positive numbers whose columns, or else rows, add up to 1.
func (d *decoder) chances(array string, rows, cols int, columns bool) dense.Matrix {
	m := d.matrix(array, rows, cols)
	sums := make([]float64, m.Cols)
	isOne := func(sum float64) bool { return math.Abs(sum-1) < sumSlack }
	for i := range m.Rows {
		d.check(floats.Min(m.Row(i)) > 0 && (columns || isOne(dense.Sum(m.Row(i)))), array)
		dense.Axpy(1, m.Row(i), sums)
	}
	for _, sum := range sums {
		d.check(!columns || isOne(sum), array)
	}
	return m
}

func (d *decoder) member(items int) *member {
	sizes, anchors := d.count(shapeArray, 1, math.MaxInt32), d.count(shapeArray, 0, items)
	order := make([]int32, items)
	for place := range order {
		order[place] = int32(d.count(orderArray, 0, items-1))
	}
	d.check(len(slices.Compact(slices.Sorted(slices.Values(order)))) == items, orderArray)
	root := d.node(0, items, 0, 0)
	weights := d.chances(weightsArray, sizes, root.states(), false)
	if !d.check(root.end == items, shapeArray) {
		return nil
	}
	m := newMember(order, root, weights)
	m.anchors = anchors
	return m
}

func isCorrelation(m dense.Matrix) bool {
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if math.Abs(v-m.At(j, i)) > sumSlack || i == j && math.Abs(v-1) > sumSlack {
				return false
			}
		}
	}
	return true
}

// node reads a node whose places lie from first up to at most end.
func (d *decoder) node(first, end, parentStates, depth int) *node {
	states, own := d.count(shapeArray, 1, maxStates), d.count(shapeArray, 0, end-first)
	blocks, bundles := d.count(shapeArray, 0, own), d.count(shapeArray, 0, end-first-own)
	n := &node{first: first, end: first + own, odds: d.matrix(oddsArray, own, states)}
	for i := range n.own() {
		d.check(floats.Min(n.odds.Row(i)) >= leastOdds && floats.Max(n.odds.Row(i)) <= 1/leastOdds, oddsArray)
	}
	if depth > 0 {
		n.levels = d.chances(levelsArray, states, parentStates, true)
	}
	for inBlocks := 0; d.err == nil && len(n.blocks) < blocks; {
		size := d.count(shapeArray, 2, min(maxBlock, own-inBlocks))
		b := newBlock(inBlocks, d.matrix(similaritiesArray, size, size))
		d.check(b.definite() && isCorrelation(b.similarity), similaritiesArray)
		n.blocks, inBlocks = append(n.blocks, b), inBlocks+size
	}
	for d.check(depth < maxDepth || bundles == 0, shapeArray) && len(n.bundles) < bundles {
		b := d.node(n.end, min(end, n.end+maxBundled), states, depth+1)
		d.check(b.end > b.first, shapeArray)
		n.bundles, n.end = append(n.bundles, b), b.end
	}
	return n
}
