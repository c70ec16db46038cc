package kernel

import "github.com/dppfit/dppfit/subset"

// Value returns a loss at k, without its derivative.
func Value(loss Loss, k Kernel) (float64, error) {
	work := NewWorkspace(0)
	defer work.Close()
	return work.Value(loss, k)
}

// Value is the function Value on this workspace.
func (w *Workspace) Value(loss Loss, k Kernel) (float64, error) {
	return loss.Evaluate(k, NewGradient(blank{k, w}))
}

// blank is a tape that gives values and records nothing.
type blank struct {
	k    Kernel
	work *Workspace
}

func (b blank) AddLogMinors(t *subset.Table, _ float64) float64 {
	minors := make([]float64, t.Len())
	b.work.LogMinors(minors, b.k, t)
	return weightedSum(t.Weights(), minors)
}

func (b blank) AddLogElementary(weights []float64, _ float64) float64 {
	logE := make([]float64, len(weights))
	b.k.LogElementary(logE)
	return weightedSum(weights, logE)
}

func (b blank) AddLogDetPlusI(float64) float64 { return b.k.LogDetPlusI() }
func (blank) AddEntry(_, _ int, _ float64)     {}
func (blank) AddTheta(int, float64)            {}

// weightedSum leaves out the terms of weight zero, which may be infinite.
func weightedSum(weights, values []float64) (sum float64) {
	for i, w := range weights {
		if w != 0 {
			sum += w * values[i]
		}
	}
	return sum
}
