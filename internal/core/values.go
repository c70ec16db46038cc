package core

import "github.com/dppfit/dppfit/subset"

// Values is a tape that gives a loss the values that it asks for, and records no derivative.
type Values struct {
	Kernel Kernel
	Work   *Workspace
}

// AddLogMinors implements kernel.Tape.
func (v Values) AddLogMinors(t *subset.Table, _ float64) float64 {
	minors := make([]float64, t.Len())
	v.Work.LogMinors(minors, v.Kernel, t)
	return WeightedSum(t.Weights(), minors)
}

// AddLogElementary implements kernel.Tape.
func (v Values) AddLogElementary(weights []float64, _ float64) float64 {
	logE := make([]float64, len(weights))
	v.Kernel.LogElementary(logE)
	return WeightedSum(weights, logE)
}

// AddLogDetPlusI implements kernel.Tape.
func (v Values) AddLogDetPlusI(float64) float64 { return v.Kernel.LogDetPlusI() }

// AddEntry implements kernel.Tape.
func (Values) AddEntry(_, _ int, _ float64) {}

// AddTheta serves a loss that reads the eigenvalues.
func (Values) AddTheta(int, float64) {}
