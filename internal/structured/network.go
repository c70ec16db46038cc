package structured

import (
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/subset"
)

// The most nodes of a network that has Factors, and so samples and marginals:
// in general, and with ρ = 0.
const (
	maxFactoredNodes    = 400
	maxIndependentNodes = 4000
)

// Network is the kernel of the edges between V nodes, numbered by subset.Edge.
// Each has the quality ν, and two that share a node have the similarity ρ.
// Nothing of the size of the V(V−1)/2 possible edges is stored.
type Network struct {
	point // ν² and ρ
	nodes int
	cache *spectraCache
}

// NewNetwork returns the kernel of the edges between that many nodes.
// From four nodes on, ρ is at most 1/2.
func NewNetwork(nodes int, nu, rho float64) (*Network, error) {
	if !(nu > 0 && nu*nu > 0) || math.IsInf(nu*nu, 1) {
		return nil, fmt.Errorf("the quality ν is %g, and must be a positive number with a finite square", nu)
	}
	return newNetwork(nodes, nu*nu, rho)
}

func newNetwork(nodes int, square, rho float64) (*Network, error) {
	k := &Network{point{diagonal: []float64{square}, t: rho}, nodes, new(spectraCache)}
	switch _, most := k.Strength(); {
	case nodes < 2 || nodes > subset.MaxNodes:
		return nil, fmt.Errorf("the network has %d nodes, and must have from 2 to %d", nodes, subset.MaxNodes)
	case rho > most && nodes > 3:
		return nil, fmt.Errorf("ρ is %g, and from four nodes on it is at most 1/2, since L has the eigenvalue ν²(1 − 2ρ): %w", rho, core.ErrIndefinite)
	case !(rho >= 0 && rho <= most):
		return nil, fmt.Errorf("ρ is %g, and must be from 0 to %g", rho, most)
	}
	return k, nil
}

// Nodes returns V.
func (k *Network) Nodes() int { return k.nodes }

// Nu returns the quality ν of every edge.
func (k *Network) Nu() float64 { return math.Sqrt(k.diagonal[0]) }

// Rho returns the similarity ρ of two edges that share a node.
func (k *Network) Rho() float64 { return k.t }

// Strength implements Kernel.
func (k *Network) Strength() (t, most float64) {
	if k.nodes > 3 {
		return k.t, 0.5
	}
	return k.t, 1
}

// With implements Kernel.
func (k *Network) With(diagonal []float64, t float64) Kernel {
	return &Network{point{diagonal: diagonal, t: t}, k.nodes, k.cache}
}

// Overlap implements Kernel: it is 1 for edges that share a node.
func (k *Network) Overlap(i, j int) float64 {
	a, b := subset.Ends(i)
	if u, v := subset.Ends(j); a == u || a == v || b == u || b == v {
		return 1
	}
	return 0
}

// Len implements core.Kernel.
func (k *Network) Len() int { return k.nodes * (k.nodes - 1) / 2 }

// At implements core.Kernel.
func (k *Network) At(i, j int) float64 { return structuredAt(k, i, j) }

// Scaled implements core.Kernel.
func (k *Network) Scaled(c float64) core.Kernel { return structuredScaled(k, c) }

// LogMinors implements core.Kernel. CheckSubsets tells whether the graphs are small enough.
func (k *Network) LogMinors(dst []float64, t *subset.Table) {
	e, release := k.engine()
	defer release()
	structuredMinors(e, dst, k, t)
}

// LogMinorsOn is LogMinors on a workspace.
func (k *Network) LogMinorsOn(work *core.Workspace, dst []float64, t *subset.Table) {
	structuredMinors(work.Engine, dst, k, t)
}

func (k *Network) spectra(e *dense.Engine, rows *subset.Rows) *spectra {
	return k.cache.get(e, rows, k)
}

// Eigenvalues returns the three eigenvalues of L, largest first, and how many times each occurs.
// Below four nodes, some do not occur.
func (k *Network) Eigenvalues() (values [3]float64, counts [3]int) {
	lambda, _ := k.eigenvalues()
	return lambda.Values, lambda.Counts
}

