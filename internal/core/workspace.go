package core

import (
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/subset"
)

// maxPlans bounds the cache against a loss that builds a new table at each call.
const maxPlans = 16

// A Workspace holds the threads, scratch space and plans that repeated
// evaluations share. One goroutine uses it at a time.
type Workspace struct {
	Engine     *dense.Engine
	Recurrence elementary.Recurrence
	Places     []int32 // scratch for one subset

	block []int32 // the dense block that the plans are for
	plans map[*subset.Rows]*dense.Minors
}

// NewWorkspace returns a Workspace on that many threads, or on all for 0.
func NewWorkspace(threads int) *Workspace {
	return &Workspace{Engine: dense.NewEngine(threads), plans: map[*subset.Rows]*dense.Minors{}}
}

// Close stops the threads.
func (w *Workspace) Close() { w.Engine.Close() }

// LogMinors is k.LogMinors, on this workspace if the kernel has a use for one.
func (w *Workspace) LogMinors(dst []float64, k Kernel, t *subset.Table) {
	if k, ok := k.(interface {
		LogMinorsOn(*Workspace, []float64, *subset.Table)
	}); ok {
		k.LogMinorsOn(w, dst, t)
		return
	}
	k.LogMinors(dst, t)
}

// Plan returns the plan for the parts of the subsets that lie in a dense block.
// It calls build only for one that it does not remember.
func (w *Workspace) Plan(block []int32, rows *subset.Rows, build func() *dense.Minors) *dense.Minors {
	if !slices.Equal(w.block, block) {
		w.block = block
		clear(w.plans)
	}
	if plan, ok := w.plans[rows]; ok {
		return plan
	}
	if len(w.plans) == maxPlans {
		clear(w.plans)
	}
	w.plans[rows] = build()
	return w.plans[rows]
}
