package kernel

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
	Engine *dense.Engine

	recurrence elementary.Recurrence
	places     []int32 // one subset's, in the block
	block      []int32 // the dense block that the plans are for
	plans      map[*subset.Rows]*dense.Minors
}

// NewWorkspace returns a Workspace on that many threads, or on all for 0.
func NewWorkspace(threads int) *Workspace {
	return &Workspace{Engine: dense.NewEngine(threads), plans: map[*subset.Rows]*dense.Minors{}}
}

// Close stops the threads.
func (w *Workspace) Close() { w.Engine.Close() }

// LogMinors is k.LogMinors on this workspace, which remembers the table's plan.
func (w *Workspace) LogMinors(dst []float64, k Kernel, t *subset.Table) {
	switch k := k.(type) {
	case *Spectral:
		k.logMinors(w, dst, t)
	case Structured:
		structuredMinors(w.Engine, dst, k, t)
	default:
		k.LogMinors(dst, t)
	}
}

// plan returns the plan for the parts of the subsets that lie in k's block.
func (w *Workspace) plan(k *Spectral, rows *subset.Rows) *dense.Minors {
	if !slices.Equal(w.block, k.block) {
		w.block = k.block
		clear(w.plans)
	}
	if plan, ok := w.plans[rows]; ok {
		return plan
	}
	if len(w.plans) == maxPlans {
		clear(w.plans)
	}
	w.plans[rows] = dense.NewMinors(len(k.block), rows.Len(), k.inBlock(rows))
	return w.plans[rows]
}
