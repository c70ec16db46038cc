package family

import (
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// A Component is one kernel of a mixture.
type Component struct {
	Kernel kernel.Kernel
	Weight float64   // w(c)
	BySize []float64 // w(c | k); Weight stands in past its end
}

// WeightAt returns w(c | size).
func (c Component) WeightAt(size int) float64 {
	if size < len(c.BySize) {
		return c.BySize[size]
	}
	return c.Weight
}

// Kernels are the parameters of one kernel, or of a mixture of several.
type Kernels []Component

// Mixture is the stored name of the family of several kernels.
const Mixture = "mixture"

// One returns the parameters of a single kernel.
func One(k kernel.Kernel) Kernels { return Kernels{{Kernel: k, Weight: 1}} }

// KernelOf returns the first kernel of parameters that are Kernels.
func KernelOf(p Params) kernel.Kernel { return p.(Kernels)[0].Kernel }

// Family implements Params.
func (ks Kernels) Family() string {
	if len(ks) > 1 {
		return Mixture
	}
	return ks[0].Kernel.Family()
}

// Records implements Params.
func (ks Kernels) Records() []Record {
	records := make([]Record, len(ks))
	for i, c := range ks {
		records[i] = Record{Family: c.Kernel.Family(), Weight: c.Weight, BySize: c.BySize, Arrays: c.Kernel.Arrays()}
	}
	return records
}

// Decode returns the component of a record, given the function that makes its kernel.
func Decode(r Record, fromArrays func(map[string][]float64) (kernel.Kernel, error)) (Params, error) {
	k, err := fromArrays(r.Arrays)
	if err != nil {
		return nil, err
	}
	return Kernels{{Kernel: k, Weight: r.Weight, BySize: r.BySize}}, nil
}

// LogLikelihood implements Params.
func (ks Kernels) LogLikelihood(work *core.Workspace, law likelihood.Law, d Data) float64 {
	t := Subsets(d)
	logP, _ := ks.Responsibilities(work, law, t)
	return core.WeightedSum(t.Weights(), logP) / t.Total()
}

// Responsibilities is the E step. It returns log P(A) for each row of a table
// and, by component and row, the probability that the component gave the subset.
// A single kernel has none of those.
func (ks Kernels) Responsibilities(work *core.Workspace, law likelihood.Law, t *subset.Table) (logP []float64, chances [][]float64) {
	for _, c := range ks {
		chances = append(chances, c.logTerms(work, law, t))
	}
	if len(ks) == 1 {
		return chances[0], nil
	}
	logP = make([]float64, t.Len())
	row := make([]float64, len(ks))
	for r := range logP {
		for c := range row {
			row[c] = chances[c][r]
		}
		logP[r] = dense.Softmax(row)
		for c := range row {
			chances[c][r] = row[c]
		}
	}
	return logP, chances
}

// logTerms returns log w(c | |A|) P_c(A) for each row of a table.
func (c Component) logTerms(work *core.Workspace, law likelihood.Law, t *subset.Table) []float64 {
	logZ, terms := make([]float64, t.MaxSize()+1), make([]float64, t.Len())
	law.LogNormalisers(logZ, c.Kernel)
	for size := range logZ {
		logZ[size] -= math.Log(c.WeightAt(size))
	}
	work.LogMinors(terms, c.Kernel, t)
	for r := range terms {
		terms[r] -= logZ[len(t.At(r))]
	}
	return terms
}
