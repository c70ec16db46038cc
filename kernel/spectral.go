package kernel

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/subset"
)

// Spectral is the kernel L = U diag(exp θ) Uᵀ, with U the identity outside a
// dense block of interacting items. Each other item is independent: it is one
// more eigenvalue, with a unit eigenvector. A diagonal kernel has an empty block.
type Spectral struct {
	block  []int32 // the interacting items, in increasing order
	slot   []int32 // each item's place in the block, or −1
	theta  []float64
	lambda []float64
	u      dense.Matrix // column a has the eigenvalue lambda[block[a]]
	l      dense.Matrix // the block's entries; only the lower triangle is kept up while on a tape
	work   *Workspace   // set while on a tape
}

// NewDiagonal returns the kernel of independent items with L_ii = diagonal[i].
func NewDiagonal(diagonal []float64) *Spectral {
	k := layOut(len(diagonal), nil)
	k.setLambda(diagonal)
	return k
}

// layOut returns a kernel with its block in place and no values.
func layOut(n int, block []int32) *Spectral {
	k := &Spectral{block: block, slot: make([]int32, n)}
	for i := range k.slot {
		k.slot[i] = -1
	}
	for a, i := range block {
		k.slot[i] = int32(a)
	}
	return k
}

func (k *Spectral) setLambda(lambda []float64) {
	k.lambda, k.theta = slices.Clone(lambda), make([]float64, len(lambda))
	for i, l := range lambda {
		k.theta[i] = math.Log(l)
	}
}

// Len implements Kernel.
func (k *Spectral) Len() int { return len(k.slot) }

// At implements Kernel.
func (k *Spectral) At(i, j int) float64 {
	a, b := int(k.slot[i]), int(k.slot[j])
	switch {
	case a >= 0 && b >= 0:
		return k.l.At(max(a, b), min(a, b))
	case i == j:
		return k.lambda[i]
	}
	return 0
}

// Block returns the interacting items, in increasing order.
func (k *Spectral) Block() []int32 { return k.block }

// Slot returns the place of an item in the block, or −1 if it is independent.
func (k *Spectral) Slot(item int) int { return int(k.slot[item]) }

// Theta implements Spectrum. An independent item's θ is at its own index, and
// the block's are at the indices of the block's items.
func (k *Spectral) Theta() []float64 { return k.theta }

// Lambda returns the eigenvalues, placed as in Theta.
func (k *Spectral) Lambda() []float64 { return k.lambda }

// Vectors returns the block's eigenvectors as columns, without copying them.
// Column a has the eigenvalue Lambda()[Block()[a]].
func (k *Spectral) Vectors() dense.Matrix { return k.u }

// Entries returns the block of L, without copying it. A loss should use At.
func (k *Spectral) Entries() dense.Matrix { return k.l }

// Rank implements Kernel.
func (k *Spectral) Rank() int {
	rank := 0
	for _, l := range k.lambda {
		if l > 0 {
			rank++
		}
	}
	return rank
}

// blockRank returns the rank of the dense block.
func (k *Spectral) blockRank() int {
	rank := 0
	for _, i := range k.block {
		if k.lambda[i] > 0 {
			rank++
		}
	}
	return rank
}

// LogMinors implements Kernel.
func (k *Spectral) LogMinors(dst []float64, t *subset.Table) {
	work := k.work
	if work == nil {
		work = NewWorkspace(0)
		defer work.Close()
	}
	k.logMinors(work, dst, t)
}

func (k *Spectral) logMinors(work *Workspace, dst []float64, t *subset.Table) {
	if len(k.block) == 0 {
		clear(dst)
	} else {
		work.Engine.LogDets(work.plan(k, t.Rows), k.l, dst)
	}
	rank := k.blockRank()
	if rank == k.Len() && !slices.Contains(dst, math.Inf(-1)) {
		return
	}
	inside := work.places
	for r := range t.Len() {
		var outside float64
		inside = inside[:0]
		for _, i := range t.At(r) {
			if a := k.slot[i]; a < 0 {
				outside += k.theta[i]
			} else {
				inside = append(inside, a)
			}
		}
		if len(inside) > rank { // rounding can leave such a minor a tiny positive pivot
			dst[r] = math.Inf(-1)
		} else if math.IsInf(dst[r], -1) {
			dst[r] = work.Engine.PivotedLogDet(k.l, inside)
		}
		dst[r] += outside
	}
	work.places = inside
}

// inBlock returns each subset's interacting items, by their places in the block.
func (k *Spectral) inBlock(rows *subset.Rows) func(r int) []int32 {
	if len(k.block) == k.Len() {
		return rows.At
	}
	var places []int32
	starts := make([]int, rows.Len()+1)
	for r := range rows.Len() {
		for _, i := range rows.At(r) {
			if a := k.slot[i]; a >= 0 {
				places = append(places, a)
			}
		}
		starts[r+1] = len(places)
	}
	return func(r int) []int32 { return places[starts[r]:starts[r+1]] }
}

// LogDetPlusI implements Kernel.
func (k *Spectral) LogDetPlusI() float64 {
	var sum float64
	for _, l := range k.lambda {
		sum += math.Log1p(l)
	}
	return sum
}

// LogElementary implements Kernel.
func (k *Spectral) LogElementary(dst []float64) {
	if k.work != nil {
		k.work.recurrence.Log(dst, k.lambda)
	} else {
		new(elementary.Recurrence).Log(dst, k.lambda)
	}
}

// Scaled implements Kernel.
func (k *Spectral) Scaled(c float64) Kernel {
	s := k.clone()
	dense.Scale(c, s.lambda)
	s.setLambda(s.lambda)
	for a := range s.block {
		dense.Scale(c, s.l.Row(a))
	}
	return s
}

// Flipped returns DLD, where D has the signs, each ±1, for the items of the block.
func (k *Spectral) Flipped(signs []float64) *Spectral {
	f := k.clone()
	for a, sign := range signs {
		dense.Scale(sign, f.u.Row(a))
		dense.Scale(sign, f.l.Row(a))
		dense.MulTo(f.l.Row(a), f.l.Row(a), signs)
	}
	return f
}

// clone returns a copy that is on no tape.
func (k *Spectral) clone() *Spectral {
	return &Spectral{
		block: k.block, slot: k.slot,
		theta: slices.Clone(k.theta), lambda: slices.Clone(k.lambda),
		u: k.u.Clone(), l: k.l.Clone(),
	}
}
