// Package spectral holds the kernel that is written by its eigenvalues and eigenvectors.
package spectral

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/subset"
)

// Kernel is the kernel L = U diag(exp θ) Uᵀ, with U the identity outside a
// dense block of interacting items. Each other item is independent: it is one
// more eigenvalue, with a unit eigenvector. A diagonal kernel has an empty block.
type Kernel struct {
	block  []int32 // the interacting items, in increasing order
	slot   []int32 // each item's place in the block, or −1
	theta  []float64
	lambda []float64
	u      dense.Matrix    // column a has the eigenvalue lambda[block[a]]
	l      dense.Matrix    // the block's entries; only the lower triangle is kept up while on a tape
	work   *core.Workspace // set while on a tape
}

// NewDiagonal returns the kernel of independent items with L_ii = diagonal[i].
func NewDiagonal(diagonal []float64) *Kernel {
	k := layOut(len(diagonal), nil)
	k.setLambda(diagonal)
	return k
}

// layOut returns a kernel with its block in place and no values.
func layOut(n int, block []int32) *Kernel {
	k := &Kernel{block: block, slot: make([]int32, n)}
	for i := range k.slot {
		k.slot[i] = -1
	}
	for a, i := range block {
		k.slot[i] = int32(a)
	}
	return k
}

func (k *Kernel) setLambda(lambda []float64) {
	k.lambda, k.theta = slices.Clone(lambda), make([]float64, len(lambda))
	for i, l := range lambda {
		k.theta[i] = math.Log(l)
	}
}

// Len implements core.Kernel.
func (k *Kernel) Len() int { return len(k.slot) }

// At implements core.Kernel.
func (k *Kernel) At(i, j int) float64 {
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
func (k *Kernel) Block() []int32 { return k.block }

// Slot returns the place of an item in the block, or −1 if it is independent.
func (k *Kernel) Slot(item int) int { return int(k.slot[item]) }

// Theta implements Spectrum. An independent item's θ is at its own index, and
// the block's are at the indices of the block's items.
func (k *Kernel) Theta() []float64 { return k.theta }

// Lambda returns the eigenvalues, placed as in Theta.
func (k *Kernel) Lambda() []float64 { return k.lambda }

// Vectors returns the block's eigenvectors as columns, without copying them.
// Column a has the eigenvalue Lambda()[Block()[a]].
func (k *Kernel) Vectors() dense.Matrix { return k.u }

// Entries returns the block of L, without copying it. A loss should use At.
func (k *Kernel) Entries() dense.Matrix { return k.l }

// Rank implements core.Kernel.
func (k *Kernel) Rank() int {
	rank := 0
	for _, l := range k.lambda {
		if l > 0 {
			rank++
		}
	}
	return rank
}

// LargestShares returns, for each eigenvalue of the block, the largest share of any item's L_ii that it gives.
func (k *Kernel) LargestShares() []float64 {
	shares := make([]float64, len(k.block))
	for a := range k.block {
		unit := 1 / k.l.At(a, a)
		for b, u := range k.u.Row(a) {
			shares[b] = max(shares[b], u*u*unit)
		}
	}
	for b, i := range k.block {
		shares[b] *= k.lambda[i]
	}
	return shares
}

// blockRank returns the rank of the dense block.
func (k *Kernel) blockRank() int {
	rank := 0
	for _, i := range k.block {
		if k.lambda[i] > 0 {
			rank++
		}
	}
	return rank
}

// LogMinors implements core.Kernel.
func (k *Kernel) LogMinors(dst []float64, t *subset.Table) {
	work := k.work
	if work == nil {
		work = core.NewWorkspace(0)
		defer work.Close()
	}
	k.LogMinorsOn(work, dst, t)
}

// LogMinorsOn is LogMinors on a workspace, which remembers the table's plan.
func (k *Kernel) LogMinorsOn(work *core.Workspace, dst []float64, t *subset.Table) {
	core.MustMatch(k, t)
	if len(k.block) == 0 {
		k.sumThetas(dst, t)
		return
	}
	work.Engine.LogDets(k.plan(work, t.Rows), k.l, dst)
	rank := k.blockRank()
	if rank == k.Len() && !slices.Contains(dst, math.Inf(-1)) {
		return
	}
	inside := work.Places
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
	work.Places = inside
}

// sumThetas is LogMinors for independent items.
func (k *Kernel) sumThetas(dst []float64, t *subset.Table) {
	theta := k.theta
	for r := range t.Len() {
		var sum float64
		for _, i := range t.At(r) {
			sum += theta[i]
		}
		dst[r] = sum
	}
}

func (k *Kernel) plan(work *core.Workspace, rows *subset.Rows) *dense.Minors {
	return work.Plan(k.block, rows, func() *dense.Minors { return dense.NewMinors(len(k.block), rows.Len(), k.inBlock(rows)) })
}

// inBlock returns each subset's interacting items, by their places in the block. Each result lasts until the next.
func (k *Kernel) inBlock(rows *subset.Rows) func(r int) []int32 {
	if len(k.block) == k.Len() {
		return rows.At
	}
	var places []int32
	return func(r int) []int32 {
		places = places[:0]
		for _, i := range rows.At(r) {
			if a := k.slot[i]; a >= 0 {
				places = append(places, a)
			}
		}
		return places
	}
}

// LogDetPlusI implements core.Kernel.
func (k *Kernel) LogDetPlusI() float64 {
	var sum float64
	for _, l := range k.lambda {
		sum += math.Log1p(l)
	}
	return sum
}

// LogElementary implements core.Kernel.
func (k *Kernel) LogElementary(dst []float64) {
	if k.work != nil {
		k.work.Recurrence.Log(dst, k.lambda)
	} else {
		new(elementary.Recurrence).Log(dst, k.lambda)
	}
}

// Scaled implements core.Kernel.
func (k *Kernel) Scaled(c float64) core.Kernel {
	s := k.clone()
	dense.Scale(c, s.lambda)
	s.setLambda(s.lambda)
	for a := range s.block {
		dense.Scale(c, s.l.Row(a))
	}
	return s
}

// Flipped returns DLD, where D has the signs, each ±1, for the items of the block.
func (k *Kernel) Flipped(signs []float64) *Kernel {
	f := k.clone()
	for a, sign := range signs {
		dense.Scale(sign, f.u.Row(a))
		dense.Scale(sign, f.l.Row(a))
		dense.MulTo(f.l.Row(a), f.l.Row(a), signs)
	}
	return f
}

// clone returns a copy that is on no tape.
func (k *Kernel) clone() *Kernel {
	return &Kernel{
		block: k.block, slot: k.slot,
		theta: slices.Clone(k.theta), lambda: slices.Clone(k.lambda),
		u: k.u.Clone(), l: k.l.Clone(),
	}
}
