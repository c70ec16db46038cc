package infer

import (
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
)

const (
	// maxLinked is the most interacting items in one minor, which then takes 100 MB.
	maxLinked = 5000
	// MaxItems is the most items, of which a completion holds several numbers each: the edges of 5,793 nodes.
	MaxItems = 1 << 24
)

// roundingShare returns the share of an item's error scale under which what is left of
// L_ii, once some other items are projected out, is only rounding. The error
// scale is L_ii + Σ_a C_ia² L_aa/C_aa², since a small pivot magnifies earlier errors.
func roundingShare(others int) float64 { return 0x1p-49 * float64(others+1) }

// A view reads a kernel by its entries, and knows which items are independent.
type view struct {
	core.Kernel
	spectral   core.Decomposed // nil if any item may interact
	diagonal   []float64
	linkedRank int // the rank of the interacting items
}

func newView(k core.Kernel) (*view, error) {
	if k.Len() > MaxItems {
		return nil, fmt.Errorf("%w to list its items: it has %d, and the limit is %d", ErrTooLarge, k.Len(), MaxItems)
	}
	v := &view{Kernel: k, diagonal: make([]float64, k.Len()), linkedRank: k.Rank()}
	v.spectral, _ = k.(core.Decomposed)
	for i := range v.diagonal {
		v.diagonal[i] = k.At(i, i)
		if v.diagonal[i] > 0 && !v.isLinked(int32(i)) {
			v.linkedRank--
		}
	}
	return v, nil
}

func (v *view) isLinked(item int32) bool {
	return v.spectral == nil || v.spectral.Slot(int(item)) >= 0
}

// row sets dst to the entries between an interacting item and others, which are in increasing order.
func (v *view) row(dst []float64, item int32, others []int32) {
	if v.spectral == nil {
		for t, j := range others {
			dst[t] = v.At(int(item), int(j))
		}
		return
	}
	blockRow(dst, v.spectral, item, others)
}

func blockRow(dst []float64, k core.Decomposed, item int32, others []int32) {
	entries := k.Entries().Row(k.Slot(int(item)))
	if slices.Equal(k.Block(), others) {
		copy(dst, entries)
		return
	}
	for t, j := range others {
		dst[t] = 0
		if slot := k.Slot(int(j)); slot >= 0 {
			dst[t] = entries[slot]
		}
	}
}

// A factor is a minor L_A, with the Cholesky factor C of its interacting items.
type factor struct {
	linked []int32
	c      []float64 // the rows of C, end to end
	logDet float64   // of all of A
}

func (f *factor) row(a int) []float64 { return f.c[a*(a+1)/2:][:a+1] }

// gain returns L_aa/C_aa², by which a pivot magnifies rounding.
func (f *factor) gain(v *view, a int) float64 {
	root := f.row(a)[a]
	return v.diagonal[f.linked[a]] / root / root
}

func (f *factor) clone() *factor {
	return &factor{slices.Clone(f.linked), slices.Clone(f.c), f.logDet}
}

// reset makes f the minor of some distinct items.
func (f *factor) reset(v *view, items []int32) error {
	*f = factor{linked: f.linked[:0], c: f.c[:0]}
	linked := 0
	for _, i := range items {
		if v.isLinked(i) {
			linked++
		}
	}
	if err := checkLinked(linked); err != nil {
		return err
	}
	for _, i := range items {
		if err := f.add(v, i); err != nil {
			return err
		}
	}
	return nil
}

func checkLinked(count int) error {
	if count > maxLinked {
		return fmt.Errorf("a subset of more than %d interacting items is past the limit", maxLinked)
	}
	return nil
}

// add grows the minor by a new item. After an error, f is of no more use.
func (f *factor) add(v *view, item int32) error {
	pivot, k := v.diagonal[item], len(f.linked)
	if v.isLinked(item) {
		if err := checkLinked(k + 1); err != nil {
			return err
		}
		f.c = slices.Grow(f.c, k+1)[:len(f.c)+k+1]
		row, errorScale := f.row(k), pivot
		for a, other := range f.linked {
			c := f.row(a)
			row[a] = (v.At(int(item), int(other)) - dot(c[:a], row[:a])) / c[a]
			errorScale += row[a] * row[a] * f.gain(v, a)
		}
		pivot -= dot(row[:k], row[:k])
		if k == v.linkedRank || pivot <= roundingShare(k)*errorScale {
			return ErrImpossible
		}
		row[k], f.linked = math.Sqrt(pivot), append(f.linked, item)
	}
	if pivot == 0 {
		return ErrImpossible
	}
	f.logDet += math.Log(pivot)
	return nil
}

// inverseAt returns (L_A⁻¹)_aa, given scratch for a column.
func (f *factor) inverseAt(a int, scratch []float64) float64 {
	x := scratch[a:len(f.linked)] // column a of C⁻¹, from the diagonal down
	x[0] = 1 / f.row(a)[a]
	for b := 1; b < len(x); b++ {
		row := f.row(a + b)[a:]
		x[b] = -dot(row[:b], x[:b]) / row[b]
	}
	return dot(x, x)
}

// forward overwrites y with C⁻¹y. It skips the zeros of C, of which a network has many.
func (f *factor) forward(y dense.Matrix) {
	for a := range f.linked {
		c := f.row(a)
		for b, cb := range c[:a] {
			if cb != 0 {
				dense.Axpy(-cb, y.Row(b), y.Row(a))
			}
		}
		dense.Scale(1/c[a], y.Row(a))
	}
}

// backward overwrites y with C⁻ᵀy.
func (f *factor) backward(y dense.Matrix) {
	for a := range slices.Backward(f.linked) {
		c := f.row(a)
		dense.Scale(1/c[a], y.Row(a))
		for b, cb := range c[:a] {
			if cb != 0 {
				dense.Axpy(-cb, y.Row(a), y.Row(b))
			}
		}
	}
}

// Holds reports whether an item is among some that are in increasing order.
func Holds(items []int32, item int32) bool {
	_, found := slices.BinarySearch(items, item)
	return found
}

// Complement returns the other items of a catalogue of n.
func Complement(items []int32, n int) []int32 {
	others := make([]int32, 0, n-len(items))
	for i := range int32(n) {
		if len(items) > 0 && items[0] == i {
			items = items[1:]
		} else {
			others = append(others, i)
		}
	}
	return others
}

// shortVector is the length up to which a loop beats the call of a vector kernel.
const shortVector = 16

// dot is dense.Dot, without the cost of a call on short vectors.
func dot(x, y []float64) (sum float64) {
	if len(x) > shortVector {
		return dense.Dot(x, y)
	}
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}
