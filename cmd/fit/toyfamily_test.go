package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

// This file is a whole family, to show what one takes: its own code, and a line in the table.
// In it every pair of items has one correlation r, so L = q((1 − r)I + r11ᵀ). The script
// toyfamily.txtar trains, saves, resumes, samples and inspects it.

func init() { families.Table = append(families.Table, alike{}) }

type alike struct{}

func (alike) Traits() family.Traits {
	return family.Traits{Name: "alike", Stored: "alike", Law: likelihood.DPP}
}

func (alike) Configure(d family.Data, _ int) (family.Shape, error) {
	return family.Shape{Interacting: d.Catalogue().Len()}, nil
}

func (f alike) Search(s family.Search) error          { return s.Priors(f.Traits(), 1) }
func (f alike) Method(family.Candidate) family.Method { return family.Single{Of: f} }
func (alike) Prior(family.Problem) objective.Prior    { return objective.Prior{} }
func (alike) Independent(p family.Problem) kernel.Kernel {
	return alikeKernel{p.All.Catalogue().Len(), 1, 0}
}

func (alike) Interact(_ family.Problem, k kernel.Kernel, _ *rand.Rand) (kernel.Kernel, error) {
	return alikeKernel{k.Len(), k.At(0, 0), 0.1}, nil
}

func (alike) Coordinates(kernel.Kernel, *core.Workspace) param.Chart { return new(alikeChart) }

func (alike) Polish(_ family.Problem, k kernel.Kernel, _ kernel.Loss, _ bool) kernel.Kernel { return k }

func (alike) Describe(f family.Fitted) family.Description {
	r := family.KernelOf(f.Params).(alikeKernel).r
	return family.Description{
		Words:      "a kernel whose items are all alike",
		Parameters: []family.Parameter{{Name: "r", Title: "Likeness", Symbol: "r", Value: r}},
	}
}

func (alike) Decode(r family.Record) (family.Params, error) {
	v := r.Arrays["values"]
	return family.One(alikeKernel{int(v[0]), v[1], v[2]}), nil
}

type alikeKernel struct {
	n    int
	q, r float64
}

func (alikeKernel) Family() string                   { return "alike" }
func (k alikeKernel) Len() int                       { return k.n }
func (k alikeKernel) Rank() int                      { return k.n }
func (k alikeKernel) Scaled(c float64) kernel.Kernel { return alikeKernel{k.n, c * k.q, k.r} }

func (k alikeKernel) Arrays() map[string][]float64 {
	return map[string][]float64{"values": {float64(k.n), k.q, k.r}}
}

func (k alikeKernel) At(i, j int) float64 {
	if i == j {
		return k.q
	}
	return k.q * k.r
}

// logMinor is log det(shift·I + L_A) for a subset of that size.
func (k alikeKernel) logMinor(size int, shift float64) float64 {
	own := shift + k.q*(1-k.r)
	return float64(size)*math.Log(own) + math.Log1p(float64(size)*k.q*k.r/own)
}

func (k alikeKernel) LogDetPlusI() float64 { return k.logMinor(k.n, 1) }

func (k alikeKernel) LogMinors(dst []float64, t *subset.Table) {
	for row := range dst {
		dst[row] = k.logMinor(len(t.At(row)), 0)
	}
}

func (k alikeKernel) LogElementary(dst []float64) {
	for size := range dst {
		dst[size] = math.Inf(-1)
		if size <= k.n {
			dst[size] = k.logMinor(size, 0) + combin.LogGeneralizedBinomial(float64(k.n), float64(size))
		}
	}
}

var _ core.LowRank = alikeKernel{} // which gives it samples and marginals

func (k alikeKernel) Factors() ([]float64, dense.Matrix, error) {
	each := func(x float64) []float64 { return slices.Repeat([]float64{x}, k.n) }
	return each(k.q * (1 - k.r)), dense.FromSlice(k.n, 1, each(math.Sqrt(k.q*k.r))), nil
}

// alikeChart moves log q and the log-odds of r. Finite differences will do for a test.
type alikeChart struct {
	centre alikeKernel
	loss   kernel.Loss
}

func (c *alikeChart) Kernel(x []float64) kernel.Kernel {
	k := c.centre
	odds := k.r / (1 - k.r) * math.Exp(x[1])
	return alikeKernel{k.n, k.q * math.Exp(x[0]), odds / (1 + odds)}
}

func (c *alikeChart) Evaluate(grad, x []float64) (float64, error) {
	value := func(x []float64) float64 { return enumerate.Must(kernel.Value(c.loss, c.Kernel(x))) }
	fd.Gradient(grad, value, x, &fd.Settings{Formula: fd.Central})
	return value(x), nil
}

func (c *alikeChart) Centre(k kernel.Kernel, loss kernel.Loss) (param.Point, error) {
	c.centre, c.loss = k.(alikeKernel), loss
	grad := make([]float64, 2)
	value, err := c.Evaluate(grad, make([]float64, 2))
	return param.Point{Loss: value, Gradient: grad}, err
}