// eigenvalues returns the three distinct eigenvalues of L with their
// multiplicities, and the eigenvalue b of B that gives each as ν²(1 + ρb).
func (k *Network) eigenvalues() (lambda elementary.Repeated, b [3]float64) {
	v := k.nodes
	b = [3]float64{float64(2 * (v - 2)), float64(v - 4), -2}
	lambda.Counts = [3]int{1, min(v, k.Len()) - 1, max(k.Len()-v, 0)}
	for a := range b {
		lambda.Values[a] = k.diagonal[0] * max(1+k.t*b[a], 0)
	}
	return lambda, b
}

// Rank implements core.Kernel.
func (k *Network) Rank() (rank int) {
	lambda, _ := k.eigenvalues()
	for a, l := range lambda.Values {
		if l > 0 {
			rank += lambda.Counts[a]
		}
	}
	return rank
}

// LogDetPlusI implements core.Kernel.
func (k *Network) LogDetPlusI() float64 {
	return k.logDetPlusI(nil, &derivative{theta: make([]float64, 1)})
}

func (k *Network) logDetPlusI(_ *dense.Engine, d *derivative) (value float64) {
	lambda, b := k.eigenvalues()
	for a, l := range lambda.Values {
		count := float64(lambda.Counts[a])
		value += count * math.Log1p(l)
		k.chain(d, count/(1+l), l, b[a])
	}
	return value
}

// chain adds to d a derivative c in the eigenvalue λ = ν²(1 + ρb).
func (k *Network) chain(d *derivative, c, lambda, b float64) {
	d.theta[0] += c * lambda
	d.t += c * k.diagonal[0] * b
}

// LogElementary implements core.Kernel.
func (k *Network) LogElementary(dst []float64) {
	lambda, _ := k.eigenvalues()
	for size := range dst {
		dst[size] = lambda.Log(size)
	}
}

func (k *Network) logElementary(_ *dense.Engine, weights []float64, d *derivative) (value float64) {
	lambda, b := k.eigenvalues()
	for size, w := range weights {
		if w == 0 {
			continue
		}
		logE, slopes := lambda.Gradient(size)
		value += w * logE
		for a, slope := range slopes {
			k.chain(d, w*slope, lambda.Values[a], b[a])
		}
	}
	return value
}

// Factors implements LowRank, with a column of F for each node.
func (k *Network) Factors() (d []float64, f dense.Matrix, err error) {
	most, columns, ends := maxFactoredNodes, k.nodes, 2.0
	switch {
	case k.t == 0:
		most, columns = maxIndependentNodes, 0
	case k.nodes <= 3: // all the edges meet, and one column serves even for ρ > 1/2
		columns, ends = 1, 1
	}
	if k.nodes > most {
		return nil, f, fmt.Errorf("the network has %d nodes, and the limit is %d", k.nodes, most)
	}
	d, f = make([]float64, k.Len()), dense.New(k.Len(), columns)
	entry := math.Sqrt(k.diagonal[0] * k.t)
	for i := range d {
		d[i] = k.diagonal[0] * (1 - ends*k.t)
		if columns > 0 {
			u, v := subset.Ends(i)
			f.Set(i, u%columns, entry)
			f.Set(i, v%columns, entry)
		}
	}
	return d, f, nil
}

// Family implements core.Kernel.
func (*Network) Family() string { return "network" }

// Arrays implements core.Kernel.
func (k *Network) Arrays() map[string][]float64 {
	return map[string][]float64{"nodes": {float64(k.nodes)}, "diagonal": k.diagonal, "rho": {k.t}}
}

// NetworkFromArrays is the inverse of Arrays, bit for bit. It keeps the arrays.
func NetworkFromArrays(arrays map[string][]float64) (core.Kernel, error) {
	nodes, diagonal, rho := arrays["nodes"], arrays["diagonal"], arrays["rho"]
	if len(nodes) != 1 || len(diagonal) != 1 || len(rho) != 1 || nodes[0] != math.Trunc(nodes[0]) || diagonal[0] < 0 {
		return nil, errors.New("the network's kernel lacks its number of nodes, ν² or ρ")
	}
	k, err := newNetwork(int(max(0, min(nodes[0], subset.MaxNodes+1))), diagonal[0], rho[0])
	if err != nil {
		return nil, err
	}
	return k, nil
}
